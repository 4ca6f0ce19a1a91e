//! Defines the key that identifies a proposed change, whatever its title says.
//!
//! For most proposals, the branch's name is the whole key. An agent's stage branch and a memory's
//! compaction branch carry one change after another, so their keys also hold a [`Change`], which
//! the commit records in a trailer.

use serde::{Deserialize, Serialize};

use crate::base::trace::{AgentId, Tenant};
use crate::base::{Context, Result, text};

pub(super) const STAGE_PREFIX: &str = "penta/stage/";
pub(super) const COMPACTION_PREFIX: &str = "penta/memory/compact";
pub(super) const SUGGESTION_PREFIX: &str = "penta/gepa/";
const REPEATS_PREFIX: &str = "penta/repeats/";
const REPAIR_PREFIX: &str = "penta/gate/";

/// The start of the line that records a [`Change`] in a commit message or a pull request.
pub(super) const CHANGE_TRAILER: &str = "Penta-Change: ";

/// The identity of a proposed change. Two proposals are the same change if their keys are equal,
/// in whichever clone and at whatever time they were made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    branch: String,
    change: Option<Change>,
}

/// What a proposal does to an agent's stage or to a memory. Such proposals reuse one branch name,
/// so this value tells an earlier proposal from a later one. `to` is a stage's name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// An agent rises to a stage that its runs have earned.
    Promote { to: String },
    /// An agent rises to a stage because a person decided so.
    PromoteByDecision { to: String },
    /// An agent falls to a lower stage.
    Demote { to: String },
    /// An agent is taken out of use.
    Retire,
    /// A memory is compacted, with this many notes folded into its files and this many dropped.
    Compact { folded: usize, dropped: usize },
}

impl Key {
    /// Returns the key for promoting, demoting or retiring an agent.
    pub fn stage(agent: &AgentId, change: Change) -> Self {
        Self::new(Self::stage_branch(agent), Some(change))
    }

    /// Returns the name of the review branch that all changes to one agent's stage use.
    pub fn stage_branch(agent: &AgentId) -> String {
        format!("{STAGE_PREFIX}{}", agent.escaped())
    }

    /// Returns the key for sharing the named skill with an agent.
    pub fn share(skill: &str, receiver: &AgentId) -> Self {
        Self::new(format!("penta/share/{}-to-{}", text::escape(skill), receiver.escaped()), None)
    }

    /// Returns the key for applying the suggestion with the given id.
    pub fn apply(suggestion: &str) -> Self {
        Self::new(format!("{SUGGESTION_PREFIX}{suggestion}"), None)
    }

    /// Returns the key for reverting the skill rule that the suggestion with the given id added.
    pub fn revert(suggestion: &str) -> Self {
        Self::new(format!("penta/revert/{suggestion}"), None)
    }

    /// Returns the key of the proposal that removes duplicate rules. `copies` is a hash of those
    /// duplicates.
    pub fn repeats(copies: &str) -> Self {
        Self::new(format!("{REPEATS_PREFIX}{copies}"), None)
    }

    /// Tells whether the named review branch is one that removes duplicate rules.
    pub fn is_for_repeats(branch: &str) -> bool {
        branch.starts_with(REPEATS_PREFIX)
    }

    /// Returns the key for compacting the memory of the project, a tenant or an agent.
    pub fn compaction(
        tenant: Option<&Tenant>,
        agent: Option<&AgentId>,
        folded: usize,
        dropped: usize,
    ) -> Self {
        let mut branch = COMPACTION_PREFIX.to_owned();
        for owner in [tenant.map(Tenant::as_str), agent.map(AgentId::as_str)].into_iter().flatten()
        {
            branch += &format!("-{}", text::escape(owner));
        }
        Self::new(branch, Some(Change::Compact { folded, dropped }))
    }

    /// Returns the key for the repairs made by the gate with the given id.
    pub fn repair(gate: &str) -> Self {
        Self::new(format!("{REPAIR_PREFIX}{gate}"), None)
    }

    /// Returns the key for the result of the task with the given id.
    pub fn task(task: &str) -> Self {
        Self::new(format!("penta/task/{task}"), None)
    }

    pub(super) fn new(branch: String, change: Option<Change>) -> Self {
        Self { branch, change }
    }

    /// Returns the name of the proposal's review branch, such as `penta/stage/sql-helper`.
    pub fn branch(&self) -> &str {
        &self.branch
    }

    /// Returns which change a stage branch or a compaction branch makes. Other branches, and
    /// branches that a person made by hand, have none.
    pub fn change(&self) -> Option<&Change> {
        self.change.as_ref()
    }

    /// Returns the id of the suggestion that the proposal applies, if it applies one.
    pub fn suggestion_id(&self) -> Option<&str> {
        self.branch.strip_prefix(SUGGESTION_PREFIX)
    }

    /// Tells whether the proposal holds a gate's repairs.
    pub fn is_repair(&self) -> bool {
        self.branch.starts_with(REPAIR_PREFIX)
    }

    /// Renders the `Penta-Change` line that records a proposal's stage change or compaction.
    /// Returns `None` for any other proposal, which its branch name alone identifies.
    pub(super) fn trailer(&self) -> Result<Option<String>> {
        let Some(change) = &self.change else { return Ok(None) };
        let json = serde_json::to_string(change).could_not("record the change")?;
        Ok(Some(format!("{CHANGE_TRAILER}{json}")))
    }

    /// Reads a key from a branch's name and from a text that has the line made by
    /// [`Key::trailer`]. Returns `None` if the text has no such line.
    pub(super) fn from_trailer(branch: &str, text: &str) -> Option<Self> {
        let json = text.lines().rev().find_map(|line| line.strip_prefix(CHANGE_TRAILER))?;
        Some(Self::new(branch.to_owned(), Some(serde_json::from_str(json).ok()?)))
    }
}
