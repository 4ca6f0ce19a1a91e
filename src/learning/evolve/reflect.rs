//! Builds the prompt that asks the model for edits to a skill, and reads the edits from its reply.

use serde::Deserialize;

use crate::base::document::{Document, Revision, Statement};
use crate::base::{hash, text};
use crate::learning::eval::Score;

const INSTRUCTIONS: &str = include_str!("../../../templates/evolve-prompt.txt");
const MAX_EDITS: usize = 3;
const MAX_LINE: usize = 400;
/// The most bytes that the model is shown of each of a case's task, trace, answer and feedback.
const MAX_PART: usize = 4000;
const REJECTIONS_SHOWN: usize = 10;
const DEFAULT_SECTION: &str = "Rules";

/// An evaluation case on which a version of the skill did not get a full score.
pub struct Shortfall<'a> {
    pub task: &'a str,
    pub score: &'a Score,
}

/// Proposed edits of a skill that the search turned down. The model is shown them, so that it does
/// not repeat them.
pub struct Rejected {
    pub edits: Vec<Revision>,
    pub why: String,
    /// The evaluation cases on which the edited skill did no better. It is `None` if the edits were
    /// turned down for another reason.
    pub cases: Option<Vec<usize>>,
}

#[derive(Deserialize)]
struct Reply {
    edits: Vec<Proposed>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Proposed {
    Add { section: Option<String>, text: String },
    Replace { old: String, text: String },
    Delete { old: String },
}

pub fn prompt(skill: &Document, shortfalls: &[Shortfall<'_>], rejected: &[Rejected]) -> String {
    let case = |Shortfall { task, score }: &Shortfall<'_>| {
        let steps = score.work.trace.iter().filter_map(|step| serde_json::to_string(step).ok());
        let parts = [
            ("Task", task.to_string()),
            ("Trace", steps.collect::<Vec<_>>().join("\n")),
            ("Answer", score.work.answer.clone().unwrap_or_default()),
            ("Score", format!("{:.2} of 1", score.value)),
            ("Feedback", score.feedback.clone()),
        ];
        let parts = parts.iter().filter(|(_, part)| !part.is_empty());
        let part = |(name, part): &(&str, String)| {
            format!("{name}: {}\n", text::shortened(part, MAX_PART))
        };
        framed("CASE", &parts.map(part).collect::<String>())
    };
    let latest = &rejected[rejected.len().saturating_sub(REJECTIONS_SHOWN)..];
    let tried: String =
        latest.iter().map(|it| format!("- {}: {}\n", describe(&it.edits), it.why)).collect();
    let tried = (!tried.is_empty()).then(|| {
        format!("These were rejected. Do not repeat them.\n{}", framed("REJECTED", &tried))
    });
    let cases: String = shortfalls.iter().map(case).collect();
    format!("{INSTRUCTIONS}\n{}{cases}{}", framed("SKILL", skill.body()), tried.unwrap_or_default())
}

/// Puts a text between BEGIN and END lines for the model's prompt. The text cannot imitate those
/// lines, since they hold its hash.
fn framed(name: &str, text: &str) -> String {
    let mark = &hash::of(&[text])[..8];
    format!("=== BEGIN {name} {mark} ===\n{}\n=== END {mark} ===\n\n", text.trim())
}

/// Writes the reason that the model is given for rejecting edits that made an evaluation case score
/// worse.
pub fn harmed(task: &str, feedback: &str) -> String {
    format!(
        "it broke the case {}, with the feedback {}",
        text::code(task, 150),
        text::code(feedback, 300)
    )
}

pub fn describe(edits: &[Revision]) -> String {
    let quoted = |words: &String| text::code(words, MAX_LINE);
    let one = |edit: &Revision| match (edit.old.as_ref().map(quoted), edit.new.as_ref().map(quoted))
    {
        (Some(old), Some(new)) => format!("replace {old} with {new}"),
        (Some(old), None) => format!("delete {old}"),
        (None, new) => format!("add {}", new.unwrap_or_default()),
    };
    if edits.is_empty() {
        "a reply".into()
    } else {
        edits.iter().map(one).collect::<Vec<_>>().join(" and ")
    }
}

/// Reads the edits in a model's reply, from the last JSON object of the right shape. Any text
/// around the object is ignored. The error says why the reply cannot be used.
pub fn edits(reply: &str, skill: &Document) -> Result<Vec<Revision>, String> {
    let object =
        |(at, _)| Reply::deserialize(&mut serde_json::Deserializer::from_str(&reply[at..])).ok();
    let Reply { edits } = reply
        .rmatch_indices('{')
        .take(200)
        .find_map(object)
        .ok_or("it held no JSON object with `edits`")?;
    if edits.len() > MAX_EDITS {
        return Err(format!("it made more than {MAX_EDITS} edits"));
    }
    let statements = skill.statements();
    let revision = |edit| {
        let (section, old, new) = match edit {
            Proposed::Add { section, text } => {
                (heading(skill, section.as_deref()), None, Some(text))
            }
            Proposed::Replace { old, text } => {
                let (section, old) = find(&statements, &old)?;
                (section, Some(old), Some(text))
            }
            Proposed::Delete { old } => {
                let (section, old) = find(&statements, &old)?;
                (section, Some(old), None)
            }
        };
        let new = new.as_deref().map(plain_line);
        match new.as_ref().map(|it| it.chars().count()) {
            Some(1..=MAX_LINE) | None => Ok(Revision { section, old, new }),
            Some(_) => Err(format!("a line was empty, or over {MAX_LINE} characters")),
        }
    };
    edits.into_iter().map(revision).collect()
}

/// Returns the heading under which to add a line, spelled as in the skill if the skill has that
/// heading.
fn heading(skill: &Document, asked: Option<&str>) -> String {
    let asked = text::line(asked.unwrap_or_default().trim_matches(['#', ' ']), 60);
    let asked =
        if asked.is_empty() || asked.contains('<') { DEFAULT_SECTION.into() } else { asked };
    let mut known = skill.headings().into_iter().map(|it| it.title);
    known.find(|title| title.eq_ignore_ascii_case(&asked)).unwrap_or(asked)
}

/// Finds the paragraph or list item of the skill that the model quoted, and returns its section and
/// text. One with an HTML comment is refused, since it may be an adopted rule with a record of its
/// own.
fn find(statements: &[Statement], quoted: &str) -> Result<(String, String), String> {
    let words = plain_line(quoted);
    match statements
        .iter()
        .find(|it| it.text.starts_with(&words) && (it.text == words || it.text.contains("<!--")))
    {
        Some(it) if !it.text.contains("<!--") => {
            let section = if it.section.is_empty() { DEFAULT_SECTION } else { &it.section };
            Ok((section.into(), it.text.clone()))
        }
        Some(_) => {
            Err(format!("{} has a comment, and is not to be edited", text::code(&words, 80)))
        }
        None => {
            Err(format!("{} is not a whole paragraph or item of the skill", text::code(&words, 80)))
        }
    }
}

/// Puts a text on one line, without a list's bullet or number.
fn plain_line(words: &str) -> String {
    let line = text::line(words, usize::MAX);
    let is_bullet = |word: &str| {
        ["-", "*", "+"].contains(&word)
            || word.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok())
    };
    line.split_once(' ')
        .filter(|(first, _)| is_bullet(first))
        .map_or(&*line, |(_, rest)| rest)
        .to_owned()
}
