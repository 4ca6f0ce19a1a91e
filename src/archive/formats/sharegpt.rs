//! Reads ShareGPT trajectories, in which calls and results are JSON inside tags in the text of a
//! turn.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;

use crate::base::Result;
use crate::base::trace::{Ending, lenient};
use crate::hosts;
use crate::hosts::transcript::builder::Transcript;
use crate::hosts::transcript::chat::{Call, ConversationIds, Function, Message};
use crate::hosts::transcript::content::{self, or_default};
use crate::hosts::transcript::input::{Input, Probe};
use crate::hosts::transcript::{Format, Sink, each_row};

#[derive(Default)]
pub struct ShareGpt(ConversationIds);

#[derive(Deserialize)]
struct Trajectory {
    conversations: Vec<Turn>,
    #[serde(default, deserialize_with = "lenient::label")]
    id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    model: Option<String>,
    #[serde(default, deserialize_with = "content::time")]
    timestamp: Option<Timestamp>,
    #[serde(default, deserialize_with = "or_default")]
    completed: Option<bool>,
}

#[derive(Deserialize)]
struct Turn {
    from: String,
    #[serde(default, deserialize_with = "lenient::text")]
    value: String,
}

#[derive(Deserialize)]
struct Response {
    #[serde(default, deserialize_with = "lenient::text")]
    tool_call_id: String,
    content: serde_json::Value,
}

impl Format for ShareGpt {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.lists("conversations", "from")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        each_row(input, sink, |row, sink| {
            if row.probe()?.has("conversations") {
                self.finish(row.parse()?, row.line, sink);
            }
            Ok(())
        })
    }
}

impl ShareGpt {
    fn finish(&mut self, trajectory: Trajectory, line: usize, sink: &mut dyn Sink) {
        let messages = messages(trajectory.conversations);
        let id = self.0.id(trajectory.id.as_deref(), &messages);
        let mut transcript = Transcript::new("sharegpt", id, None, line);
        transcript.model(trajectory.model);
        transcript.time(trajectory.timestamp);
        hosts::add_sharegpt_messages(messages, &mut transcript);
        // The run failed or was interrupted, and the file does not say which.
        if trajectory.completed == Some(false) && transcript.header.origin.ending.is_none() {
            transcript.ended(Ending::Interrupted);
        }
        transcript.make_sub_agent_if_tagged();
        transcript.finish(sink);
    }
}

fn messages(turns: Vec<Turn>) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    for (at, Turn { from, value }) in turns.into_iter().enumerate() {
        match from.as_str() {
            "human" | "user" if !value.trim_start().starts_with("<tool_response>") => {
                messages.push(Message::new("user", value));
            }
            "gpt" | "assistant" => messages.push(response(&value, at)),
            "function_call" => {
                messages.push(response(&format!("<tool_call>{value}</tool_call>"), at));
            }
            "tool" | "observation" | "human" | "user" => add_results(&value, &mut messages),
            _ => {}
        }
    }
    messages
}

fn response(text: &str, turn: usize) -> Message {
    static CALLS: LazyLock<Regex> = LazyLock::new(|| content::elements("tool_call"));
    let call = |(n, json): (usize, &str)| {
        let as_written = |_| Function { name: "unknown".into(), arguments: json.into() };
        Call::new(format!("{turn}.{n}"), serde_json::from_str(json).unwrap_or_else(as_written))
    };
    Message {
        tool_calls: Some(content::insides(&CALLS, text).enumerate().map(call).collect()),
        ..Message::new("assistant", CALLS.replace_all(text, ""))
    }
}

/// Adds the tool results in a turn's text as messages. ShareGPT's calls have no ids, so results are
/// matched to calls by order, and a result that has an id gives that id to its call.
fn add_results(text: &str, messages: &mut Vec<Message>) {
    static RESULTS: LazyLock<Regex> = LazyLock::new(|| content::elements("tool_response"));
    let mut bodies: Vec<_> = content::insides(&RESULTS, text).collect();
    if bodies.is_empty() {
        bodies.push(text);
    }
    for body in bodies {
        let Response { mut tool_call_id, content } = serde_json::from_str(body)
            .ok()
            .filter(|_| body != text)
            .unwrap_or_else(|| Response { tool_call_id: String::new(), content: body.into() });
        let answered = messages.iter().rev().take_while(|it| it.role == "tool").count();
        let asking = messages.iter_mut().nth_back(answered);
        match asking.and_then(|message| message.tool_calls.as_mut()?.get_mut(answered)) {
            Some(call) if tool_call_id.is_empty() => tool_call_id.clone_from(&call.id),
            Some(call) => call.id.clone_from(&tool_call_id),
            None => {}
        }
        messages.push(Message { tool_call_id, ..Message::new("tool", lenient::to_text(content)) });
    }
}
