//! Reads Claude Code's transcripts.
//!
//! A sub-agent's rows are in `<session>/subagents/agent-<id>.jsonl`. In older versions they are in
//! `agent-<id>.jsonl` beside the session, or among the session's own rows. [`rows`] parses a row,
//! [`thread`] builds the run of one agent, and [`delegations`] adds what the parent's rows know.

mod delegations;
mod rows;
mod thread;

use std::collections::HashMap;
use std::path::PathBuf;

use crate::base::Result;
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::{Format, NO_CONVERSATION, Sink, each_row};
use delegations::Delegations;
use rows::Entry;
use thread::Thread;
pub use thread::is_hosts_helper;

#[derive(Default)]
pub struct ClaudeCode {
    /// The parent transcript that was read last, if any, with its calls that started sub-agents. It
    /// is cached because the files of one parent's sub-agents come one after another.
    parent: Option<(PathBuf, Delegations)>,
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
        let mut threads: Vec<Thread> = Vec::new();
        let mut thread_of_row: HashMap<String, usize> = HashMap::new();
        let mut own = Delegations::default();
        let path = input.path.clone();
        each_row(input, sink, |row, sink| {
            let Some(entry) = Entry::parse(row)? else { return Ok(()) };
            own.note(&entry);
            // In the oldest layout a sub-agent has no id, and its rows form a chain of their own.
            let known = match entry.is_sidechain && entry.agent_id.is_none() {
                true => {
                    entry.parent_uuid.as_ref().and_then(|parent| thread_of_row.get(parent).copied())
                }
                false => threads.iter().rposition(|thread| thread.holds(&entry)),
            };
            let known = known.or(threads
                .len()
                .checked_sub(1)
                .filter(|&last| threads[last].continues_with(&entry)));
            let at = known.unwrap_or(threads.len());
            if known.is_none() {
                threads.push(Thread::starting_with(&entry, path.as_deref(), row.line));
            }
            thread_of_row.extend(entry.uuid.clone().map(|uuid| (uuid, at)));
            threads[at].add(entry, row, sink);
            Ok(())
        })?;
        if threads.is_empty() {
            sink.skip(NO_CONVERSATION);
        }
        for thread in threads {
            let parent = thread.parent_file().filter(|parent| Some(parent) != path.as_ref());
            thread.finish(parent.map_or(&own, |parent| self.delegations_in(parent)), sink);
        }
        Ok(())
    }
}

impl ClaudeCode {
    fn delegations_in(&mut self, parent: PathBuf) -> &Delegations {
        self.parent.take_if(|(known, _)| *known != parent);
        &self.parent.get_or_insert_with(|| (parent.clone(), Delegations::read(&parent))).1
    }
}
