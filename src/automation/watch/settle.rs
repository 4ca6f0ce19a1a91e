//! Finds out what became of the watcher's waiting branches and tasks, and records each outcome as a
//! step of its finding. `store::review::outcome` answers for the branches.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::finding::{Finding, Findings};
use super::log::LockedFindings;
use super::step::{ActionKind, Outcome, Step, Verdict};
use crate::automation::task::{self, State, Task};
use crate::base::Result;
use crate::base::git::Oid;
use crate::store::project::Project;
use crate::store::review::outcome::{self, KnownTips, Outcome as Proposal};
use crate::store::review::{Base, Key};

/// What one watcher tick needs in order to find out how the review branches and tasks of earlier
/// ticks have ended.
pub struct Settler<'a> {
    pub project: &'a Project,
    pub now: Timestamp,
    pub dry_run: bool,
    /// The findings as they were before the current tick.
    pub before: &'a Findings,
    /// The last tip seen in this clone of each of the watcher's undecided review branches, by
    /// branch name.
    pub local_tips: &'a BTreeMap<String, Oid>,
}

/// Whether a review branch or task that the watcher created is still under way, or how it ended.
enum Progress {
    /// The branch or task has no outcome yet. The value is the branch's name and tip, if this clone
    /// has had the branch.
    Waiting(Option<(String, Oid)>),
    Settled(Outcome),
}

impl Settler<'_> {
    /// Records the outcome of each of the watcher's review branches and tasks that has ended, and
    /// returns the tips of the branches that are still undecided. It cancels a task that is still
    /// in the queue if its finding has closed or been marked as noise.
    pub fn settle(&self, locked: &mut LockedFindings<'_>) -> Result<BTreeMap<String, Oid>> {
        let waiting = locked
            .findings
            .values()
            .filter_map(|it| Some((it.clone(), it.waiting()?.kind.clone())));
        let waiting = Vec::from_iter(waiting);
        let mut local_tips = BTreeMap::new();
        let has_tasks =
            waiting.iter().any(|(_, action_kind)| matches!(action_kind, ActionKind::Task { .. }));
        let tasks = if has_tasks { task::list(self.project, self.now)? } else { Vec::new() };
        for (finding, action_kind) in &waiting {
            let progress = match action_kind {
                ActionKind::Branch { branch, commit, title } => {
                    self.of_branch(finding, branch, *commit, title)
                }
                ActionKind::Task { task } => match tasks.iter().find(|it| it.id == *task) {
                    Some(task) => self.of_task(finding, task),
                    None => continue,
                },
            };
            match self.project.or_warn(progress) {
                Some(Progress::Settled(outcome)) => {
                    locked.add(
                        &finding.id,
                        Step::Settled { number: finding.actions.len() - 1, outcome },
                    );
                }
                Some(Progress::Waiting(tip)) => local_tips.extend(tip),
                None => {}
            }
        }
        Ok(local_tips)
    }

    fn of_task(&self, finding: &Finding, task: &Task) -> Result<Progress> {
        let delivered =
            task.result.as_ref().and_then(|it| it.commit).filter(|_| task.branch.is_some());
        let is_noise =
            finding.feedback.last().is_some_and(|it| it.feedback.verdict == Verdict::Noise);
        Ok(match (task.state, delivered) {
            (State::Done, Some(commit)) => {
                self.of_proposal(finding, &Base::find(self.project)?, &Key::task(&task.id), commit)?
            }
            (State::Done, None) => Progress::Settled(Outcome::Answered),
            (State::Failed, _) => Progress::Settled(Outcome::Failed),
            (State::Cancelled, _) if finding.is_open() => Progress::Settled(Outcome::Dropped),
            (State::Cancelled, _) => Progress::Settled(Outcome::Moot),
            (State::Queued | State::Scheduled | State::Blocked, _)
                if !finding.is_open() || is_noise =>
            {
                if !self.dry_run {
                    task::cancel(self.project, &task.id, self.now)?;
                }
                Progress::Settled(Outcome::Moot)
            }
            _ => Progress::Waiting(None),
        })
    }

    fn of_branch(
        &self,
        finding: &Finding,
        name: &str,
        commit: Oid,
        title: &str,
    ) -> Result<Progress> {
        let repo = &self.project.repo;
        let base = Base::find(self.project)?;
        let key = outcome::identify(repo, &base, name, commit, title)?;
        if !finding.is_open() && outcome::is_replaced(repo, &base, &key)? {
            // The later proposal on the same branch gets the credit or the blame.
            return Ok(Progress::Settled(Outcome::Moot));
        }
        self.of_proposal(finding, &base, &key, commit)
    }

    /// Works out the outcome of the watcher's action from what became of its review branch. A
    /// branch that ended unmerged counts as turned down only if its finding was still open.
    fn of_proposal(
        &self,
        finding: &Finding,
        base: &Base,
        key: &Key,
        commit: Oid,
    ) -> Result<Progress> {
        let name = key.branch();
        let known = KnownTips { proposed: commit, local: self.local_tips.get(name).copied() };
        let was_open = self.before.get(&finding.id).is_some_and(Finding::is_open);
        let outcome = match outcome::of(&self.project.repo, base, key, &known)? {
            Proposal::Open { tip } => {
                return Ok(Progress::Waiting(tip.map(|tip| (name.into(), tip))));
            }
            Proposal::Landed => Outcome::Merged,
            Proposal::Dropped | Proposal::Declined if was_open => Outcome::Dropped,
            _ if finding.is_open() => Outcome::Dropped,
            _ => Outcome::Moot,
        };
        Ok(Progress::Settled(outcome))
    }
}
