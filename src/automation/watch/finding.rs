//! Works out a finding's current state from its steps. Every clone with the same steps reaches the
//! same answer.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::step::{ActionKind, Assessment, Decision, Feedback, FindingDetails, Outcome, Step};
use super::version::ScannedCommit;
use crate::store::journal::{LogKind, Replay, TimedStep};

/// A problem that a scanner has seen, with all that has been decided and done about it.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub id: String,
    pub state: State,
    #[serde(flatten)]
    pub details: FindingDetails,
    #[serde(flatten)]
    pub assessment: Assessment,
    /// When the finding was first seen.
    pub opened: Timestamp,
    pub closed: Option<Timestamp>,
    /// How many times the finding has come back after it was closed.
    pub reopened: usize,
    pub actions: Vec<Action>,
    /// Each person's latest feedback on the finding, the newest last.
    pub feedback: Vec<DatedFeedback>,
    /// Whether a model thought the finding worth a task. It is absent if no model was asked.
    pub advice: Option<bool>,
    /// The commit that was checked out when the finding was last opened or closed, if one was
    /// recorded.
    #[serde(skip)]
    pub(super) version: Option<ScannedCommit>,
    /// Whether the finding has closed and come back since the watcher last opened a branch or
    /// queued a task for it.
    #[serde(skip)]
    pub(super) is_back: bool,
    /// How many steps have been applied to the finding, including the one that opened it.
    #[serde(skip)]
    pub(super) steps: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    Closed,
}

/// A branch or a task that was created for a finding, and what became of it.
#[derive(Debug, Clone, Serialize)]
pub struct Action {
    #[serde(flatten)]
    pub kind: ActionKind,
    pub at: Timestamp,
    /// How the action ended. It is absent while the action waits for a worker or a person.
    pub outcome: Option<Outcome>,
    pub settled: Option<Timestamp>,
}

/// A person's feedback on a finding, with the time at which it was given.
#[derive(Debug, Clone, Serialize)]
pub struct DatedFeedback {
    pub at: Timestamp,
    #[serde(flatten)]
    pub feedback: Feedback,
}

/// A project's findings, by id.
pub type Findings = BTreeMap<String, Finding>;

impl Replay for Finding {
    const KIND: LogKind = LogKind::Findings;
    const SKIPS_DAMAGED_STEPS: bool = true;
    type Entry = TimedStep<Step>;

    fn start(id: &str, TimedStep { at, step }: Self::Entry) -> Option<Self> {
        let Step::Opened { details, version } = step else { return None };
        Some(Self {
            id: id.into(),
            state: State::Open,
            details: *details,
            assessment: Decision::Report.because("no tick has decided on it yet"),
            opened: at,
            closed: None,
            reopened: 0,
            actions: Vec::new(),
            feedback: Vec::new(),
            advice: None,
            version,
            is_back: false,
            steps: 1,
        })
    }

    fn apply(&mut self, TimedStep { at, step }: Self::Entry) {
        self.steps += 1;
        match step {
            Step::Opened { details, version } => {
                if self.closed.take().is_some() {
                    self.reopened += 1;
                    self.is_back |= version.is_some();
                }
                self.state = State::Open;
                self.details = *details;
                self.version = version;
            }
            Step::Closed { version } => {
                self.state = State::Closed;
                self.version = version;
                self.closed.get_or_insert(at);
            }
            Step::Decided(assessment) => self.assessment = assessment,
            Step::Acted { number, kind } if number == self.actions.len() => {
                self.actions.push(Action { kind, at, outcome: None, settled: None });
                self.is_back = false;
            }
            Step::Acted { .. } => {}
            Step::Settled { number, outcome } => {
                // The first outcome counts, except that a merge overrides any other.
                if let Some(action) = self.actions.get_mut(number)
                    && (action.outcome.is_none() || outcome == Outcome::Merged)
                {
                    action.outcome = Some(outcome);
                    action.settled = Some(at);
                }
            }
            Step::Feedback(feedback) => {
                self.feedback.retain(|it| it.feedback.by != feedback.by);
                self.feedback.push(DatedFeedback { at, feedback });
            }
            Step::Advised { worthwhile } => self.advice = Some(worthwhile),
        }
    }
}

impl Finding {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    /// Tells whether a finding is shown by default, which means that it is open and the watcher has
    /// not decided to hide it.
    pub fn is_shown(&self) -> bool {
        self.is_open() && self.assessment.decision != Decision::Drop
    }

    /// Returns the last review branch or task that was created for the finding, if it has no
    /// outcome yet.
    pub fn waiting(&self) -> Option<&Action> {
        self.actions.last().filter(|action| action.outcome.is_none())
    }
}
