//! Reads Claude Code's transcripts.
//!
//! A sub-agent's rows are in `<session>/subagents/agent-<id>.jsonl`. In older versions they are in
//! `agent-<id>.jsonl` beside the session, or among the session's own rows. [`rows`] parses a row,
//! and [`thread`] builds the run of one agent, with [`messages`] for the user's side of it.
//! [`delegations`] adds what the parent's rows know of a sub-agent, and [`parents`] remembers it.
//! [`partial`] builds a run from those rows alone, if [`own_files`] finds no transcript. [`usage`]
//! reads a request's tokens, and [`helpers`] adds those of the host's own agents. [`copies`] sets
//! apart the history that a fork has copied.

mod copies;
mod delegations;
mod helpers;
mod messages;
pub mod names;
mod own_files;
mod parents;
mod partial;
mod questions;
mod queue;
mod reports;
mod rows;
mod thread;
mod tool_errors;
pub mod usage;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use foldhash::fast::RandomState;

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::hosts::common::transcript::input::{Input, Probe, Row};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Format, NO_CONVERSATION, Sink};
use copies::Copies;
use delegations::Delegations;
use helpers::Helpers;
use messages::Sender;
use own_files::OwnFiles;
use parents::Parents;
use partial::PartialRuns;
use queue::Queue;
use rows::{Entry, Kind, Line};
use thread::Thread;

#[derive(Default)]
pub struct ClaudeCode {
    parents: Parents,
    own_files: OwnFiles,
    helpers: Helpers,
    /// The files besides the last transcript read, such as a parent's transcript, that its runs
    /// depend on.
    side_files: HashSet<SideFiles>,
}

impl Format for ClaudeCode {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        match row.word("type") {
            // The output of `claude -p` has `session_id`, and is left out since it repeats the
            // transcript.
            "user" | "assistant" => row.has("message") && !row.has("session_id"),
            "summary" => row.has("leafUuid"),
            kind => matches!(kind, "file-history-snapshot" | "queue-operation"),
        }
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        self.own_files.searched.clear();
        let mut file = File::new(input.path.clone(), &mut self.own_files);
        let mut copies = Copies::in_file(input.path.as_deref());
        copies.each_row(input, sink, |line, row, sink| file.add(line, row, sink))?;
        let File { path, threads, delegations, partial_runs, agent, has_chained_child, .. } = file;
        if threads.is_empty() && !copies.has_any() {
            sink.skip(NO_CONVERSATION);
        }
        let children: Vec<_> = threads.iter().filter_map(|thread| thread.child.clone()).collect();
        let all_threads = threads.iter().chain(partial_runs.threads());
        self.side_files = all_threads.flat_map(Thread::side_files).collect();
        for mut thread in threads {
            if let Some(agent) = agent.as_ref().filter(|_| thread.child.is_none()) {
                thread.transcript.header.agent = agent.clone();
            }
            thread.transcript.header.belongs_to(copies.first_original.as_deref());
            if thread.child.is_none()
                && !thread.transcript.header.origin.partial
                && let (Some(file), Some(session)) = (&path, &thread.session)
            {
                self.side_files.extend(helpers::side_files(file));
                self.helpers.add_tokens(file, session, &mut thread.transcript, sink);
            }
            let parent = thread.parent_file().filter(|parent| Some(parent) != path.as_ref());
            thread.finish(parent.map_or(&delegations, |it| self.parents.delegations_in(it)), sink);
        }
        let has_rows = |child: &str| has_chained_child || children.iter().any(|it| it == child);
        partial_runs.finish(has_rows, &delegations, sink);
        copies.finish(sink);
        Ok(())
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(self.side_files.iter().chain(&self.own_files.searched).cloned().collect())
    }
}

/// All that has been read of one transcript.
struct File<'a> {
    path: Option<PathBuf>,
    threads: Vec<Thread>,
    /// Maps the id of each transcript row to the index in `threads` of the agent's run that the row
    /// belongs to.
    thread_of_row: HashMap<String, usize, RandomState>,
    delegations: Delegations,
    partial_runs: PartialRuns<'a>,
    queue: Queue,
    /// The agent that the session itself runs as, if it was started as one.
    agent: Option<AgentId>,
    /// Whether the transcript has the oldest layout, which holds all its sub-agents' rows.
    has_chained_child: bool,
}

impl<'a> File<'a> {
    fn new(path: Option<PathBuf>, own_files: &'a mut OwnFiles) -> Self {
        Self {
            partial_runs: PartialRuns::of(path.as_deref(), own_files),
            path,
            threads: Vec::new(),
            thread_of_row: HashMap::default(),
            delegations: Delegations::default(),
            queue: Queue::default(),
            agent: None,
            has_chained_child: false,
        }
    }

    fn add(&mut self, line: Line<'_>, row: &Row, sink: &mut dyn Sink) {
        for report in self.delegations.note(&line) {
            self.partial_runs.add_report(report, &self.delegations, row.line);
        }
        match line {
            Line::Message(entry) => self.add_message(*entry, row, sink),
            Line::Progress(progress) => {
                self.partial_runs.add_step(&progress, &self.delegations, row, sink)
            }
            Line::Queue(operation) => self.queue.apply(&operation),
            Line::AgentSetting(name) => {
                self.agent = names::agent_of_type(&name).filter(|it| *it != AgentId::unnamed())
            }
            Line::Other => {}
        }
    }

    fn add_message(&mut self, entry: Entry<'_>, row: &Row, sink: &mut dyn Sink) {
        let at = self.thread_for(&entry, row.line);
        self.thread_of_row.extend(entry.uuid.as_deref().map(|uuid| (uuid.to_owned(), at)));
        let thread = &mut self.threads[at];
        match entry.kind {
            _ if entry.is_sidechain => {}
            Kind::Attachment => self.queue.has_attachments = true,
            Kind::User => self.queue.forget_up_to(&entry.message.content.text()),
            _ => {
                for text in self.queue.take_delivered() {
                    thread.add_message(&text, Sender::User);
                }
            }
        }
        thread.add(entry, row, sink);
    }

    /// Returns the index in `threads` of the agent's run that a transcript row belongs to, and
    /// starts that run if it is new.
    fn thread_for(&mut self, entry: &Entry<'_>, line: usize) -> usize {
        // In the oldest layout a sub-agent has no id, and its rows form a chain of their own.
        let is_chained = entry.is_sidechain && entry.agent_id.is_none();
        self.has_chained_child |= is_chained;
        let known = if is_chained {
            entry.parent_uuid.as_deref().and_then(|parent| self.thread_of_row.get(parent).copied())
        } else {
            self.threads.iter().rposition(|thread| thread.holds(entry))
        };
        let last = self.threads.len().checked_sub(1);
        let continued = last.filter(|&last| self.threads[last].continues_with(entry));
        known.or(continued).unwrap_or_else(|| {
            self.threads.push(Thread::starting_with(entry, self.path.as_deref(), line));
            self.threads.len() - 1
        })
    }
}
