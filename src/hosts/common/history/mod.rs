//! Defines how penta finds the transcripts that a host already keeps. Hosts' folders are only read.
//!
//! A host's [`History`] goes through its files with a [`Search`], which asks [`Owners`] whether
//! each transcript was recorded in this repository.

mod lines;
mod owner;
mod search;

use std::path::{Path, PathBuf};

pub use lines::Lines;
pub use owner::{Owner, Owners, RecordedAt};
pub use search::{Search, Searched, Source, find_in_first_rows};

use super::transcript::Format;
use super::transcript::input::Input;
use crate::base::Result;
use crate::base::trace::Run;

/// A function that reads a log of hook payloads from the given path, and adds the tool results in
/// that log to a run.
pub type AddLoggedResults = fn(&mut Run, &Path) -> Result<()>;

/// Where one host keeps its transcripts, and how they are read.
pub trait History: Sync {
    /// Goes through the host's history, given the user's home folder, and tells `search` about each
    /// transcript.
    fn find(&self, search: &mut Search<'_>, home: &Path);

    /// Returns a reader of the host's transcripts, or `None` if the host writes them in another
    /// host's format.
    fn format(&self) -> Option<Box<dyn Format>>;

    /// Opens the transcript of the run that has an id, if the host keeps it in a database.
    fn open_from_database(&self, _id: &str) -> Option<Result<Input<'static>>> {
        None
    }

    /// Tells whether a session and all its sub-agents always share one transcript.
    fn keeps_sub_agents_in_one_transcript(&self) -> bool {
        false
    }

    /// Returns the folder that holds the sub-agents of a session's file, if such a folder exists.
    fn sub_agents_beside(&self, _session: &Path) -> Option<PathBuf> {
        None
    }

    /// Tells whether a file or folder is no transcript, but is read together with a transcript.
    fn is_part_of_a_transcript(&self, _path: &Path) -> bool {
        false
    }

    /// Tells whether a file in the host's history that is not JSON Lines may still hold a
    /// conversation, so that an import has to name it as left out.
    fn may_hold_a_conversation(&self, _file: &Path) -> bool {
        false
    }

    /// Returns the function that completes a run from its hooks' log, if the host's transcripts
    /// lack the results of tool calls.
    fn logged_results(&self) -> Option<AddLoggedResults> {
        None
    }
}
