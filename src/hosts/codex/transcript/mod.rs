//! Reads Codex's transcripts, which it calls rollouts. Each thread, meaning a main conversation or
//! a sub-agent, has a rollout of its own.
//!
//! [`parts`] finds the files of a rollout, and [`entry`] parses a row into one of the payloads in
//! [`rows`]. [`rollout`] tells the thread's own rows from those that a fork has copied. [`thread`]
//! builds a run, with the help of [`requests`] for the person's messages, [`output`] and
//! [`processes`] for tool results, and [`sub_agents`] for what a parent knows of its sub-agents.

mod entry;
mod output;
mod parts;
mod processes;
mod requests;
mod rollout;
mod rows;
mod sub_agents;
mod thread;

use crate::base::Result;
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Format, NO_CONVERSATION, Sink, each_row};
use entry::{Body, Entry};
use parts::Folders;
use rollout::Rollout;
use rows::Meta;

#[derive(Default)]
pub struct Codex {
    folders: Folders,
}

impl Format for Codex {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.has("payload") && matches!(row.word("type"), "session_meta" | "response_item")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let mut current = None;
        let parts = self.folders.parts_of(input, sink)?;
        if parts.is_empty() {
            read_rows(input, None, &mut current, sink)?;
        }
        for part in parts {
            read_rows(&mut Input::open(&part.file)?, part.end, &mut current, sink)?;
        }
        match current {
            Some(last) => last.finish(sink),
            None => sink.skip(NO_CONVERSATION),
        }
        Ok(())
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(self.folders.searched.clone())
    }
}

/// Adds the rows of a Codex transcript file to the session that is being read, except the steps
/// whose row number (`ordinal`) is `end` or more.
fn read_rows(
    input: &mut Input<'_>,
    end: Option<u64>,
    current: &mut Option<Rollout>,
    sink: &mut dyn Sink,
) -> Result<()> {
    each_row(input, sink, |row, sink| {
        let Some(entry) = Entry::parse(row)? else { return Ok(()) };
        // The tokens of a turn that was taken back have been spent all the same.
        if end.is_some() && entry.ordinal >= end && !matches!(entry.body, Body::Usage(_)) {
            return Ok(());
        }
        match &entry.body {
            // A stream can hold several rollouts, one after another.
            Body::Meta(meta) if !current.as_ref().is_some_and(|it| it.holds(meta, &entry)) => {
                if let Some(last) = current.replace(Rollout::new(meta, &entry, row.line)) {
                    last.finish(sink);
                }
            }
            _ => {
                let without_header = || Rollout::new(&Meta::default(), &entry, row.line);
                current.get_or_insert_with(without_header).add(entry, sink);
            }
        }
        Ok(())
    })
}
