//! Reads Hermes's sessions: from `hermes sessions export`, from a snapshot of one session, or from
//! a [`hook_log`]. All three give a session the same id, so it counts as one run.

mod hook_log;

use jiff::Timestamp;
use serde::Deserialize;

use super::NAME;
use crate::base::Result;
use crate::base::trace::{AgentId, Ending, ErrorKind, Tokens, lenient};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::chat::Message;
use crate::hosts::common::transcript::content::{self, Block, starts_with_any};
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::tool_output::ToolOutput;
use crate::hosts::common::transcript::{Format, Sink, each_row};
use hook_log::HookLog;

/// The openings of the messages that Hermes writes in the place of the person or the model.
const INJECTED: [&str; 7] = [
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[System:",
    "[SYSTEM:",
    "[IMPORTANT: Background process",
    "[ASYNC DELEGATION",
    "[Your active task list",
];
const TURN_LIMIT: &str = "You've reached the maximum number of tool-calling iterations";
/// The marks around a message that a person typed while the agent was at work. Hermes appends it to
/// a tool's result, or sends it as a message of its own.
const MID_TURN: [&str; 2] = ["[OUT-OF-BAND USER MESSAGE", "[/OUT-OF-BAND USER MESSAGE]"];

pub struct Hermes;

/// One Hermes session, as `hermes sessions export` writes it. The serde aliases are the keys that
/// Hermes's snapshot of a single session uses.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Session {
    #[serde(alias = "session_id")]
    id: Option<String>,
    /// The session that started this one, or that this one continues after a compression.
    parent_session_id: Option<String>,
    #[serde(alias = "platform")]
    source: Option<String>,
    model: Option<String>,
    cwd: Option<String>,
    #[serde(alias = "session_start", deserialize_with = "content::time")]
    started_at: Option<Timestamp>,
    #[serde(alias = "last_updated", deserialize_with = "content::time")]
    ended_at: Option<Timestamp>,
    #[serde(deserialize_with = "lenient::amount")]
    input_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    output_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    cache_read_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    cache_write_tokens: Option<u64>,
    messages: Vec<Message>,
    /// Whether the session was interrupted. Only hooks report this and `duration_ms`.
    #[serde(skip)]
    interrupted: bool,
    #[serde(skip)]
    duration_ms: Option<u64>,
}

impl Format for Hermes {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        let is_export = row.has("source") && row.has("started_at");
        let is_snapshot = row.has("session_id") && row.has("session_start");
        (row.has("messages") && (is_export || is_snapshot))
            || matches!(row.word("hook_event_name"), "pre_llm_call" | "post_llm_call")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let mut hooks = HookLog::default();
        each_row(input, sink, |row, sink| {
            let probe = row.probe()?;
            if probe.has("hook_event_name") {
                hooks.add(row.parse()?, row.line);
            } else if probe.has("messages") {
                row.parse::<Session>()?.finish(row.line, sink);
            }
            Ok(())
        })?;
        hooks.into_sessions().for_each(|(session, line)| session.finish(line, sink));
        Ok(())
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(Vec::new())
    }
}

impl Session {
    fn finish(self, line: usize, sink: &mut dyn Sink) {
        // A parent id does not mark a sub-agent, since a conversation gets one when it is
        // compressed.
        let agent = (self.source.as_deref() == Some("subagent")).then(AgentId::unnamed);
        let mut transcript = Transcript::new(NAME, self.id, agent, line);
        transcript.header.belongs_to(self.parent_session_id.as_deref());
        transcript.header.unstored.folder = self.cwd.filter(|cwd| !cwd.is_empty());
        transcript.model(self.model);
        transcript.time(self.started_at);
        transcript.time(self.ended_at);
        let counts = [
            self.input_tokens,
            self.output_tokens,
            self.cache_read_tokens,
            self.cache_write_tokens,
        ];
        // Hermes keeps only a session's totals, and counts the cached tokens apart from the input.
        if counts.iter().any(Option::is_some) {
            let [input, output, cache_read, cache_write] = counts.map(Option::unwrap_or_default);
            let tokens = Tokens { input, output, cache_read, cache_write, ..Tokens::default() };
            transcript.total_usage(tokens);
        }
        transcript.header.duration_ms = self.duration_ms;
        add_messages(self.messages, &mut transcript);
        if self.interrupted {
            transcript.ended(Ending::Interrupted);
        }
        transcript.finish(sink);
    }
}

/// Adds chat messages to a transcript, and interprets the notices that Hermes has put among them.
pub fn add_messages(messages: Vec<Message>, transcript: &mut Transcript) {
    let mut out_of_turns = false;
    let mut sent_back = false;
    for mut message in messages {
        let mid_turn = take_mid_turn_words(&mut message);
        let words = if message.role == "tool" { String::new() } else { message.content.text() };
        let was_sent_back = std::mem::replace(
            &mut sent_back,
            matches!(&*message.finish_reason, "verify_hook_continue" | "verification_required"),
        );
        match message.role.as_str() {
            "user" if was_sent_back => transcript.corrected(&words),
            _ if starts_with_any(&words, &INJECTED) && message.calls().is_empty() => {
                transcript.injected(&words);
            }
            "user" if words.starts_with(TURN_LIMIT) => out_of_turns = true,
            "assistant" if words.starts_with("Operation interrupted") => {
                transcript.ended(Ending::Interrupted);
            }
            role => {
                out_of_turns &= role != "user";
                message.add_to(transcript, reply);
            }
        }
        mid_turn.iter().for_each(|words| transcript.asked(words));
        // The turn is closed here because Hermes seldom saves the gate's message, and the next
        // answer must not be joined to this answer.
        if sent_back {
            transcript.answered();
        }
    }
    if out_of_turns {
        transcript.answered();
        transcript.ended(Ending::TurnLimit);
    }
}

/// Takes the words that a person typed in mid-turn off the end of a tool's result or a user's
/// message.
fn take_mid_turn_words(message: &mut Message) -> Option<String> {
    let [open, close] = MID_TURN;
    let Some(Block::Text { text }) = message.content.0.last_mut() else { return None };
    let marked = text.trim_end().strip_suffix(close).filter(|_| message.role != "assistant")?;
    let start = marked.rfind(open)?;
    let words = marked[start..].split_once(']')?.1.trim().to_owned();
    text.truncate(text[..start].trim_end().len());
    Some(words)
}

fn reply(output: String) -> ToolOutput {
    let ToolOutput { output, error } = ToolOutput::judged(output);
    let starts = |openings: &[&str]| starts_with_any(&output, openings);
    let error = match error {
        _ if starts(&["[Tool execution cancelled", "[Tool execution skipped"]) => {
            Some(ErrorKind::Cancelled)
        }
        Some(_) if starts(&["BLOCKED", "Command denied"]) => Some(ErrorKind::Refusal),
        Some(_) if output.contains("[Command interrupted") => Some(ErrorKind::Interrupt),
        None if output.starts_with("Tool '") && output.contains("' does not exist") => {
            Some(ErrorKind::Tool)
        }
        other => other,
    };
    ToolOutput { output, error }
}
