//! Separates what a person typed from what a program added to the same message.
//!
//! Editors and tools that wrap a host put their text in tagged blocks, such as
//! `<system_instruction>`, and hosts hand a finished plan over under a fixed first line. Both are
//! recognized by their shape, so the programs need not be known.
//!
//! Text that a wrapping tool adds without tags cannot be told from a person's, and stays in the
//! task.

/// The words in an XML-like tag's name which show that a program and not a person wrote the tagged
/// block, wherever in a message it stands.
const PROGRAM_WORDS: [&str; 6] =
    ["environment", "hook", "ide", "notification", "reminder", "system"];
/// The last words of the names of XML-like tags that enclose the person's own request, as
/// `<issue_description>` does.
const REQUEST_WORDS: [&str; 12] = [
    "description",
    "goal",
    "input",
    "issue",
    "message",
    "problem",
    "prompt",
    "query",
    "question",
    "request",
    "statement",
    "task",
];
/// The most unclosed XML-like tags in a message that are examined, since each costs a search of the
/// whole message.
const MAX_UNCLOSED: usize = 16;
/// The most words in a line that introduces an agent's plan, such as "Implement the following
/// plan:". A longer line is taken for a person's own sentence.
const MAX_HAND_OVER_WORDS: usize = 5;

/// A prompt, divided into what the person wrote and what programs added.
pub struct Parts<'a> {
    pub typed: String,
    pub added: Vec<&'a str>,
}

/// Which XML-like blocks of a prompt are taken to have been added by a program, and not typed by
/// the person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocks {
    /// A block of a prompt is taken for a program's only if its tag's name shows that, as
    /// `<system-reminder>` does.
    Marked,
    /// A block of a prompt is taken for a program's if its tag's name shows that, or if it opens
    /// the prompt and its tag does not name a request.
    MarkedOrLeading,
}

/// Takes a program's tagged blocks out of a message. Only tags of several words count, so HTML
/// stays, as does everything in a code fence.
pub fn split(message: &str, blocks: Blocks) -> Parts<'_> {
    let mut parts = Parts { typed: String::new(), added: Vec::new() };
    let mut rest = message.trim();
    let mut unclosed = 0;
    let mut is_fenced = false;
    while let Some(at) = rest.find('<').filter(|_| unclosed < MAX_UNCLOSED) {
        let (before, tagged) = rest.split_at(at);
        parts.typed.push_str(if parts.typed.is_empty() { before.trim_start() } else { before });
        is_fenced ^= before.matches("```").count() % 2 == 1;
        let is_quoted = is_fenced || before.ends_with('`');
        let is_leading = blocks == Blocks::MarkedOrLeading && parts.typed.is_empty();
        let tag = opening_tag(tagged).filter(|tag| {
            !is_quoted && (names_a_program(tag) || is_leading && !names_a_request(tag))
        });
        let end = tag.and_then(|tag| end_of_block(tagged, tag));
        unclosed += usize::from(tag.is_some() && end.is_none());
        let (taken, after) = tagged.split_at(end.unwrap_or(1));
        match end {
            Some(_) => parts.added.push(taken),
            None => parts.typed.push_str(taken),
        }
        rest = after;
    }
    parts.typed.push_str(rest);
    parts.typed = parts.typed.trim().to_owned();
    parts
}

/// Returns the name of the tag that a text opens with, if the name is several lowercase words.
fn opening_tag(text: &str) -> Option<&str> {
    let text = text.strip_prefix('<')?;
    let is_in_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    let (name, after) = text.split_at(text.find(|c| !is_in_name(c))?);
    (name.contains(['-', '_']) && after.starts_with(['>', ' '])).then_some(name)
}

fn end_of_block(text: &str, tag: &str) -> Option<usize> {
    let closing = format!("</{tag}>");
    Some(text.find(&closing)? + closing.len())
}

fn names_a_program(tag: &str) -> bool {
    tag.split(['-', '_']).any(|word| PROGRAM_WORDS.contains(&word))
}

fn names_a_request(tag: &str) -> bool {
    tag.rsplit(['-', '_']).next().is_some_and(|word| REQUEST_WORDS.contains(&word))
}

/// Returns the title of the plan that a message hands over, if it opens with a line such as
/// "Implement the following plan:". An agent wrote that plan, in an earlier turn or conversation.
pub fn plan_title(message: &str) -> Option<&str> {
    let (opening, plan) = message.split_once('\n')?;
    let opening = opening.trim_end();
    if opening.split_whitespace().nth(MAX_HAND_OVER_WORDS).is_some() {
        return None;
    }
    let opening = opening.to_lowercase();
    if !(opening.contains("implement") && opening.ends_with(" plan:")) {
        return None;
    }
    // A heading such as "Context" or "Implementation Plan" would be the same for many plans.
    let is_telling = |line: &&str| line.split_whitespace().nth(2).is_some() || !line.is_ascii();
    let lines = || plan.lines().map(without_heading_marks).filter(|line| !line.is_empty());
    let has_headings = plan.lines().any(|line| line.starts_with('#'));
    lines().find(is_telling).or_else(|| lines().next()).filter(|_| has_headings)
}

fn without_heading_marks(line: &str) -> &str {
    let heading = line.trim_start_matches('#').trim();
    heading
        .split_once("Plan:")
        .filter(|(label, _)| label.len() < 20)
        .map_or(heading, |it| it.1.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_programs_blocks_are_taken_out() {
        for (message, typed) in [
            ("<app_rules a=\"b\">\nBe brief\n</app_rules>\n<open-files>a</open-files> Go", "Go"),
            ("修复它<system-reminder>x</system-reminder>", "修复它"),
            ("Why is <my-button>x</my-button> red?", "Why is <my-button>x</my-button> red?"),
            ("<div>x</div> is red", "<div>x</div> is red"),
            (
                "<bug_description>x</bug_description> Fix",
                "<bug_description>x</bug_description> Fix",
            ),
            (
                "See\n```\n<system-out>x</system-out>\n```",
                "See\n```\n<system-out>x</system-out>\n```",
            ),
            ("<system-reminder> is never closed <", "<system-reminder> is never closed <"),
        ] {
            assert_eq!(split(message, Blocks::MarkedOrLeading).typed, typed);
        }
    }

    #[test]
    fn a_plan_is_named_by_its_first_telling_line() {
        let title = |plan: &str| plan_title(plan).map(str::to_owned);
        assert_eq!(
            title("Implement this plan:\n# Plan: Cache the index").unwrap(),
            "Cache the index"
        );
        assert_eq!(title("Implement this plan:\n## Context\nIt is slow").unwrap(), "It is slow");
        assert_eq!(title("Implement this plan:\n1. add a cache"), None);
        assert_eq!(title("Leave the tests alone and implement this plan:\n# Cache it all"), None);
    }
}
