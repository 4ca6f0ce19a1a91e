//! Proposes the promotions that agents have earned without being asked, and keeps a promotion that
//! waits for review up to date.

use std::collections::BTreeMap;

use super::{Agent, Proposer, list_in};
use crate::base::Result;
use crate::base::files::Lock;
use crate::base::git::Repo;
use crate::base::trace::AgentId;
use crate::hosts;
use crate::knowledge::memory::Stage;
use crate::store::hook_log::state;
use crate::store::project::Project;
use crate::store::review::outcome::{self, Outcome};
use crate::store::review::{Base, Branch, Change, Key};

/// Makes or updates a review branch for each agent that has earned a higher stage. Each stage is
/// offered only once in a clone, so that a branch which a person dropped does not come back.
pub fn offer_promotions(project: &Project) -> Result<()> {
    let repo = &project.repo;
    let path = state::folder(repo, "offered");
    let _one_at_a_time = Lock::take(&path.with_extension("lock"))?;
    let mut offered: BTreeMap<AgentId, Stage> =
        state::read(&path).ok().flatten().unwrap_or_default();
    let base = Base::look_up(repo, &project.config)?;
    let files = base.as_ref().map_or_else(|| project.files(), |base| base.files(repo))?;
    let mut due = Vec::new();
    for agent in list_in(project, &files)?.into_iter().filter(|agent| agent.due) {
        let is_new = agent.is_offered_promotion()
            && offered.get(&agent.id) != Some(&agent.earned)
            && !was_dropped(repo, &agent)?;
        if is_new || base.as_ref().map_or(Ok(false), |base| is_outdated(repo, base, &agent))? {
            due.push(agent);
        }
    }
    if due.is_empty() {
        return Ok(());
    }
    Proposer::new(project)?.promote_due_of(|id| due.iter().any(|agent| agent.id == *id))?;
    offered.extend(due.into_iter().map(|agent| (agent.id, agent.earned)));
    state::write(&path, &offered)
}

/// Tells whether a person has dropped the promotion that an agent has earned, whoever proposed it.
fn was_dropped(repo: &Repo, agent: &Agent) -> Result<bool> {
    Ok(outcome::last_ending(repo, &agent.earned_promotion())? == Some(Outcome::Dropped))
}

/// Tells whether the review branch that promotes an agent can no longer be merged, as after a
/// teammate has merged a promotion to the stage below.
fn is_outdated(repo: &Repo, base: &Base, agent: &Agent) -> Result<bool> {
    let Some(waiting) = Branch::named(repo, &Key::stage_branch(&agent.id))? else {
        return Ok(false);
    };
    Ok(earned_stage(&waiting.key(repo, base)?).is_some()
        && waiting.edits(repo, base)?.is_some()
        && waiting.landing(repo, base).is_err())
}

/// Tells whether two proposals are earned promotions of one agent, and `new` goes to a higher stage.
pub fn supersedes(new: &Key, old: &Key) -> bool {
    let stages = earned_stage(new).zip(earned_stage(old));
    new.branch() == old.branch() && stages.is_some_and(|(new, old)| new > old)
}

/// Returns the stage that a proposal promotes an agent to, unless a person decided on that stage.
pub fn earned_stage(key: &Key) -> Option<Stage> {
    let Some(Change::Promote { to }) = key.change() else { return None };
    Stage::ALL.into_iter().find(|stage| stage.to_string() == *to)
}

impl Agent {
    /// Tells whether penta brings up the agent's promotion without being asked. It does not for a
    /// host's built-in agent, whose record mixes unrelated work.
    pub fn is_offered_promotion(&self) -> bool {
        self.due && !hosts::is_built_in_agent(&self.id)
    }

    /// Returns the key of the proposal that promotes the agent to the stage that it has earned.
    pub fn earned_promotion(&self) -> Key {
        Key::stage(&self.id, Change::Promote { to: self.earned.to_string() })
    }
}
