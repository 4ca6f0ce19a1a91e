//! Asks the solver model to repair a copy of a gate's deliverable, and puts the repairs on a review
//! branch.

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
/// How similar to the old text a reply without `=== BEGIN` markers must be, from 0 to 1, to be
/// taken as the repaired text.
const MIN_SIMILARITY: f64 = 0.4;

/// Asks a model to fix what a gate's reviewers found in a deliverable. Returns the repaired
/// deliverable or the reason why there is none, along with any fallbacks to other models.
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
        Ok(answer) => (parse_reply(&answer.text, old), answer.fallbacks),
        Err(failure) => (Err(failure.cause), failure.fallbacks),
    }
}

/// Reads the repaired deliverable from the solver's reply. Only parts that the deliverable already
/// had can change, so a solver cannot write anywhere else.
fn parse_reply(reply: &str, old: &Deliverable) -> Result<Deliverable, String> {
    static ELIDED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)(?:\.\.\.|…).{0,40}(?:unchanged|rest of|existing code|不变|省略)|rest of the (?:file|code)",
        )
    });
    let mut new = old.clone();
    for part in &mut new.parts {
        let before = part.text.as_deref().unwrap_or_default();
        let whole_reply = || (old.parts.len() == 1).then(|| unframed(reply, before)).flatten();
        let without_fence =
            |text| if str::starts_with(text, "```") { unfenced(text, before) } else { text };
        let Some(text) = framed(reply, part)
            .map(without_fence)
            .or_else(whole_reply)
            .filter(|it| it.trim() != before.trim())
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

/// Finds the text between one part's `=== BEGIN` and `=== END` markers in the solver's reply.
fn framed<'r>(reply: &'r str, part: &Part) -> Option<&'r str> {
    let ending = format!(" {} ===", part.name());
    let mut frames = reply.split("=== BEGIN").skip(1).filter_map(|frame| frame.split_once('\n'));
    let (_, rest) = frames.find(|(opening, _)| opening.trim_end().ends_with(&ending))?;
    Some(rest.rsplit_once("=== END")?.0.trim_end()).filter(|text| !text.is_empty())
}

/// Takes a whole reply as the repaired text, if it has no markers and resembles the old text.
fn unframed<'r>(reply: &'r str, before: &str) -> Option<&'r str> {
    let text = unfenced(reply, before);
    let is_a_review =
        super::reply::findings(text).is_some() && super::reply::findings(before).is_none();
    (!reply.contains("=== BEGIN")
        && !is_a_review
        && strsim::sorensen_dice(text, before) >= MIN_SIMILARITY)
        .then_some(text)
}

/// Strips a Markdown code fence from around a reply, unless the old text had fences of its own.
fn unfenced<'r>(text: &'r str, before: &str) -> &'r str {
    let fenced = || {
        let (_, from_fence) = text.split_once("```")?;
        let (_language, rest) = from_fence.split_once('\n')?;
        let (code, _) = rest.rsplit_once("```")?;
        Some(code)
    };
    fenced().filter(|_| !before.contains("```")).unwrap_or(text).trim_end()
}

/// Puts a gate's repaired files on a review branch, and returns the branch's name. Returns `None`
/// if none of the files is in the repository, or if there is no default branch.
pub fn deliver(project: &Project, gate: &Gate, repaired: &Deliverable) -> Result<Option<String>> {
    let parts = repaired.parts.iter().filter(|part| part.is_in_repository());
    let files: Vec<_> = parts.filter_map(|part| Some((part.path.as_ref()?, &part.text))).collect();
    let base = Base::look_up(&project.repo, &project.config)?;
    let Some(base) = base.filter(|_| !files.is_empty()) else { return Ok(None) };
    // The branch starts at HEAD, where the work was done, so that the repairs cannot undo what the
    // default branch has gained since.
    let base = Base { tip: project.repo.resolve("HEAD")?.unwrap_or(base.tip), ..base };
    let mut edits = Edits::default();
    for (path, text) in files {
        edits.replace(&project.repo, &base.files(&project.repo)?, path, text.clone())?;
    }
    let verdict = match &gate.closed {
        Some((Verdict::Pass, _)) => "passed",
        Some(_) => "did not pass",
        None => "waits for a person",
    };
    let found = finding::list(&gate.blockers_before(gate.rounds.len()));
    let message = format!(
        "Repair {} ({verdict})\n\nThe task: {}\n\nGate {} took {}.\n\n{found}",
        text::line(&gate.opening.files.join(", "), 50),
        text::code(&project.redactor().text(&repaired.task), 300),
        gate.id,
        text::count(gate.rounds.len(), "round"),
    );
    let proposal = Proposal { key: Key::repair(&gate.id), message, edits };
    Ok(Some(review::propose(project, &base, &proposal)?.branch))
}
