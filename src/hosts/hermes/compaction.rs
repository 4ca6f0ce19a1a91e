//! Keeps a Hermes session whole when Hermes compacts it. Compaction replaces the conversation by
//! copies of its first messages, a summary of the middle, and copies of its last messages.

use std::collections::HashMap;

use serde_json::Value;

use crate::base::hash;

/// The openings of the summary that stands in for the middle of a conversation.
const SUMMARY_MARKS: [&str; 2] = ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]"];

/// Tells whether a message of the given role and text is a compaction's summary, or has one merged
/// into it.
pub fn is_summary(role: &str, text: &str) -> bool {
    role != "tool" && SUMMARY_MARKS.iter().any(|mark| text.contains(mark))
}

fn holds_summary(message: &Value) -> bool {
    let text = |key: &str| message[key].as_str().unwrap_or_default();
    is_summary(text("role"), text("content"))
}

/// Removes the copies that compactions have written from the rows of a session's messages.
///
/// A copy is a row that repeats an earlier row and lies next to a summary, or to the first row that
/// is still active. Repeats elsewhere are kept, since a person can well say "continue" twice.
pub fn without_copies(messages: Vec<Value>) -> Vec<Value> {
    let Some(last_compacted) = messages.iter().rposition(|it| it["compacted"] == 1) else {
        return messages;
    };
    let mut firsts = HashMap::new();
    let first_of = |(at, message)| *firsts.entry(identity(message)).or_insert(at);
    let originals: Vec<usize> = messages.iter().enumerate().map(first_of).collect();
    let is_repeat = |at: &usize| originals[*at] < *at;

    let mut copies = Vec::from_iter((last_compacted + 1..messages.len()).take_while(is_repeat));
    for summary in (0..messages.len()).filter(|&at| holds_summary(&messages[at])) {
        for at in (0..summary).rev().take_while(is_repeat) {
            copies.push(at);
            if originals[at] == 0 {
                break;
            }
        }
        copies.extend(Some(summary).filter(is_repeat));
        copies.extend((summary + 1..messages.len()).take_while(is_repeat));
    }
    copies.sort_unstable();
    let rows = messages.into_iter().enumerate();
    rows.filter(|(at, _)| copies.binary_search(at).is_err()).map(|(_, message)| message).collect()
}

/// Returns a hash that is the same for a Hermes message and for the copies that compaction makes of
/// it. Compaction may shorten a tool call's arguments and result, so those messages are hashed by
/// the call's id.
fn identity(message: &Value) -> String {
    let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]);
    let ids: String = calls.chain([&message["tool_call_id"]]).filter_map(Value::as_str).collect();
    let content = if ids.is_empty() { message["content"].to_string() } else { ids };
    hash::of(&[message["role"].as_str().unwrap_or_default(), &content])
}

/// Shortens the history in a hook's payload to its first message, its summary and its latest
/// message, if the history has been compacted. Returns whether it has. Such a history must not
/// replace the earlier payloads, which hold what the summary leaves out.
pub fn shorten(history: &mut Vec<Value>) -> bool {
    let Some(summary) = history.iter().position(holds_summary) else { return false };
    let first = history.iter().position(|message| message["role"] == "user");
    let last = history.len() - 1;
    let is_kept = |at: usize| Some(at) == first || at == summary || at == last;
    let all = std::mem::take(history).into_iter().enumerate();
    history.extend(all.filter(|(at, _)| is_kept(*at)).map(|(_, message)| message));
    true
}
