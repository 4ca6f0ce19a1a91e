//! Reads the sessions of pi, and of PrimeAgent, which is built on pi.
//!
//! A session is a header followed by entries that form a tree, since a user can go back and
//! continue from an earlier entry. The run is the path from the root to the last entry. [`rows`]
//! parses an entry, and [`conversation`] builds the run. The entries that a fork has copied from its
//! [`ancestors`] become partial runs under their ids, so that they count once.

mod ancestors;
mod conversation;
mod rows;

use std::collections::HashMap;
use std::io::BufRead;
use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;

use super::NAME;
use crate::base::trace::{AgentId, Lines};
use crate::base::{Context, Error, Result, text};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Format, Sink, each_row};
pub use ancestors::id_in_name;
use ancestors::{Ancestor, ParentFiles};
use conversation::Conversation;
use rows::{Body, Entry};

/// The name of the file with a sub-agent's name and task.
const SIDECAR: &str = "rlm-subagent.json";

#[derive(Default)]
pub struct Pi {
    /// The files besides the last pi transcript read, such as its ancestors' transcripts, that its
    /// runs depend on.
    side_files: Vec<SideFiles>,
}

/// The content of `rlm-subagent.json`, which lies beside a sub-agent's session.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sidecar {
    session_name: Option<String>,
    prompt: Option<String>,
}

struct Session {
    own: Conversation,
    /// The history that a forked pi session has copied from each ancestor, oldest first, with the
    /// time at which that copy ends.
    copies: Vec<(Timestamp, Conversation)>,
    /// Whether the transcripts of all of a forked pi session's ancestors exist, so that the history
    /// copied from them adds nothing new.
    has_ancestors_files: bool,
    line: usize,
    name: Option<String>,
    /// The session's entries as JSON lines, or the error from storing them. They are kept out of
    /// memory until the last entry shows which of them belong to the run.
    rows: Result<Lines>,
    nodes: Vec<Node>,
    positions: HashMap<String, usize>,
}

/// The position of an entry in a pi session, whose entries form a tree because a conversation can
/// branch.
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
        let sidecar = path.as_ref().map(|path| SideFiles::at(path.with_file_name(SIDECAR)));
        self.side_files = Vec::from_iter(sidecar);
        let mut parents = ParentFiles { child: path.as_deref(), searched: &mut self.side_files };
        let mut session: Option<Session> = None;
        each_row(input, sink, |row, sink| {
            if !row.probe()?.has("type") {
                return Ok(());
            }
            let entry = row.parse()?;
            let body = row.parse()?;
            match (Session::opened_by(&entry, &body, &mut parents, row.line), &mut session) {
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

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(self.side_files.clone())
    }
}

/// Returns the agent for a sub-agent's session of the given name. A sub-agent that its parent did
/// not name gets a name from its task and its id, which no other run would share.
pub fn sub_agent_named(name: Option<&str>) -> AgentId {
    static MADE_UP: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^subagent-[a-z0-9-]+-[0-9a-f]{8}$"));
    let chosen = name.filter(|name| !(name.starts_with("subagent-") && MADE_UP.is_match(name)));
    chosen.and_then(|name| name.parse().ok()).unwrap_or_else(AgentId::unnamed)
}

impl Session {
    fn opened_by(
        header: &Entry,
        body: &Body,
        parents: &mut ParentFiles<'_>,
        line: usize,
    ) -> Option<Self> {
        let Body::Session { rlm_depth, .. } = body else { return None };
        let agent = (*rlm_depth > Some(0)).then(AgentId::unnamed);
        let ancestors = ancestors::of(header, body, parents);
        let oldest = ancestors.first().map(|ancestor| ancestor.id.clone());
        let conversation = oldest.or_else(|| ancestors::of_sub_agent(body, parents));
        let copy = |Ancestor { id, until, .. }| {
            let mut transcript = Transcript::new(NAME, Some(id), None, line);
            transcript.header.belongs_to(conversation.as_deref());
            transcript.header.origin.partial = true;
            (until, Conversation::new(transcript))
        };
        // The id comes from the header, since the file's name can differ from it.
        let mut own = Transcript::new(NAME, header.id.clone(), agent, line);
        own.header.belongs_to(conversation.as_deref());
        own.header.unstored.folder.clone_from(&header.cwd);
        Some(Self {
            has_ancestors_files: ancestors.iter().all(|ancestor| ancestor.has_file),
            own: Conversation::new(own),
            copies: ancestors.into_iter().map(copy).collect(),
            line,
            name: None,
            rows: Ok(Lines::default()),
            nodes: Vec::new(),
            positions: HashMap::new(),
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

    /// Reads a pi session's active branch, which is the path from the first entry to the last. Each
    /// entry is added to the run of the session that it came from, which may be an ancestor.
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
            let body = serde_json::from_str(&row).could_not(READ)?;
            drop(row);
            let is_copied = |until: Timestamp| time.is_some_and(|time| time < until);
            let copy = self.copies.iter_mut().find(|(until, _)| is_copied(*until));
            let conversation = copy.map_or(&mut self.own, |(_, copy)| copy);
            match is_on_branch {
                true => conversation.add(body, at, time),
                false => conversation.add_usage(&body, at),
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
        self.copies.retain(|(_, copy)| copy.has_messages);
        let is_only_a_copy = !self.copies.is_empty() && !self.own.has_messages;
        self.copies.into_iter().for_each(|(_, copy)| copy.into_transcript().finish(sink));
        let mut transcript = self.own.into_transcript();
        if is_only_a_copy {
            if self.has_ancestors_files {
                transcript.finish_as_empty_fork(sink);
            }
            return;
        }
        let header = &mut transcript.header;
        if !header.origin.conversation {
            let sidecar = path.and_then(Sidecar::beside).unwrap_or_default();
            header.agent = sub_agent_named(self.name.or(sidecar.session_name).as_deref());
            header.task = header.task.take().or(sidecar.prompt);
        }
        transcript.finish(sink);
    }
}

impl Sidecar {
    fn beside(session: &Path) -> Option<Self> {
        let bytes = std::fs::read(session.with_file_name(SIDECAR)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }
}
