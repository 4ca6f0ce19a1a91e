//! Defines the changes that the watcher proposes by itself, each through the feature that owns it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::knowledge::memory;
use crate::learning::cluster::Proposer;
use crate::learning::gepa::{self, Draft};
use crate::store::project::Project;

/// A change that the watcher can put on a review branch without an agent's help.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fix {
    Promote(AgentId),
    Demote(AgentId),
    /// Applies a suggestion, which need not have a file in `.gepa/pending`.
    Apply(Box<Draft>),
    /// Compacts memory, dropping the notes that were expired or superseded at the given time.
    CompactMemory(Timestamp),
}

impl Fix {
    /// Proposes the change and returns its review branch's name, or `None` if there is no longer
    /// anything to propose. The work tree, the index and HEAD stay as they are.
    pub fn open(&self, project: &Project) -> Result<Option<String>> {
        let proposed = match self {
            Self::Promote(agent) => Proposer::new(project)?
                .promote_due_of(|it| it == agent)?
                .pop()
                .map(|it| it.proposed),
            Self::Demote(agent) => {
                Proposer::new(project)?.demote_if_below(agent)?.map(|it| it.proposed)
            }
            Self::Apply(draft) => gepa::apply_draft(project, draft)?.map(|it| it.proposed),
            Self::CompactMemory(now) => memory::compact(project, None, *now)?.proposed,
        };
        Ok(proposed.map(|it| it.branch))
    }
}
