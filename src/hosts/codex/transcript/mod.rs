//! Reads Codex's transcripts, which it calls rollouts. Each thread, meaning a main conversation or
//! a sub-agent, has one rollout file.
//!
//! [`rows`] parses a row, and [`thread`] builds the run, with the help of [`requests`] for the
//! person's messages and [`output`] for tool results.

mod output;
mod requests;
mod rows;
mod thread;

use crate::base::Result;
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::{Format, NO_CONVERSATION, Sink, each_row};
use rows::{Body, Entry, Meta};
use thread::Thread;

pub struct Codex;

impl Format for Codex {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.has("payload") && matches!(row.word("type"), "session_meta" | "response_item")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let mut current: Option<Thread> = None;
        each_row(input, sink, |row, sink| {
            let Some(entry) = Entry::parse(row)? else { return Ok(()) };
            match (&entry.body, &current) {
                (_, Some(thread)) if thread.inherits(&entry) => return Ok(()),
                // A stream can hold several rollouts, one after another.
                (Body::Meta(meta), _) if !current.as_ref().is_some_and(|it| it.is(meta)) => {
                    if let Some(last) = current.replace(Thread::new(meta.clone(), row.line)) {
                        last.finish(sink);
                    }
                }
                _ => {}
            }
            current.get_or_insert_with(|| Thread::new(Meta::default(), row.line)).add(entry);
            Ok(())
        })?;
        match current {
            Some(last) => last.finish(sink),
            None => sink.skip(NO_CONVERSATION),
        }
        Ok(())
    }
}
