//! Writes and reads the comments that follow a rule in its file: the marker that ties it to its
//! suggestion, and its trigger. Both stand on the rule's own line, so that they go with the rule:
//!
//! ```text
//! - Run `make db` first. <!-- penta:3f9a1c --> <!-- on-error: "Connection refused" -->
//! ```

use super::{Occasion, Suggestion, SuggestionId, Trigger};
use crate::base::{Error, Result, text};

const LABEL: &str = "penta:";
const ON_ERROR: &str = "on-error";
const ON_COMMAND: &str = "on-command";
const BLOCK_COMMAND: &str = "block-command";

/// Returns the HTML comment that ties a rule in a file to its suggestion.
pub fn marker(id: &SuggestionId) -> String {
    format!("<!-- {} -->", label(id))
}

/// Returns the text inside the HTML comment that ties a rule in a file to its suggestion.
pub(super) fn label(id: &SuggestionId) -> String {
    format!("{LABEL}{id}")
}

/// Returns the suggestion's id in an HTML comment, if that comment marks a rule.
pub(super) fn id_in(comment: &str) -> Option<SuggestionId> {
    comment.strip_prefix(LABEL)?.to_owned().try_into().ok()
}

/// Tells, without parsing a file's text, whether it may have an HTML comment that marks a rule or
/// gives a rule a trigger.
pub(super) fn may_be_in(text: &str) -> bool {
    text.contains("<!--")
        && [LABEL, ON_ERROR, ON_COMMAND, BLOCK_COMMAND].iter().any(|word| text.contains(word))
}

/// Tells whether a file's text has a comment that looks like a rule's marker, without parsing it.
pub(super) fn is_any_in(text: &str) -> bool {
    let mut comments = text.split("<!--").filter_map(|rest| rest.split_once("-->"));
    comments.any(|(comment, _)| id_in(comment.trim()).is_some())
}

/// Writes a rule on one line, followed by the HTML comment that names its suggestion.
pub(super) fn marked(id: &SuggestionId, rule: &str) -> String {
    format!("{} {}", text::line(rule, usize::MAX), marker(id))
}

/// Writes a suggestion's rule as its file holds it, with its marker and its trigger. With `blocks`,
/// a trigger on a command blocks the call.
pub fn written(suggestion: &Suggestion, blocks: bool) -> String {
    let rule = marked(&suggestion.id, &suggestion.rule);
    let Some(trigger) = &suggestion.trigger else { return rule };
    format!("{rule} {}", trigger_comment(trigger, blocks))
}

/// Writes the HTML comment that follows a rule in its file and holds its trigger: the text in a
/// command or an error at which agents get the rule.
pub fn trigger_comment(trigger: &Trigger, blocks: bool) -> String {
    let key = match trigger.occasion {
        Occasion::Error => ON_ERROR,
        Occasion::Command if blocks => BLOCK_COMMAND,
        Occasion::Command => ON_COMMAND,
    };
    // The escapes keep the trigger's text from closing the comment, or from opening another.
    let quoted = serde_json::Value::from(trigger.text.as_str()).to_string();
    let quoted = quoted.replace("-->", "--\\u003e").replace("--!>", "--!\\u003e");
    format!("<!-- {key}: {} -->", quoted.replace("<!--", "\\u003c!--"))
}

/// Reads a rule's trigger from the HTML comments next to the rule, and whether the trigger blocks
/// the matching tool call. The trigger's text may be a JSON string or unquoted.
pub(super) fn trigger_in(comments: &[String]) -> Result<Option<(Trigger, bool)>> {
    let is_marked = comments.iter().any(|it| id_in(it).is_some());
    let refusal = |comment: &str, cause: &str| {
        Error::new(format!("the trigger {} {cause}, so it never fires", text::code(comment, 80)))
            .hint(format!("write `{ON_ERROR}: \"TEXT\"`, or `{ON_COMMAND}` or `{BLOCK_COMMAND}`"))
    };
    for comment in comments {
        let Some((key, value)) = comment.split_once(':') else { continue };
        let (occasion, blocks) = match key.trim() {
            ON_ERROR => (Occasion::Error, false),
            ON_COMMAND => (Occasion::Command, false),
            BLOCK_COMMAND => (Occasion::Command, true),
            key if is_marked && (key.starts_with("on") || key.starts_with("block")) => {
                return Err(refusal(comment, "is of an unknown kind"));
            }
            _ => continue,
        };
        let text = match value.trim() {
            quoted if quoted.starts_with('"') => serde_json::from_str::<String>(quoted)
                .map_err(|_| refusal(comment, "is not one JSON string"))?,
            bare => bare.to_owned(),
        };
        if text.trim().is_empty() {
            return Err(refusal(comment, "has no text"));
        }
        return Ok(Some((Trigger { occasion, text, replay: None }, blocks)));
    }
    Ok(None)
}
