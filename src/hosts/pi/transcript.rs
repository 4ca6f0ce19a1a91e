//! Reads the sessions of pi, and of PrimeAgent, which is built on pi.
//!
//! A session is a header followed by entries that form a tree, since a user can go back and
//! continue from an earlier entry. The run is the path from the root to the last entry.

use std::collections::HashMap;
use std::io::BufRead;
use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::NAME;
use crate::base::trace::{AgentId, Ending, ErrorKind, Lines, lenient};
use crate::base::{Context, Error, Result, text};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::{self, Content, or_default};
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::{Format, Sink, each_row};

pub struct Pi;

/// The id, parent and time of an entry in a pi session. These are parsed apart from the entry's
/// [`Body`], since flattening one into the other would copy every text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default, deserialize_with = "lenient::label")]
    id: Option<String>,
    #[serde(default, deserialize_with = "lenient::label")]
    parent_id: Option<String>,
    #[serde(default, deserialize_with = "content::time")]
    timestamp: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Body {
    Session {
        rlm_depth: Option<u64>,
        #[serde(alias = "branchedFrom")]
        parent_session: Option<String>,
    },
    SessionInfo {
        name: Option<String>,
    },
    Message {
        message: Message,
    },
    CustomMessage {
        custom_type: String,
        #[serde(default)]
        content: Content,
        #[serde(default)]
        details: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    role: String,
    content: Content,
    model: Option<String>,
    #[serde(deserialize_with = "or_default")]
    usage: Option<Usage>,
    stop_reason: Option<String>,
    #[serde(deserialize_with = "lenient::text")]
    tool_call_id: String,
    is_error: Option<bool>,
    details: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
}

/// The content of `rlm-subagent.json`, which lies beside a sub-agent's session.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sidecar {
    session_name: Option<String>,
    prompt: Option<String>,
}

struct Session {
    transcript: Transcript,
    line: usize,
    /// When the session was forked from another session, if it was. A forked session repeats the
    /// other's entries up to that time.
    forked: Option<Timestamp>,
    name: Option<String>,
    /// The session's entries as JSON lines, or the error from storing them. They are kept out of
    /// memory until the last entry shows which of them belong to the run.
    rows: Result<Lines>,
    nodes: Vec<Node>,
    positions: HashMap<String, usize>,
    /// The report that a sub-agent has sent to its parent, if its last tool call sent one. The
    /// report becomes the run's answer, in place of the last message.
    report: Option<String>,
}

/// An entry's place in the session's tree.
#[derive(Clone, Copy)]
struct Node {
    parent: Option<usize>,
    time: Option<Timestamp>,
    is_message: bool,
    is_on_branch: bool,
}

impl Format for Pi {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.word("type") == "session" && row.has("id") && row.has("cwd")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let name = input.name.clone();
        let path = input.path.clone();
        let mut session: Option<Session> = None;
        each_row(input, sink, |row, sink| {
            if !row.probe()?.has("type") {
                return Ok(());
            }
            let entry = row.parse()?;
            let body = row.parse()?;
            match (Session::opened_by(&entry, &body, row.line), &mut session) {
                (Some(next), _) => {
                    if let Some(last) = session.replace(next) {
                        last.finish(&name, path.as_deref(), sink);
                    }
                }
                (None, Some(session)) => session.add(entry, &body, row.text()),
                (None, None) => {}
            }
            Ok(())
        })?;
        if let Some(last) = session {
            last.finish(&name, path.as_deref(), sink);
        }
        Ok(())
    }
}

impl Session {
    fn opened_by(header: &Entry, body: &Body, line: usize) -> Option<Self> {
        let Body::Session { rlm_depth, parent_session } = body else { return None };
        let agent = (*rlm_depth > Some(0)).then(AgentId::unnamed);
        Some(Self {
            forked: header.timestamp.filter(|_| parent_session.is_some() && agent.is_none()),
            // The id comes from the header, since the file's name can differ from it.
            transcript: Transcript::new(NAME, header.id.clone(), agent, line),
            line,
            name: None,
            rows: Ok(Lines::default()),
            nodes: Vec::new(),
            positions: HashMap::new(),
            report: None,
        })
    }

    fn add(&mut self, entry: Entry, body: &Body, row: &str) {
        if let Body::SessionInfo { name } = body {
            self.name.clone_from(name);
        }
        // The format's first version has no ids, and a parent may be on a line that could not be
        // read.
        let previous = self.nodes.len().checked_sub(1);
        let parent = match (&entry.id, &entry.parent_id) {
            (_, Some(parent)) => self.positions.get(parent).copied().or(previous),
            (Some(_), None) => None,
            (None, None) => previous,
        };
        self.positions.extend(entry.id.map(|id| (id, self.nodes.len())));
        let is_message = matches!(body, Body::Message { .. });
        self.nodes.push(Node { parent, time: entry.timestamp, is_message, is_on_branch: false });
        if let Ok(Err(error)) = self.rows.as_mut().map(|rows| rows.push_json(row)) {
            self.rows = Err(error);
        }
    }

    /// Adds to the run the session's entries on the path from the root to the last entry, except
    /// those that a forked session repeats.
    fn read_branch(&mut self) -> Result<()> {
        const READ: &str = "read a session's entry back";
        let mut wanted = self.nodes.len().checked_sub(1);
        while let Some(node) = wanted.map(|at| &mut self.nodes[at]) {
            node.is_on_branch = true;
            wanted = node.parent;
        }
        let mut rows = std::mem::replace(&mut self.rows, Ok(Lines::default()))?;
        for (at, row) in rows.read()?.lines().enumerate() {
            let row = row.could_not(READ)?;
            let Node { time, is_on_branch, .. } = self.nodes[at];
            if is_on_branch && (time.is_none() || time >= self.forked) {
                let body = serde_json::from_str(&row).could_not(READ)?;
                drop(row);
                self.read(body, at);
            }
        }
        Ok(())
    }

    fn finish(mut self, input: &str, path: Option<&Path>, sink: &mut dyn Sink) {
        if let Err(error) = self.read_branch() {
            return sink.fail(error.at(input, self.line));
        }
        let abandoned = self.nodes.iter().filter(|it| it.is_message && !it.is_on_branch).count();
        if abandoned > 0 {
            let messages = text::count(abandoned, "message");
            let warning = Error::new(format!("abandoned branches are left out, with {messages}"));
            sink.warn(warning.at(input, self.line));
        }
        self.close_turn();
        let header = &mut self.transcript.header;
        if !header.origin.conversation {
            let sidecar = path.and_then(Sidecar::beside).unwrap_or_default();
            let name = self.name.or(sidecar.session_name).and_then(|name| name.parse().ok());
            header.agent = name.unwrap_or_else(AgentId::unnamed);
            header.task = header.task.take().or(sidecar.prompt);
        }
        self.transcript.finish(sink);
    }

    fn read(&mut self, body: Body, at: usize) {
        match body {
            Body::Message { message } => match message.role.as_str() {
                "user" => self.add_words(&message.content.text()),
                "assistant" => self.add_response(message, at),
                "toolResult" => self.add_result(&message),
                _ => return,
            },
            // Other custom messages are injected context, or reports from sub-agents.
            Body::CustomMessage { custom_type, content, details }
                if custom_type == "agent_message" && details["fromRelationship"] != "child" =>
            {
                let whole = content.text();
                let bare = whole.trim_start_matches("[task from parent]");
                self.close_turn();
                self.transcript.asked(details["message"].as_str().unwrap_or(bare));
            }
            _ => return,
        }
        self.transcript.time(self.nodes[at].time);
    }

    fn add_words(&mut self, text: &str) {
        static INJECTED: LazyLock<Regex> = LazyLock::new(|| content::elements("skill"));
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^/[a-z-]+$"));
        self.close_turn();
        let header = &self.transcript.header;
        let words = INJECTED.replace_all(text.trim(), "");
        match header.task {
            // A parent agent writes by agent message, so a user's message here is from a gate or a
            // person.
            Some(_) if !header.origin.conversation => self.transcript.corrected(&words),
            None if COMMAND.is_match(&words) => {}
            _ => self.transcript.asked(&words),
        }
    }

    fn add_response(&mut self, message: Message, at: usize) {
        let transcript = &mut self.transcript;
        transcript.model(message.model);
        if let Some(Usage { input, output, cache_read, cache_write }) = message.usage {
            let count =
                [output, cache_read, cache_write].into_iter().fold(input, u64::saturating_add);
            transcript.tokens(&at.to_string(), count);
        }
        message.content.add_response_to(transcript);
        match message.stop_reason.as_deref() {
            Some("aborted") => transcript.ended(Ending::Interrupted),
            Some("error") => transcript.ended(Ending::ApiError),
            _ => {}
        }
    }

    fn add_result(&mut self, message: &Message) {
        let sent = message.details["sentAgentMessages"].as_array().into_iter().flatten();
        let report = sent.rev().find(|it| it["receiverRole"] == "parent");
        self.report = report.and_then(|it| it["message"].as_str()).map(str::to_owned);
        let id = &message.tool_call_id;
        let output = message.content.text();
        match message.error(&output) {
            None => self.transcript.succeeded(id, output),
            Some(kind) => {
                self.transcript.failed(id, output, kind);
                if kind == ErrorKind::Interrupt {
                    self.transcript.ended(Ending::Interrupted);
                }
            }
        }
    }

    fn close_turn(&mut self) {
        if let Some(report) = self.report.take() {
            self.transcript.replace_answer(&report);
        }
    }
}

impl Message {
    fn error(&self, output: &str) -> Option<ErrorKind> {
        const ABORTED: [&str; 4] = [
            "Command aborted",
            "Operation aborted",
            "Request was aborted",
            "Tool execution aborted",
        ];
        let last_line = output.trim_end().lines().next_back().unwrap_or_default();
        // The status comes first, since a Python cell that failed has `isError: false`.
        Some(match self.details["status"].as_str() {
            Some("aborted") => ErrorKind::Interrupt,
            Some("error") => ErrorKind::Tool,
            _ if self.is_error != Some(true) => return None,
            _ if content::starts_with_any(last_line, &ABORTED) => ErrorKind::Interrupt,
            _ if output.starts_with("Skipped due to queued user message") => ErrorKind::Cancelled,
            _ if content::starts_with_any(
                output,
                &["Tool execution was blocked", "Blocked by"],
            ) =>
            {
                ErrorKind::Refusal
            }
            _ => ErrorKind::Tool,
        })
    }
}

impl Sidecar {
    fn beside(session: &Path) -> Option<Self> {
        let bytes = std::fs::read(session.with_file_name("rlm-subagent.json")).ok()?;
        serde_json::from_slice(&bytes).ok()
    }
}
