//! Reads OpenCode's sessions, in the form that `opencode export` writes. A sub-agent is a session
//! that has a parent.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{NAME, sub_agent_named};
use crate::base::Result;
use crate::base::trace::{Ending, ErrorKind, Tokens};
use crate::hosts::common::hook::without_trailing_context;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::{self, starts_with_any};
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::tool_output::ToolOutput;
use crate::hosts::common::transcript::{Format, Sink, each_row};

/// The openings of the errors of calls that a person, a permission rule or penta's plugin refused.
const REFUSALS: [&str; 4] = [
    "The user rejected permission",
    "The user dismissed this question",
    "The user has specified a rule which prevents",
    "Refused by penta:",
];
/// The words before the reason that a person has typed with a refusal.
const FEEDBACK: &str = "with the following feedback:";
/// The text that stands for a command which the person ran with `!`.
const RUN_BY_PERSON: &str = "The following tool was executed by the user";

pub struct OpenCode;

#[derive(Deserialize)]
struct Session {
    info: SessionInfo,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct SessionInfo {
    id: String,
    #[serde(rename = "parentID")]
    parent_id: Option<String>,
    #[serde(default)]
    directory: String,
    #[serde(default)]
    time: Times,
    revert: Option<Revert>,
}

/// Marks the first message that the person has undone. OpenCode deletes it with the next prompt.
#[derive(Deserialize)]
struct Revert {
    #[serde(rename = "messageID")]
    message_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times {
    #[serde(deserialize_with = "content::time")]
    created: Option<Timestamp>,
    #[serde(deserialize_with = "content::time")]
    completed: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Message {
    /// The message's id if it comes from the database. An export has it in `info`.
    id: Option<String>,
    info: MessageInfo,
    parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MessageInfo {
    id: Option<String>,
    role: String,
    agent: Option<String>,
    #[serde(rename = "modelID")]
    model_id: Option<String>,
    time: Times,
    tokens: Option<Usage>,
    /// Whether an OpenCode response is the summary that a compaction wrote. In a user's message,
    /// the same key holds an object and not a flag.
    #[serde(deserialize_with = "content::or_default")]
    summary: bool,
    error: Value,
}

/// The tokens of one OpenCode request to a model. The counts do not overlap.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    #[serde(deserialize_with = "content::count")]
    input: u64,
    #[serde(deserialize_with = "content::count")]
    output: u64,
    #[serde(deserialize_with = "content::count")]
    reasoning: u64,
    cache: Cache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cache {
    #[serde(deserialize_with = "content::count")]
    read: u64,
    #[serde(deserialize_with = "content::count")]
    write: u64,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Part {
    Text {
        #[serde(default, deserialize_with = "content::or_default")]
        text: String,
        /// Whether OpenCode or a plugin wrote the text.
        #[serde(default)]
        synthetic: bool,
        /// Whether the text is only shown, and not sent to the model.
        #[serde(default)]
        ignored: bool,
    },
    Reasoning {
        #[serde(default, deserialize_with = "content::or_default")]
        text: String,
    },
    Tool {
        #[serde(rename = "callID")]
        call_id: String,
        tool: String,
        state: Box<ToolState>,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolState {
    /// The status of an OpenCode tool call, such as `completed` or `error`. A shell call is
    /// `completed` even if its command failed.
    status: String,
    input: Value,
    output: String,
    error: String,
    metadata: Value,
}

impl Format for OpenCode {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.has("info") && row.has("messages") && !row.lists("messages", "role")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        each_row(input, sink, |row, sink| {
            row.parse::<Session>()?.into_transcript(row.line).finish(sink);
            Ok(())
        })
    }
}

impl Session {
    fn into_transcript(self, line: usize) -> Transcript {
        let Self { info, messages } = self;
        let name = messages.iter().find_map(|message| message.info.agent.as_deref());
        let agent = info.parent_id.is_some().then(|| sub_agent_named(name));
        let mut transcript = Transcript::new(NAME, Some(info.id), agent, line);
        transcript.header.belongs_to(info.parent_id.as_deref());
        transcript.folder(&info.directory);

        let undone = info.revert.map(|revert| revert.message_id);
        let is_undone =
            |it: &Message| undone.is_some() && (it.id == undone || it.info.id == undone);
        // A fork begins with copies of another session's messages, which keep their times.
        let is_copied =
            |it: &Message| it.info.time.created.is_some_and(|time| Some(time) < info.time.created);
        let own = messages.into_iter().take_while(|it| !is_undone(it)).skip_while(is_copied);
        let mut is_run_by_person = false;
        for (position, Message { info, parts, .. }) in own.enumerate() {
            transcript.time(info.time.created);
            if info.role == "user" {
                is_run_by_person = parts
                    .iter()
                    .any(|part| matches!(part, Part::Text { text, .. } if text == RUN_BY_PERSON));
                add_prompt(parts, &mut transcript);
            } else if !is_run_by_person {
                add_response(position, info, parts, &mut transcript);
            }
        }
        transcript
    }
}

fn add_prompt(parts: Vec<Part>, transcript: &mut Transcript) {
    let mut typed = Vec::new();
    for part in parts {
        match part {
            Part::Text { text, synthetic: true, .. } => transcript.injected(&text),
            Part::Text { text, ignored: false, .. } => typed.push(unquoted(text)),
            _ => {}
        }
    }
    transcript.asked(&typed.join("\n\n"));
}

/// Takes off the quotation marks that `opencode run` puts around an argument with a space in it.
fn unquoted(text: String) -> String {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_one_argument = |it: &&str| it.contains(' ') && !it.replace("\\\"", "").contains('"');
    inner.filter(is_one_argument).map(|inner| inner.replace("\\\"", "\"")).unwrap_or(text)
}

fn add_response(position: usize, info: MessageInfo, parts: Vec<Part>, transcript: &mut Transcript) {
    if let Some(Usage { input, output, reasoning, cache }) = info.tokens {
        let output = output.saturating_add(reasoning);
        let (cache_read, cache_write) = (cache.read, cache.write);
        let tokens = Tokens { input, output, cache_read, cache_write, ..Tokens::default() };
        transcript.usage(&position.to_string(), info.model_id.as_deref(), tokens);
    }
    transcript.time(info.time.completed);
    if info.summary {
        return;
    }
    transcript.model(info.model_id);
    let mut results = Vec::new();
    for part in parts {
        match part {
            Part::Text { text, .. } => transcript.said(&text),
            Part::Reasoning { text } => transcript.thought(&text),
            Part::Tool { call_id, tool, mut state } => {
                transcript.called(&call_id, &tool, state.input.take(), !results.is_empty());
                results.push((call_id, state));
            }
            Part::Other => {}
        }
    }
    results.into_iter().for_each(|(id, state)| add_result(&id, *state, transcript));
    match info.error["name"].as_str() {
        Some("MessageAbortedError") => transcript.ended(Ending::Interrupted),
        Some(_) => transcript.ended(Ending::ApiError),
        None => {}
    }
}

fn add_result(id: &str, state: ToolState, transcript: &mut Transcript) {
    let ToolState { status, output, error, metadata, .. } = state;
    let output = without_trailing_context(&output);
    match status.as_str() {
        "completed" => transcript.replied(id, completed(output, metadata.get("exit"))),
        "error" if starts_with_any(error.trim_start_matches("Error: "), &REFUSALS) => {
            let feedback = error.split_once(FEEDBACK).map_or("", |(_, typed)| typed).to_owned();
            transcript.failed(id, error, ErrorKind::Refusal);
            transcript.corrected(&feedback);
        }
        "error" if error == "Tool execution aborted" => {
            transcript.failed(id, error, ErrorKind::Interrupt);
        }
        "error" => transcript.failed(id, error, ErrorKind::Tool),
        _ => {}
    }
}

/// Decides whether a tool call that OpenCode calls completed has in fact failed. `exit` is a
/// command's exit code, which is null if the command was killed.
fn completed(output: &str, exit: Option<&Value>) -> ToolOutput {
    match exit.map(Value::as_i64) {
        None => ToolOutput::new(output.to_owned(), false),
        Some(Some(code)) => ToolOutput::of_command(output, code),
        Some(None) if output.contains("\nUser aborted the command\n") => {
            ToolOutput { output: output.to_owned(), error: Some(ErrorKind::Interrupt) }
        }
        Some(None) => ToolOutput::new(output.to_owned(), true),
    }
}
