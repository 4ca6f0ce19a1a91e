//! Defines how a transcript is read, for hosts' formats and for those that belong to no host.
//!
//! A [`Format`] takes JSON rows from an [`input::Input`], builds each run with a
//! [`builder::Transcript`], and hands the run to a [`Sink`]. [`content`], [`chat`] and
//! [`tool_output`] parse the pieces that several formats share.

pub mod builder;
pub mod chat;
pub mod content;
pub mod input;
pub mod tool_output;

use crate::base::trace::Incoming;
use crate::base::{Error, Result};
use input::{Input, Probe, Row};

/// The reason given for skipping a transcript in which nothing was said.
pub const NO_CONVERSATION: &str = "no conversation in it";
/// The reason given for skipping the transcript of an agent that a host runs for its own needs.
pub const HOSTS_HELPER: &str = "the host's own helper, such as a compaction agent";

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

/// Reads each row in turn. One that cannot be read is a warning, and the others go in.
pub fn each_row(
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
