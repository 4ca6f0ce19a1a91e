//! Defines how a transcript is read, for hosts' formats and for those that belong to no host.
//!
//! A [`Format`] takes JSON rows from an [`input::Input`], builds each run with a
//! [`builder::Transcript`], and hands the run to a [`Sink`]. [`content`], [`chat`] and
//! [`tool_output`] parse the pieces that several formats share, and [`prompt`] finds what a person
//! typed in a message.

pub mod builder;
pub mod chat;
pub mod claims;
pub mod compression;
pub mod content;
pub mod input;
mod prompt;
pub mod shape;
pub mod side_files;
pub mod tool_output;
mod usage;

use crate::base::trace::Incoming;
use crate::base::{Error, Result};
use claims::RowClaims;
use input::{Input, Probe, Row};

/// The reason given for skipping a transcript in which nothing was said.
pub const NO_CONVERSATION: &str = "no conversation in it";
/// The reason given for skipping the transcript of an agent that a host runs for its own needs.
pub const SKIPPED_AS_HELPER: &str = "the host's own helper, such as a compaction agent";

/// A reader of one transcript format.
pub trait Format {
    /// Tells whether a row could only be in this format.
    fn recognises(&self, row: &Probe<'_>) -> bool;

    /// Reads every run of the input into the sink. An error means that the rest of the input could
    /// not be read.
    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()>;

    /// Describes all other files that the last [`Self::read`] depended on, even those that it found
    /// missing. By default that is not known, and every import reads the input again.
    fn side_files(&self) -> Option<Vec<side_files::SideFiles>> {
        None
    }
}

/// Receives the runs, errors and warnings that a transcript reader ([`Format`]) finds.
pub trait Sink {
    /// Receives a run, with the number of the line that the run starts on.
    fn run(&mut self, run: Incoming, line: usize);
    /// Receives a run that penta itself started for a task or an eval. By default such a run is
    /// skipped, since the task that it was for archives it.
    fn kernels_run(&mut self, run: Incoming, _line: usize) {
        // A partial run comes with its transcript's own run, whose skip names the file already.
        if !run.header.origin.partial {
            self.skip("a kernel's run, for a task or an evaluation");
        }
    }
    /// Receives an empty run for a forked session, after the transcript's other runs. The empty run
    /// represents the session if all of its history was copied from another session.
    fn fork(&mut self, _empty: Incoming) {}
    /// Returns the record of which session owns each transcript row, if the runs are being
    /// archived. Readers use it to count copied rows only once.
    fn row_claims(&mut self) -> Option<&mut dyn RowClaims> {
        None
    }
    /// Receives the error of a run that could not be read.
    fn fail(&mut self, error: Error);
    /// Receives a warning about something that was repaired or left out in a run that is still
    /// imported.
    fn warn(&mut self, warning: Error);
    /// Receives the reason why a transcript is left out on purpose.
    fn skip(&mut self, reason: &str);
}

/// Calls `read` on each row of an input. A row that cannot be read gives a warning, and reading
/// goes on.
pub fn each_row(
    input: &mut Input<'_>,
    sink: &mut dyn Sink,
    mut read: impl FnMut(&Row, &mut dyn Sink) -> Result<()>,
) -> Result<()> {
    while let Some(row) = input.next_row()? {
        if let Err(error) = read(&row, sink) {
            warn_of_bad_row(error, sink);
        }
    }
    Ok(())
}

/// Warns that a row is left out because it could not be read.
pub fn warn_of_bad_row(error: Error, sink: &mut dyn Sink) {
    let message = format!("{}; this line is left out", error.message);
    sink.warn(Error { message, ..error });
}
