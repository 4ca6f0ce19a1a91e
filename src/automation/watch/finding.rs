//! From a finding's steps to what it is now. Every clone with the same steps reaches the same answer.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::step::{Decision, Deed, Feedback, Outcome, Ruling, Sighting, Step};
use super::version::Version;
use crate::store::journal::{Replay, Series, TimedStep};

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub id: String,
    pub state: State,
    #[serde(flatten)]
    pub sighting: Sighting,
    #[serde(flatten)]
    pub ruling: Ruling,
    /// When it was first seen.
    pub opened: Timestamp,
    pub closed: Option<Timestamp>,
    /// How often it has come back.
    pub reopened: usize,
    pub actions: Vec<Action>,
    /// Each person's last word, the newest last.
    pub feedback: Vec<Given>,
    /// Whether a model thought it worth a task.
    pub advice: Option<bool>,
    /// At which it was last opened or closed.
    #[serde(skip)]
    pub(super) version: Option<Version>,
    /// It has gone and come back since its last action.
    #[serde(skip)]
    pub(super) is_back: bool,
    #[serde(skip)]
    pub(super) steps: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    Closed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Action {
    #[serde(flatten)]
    pub deed: Deed,
    pub at: Timestamp,
    /// Absent while it waits for a worker or a person.
    pub outcome: Option<Outcome>,
    pub settled: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Given {
    pub at: Timestamp,
    #[serde(flatten)]
    pub feedback: Feedback,
}

pub type Findings = BTreeMap<String, Finding>;

impl Replay for Finding {
    const KIND: Series = Series::Findings;
    const SKIPS_DAMAGED_STEPS: bool = true;
    type Entry = TimedStep<Step>;

    fn start(id: &str, TimedStep { at, step }: Self::Entry) -> Option<Self> {
        let Step::Opened { sighting, version } = step else { return None };
        Some(Self {
            id: id.into(),
            state: State::Open,
            sighting: *sighting,
            ruling: Decision::Report.because("it has not been weighed yet"),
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
            Step::Opened { sighting, version } => {
                if self.closed.take().is_some() {
                    self.reopened += 1;
                    self.is_back |= version.is_some();
                }
                (self.state, self.sighting, self.version) = (State::Open, *sighting, version);
            }
            Step::Closed { version } => {
                (self.state, self.version) = (State::Closed, version);
                self.closed.get_or_insert(at);
            }
            Step::Decided(ruling) => self.ruling = ruling,
            Step::Acted { number, deed } if number == self.actions.len() => {
                self.actions.push(Action { deed, at, outcome: None, settled: None });
                self.is_back = false;
            }
            Step::Acted { .. } => {}
            Step::Settled { number, outcome } => {
                let is_news = |it: &&mut Action| it.outcome.is_none() || outcome == Outcome::Merged;
                if let Some(action) = self.actions.get_mut(number).filter(is_news) {
                    (action.outcome, action.settled) = (Some(outcome), Some(at));
                }
            }
            Step::Feedback(feedback) => {
                self.feedback.retain(|it| it.feedback.by != feedback.by);
                self.feedback.push(Given { at, feedback });
            }
            Step::Advised { worthwhile } => self.advice = Some(worthwhile),
        }
    }
}

impl Finding {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    /// Open, and not dropped by the filter.
    pub fn is_shown(&self) -> bool {
        self.is_open() && self.ruling.decision != Decision::Drop
    }

    /// Its last action, if that has no outcome yet.
    pub fn waiting(&self) -> Option<&Action> {
        self.actions.last().filter(|action| action.outcome.is_none())
    }
}
