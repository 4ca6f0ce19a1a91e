//! Tests the topics that `penta gepa candidates` finds. This file writes made-up conversations, and
//! each file beside it tests one part.

mod commands;
mod conversations;
mod cures;
mod failures;
mod guidance;
mod impact;
mod instructions;
mod listing;
mod rule_files;
mod rules;

use std::ops::Range;

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::Sandbox;

/// Writes one main conversation in the run format. A higher `number` starts an hour later.
///
/// A step is `> WORDS` for what a person types, `COMMAND` for a shell call that works,
/// `COMMAND -> OUTPUT` for one that exits with 0 and prints that, and `COMMAND => OUTPUT` for one
/// that fails. `{n}` in a step stands for the conversation's number.
pub fn conversation(number: usize, steps: &[&str]) -> String {
    let mut rows = vec![json!({
        "type": "run",
        "id": format!("conversation-{number}"),
        "agent": "main",
        "started": 1_750_000_000 + 3600 * number,
        "penta": {"conversation": true},
    })];
    for (at, step) in steps.iter().enumerate() {
        let step = step.replace("{n}", &number.to_string());
        if let Some(words) = step.strip_prefix("> ") {
            match at {
                0 => rows[0]["task"] = words.into(),
                _ => rows.push(json!({"type": "prompt", "text": words})),
            }
            continue;
        }
        let (command, reply, output) = match (step.split_once(" => "), step.split_once(" -> ")) {
            (Some((command, output)), _) => (command, "error", output),
            (None, Some((command, output))) => (command, "tool_result", output),
            (None, None) => (step.as_str(), "tool_result", ""),
        };
        let id = at.to_string();
        let input = json!({"command": command});
        rows.push(json!({"type": "tool_call", "id": id, "tool": "Bash", "input": input}));
        rows.push(json!({"type": reply, "id": id, "output": output}));
    }
    rows.push(json!({"type": "final_answer", "text": "Done."}));
    lines(rows)
}

/// Writes one [`conversation`] with the same steps for each number.
pub fn conversations(numbers: Range<usize>, steps: &[&str]) -> String {
    numbers.map(|number| conversation(number, steps)).collect()
}

/// Lists a repository's topics, best first.
pub fn topics(repo: &Sandbox) -> Vec<Value> {
    repo.json(&["gepa", "candidates"])["topics"].as_array().unwrap().clone()
}

/// Returns the one topic whose title has the given text.
pub fn titled<'a>(topics: &'a [Value], text: &str) -> &'a Value {
    let has_text = |topic: &&Value| topic["title"].as_str().unwrap().contains(text);
    match topics.iter().filter(has_text).collect::<Vec<_>>()[..] {
        [topic] => topic,
        _ => panic!("not exactly one title has {text:?}: {topics:#?}"),
    }
}
