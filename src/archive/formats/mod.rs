//! The transcript formats, told apart by their content. A format is one file and one line below.

mod atif;
mod chat;
mod claude_code;
mod codex;
mod content;
mod cursor;
mod cursor_results;
mod hermes;
mod openai;
mod pi;
mod run_format;
mod sharegpt;
mod transcript;
mod verdict;

pub use claude_code::is_hosts_helper;
pub use cursor::{CURSOR, with_context, without_context};
pub use cursor_results::add_results;

use super::input::{Input, Probe, Row};
use crate::base::trace::{AgentId, Incoming};
use crate::base::{Error, Result};

/// How many rows are looked at before a file is given up as unknown.
const ROWS_TO_RECOGNISE: usize = 50;

// Reasons to skip a run, which several formats give.
const NO_CONVERSATION: &str = "no conversation in it";
const HOSTS_HELPER: &str = "the host's own helper, such as a compaction agent";

pub trait Format {
    /// Whether this row could only be in this format.
    fn recognises(&self, row: &Probe<'_>) -> bool;

    /// Reads every run. An error means that the rest of the input could not be read.
    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()>;
}

/// Where a format puts what it finds.
pub trait Sink {
    /// A run, and the line that it starts on.
    fn run(&mut self, run: Incoming, line: usize);
    /// A run in a kernel's worktree. It is archived by the task that it was for, or not at all.
    fn kernels_run(&mut self, _run: Incoming, _line: usize) {
        self.skip("a kernel's run, for a task or an evaluation");
    }
    /// A run that could not be read.
    fn fail(&mut self, error: Error);
    /// Something that was repaired or left out of a run that still goes in.
    fn warn(&mut self, warning: Error);
    /// Something that is rightly no run.
    fn skip(&mut self, reason: &str);
}

pub struct Formats(Vec<Box<dyn Format>>);

impl Formats {
    /// `agent` stands in where the run format names none.
    pub fn new(agent: Option<AgentId>) -> Self {
        Self(vec![
            Box::new(run_format::RunFormat { agent }),
            Box::new(claude_code::ClaudeCode::default()),
            Box::new(codex::Codex),
            Box::new(hermes::Hermes),
            Box::new(pi::Pi),
            Box::new(cursor::Cursor),
            Box::new(atif::Atif),
            Box::new(sharegpt::ShareGpt::default()),
            // Last, since other formats hold chat messages too.
            Box::new(openai::OpenAi::default()),
        ])
    }

    /// The input's format; `None` for sound JSON in no known format.
    pub fn detect(&mut self, input: &mut Input<'_>) -> Result<Option<&mut Box<dyn Format>>> {
        let mut fault = None;
        for n in 0..ROWS_TO_RECOGNISE {
            let Some(row) = input.peek(n)? else { break };
            match row.probe() {
                Ok(probe) => {
                    if let Some(found) = self.0.iter().position(|format| format.recognises(&probe))
                    {
                        return Ok(self.0.get_mut(found));
                    }
                }
                Err(_) => fault = fault.or(row.parse::<serde::de::IgnoredAny>().err()),
            }
        }
        fault.map_or(Ok(None), Err)
    }
}

/// Reads each row in turn. One that cannot be read is a warning, and the others go in.
fn each_row(
    input: &mut Input<'_>,
    sink: &mut dyn Sink,
    mut read: impl FnMut(&Row, &mut dyn Sink) -> Result<()>,
) -> Result<()> {
    while let Some(row) = input.next_row()? {
        if let Err(error) = read(&row, sink) {
            let message = format!("{}; this line is left out", error.message);
            sink.warn(Error { message, ..error });
        }
    }
    Ok(())
}
