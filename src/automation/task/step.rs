//! What can happen to a task.
//!
//! A key that holds free text needs an entry in `journal::step_text`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::git::Oid;
use crate::base::trace::{AgentId, RunId, Tenant};
use crate::knowledge::template::Terms;
use crate::quality::gate::Verdict;
use crate::store::journal::LogEntry;
use crate::store::project::Project;

/// One file of the journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// How many steps its writer knew of, which orders them whatever the clocks say.
    pub number: usize,
    pub at: Timestamp,
    pub by: String,
    #[serde(flatten)]
    pub step: Step,
    /// The task's text, an answer, or why an attempt failed. It is the file's body.
    #[serde(skip)]
    pub text: String,
    /// Only the clone that wrote it has the text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub text_withheld: bool,
}

impl Entry {
    /// Makes an entry for a step that this clone's user takes. The text is redacted.
    pub(super) fn new(project: &Project, at: Timestamp, step: Step, text: &str) -> Self {
        let text = project.redactor().text(text).to_string();
        Self { number: 0, at, by: project.person(), step, text, text_withheld: false }
    }
}

impl LogEntry for Entry {
    fn body(&self) -> &str {
        &self.text
    }

    fn set_body(&mut self, body: &str) {
        self.text = body.trim().into();
    }

    fn set_number(&mut self, number: usize) {
        self.number = number;
    }

    /// Orders a task's steps by number, and steps with the same number by time.
    fn sort(entries: &mut [Self]) {
        entries.sort_by_key(|entry| (entry.number, entry.at));
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Added(Box<Opening>),
    Changed(Change),
    Claimed {
        clone: String,
        until: Timestamp,
    },
    /// The worker could not run it, which is no fault of the task's.
    Released,
    /// With no time for a retry, it is the last attempt.
    Failed {
        run: Option<RunId>,
        retry_at: Option<Timestamp>,
    },
    /// The result stays in that clone until its gate, and the remote, let it out.
    Held {
        clone: String,
        result: Box<Product>,
    },
    Delivered {
        result: Box<Product>,
    },
    Cancelled,
    Retried,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pub title: String,
    pub template: Option<String>,
    pub user: Option<Tenant>,
    /// The ids of the tasks that have to be done first.
    pub after: Vec<String>,
    pub not_before: Option<Timestamp>,
    #[serde(flatten)]
    pub terms: Terms,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub priority: Option<i32>,
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    pub after: Option<Vec<String>>,
}

/// What an attempt made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Product {
    pub agent: AgentId,
    pub run: RunId,
    /// The commit that the kernel was given.
    pub start: Oid,
    /// Absent if no file changed.
    pub commit: Option<Oid>,
    pub gate: String,
    pub verdict: Verdict,
    /// It adds what looks like a secret, so a person has to read it before it is delivered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_hold_secret: bool,
}
