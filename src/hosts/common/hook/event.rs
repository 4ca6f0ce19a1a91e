//! What hosts tell, in one language for all of them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reported::Reported;
use crate::base::trace::{AgentId, Given};

/// `session` is always the main conversation, which its sub-agents share.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A main conversation begins, or is taken up again.
    Opened {
        session: String,
        run: Reported,
    },
    /// A parent is about to start a sub-agent. It can still be refused.
    Delegating {
        session: String,
        call: Option<String>,
        agent: AgentId,
        task: String,
        /// The context that the hook's answer adds to the task, in a host that takes it there.
        given: Option<Given>,
    },
    /// Says whose child a run is, for a host whose other events do not.
    Spawned {
        session: String,
        child: String,
    },
    /// A sub-agent starts. `call` is the parent's call that asked for it.
    Started {
        session: String,
        call: Option<String>,
        run: Reported,
    },
    /// A payload to keep, since the host's transcript lacks it. One that holds the whole
    /// conversation so far `replaces` those before it.
    Worked {
        id: String,
        payload: Value,
        replaces: bool,
    },
    /// A sub-agent has ended, though a gate may yet send it back.
    Stopped {
        session: String,
        run: Reported,
    },
    /// A main conversation's turn is over. `busy` are the children still at work, if that is known.
    Paused {
        session: String,
        run: Reported,
        busy: Option<Vec<String>>,
    },
    Closed {
        session: String,
        run: Reported,
    },
}

/// What a host is told.
#[derive(Debug, Default)]
pub enum Reply {
    #[default]
    Nothing,
    Context(String),
    Refusal(String),
    /// The call may run only if the person allows it, for this reason.
    Ask(String),
    /// A sub-agent is to go on, with these findings.
    SendBack(String),
    /// For the person.
    Notice(String),
}

impl Event {
    /// Whether the drain has any use for it.
    pub fn is_kept(&self) -> bool {
        !matches!(self, Self::Delegating { .. } | Self::Spawned { .. })
    }

    /// Whether it records which rules and notes a run was given.
    pub fn has_given(&self) -> bool {
        matches!(self, Self::Opened { run, .. } | Self::Started { run, .. } if run.given.is_some())
    }

    /// Whether it makes a run due for the archive.
    pub fn is_urgent(&self) -> bool {
        matches!(
            self,
            Self::Opened { .. } | Self::Stopped { .. } | Self::Paused { .. } | Self::Closed { .. }
        )
    }
}
