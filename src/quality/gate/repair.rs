//! The solver, which repairs a copy, and the review branch on which its repairs arrive.

use std::sync::LazyLock;

use regex::Regex;

use super::deliverable::{Deliverable, Part};
use super::finding::{self, Finding};
use super::machine::Gate;
use super::review::MAX_PROMPT;
use super::step::Verdict;
use crate::base::model::{Fallback, Models, Purpose};
use crate::base::{Result, text};
use crate::store::project::Project;
use crate::store::review::{self, Base, Edits, Key, Proposal};

const INSTRUCTIONS: &str = include_str!("../../../templates/gate/repair-prompt.txt");
/// A reply with no frame is taken for the new text only if it has this much of the old.
const MIN_LIKENESS: f64 = 0.4;

/// The repaired copy, or why there is none.
pub fn repair(
    project: &Project,
    models: &Models,
    old: &Deliverable,
    findings: &[Finding],
) -> (Result<Deliverable, String>, Vec<Fallback>) {
    let findings = finding::list(findings);
    let whole = old.framed(|part| part.text.clone().unwrap_or_default());
    let prompt = format!(
        "{INSTRUCTIONS}\nThe findings:\n{findings}\nThe task:\n{}\n\nThe deliverable:\n{whole}",
        old.task
    );
    if prompt.len() > MAX_PROMPT {
        return (Err("the deliverable is over 400 KiB".into()), Vec::new());
    }
    match models.ask(
        Purpose::Solve,
        &project.redactor().text(&prompt),
        project.config.gate.timeout(),
    ) {
        Ok(answer) => (read(&answer.text, old), answer.fallbacks),
        Err(failure) => (Err(failure.cause), failure.fallbacks),
    }
}

/// Only the parts that there were can change, so a solver cannot write anywhere else.
fn read(reply: &str, old: &Deliverable) -> Result<Deliverable, String> {
    static ELIDED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)(?:\.\.\.|…).{0,40}(?:unchanged|rest of|existing code|不变|省略)|rest of the (?:file|code)",
        )
    });
    let mut new = old.clone();
    for part in &mut new.parts {
        let before = part.text.as_deref().unwrap_or_default();
        let alone = || (old.parts.len() == 1).then(|| unframed(reply, before)).flatten();
        let bare = |text| if str::starts_with(text, "```") { unfenced(text, before) } else { text };
        let Some(text) =
            framed(reply, part).map(bare).or_else(alone).filter(|it| it.trim() != before.trim())
        else {
            continue;
        };
        if text.matches("[redacted").count() > before.matches("[redacted").count() {
            return Err(format!(
                "{} holds a secret, which the solver did not see and would have overwritten",
                part.name()
            ));
        }
        if ELIDED.is_match(text) && !ELIDED.is_match(before) {
            return Err(format!("its reply left a part of {} out", part.name()));
        }
        let text = text.replace("\r\n", "\n") + if before.ends_with('\n') { "\n" } else { "" };
        part.text = Some(if before.contains("\r\n") { text.replace('\n', "\r\n") } else { text });
    }
    if new == *old { Err("its reply held no change".into()) } else { Ok(new) }
}

fn framed<'r>(reply: &'r str, part: &Part) -> Option<&'r str> {
    let ending = format!(" {} ===", part.name());
    let mut frames = reply.split("=== BEGIN").skip(1).filter_map(|frame| frame.split_once('\n'));
    let (_, rest) = frames.find(|(opening, _)| opening.trim_end().ends_with(&ending))?;
    Some(rest.rsplit_once("=== END")?.0.trim_end()).filter(|text| !text.is_empty())
}

fn unframed<'r>(reply: &'r str, before: &str) -> Option<&'r str> {
    let text = unfenced(reply, before);
    let is_a_review =
        super::reply::findings(text).is_some() && super::reply::findings(before).is_none();
    (!reply.contains("=== BEGIN")
        && !is_a_review
        && strsim::sorensen_dice(text, before) >= MIN_LIKENESS)
        .then_some(text)
}

fn unfenced<'r>(text: &'r str, before: &str) -> &'r str {
    let fenced = || Some(text.split_once("```")?.1.split_once('\n')?.1.rsplit_once("```")?.0);
    fenced().filter(|_| !before.contains("```")).unwrap_or(text).trim_end()
}

/// Puts the repaired files on a review branch. `None` if no file of the repository is among them.
pub fn deliver(project: &Project, gate: &Gate, repaired: &Deliverable) -> Result<Option<String>> {
    let parts = repaired.parts.iter().filter(|part| part.is_in_repository());
    let files: Vec<_> = parts.filter_map(|part| Some((part.path.as_ref()?, &part.text))).collect();
    let base = Base::look_up(&project.repo, &project.config)?;
    let Some(base) = base.filter(|_| !files.is_empty()) else { return Ok(None) };
    // The work was done on this commit, so the repairs cannot undo what the base has gained since.
    let base = Base { tip: project.repo.resolve("HEAD")?.unwrap_or(base.tip), ..base };
    let mut edits = Edits::default();
    for (path, text) in files {
        edits.replace(&project.repo, &base.files(&project.repo)?, path, text.clone())?;
    }
    let standing = match &gate.closed {
        Some((Verdict::Pass, _)) => "passed",
        Some(_) => "did not pass",
        None => "waits for a person",
    };
    let found = finding::list(&gate.blockers_before(gate.rounds.len()));
    let message = format!(
        "Repair {} ({standing})\n\nThe task: {}\n\nGate {} took {}.\n\n{found}",
        text::line(&gate.opening.files.join(", "), 50),
        text::code(&project.redactor().text(&repaired.task), 300),
        gate.id,
        text::count(gate.rounds.len(), "round"),
    );
    let proposal = Proposal { key: Key::repair(&gate.id), message, edits };
    Ok(Some(review::propose(project, &base, &proposal)?.branch))
}
