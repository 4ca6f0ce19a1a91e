//! Builds the edits that put a suggestion's rule into its files, and those that take it out again.

use serde_json::json;

use super::marker::{label, marker, written};
use super::placement::RULES_SECTION;
use super::{LESSONS_HEADING, PROJECT_SKILL, Suggestion, is_instruction_file, name_of, valid_name};
use crate::base::document::carriage_returns::as_line_feeds;
use crate::base::document::{Document, Revision};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::store::review::Edit;

/// Builds the edits that put a suggestion's rule into its files, creating those that are missing,
/// and that correct any statement which the rule contradicts. With `blocks`, the rule refuses the
/// commands that match its trigger.
pub fn adopt(suggestion: &Suggestion, blocks: bool) -> Result<Vec<Edit>> {
    if let Some(evolution) = &suggestion.evolution {
        return Ok(revise(suggestion, evolution.edits.iter().cloned()));
    }
    let Suggestion { id, rule, corrects, .. } = suggestion;
    let mut edits = Vec::from_iter(corrects.iter().map(|it| it.edit(id, rule)));
    for path in suggestion.paths().filter(|_| !suggestion.stands_in_place()) {
        edits.push(Edit::Create { path: path.clone(), text: empty_file(suggestion, path)? });
        edits.push(Edit::AddItem {
            path: path.clone(),
            heading: LESSONS_HEADING.into(),
            item: written(suggestion, blocks),
            marker: marker(id),
            section: section_of(path),
        });
    }
    Ok(edits)
}

/// Builds the edits that take a rule out of the file at `path`, finding the rule by its marker or
/// by its words. A file that penta created goes with its last rule, unless a person wrote in it.
pub fn withdraw(suggestion: &Suggestion, files: &Snapshot<'_>, path: &str) -> Result<Vec<Edit>> {
    let Some(content) = files.read(path)? else { return Ok(Vec::new()) };
    if let Some(evolution) = &suggestion.evolution {
        return Ok(revise(suggestion, evolution.edits.iter().rev().map(Revision::inverse)));
    }
    let Suggestion { id, rule, corrects, .. } = suggestion;
    if let Some(correction) = corrects.as_ref().filter(|it| it.by_rule && it.path == path) {
        let removal =
            correction.replace_rule(&as_line_feeds(&text::decode(&content)), id, rule, None)?;
        return Ok(Vec::from_iter(removal));
    }
    let removals = [label(id), text::line(rule, usize::MAX)].map(|sign| Edit::RemovePassage {
        path: path.into(),
        sign,
        section: section_of(path),
    });
    let mut emptied = empty_file(suggestion, path)?;
    if !is_instruction_file(path) {
        let taught =
            Document::parse(path, emptied.clone())?.with_item(LESSONS_HEADING, "A rule")?;
        if let Some(rule) = taught.passages().pop() {
            emptied = taught.without(&rule)?.text().into();
        }
    }
    // Removing the file that a symlink leads to would leave the link dangling.
    let is_link = is_instruction_file(path) && files.resolve(path)? != path;
    let discard = (!is_link).then(|| Edit::Discard { path: path.into(), text: emptied });
    Ok(removals.into_iter().chain(discard).collect())
}

/// Builds the edit that restores the statement which a suggestion's rule corrected in a file.
/// Returns `None` if there is nothing to restore.
pub fn restore(suggestion: &Suggestion, files: &Snapshot<'_>) -> Result<Option<Edit>> {
    let Some(correction) = &suggestion.corrects else { return Ok(None) };
    let Some(content) = files.read(&correction.path)? else { return Ok(None) };
    correction.undo(&as_line_feeds(&text::decode(&content)), &suggestion.id, &suggestion.rule)
}

fn revise(suggestion: &Suggestion, revisions: impl Iterator<Item = Revision>) -> Vec<Edit> {
    let edit = |revision| Edit::Revise { path: suggestion.target.clone(), revision, lines: None };
    revisions.map(edit).collect()
}

/// Returns the name of the section in which an instruction file such as `AGENTS.md` holds penta's
/// rules. Returns `None` for a skill, which has no such section.
pub(super) fn section_of(path: &str) -> Option<String> {
    is_instruction_file(path).then(|| RULES_SECTION.to_owned())
}

/// Renders a new file for a suggestion, without the rule: a valid skill, or an empty text for an
/// instruction file.
fn empty_file(Suggestion { agents, .. }: &Suggestion, path: &str) -> Result<String> {
    if is_instruction_file(path) {
        return Ok(String::new());
    }
    let name = name_of(path);
    // A skill's name keeps nothing of an agent's name such as 校对员, so the title uses the agent's.
    let owner = agents.iter().map(AgentId::as_str).find(|it| valid_name(it) == name);
    let title = owner.filter(|it| !it.is_ascii()).unwrap_or(name);
    let work = match name {
        PROJECT_SKILL => "any task in this repository".to_owned(),
        _ => format!("{title} tasks"),
    };
    let description = format!(
        "Known errors and the steps that clear them. Use for {work}, and when a tool call fails."
    );
    Document::render(&json!({"name": name, "description": description}), &format!("# {title}\n"))
}
