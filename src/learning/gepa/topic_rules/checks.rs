//! Refuses a rule or a trigger for what its own text shows. Each refusal gives its cause and the
//! next step.

use aho_corasick::AhoCorasick;
use pulldown_cmark::{Event, Parser, Tag};
use rayon::prelude::*;

use crate::base::{Error, Result, safeguard, text};
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::learning::gepa::refined::is_alike;
use crate::learning::topics::Topics;
use crate::store::project::Project;

/// The most characters in a rule, which every agent has to read.
pub const MAX_RULE: usize = 500;
/// The most characters in a trigger. A longer text would hardly recur exactly.
const MAX_TRIGGER: usize = 200;
/// How many bytes of letters and digits in a row a rule must share with a user's message to count
/// as quoting it. That is about 14 English words, or 20 Chinese characters.
const QUOTATION: usize = 60;

/// Returns a rule on one line, or refuses a rule that is not one short paragraph of plain text and
/// code spans. Anything else could hide words from a reviewer, or leave the rule's place in a skill.
pub fn one_plain_paragraph(rule: &str) -> Result<String> {
    let refusal =
        |cause: &str, hint: &str| Err(Error::refusal(format!("the rule {cause}")).hint(hint));
    let rule = rule.trim().replace("\r\n", "\n");
    if let Some(hidden) = rule.chars().find(|&c| text::is_hidden(c)) {
        let cause = format!("has the hidden character U+{:04X}", u32::from(hidden));
        return refusal(&cause, "type it again as plain text");
    }
    let line = text::line(&rule, usize::MAX);
    let length = line.chars().count();
    if !line.contains(char::is_alphanumeric) {
        return refusal("is empty", "say in a sentence or two what an agent should do");
    }
    if length > MAX_RULE {
        let cause = format!("has {length} characters, and may have {MAX_RULE}");
        return refusal(&cause, "keep what to do and when, and leave out the background");
    }
    if rule.lines().any(|it| it.trim().is_empty()) {
        return refusal("has more than one paragraph", "write one short paragraph");
    }
    if line.contains("<!--") || line.contains("-->") {
        return refusal("has the start or the end of an HTML comment", "take it out");
    }
    match markup_in(&rule).or_else(|| markup_in(&line)) {
        Some(markup) => refusal(
            &format!("has {markup}"),
            "write plain sentences, with commands and placeholders such as `<file>` in backticks",
        ),
        None => Ok(line),
    }
}

/// Names the first piece of Markdown in a rule that is not text, emphasis or a code span.
fn markup_in(rule: &str) -> Option<&'static str> {
    let mut events = Parser::new(rule).peekable();
    if events.peek().is_none() {
        return Some("the form of a link definition");
    }
    events.find_map(|event| match event {
        Event::Text(words) if words.contains('`') => Some("a backtick that is not closed"),
        Event::Text(words) if words.contains(text::is_hidden) => Some("a hidden character"),
        Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => Some("an HTML tag"),
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) => Some("a Markdown link or image"),
        Event::Start(Tag::Paragraph | Tag::Emphasis | Tag::Strong) => None,
        Event::Start(_) | Event::Rule => Some("a heading, list, quotation or code block"),
        _ => None,
    })
}

/// Refuses a trigger whose text is not one short visible line.
pub fn refuse_unusable_trigger(trigger: &str) -> Result<()> {
    let cause = if trigger.trim().is_empty() {
        "is empty".to_owned()
    } else if trigger.contains(|c| c == '\n' || text::is_hidden(c)) {
        "has a line break or a hidden character".to_owned()
    } else if trigger.chars().count() > MAX_TRIGGER {
        format!("has more than {MAX_TRIGGER} characters")
    } else {
        return Ok(());
    };
    Err(Error::refusal(format!("the trigger {cause}"))
        .hint("give a few words from one line of the error or the command"))
}

/// Refuses a text that holds a secret, or the mark that stands for one. `what` names the text.
pub fn refuse_secrets(project: &Project, what: &str, words: &str) -> Result<()> {
    let cause = match project.redactor().secrets(words).first() {
        Some(secret) => format!("holds a secret ({})", secret.kind),
        None if words.contains("[redacted") => "holds the mark of a removed secret".to_owned(),
        None => return Ok(()),
    };
    Err(Error::refusal(format!("the {what} {cause}"))
        .hint("leave the value out, and name only the variable or the file that has it"))
}

/// Refuses a rule that gets round a safeguard.
pub fn refuse_bypass(rule: &str) -> Result<()> {
    let Some(bypass) = safeguard::in_rule(rule) else { return Ok(()) };
    Err(Error::refusal(format!("the rule gets round a safeguard: {bypass}")).hint(
        "say how to satisfy the check; if you do want this rule, write it into the skill yourself",
    ))
}

/// Refuses a rule that was rejected before in nearly the same words, or that another suggestion has
/// in the same words. `id` is the rule's own suggestion.
pub fn refuse_repeat(
    rule: &str,
    id: &SuggestionId,
    on_file: &[(SuggestionState, Suggestion)],
) -> Result<()> {
    for (state, old) in on_file.iter().filter(|(_, old)| old.id != *id) {
        let id = &old.id;
        if *state == SuggestionState::Rejected && is_alike(&old.rule, rule) {
            return Err(Error::refusal(format!("this rule was rejected before, as {id}"))
                .hint(format!("`penta gepa show {id}` says why")));
        }
        if old.rule == rule {
            return Err(Error::refusal(format!("suggestion {id} has this rule already"))
                .hint("word a rule for this topic alone, or reject the topic"));
        }
    }
    Ok(())
}

/// Refuses a rule that quotes a person's message at length, because a suggestion is committed.
pub fn refuse_quotation(rule: &str, topics: &Topics) -> Result<()> {
    let runs = &topics.history.runs;
    // People paste commands and errors, which are not their own words.
    let is_from_a_call = |code: &str| {
        runs.iter().flat_map(|run| &run.calls).any(|call| {
            call.output.contains(code)
                || call.shell_line.as_ref().is_some_and(|it| it.contains(code))
        })
    };
    let mut own_words = vec![String::new()];
    for event in Parser::new(rule) {
        match (event, own_words.last_mut()) {
            (Event::Code(code), _) if is_from_a_call(&code) => own_words.push(String::new()),
            (Event::Code(words) | Event::Text(words), Some(last)) => {
                *last += &text::letters(&words)
            }
            _ => {}
        }
    }
    let committed: Vec<_> =
        topics.guidance.lines.iter().map(|it| text::letters(&it.text)).collect();
    let stretches = own_words.iter().flat_map(|words| {
        let stretch = |(at, _)| words.get(at..words.ceil_char_boundary(at + QUOTATION));
        words.char_indices().filter_map(stretch).filter(|it| it.len() >= QUOTATION)
    });
    let stretches: Vec<_> =
        stretches.filter(|it| !committed.iter().any(|line| line.contains(it))).collect();
    if stretches.is_empty() {
        return Ok(());
    }
    let finder = AhoCorasick::new(stretches).map_err(Error::new)?;
    let messages = runs.par_iter().flat_map_iter(|run| &run.messages);
    if messages.any(|it| finder.is_match(&text::letters(&it.text))) {
        return Err(Error::refusal(
            "the rule quotes a person's message at length, and people's words stay on this machine",
        )
        .hint("say it in other words, or turn on `library.share_prompts`"));
    }
    Ok(())
}
