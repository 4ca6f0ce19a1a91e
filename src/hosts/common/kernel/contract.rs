//! Defines the data that passes between penta and a kernel.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use crate::base::Error;
use crate::base::trace::{AgentId, Tokens};

/// The version of the interface between penta and kernels, the commands that run agents for it. It
/// rises when a kernel that was written for the previous version would break.
pub const CONTRACT: u32 = 1;

/// The task that a kernel (the command that runs an agent) is given, and the folders to use.
#[derive(Serialize)]
pub struct Assignment<'a> {
    pub id: &'a str,
    pub agent: &'a AgentId,
    pub task: &'a str,
    /// The agent's skill rules and notes, as text for its prompt. The text may be empty.
    pub context: &'a str,
    /// The worktree that the agent works in, whose files are the result.
    pub folder: &'a Path,
    /// An empty folder for files that are no part of the result. The folder lasts as long as the
    /// worktree.
    pub scratch: &'a Path,
    #[serde(skip)]
    pub timeout: Duration,
}

/// What a kernel (the command that runs an agent) returns after the agent has run.
#[derive(Debug)]
pub struct Work {
    pub ending: Ending,
    pub answer: Option<String>,
    /// How many tokens the agent used, without those of its sub-agents, if the command that ran the
    /// agent reports that.
    pub tokens: Option<Tokens>,
    /// The run's transcripts, in any format that penta imports. The first run in these files is the
    /// agent's own, and the others are its sub-agents'.
    pub transcripts: Vec<PathBuf>,
    pub refinements: Vec<Refinement>,
    pub warnings: Vec<Error>,
}

/// A note that an agent wanted to keep for later runs, in the agent's own unchecked words.
#[derive(Debug)]
pub struct Refinement {
    pub title: String,
    pub text: String,
    pub reason: Option<String>,
}

/// The way in which a kernel (the command that runs an agent) ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Completed,
    /// The agent could not be started. The error is about the machine's set-up, and says nothing
    /// about the task.
    NotStarted(Error),
    Failed(String),
    OutOfTurns,
    TimedOut(Duration),
}

impl Work {
    pub(in crate::hosts) fn not_started(error: Error) -> Self {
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
    /// Joins the agent's rules and notes with its task into one prompt.
    pub(in crate::hosts) fn prompt(&self) -> String {
        match self.context.trim() {
            "" => format!("{}\n", self.task),
            context => format!("{context}\n\n# Your task\n\n{}\n", self.task),
        }
    }
}

/// An ending is displayed as words that complete the sentence "the kernel ...".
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
