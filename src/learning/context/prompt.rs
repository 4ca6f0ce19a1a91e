//! Chooses the notes that the main conversation gets with one prompt.
//!
//! The prompt is only compared with the search index. Its words are not stored, logged or sent.

use std::collections::BTreeSet;

use super::{Builder, Item, Offers, Request, Section, given, pack};
use crate::base::Result;
use crate::base::relevance::{Query, content_terms, is_generic_term, is_stop_word};
use crate::base::trace::{AgentId, Given};
use crate::knowledge::memory::AgentFile;
use crate::knowledge::search::Knowledge;
use crate::knowledge::skill;
use crate::store::config::Module;
use crate::store::project::Project;

/// The words with which people agree, thank or ask an agent to go on. They name no subject, so they
/// match no note.
const ACKNOWLEDGEMENTS: &str = "yes y yeah yep yup nope ok okay k sure fine good great nice cool \
    perfect right correct exactly agreed approved lgtm sounds thanks thank thx go going ahead \
    continue proceed carry keep next resume done stop wait hi hello \
    好 行 对 嗯 不 可以 继续 谢谢 同意 确认 开始 接着 没错 没问题 下一步 你好";

/// Returns the text to add to a prompt of the main conversation, and the notes that the text holds.
/// Notes that the conversation has `already` been given are left out, and so are those in a file
/// that the named host loads. The text is empty if no other note matches.
pub fn for_prompt(
    project: &Project,
    host: &str,
    prompt: &str,
    already: &Given,
) -> Result<(String, Given)> {
    let budgets = &project.config.context.budgets;
    let is_on = budgets.prompt > 0 && project.config.is_on(Module::Memory);
    let Some(query) = subject_of(prompt).filter(|_| is_on) else { return Ok(Default::default()) };
    let files = project.files()?;
    let builder = Builder {
        project,
        files: &files,
        request: &Request { agent: &AgentId::main(), task: prompt, from: &[], explain: false },
        results: &[],
        file: AgentFile::default(),
        query,
        // Notes that were given already take part in the choice, so that a repeated prompt does
        // not bring ever weaker matches. They must not use up the room for new notes.
        budget: budgets.main.saturating_add(budgets.prompt),
    };
    let earlier_warnings = project.take_warnings();
    let offered = Knowledge::with(project, &files, |knowledge| {
        let mut offers = Offers::default();
        builder.offer_notes(knowledge, &mut offers)?;
        Ok(offers.offered)
    });
    // A stale note or a broken file was reported when the conversation started. A report at every
    // prompt would fill the log of faults.
    project.take_warnings();
    earlier_warnings.into_iter().for_each(|warning| project.warn(warning));

    let mut notes = offered?;
    notes.retain(|note| builder.matches_prompt(note) && !was_given(note, already));
    let loaded = skill::loaded_by(&files, host, &AgentId::main());
    notes.retain(|note| note.path.as_ref().is_none_or(|path| !loaded.contains(path)));
    let packed = pack::pack(notes, 0, budgets.prompt);
    if packed.included.is_empty() {
        return Ok(Default::default());
    }
    Ok((packed.text, given(&packed.included)))
}

/// Returns the query for what a prompt is about, or `None` if the prompt names no subject, as "yes"
/// and "try again" do not.
fn subject_of(prompt: &str) -> Option<Query> {
    let acknowledgements: BTreeSet<String> = content_terms(ACKNOWLEDGEMENTS);
    let mut query = Query::new(prompt);
    query.terms.retain(|term| !acknowledgements.contains(&term.key) && !is_stop_word(&term.word));
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let mut deciding = query.terms.iter().filter(|term| term.is_primary);
    deciding.any(|term| !is_generic_term(&term.key) && !is_number(&term.word)).then_some(query)
}

/// Tells whether a conversation has had a note, or another note with the same text.
fn was_given(note: &Item, already: &Given) -> bool {
    already.notes.iter().any(|(id, version)| *id == note.id || *version == note.version)
}

impl Builder<'_> {
    /// Tells whether an offered note matches the prompt. A pinned note is offered whatever the
    /// prompt says, and is still missing if it was pinned after the conversation started.
    fn matches_prompt(&self, note: &Item) -> bool {
        match note.section {
            Section::Inherited => true,
            Section::Pinned => self.query.matches_passage("", &note.text),
            _ => false,
        }
    }
}
