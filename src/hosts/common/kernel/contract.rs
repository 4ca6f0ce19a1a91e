//! The data that passes between penta and a kernel.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use crate::base::Error;
use crate::base::trace::AgentId;

/// It rises when a kernel that was written for the last one would break.
pub const CONTRACT: u32 = 1;

#[derive(Serialize)]
pub struct Assignment<'a> {
    pub id: &'a str,
    pub agent: &'a AgentId,
    pub task: &'a str,
    /// The agent's rules and notes. It may be empty.
    pub context: &'a str,
    /// The worktree, whose files are the result.
    pub folder: &'a Path,
    /// An empty folder for whatever is no part of the result. It lasts as long as the worktree.
    pub scratch: &'a Path,
    #[serde(skip)]
    pub timeout: Duration,
}

#[derive(Debug)]
pub struct Work {
    pub ending: Ending,
    pub answer: Option<String>,
    /// Without its sub-agents'.
    pub tokens: Option<u64>,
    /// Files in any format that penta imports. The first run in them is the agent's own, and the
    /// others are its sub-agents'.
    pub transcripts: Vec<PathBuf>,
    pub refinements: Vec<Refinement>,
    pub warnings: Vec<Error>,
}

/// What an agent wanted to keep for later runs, in its own unchecked words.
#[derive(Debug)]
pub struct Refinement {
    pub title: String,
    pub text: String,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Completed,
    /// No agent ran, so this is an error of the machine and says nothing about the task.
    NotStarted(Error),
    Failed(String),
    OutOfTurns,
    TimedOut(Duration),
}

impl Work {
    pub fn not_started(error: Error) -> Self {
        Self {
            ending: Ending::NotStarted(error),
            answer: None,
            tokens: None,
            transcripts: Vec::new(),
            refinements: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Assignment<'_> {
    /// The context and the task as one text.
    pub fn prompt(&self) -> String {
        match self.context.trim() {
            "" => format!("{}\n", self.task),
            context => format!("{context}\n\n# Your task\n\n{}\n", self.task),
        }
    }
}

/// It completes the sentence "the kernel ...".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Completed => f.write_str("completed"),
            Self::NotStarted(error) => write!(f, "did not start: {error}"),
            Self::Failed(why) => write!(f, "failed: {why}"),
            Self::OutOfTurns => f.write_str("reached its limit of turns"),
            Self::TimedOut(limit) => write!(f, "ran out of time after {} s", limit.as_secs()),
        }
    }
}
