//! Works out a task's current state from its steps. Every clone with the same steps reaches the
//! same answer.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::step::{Change, Entry, Opening, Step, TaskResult};
use crate::base::Error;
use crate::base::git::Oid;
use crate::base::trace::RunId;
use crate::store::journal::{EventLog, LogKind, Replay};
use crate::store::review::Key;

/// The event log that holds the steps of all tasks.
pub(super) type TaskLog<'p> = EventLog<'p, Task>;

/// A task in the queue, as its steps so far describe it.
#[derive(Debug, Clone, Serialize)]
pub struct Task {
    pub id: String,
    pub state: State,
    /// Why the task is in its current state, if there is anything to explain, such as a failure or
    /// a task that blocks it.
    pub reason: Option<String>,
    #[serde(flatten)]
    pub opening: Opening,
    pub text: String,
    pub added: Timestamp,
    pub attempts: u32,
    /// The task's review branch, once a result with changed files has been delivered.
    pub branch: Option<String>,
    pub result: Option<TaskResult>,
    pub answer: Option<String>,
    /// The run of the task's most recent attempt that produced a run, if any did.
    pub run: Option<RunId>,
    /// The error that keeps this clone from doing a queued task, if there is one, such as an
    /// untrusted kernel. Another clone may be able to do the task.
    #[serde(skip)]
    pub local_fault: Option<Error>,
    #[serde(skip)]
    pub(super) steps: Vec<Entry>,
    #[serde(skip)]
    pub(super) phase: Phase,
    /// Why each attempt failed, since the task was added or a person last retried it.
    #[serde(skip)]
    pub(super) failures: Vec<String>,
    /// How many attempts were claimed and never ended, since the task was added or a person last
    /// retried it.
    #[serde(skip)]
    pub(super) crashes: u32,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum State {
    Running,
    // The task's gate needs a person, or its delivery has to be tried again.
    Waiting,
    Queued,
    Scheduled,
    Blocked,
    Failed,
    Done,
    Cancelled,
}

/// A task's progress according to its own steps. The [`State`] that users see also depends on the
/// time and on other tasks.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Phase {
    Open { from: Option<Timestamp> },
    Claimed { clone: String, until: Timestamp, by: String },
    Held { clone: String },
    Over(State),
}

/// A task with all its steps, as `penta task show` prints it.
#[derive(Serialize)]
pub struct History {
    #[serde(flatten)]
    pub task: Task,
    pub steps: Vec<StepWithText>,
    /// The commits in this clone that hold the files of attempts that were not delivered.
    pub kept: Vec<Oid>,
}

/// A step of a task together with its text, for JSON output.
#[derive(Serialize)]
pub struct StepWithText {
    #[serde(flatten)]
    pub entry: Entry,
    pub text: String,
}

impl State {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Failed | Self::Done | Self::Cancelled)
    }
}

impl Replay for Task {
    const KIND: LogKind = LogKind::Tasks;
    type Entry = Entry;

    fn start(id: &str, entry: Entry) -> Option<Self> {
        let Step::Added(opening) = &entry.step else { return None };
        Some(Self {
            id: id.into(),
            state: State::Queued,
            reason: None,
            phase: Phase::Open { from: opening.not_before },
            opening: *opening.clone(),
            text: entry.text.clone(),
            added: entry.at,
            attempts: 0,
            branch: None,
            result: None,
            answer: None,
            run: None,
            local_fault: None,
            failures: Vec::new(),
            crashes: 0,
            steps: vec![entry],
        })
    }

    fn apply(&mut self, entry: Entry) {
        self.update(&entry);
        self.steps.push(entry);
    }
}

impl Task {
    /// Updates a task with one step, resolving conflicts between clones. The first step that adds
    /// the task counts. A delivery overrides every other step, and a cancellation overrides the
    /// rest until a person retries the task.
    fn update(&mut self, Entry { step, by, text, .. }: &Entry) {
        match (step, &self.phase) {
            (Step::Added(_), _) | (_, Phase::Over(State::Done)) => {}
            (Step::Delivered { result }, _) => {
                self.branch = result.commit.map(|_| branch_name(&self.id));
                self.set_result(result, text, Phase::Over(State::Done));
            }
            (Step::Changed(change), _) => self.opening.change(change.clone()),
            (Step::Retried, Phase::Over(_) | Phase::Open { .. }) => {
                self.phase = Phase::Open { from: None };
                self.crashes = 0;
                self.failures.clear();
            }
            (Step::Retried, _) | (_, Phase::Over(State::Cancelled)) => {}
            (Step::Cancelled, _) => self.phase = Phase::Over(State::Cancelled),
            (Step::Claimed { clone, until }, phase) => {
                self.crashes += u32::from(matches!(phase, Phase::Claimed { .. }));
                self.attempts += 1;
                self.phase = Phase::Claimed { clone: clone.clone(), until: *until, by: by.clone() };
            }
            (Step::Released, _) => {
                self.attempts = self.attempts.saturating_sub(1);
                self.phase = Phase::Open { from: None };
            }
            (Step::Failed { run, retry_at }, _) => {
                self.failures.push(text.clone());
                self.result = None;
                self.answer = None;
                self.run = run.clone().or(self.run.take());
                self.phase = match retry_at {
                    Some(_) => Phase::Open { from: *retry_at },
                    None => Phase::Over(State::Failed),
                };
            }
            (Step::Held { clone, result }, _) => {
                self.set_result(result, text, Phase::Held { clone: clone.clone() });
            }
        }
    }

    fn set_result(&mut self, result: &TaskResult, answer: &str, phase: Phase) {
        self.run = Some(result.run.clone());
        self.result = Some(result.clone());
        self.answer = Some(answer.to_owned()).filter(|it| !it.is_empty());
        self.phase = phase;
    }

    pub fn with_history(self, kept: Vec<Oid>) -> History {
        let with_text =
            |entry: &Entry| StepWithText { entry: entry.clone(), text: entry.text.clone() };
        History { steps: self.steps.iter().map(with_text).collect(), task: self, kept }
    }

    /// Returns the earliest time at which a worker may take the task, if it has such a time.
    pub fn due(&self) -> Option<Timestamp> {
        match self.phase {
            Phase::Open { from } => from,
            _ => None,
        }
    }

    pub fn priority(&self) -> i32 {
        self.opening.terms.priority.unwrap_or(0)
    }
}

pub(super) fn branch_name(id: &str) -> String {
    Key::task(id).branch().to_owned()
}

impl Opening {
    fn change(&mut self, Change { priority, agent, kernel, after }: Change) {
        let terms = &mut self.terms;
        terms.priority = priority.or(terms.priority);
        terms.agent = agent.or(terms.agent.take());
        terms.kernel = kernel.or(terms.kernel.take());
        if let Some(after) = after {
            self.after = after;
        }
    }
}
