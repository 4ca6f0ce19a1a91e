//! Defines what a host's hooks have reported about one run.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::trace::{AgentId, Ending, Given};

/// What hooks know of a run. Where its transcript says otherwise, the transcript stands.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reported {
    /// The name of the host's transcript format, and the run's id in that.
    pub source: String,
    pub id: Option<String>,
    /// Absent for a main conversation.
    pub agent: Option<AgentId>,
    pub task: Option<String>,
    pub answer: Option<String>,
    pub ending: Option<Ending>,
    pub given: Option<Given>,
    pub user: Option<String>,
    pub started: Option<Timestamp>,
    pub transcript: Option<PathBuf>,
    /// Hook payloads, for a host whose transcript is missing or lacks the calls' results.
    pub log: Option<PathBuf>,
    /// Nothing more will be heard of it, so it is recorded even if no transcript is found.
    pub is_over: bool,
}

impl Reported {
    /// Takes up what a later event says.
    pub fn update(&mut self, later: Self) {
        let earlier = std::mem::take(self);
        // Some events only know that it is a child.
        let named = later.agent.clone().filter(|agent| *agent != AgentId::unnamed());
        *self = Self {
            id: earlier.id.or(later.id),
            agent: named.or(earlier.agent).or(later.agent),
            task: earlier.task.or(later.task),
            answer: later.answer.or(earlier.answer),
            given: earlier.given.or(later.given),
            started: earlier.started.or(later.started),
            transcript: later.transcript.or(earlier.transcript),
            ..later
        };
    }
}
