//! Converts a run to OpenAI chat messages, in which every tool call is directly followed by its
//! result.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::trace::{Call, Run, Step, calls};

#[derive(Serialize)]
pub struct Conversation<'a> {
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    User {
        content: &'a str,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ToolCall>,
    },
    Tool {
        tool_call_id: String,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolCall {
    id: String,
    function: Function,
}

#[derive(Serialize)]
struct Function {
    name: String,
    /// The arguments of the tool call, as a JSON object encoded in a string.
    arguments: String,
}

/// Converts a run to chat messages. Whatever the format cannot represent is counted in `dropped`.
pub fn conversation<'a>(
    run: &'a Run,
    dropped: &mut BTreeMap<&'static str, usize>,
) -> Conversation<'a> {
    let mut count = |what| *dropped.entry(what).or_default() += 1;
    count("run metadata");
    let calls = calls(&run.steps);
    let answered: Vec<_> = calls
        .iter()
        .filter(|call| call.reply_step.is_some_and(|reply| reply != call.step))
        .collect();
    let turns: BTreeMap<_, _> =
        answered.chunk_by(|a, b| a.turn == b.turn).map(|turn| (turn[0].step, turn)).collect();
    let paired: BTreeSet<_> =
        answered.iter().flat_map(|call| [Some(call.step), call.reply_step]).flatten().collect();

    let mut messages =
        Vec::from_iter(run.header.task.as_deref().map(|content| Message::User { content }));
    for (at, step) in run.steps.iter().enumerate() {
        match step {
            Step::Prompt { text } | Step::Correction { text } | Step::Context { text } => {
                messages.push(Message::User { content: text })
            }
            Step::FinalAnswer { text } => {
                messages.push(Message::Assistant { content: Some(text), tool_calls: Vec::new() })
            }
            Step::Thinking { .. } => count("thinking"),
            Step::ToolCall { .. } if !paired.contains(&at) => count("calls with no result"),
            Step::ToolResult { .. } | Step::Error { .. } if !paired.contains(&at) => {
                count("results with no call")
            }
            Step::Error { .. } => count("error flags"),
            _ => {}
        }
        if let Some(turn) = turns.get(&at) {
            messages.push(Message::Assistant {
                content: None,
                tool_calls: turn.iter().map(|call| tool_call(call)).collect(),
            });
            messages.extend(turn.iter().map(|call| Message::Tool {
                tool_call_id: id(call),
                content:
                    call.reply_step.and_then(|reply| run.steps[reply].text()).unwrap_or_default(),
            }));
        }
    }
    Conversation { messages }
}

fn tool_call(call: &Call<'_>) -> ToolCall {
    let arguments = match call.input {
        Value::Object(_) => call.input.to_string(),
        Value::Null => "{}".to_owned(),
        other => json!({ "input": other }).to_string(),
    };
    ToolCall { id: id(call), function: Function { name: call.tool.to_owned(), arguments } }
}

/// Makes a new id for a tool call, because the ids in the source may be missing or repeated.
fn id(call: &Call<'_>) -> String {
    format!("call_{}", call.step)
}
