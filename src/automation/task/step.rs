//! Defines a task's steps: the events, such as being added, claimed or delivered, that the journal
//! records for it.
//!
//! A new key that holds free text must be added to the lists in `journal::step_text`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::git::Oid;
use crate::base::trace::{AgentId, RunId, Tenant};
use crate::knowledge::template::Terms;
use crate::quality::gate::Verdict;
use crate::store::journal::LogEntry;
use crate::store::project::Project;

/// The content of the journal file for one step of a task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// How many of the task's steps the writer knew of. It orders steps even when clocks disagree.
    pub number: usize,
    pub at: Timestamp,
    pub by: String,
    #[serde(flatten)]
    pub step: Step,
    /// The task's text, the agent's answer, or why an attempt failed. It is stored as the body of
    /// the step file.
    #[serde(skip)]
    pub text: String,
    /// Whether the step's text was withheld from the journal, so that only the clone that wrote the
    /// step has it.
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

/// One thing that happened to a task.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Added(Box<Opening>),
    Changed(Change),
    /// A worker in this `clone` took the task, with a lease that lasts `until` this time unless it
    /// is renewed.
    Claimed {
        clone: String,
        until: Timestamp,
    },
    /// The worker gave the task back because of a problem on its own machine. This does not count
    /// as an attempt.
    Released,
    /// An attempt at the task failed. If `retry_at` is absent, there will be no further attempt.
    Failed {
        run: Option<RunId>,
        retry_at: Option<Timestamp>,
    },
    /// The task has a result that is not yet delivered. The result stays in the named clone until
    /// it has passed its gate and the remote has accepted the push.
    Held {
        clone: String,
        result: Box<TaskResult>,
    },
    Delivered {
        result: Box<TaskResult>,
    },
    Cancelled,
    Retried,
}

/// What a task is given when it is queued, apart from its text: its title, template, prerequisites
/// and options.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pub title: String,
    pub template: Option<String>,
    pub user: Option<Tenant>,
    /// The ids of the tasks that have to be done before this task can start.
    pub after: Vec<String>,
    pub not_before: Option<Timestamp>,
    #[serde(flatten)]
    pub terms: Terms,
}

/// A person's change to a queued task. An absent field is left as it was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub priority: Option<i32>,
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    pub after: Option<Vec<String>>,
}

/// The result of an attempt at a task: its commit, its run and its gate's verdict.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskResult {
    pub agent: AgentId,
    pub run: RunId,
    /// The commit that the task's work started from.
    pub start: Oid,
    /// The commit that holds the agent's changes. It is absent if no file changed.
    pub commit: Option<Oid>,
    pub gate: String,
    pub verdict: Verdict,
    /// Whether the result adds what looks like a secret, so that a person has to read it before it
    /// is delivered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_hold_secret: bool,
}
