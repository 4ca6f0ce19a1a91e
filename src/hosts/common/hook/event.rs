//! Defines the events that hosts' hooks report, and penta's replies, in the same terms for all
//! hosts.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reported::Reported;
use crate::base::trace::{AgentId, Given};

/// Something that a host's hook has reported. Where an event has a `session`, that is the id of the
/// main conversation, which its sub-agents share.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A main conversation begins, or goes on after a break or a compaction if `resumes` is set.
    Opened {
        session: String,
        run: Reported,
        #[serde(default)]
        resumes: bool,
    },
    /// A person has sent a prompt to the main conversation whose run is `id`.
    Prompted {
        id: String,
        prompt: String,
        /// The notes that the hook's answer adds to the prompt.
        given: Given,
    },
    /// The history of the run `id` is replaced by a summary, so its agent no longer has what it was
    /// given.
    Compacted { id: String },
    /// A parent agent is about to start a sub-agent, which penta can still refuse.
    Delegating {
        session: String,
        call: Option<String>,
        agent: AgentId,
        task: String,
        /// The skill rules and notes that the hook's answer adds to the sub-agent's task. It is
        /// `None` unless the host takes a sub-agent's context as part of its task.
        given: Option<Given>,
    },
    /// The sub-agent whose id is `child` was started by the conversation `session`. Only a host
    /// whose other events omit the parent sends this event.
    Spawned { session: String, child: String },
    /// A sub-agent starts. `call` is the id of the parent's tool call that asked for the sub-agent,
    /// if the host tells that.
    Started { session: String, call: Option<String>, run: Reported },
    /// An agent has done work that the host's transcript lacks, so the hook's payload is logged for
    /// the run `id`. `replaces` is set if the payload holds the whole conversation so far, and so
    /// replaces the earlier payloads.
    Worked { id: String, payload: Value, replaces: bool },
    /// A sub-agent has ended, though a gate may yet send it back to work.
    Stopped { session: String, run: Reported },
    /// A main conversation's turn is over. `busy` lists the sub-agents that are still at work, if
    /// the host tells that.
    Paused { session: String, run: Reported, busy: Option<Vec<String>> },
    /// A main conversation has ended.
    Closed { session: String, run: Reported },
}

/// What penta answers to a hook, before it is put into the host's own JSON.
#[derive(Debug, Default)]
pub enum Reply {
    #[default]
    Nothing,
    /// The agent is to be given this text as context.
    Context(String),
    /// The tool call must not run, for this reason.
    Refusal(String),
    /// The tool call may run only if the person allows it, for this reason.
    Ask(String),
    /// The sub-agent is to go on working, on these findings of the gate.
    SendBack(String),
    /// The person is to be shown this message.
    Notice(String),
}

impl Event {
    pub fn prompted(id: String, prompt: &str) -> Self {
        Self::Prompted { id, prompt: prompt.to_owned(), given: Given::default() }
    }

    /// Tells whether a hook's event is saved to disk, because the background process that archives
    /// runs needs it.
    pub fn is_kept(&self) -> bool {
        !matches!(
            self,
            Self::Delegating { .. }
                | Self::Spawned { .. }
                | Self::Prompted { .. }
                | Self::Compacted { .. }
        )
    }

    /// Tells whether handling a hook's event requires opening the repository and its settings. An
    /// event whose payload is only logged does not.
    pub fn needs_project(&self) -> bool {
        !matches!(self, Self::Worked { .. })
    }

    /// Tells whether the event records which skill rules and notes a run was given.
    pub fn has_given(&self) -> bool {
        matches!(self, Self::Opened { run, .. } | Self::Started { run, .. } if run.given.is_some())
    }

    /// Returns the transcript that is read because of the event, to gate a run or to archive it.
    pub fn transcript_to_read(&self) -> Option<&Path> {
        match self {
            Self::Stopped { run, .. } | Self::Paused { run, .. } | Self::Closed { run, .. } => {
                run.transcript.as_deref()
            }
            _ => None,
        }
    }

    /// Tells whether the event can make a run ready to be archived, so that the hook starts
    /// archiving at once.
    pub fn is_urgent(&self) -> bool {
        matches!(
            self,
            Self::Opened { .. } | Self::Stopped { .. } | Self::Paused { .. } | Self::Closed { .. }
        )
    }
}
