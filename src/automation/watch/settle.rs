//! Finding out what became of the branches and tasks that wait.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::finding::{Finding, Findings};
use super::ledger::Ledger;
use super::step::{Deed, Outcome, Step, Verdict};
use crate::automation::task::{self, State, Task};
use crate::base::Result;
use crate::base::git::Oid;
use crate::store::project::Project;
use crate::store::review::outcome::{self, KnownTips, Outcome as Proposal};
use crate::store::review::{Base, Key};

pub struct Settler<'a> {
    pub project: &'a Project,
    pub now: Timestamp,
    pub dry_run: bool,
    /// The findings as they were before this tick.
    pub before: &'a Findings,
    /// The last tips of the branches that have been in this clone.
    pub held: &'a BTreeMap<String, Oid>,
}

enum Fate {
    /// With the branch and its tip, if this clone has had it.
    Waiting(Option<(String, Oid)>),
    Over(Outcome),
}

impl Settler<'_> {
    /// Records the outcomes, and returns the tips of the branches that still wait.
    pub fn settle(&self, ledger: &mut Ledger<'_>) -> Result<BTreeMap<String, Oid>> {
        let waiting = ledger
            .findings
            .values()
            .filter_map(|it| Some((it.clone(), it.waiting()?.deed.clone())));
        let (waiting, mut held) = (Vec::from_iter(waiting), BTreeMap::new());
        let has_tasks = waiting.iter().any(|(_, deed)| matches!(deed, Deed::Task { .. }));
        let tasks = if has_tasks { task::list(self.project, self.now)? } else { Vec::new() };
        for (finding, deed) in &waiting {
            let fate = match deed {
                Deed::Branch { branch, commit, title } => {
                    self.of_branch(finding, branch, *commit, title)
                }
                Deed::Task { task } => match tasks.iter().find(|it| it.id == *task) {
                    Some(task) => self.of_task(finding, task),
                    None => continue,
                },
            };
            match self.project.or_warn(fate) {
                Some(Fate::Over(outcome)) => {
                    ledger.add(
                        &finding.id,
                        Step::Settled { number: finding.actions.len() - 1, outcome },
                    );
                }
                Some(Fate::Waiting(tip)) => held.extend(tip),
                None => {}
            }
        }
        Ok(held)
    }

    fn of_task(&self, finding: &Finding, task: &Task) -> Result<Fate> {
        let delivered =
            task.result.as_ref().and_then(|it| it.commit).filter(|_| task.branch.is_some());
        let is_noise =
            finding.feedback.last().is_some_and(|it| it.feedback.verdict == Verdict::Noise);
        Ok(match (task.state, delivered) {
            (State::Done, Some(commit)) => {
                self.of_proposal(finding, &Base::find(self.project)?, &Key::task(&task.id), commit)?
            }
            (State::Done, None) => Fate::Over(Outcome::Answered),
            (State::Failed, _) => Fate::Over(Outcome::Failed),
            (State::Cancelled, _) if finding.is_open() => Fate::Over(Outcome::Dropped),
            (State::Cancelled, _) => Fate::Over(Outcome::Moot),
            (State::Queued | State::Scheduled | State::Blocked, _)
                if !finding.is_open() || is_noise =>
            {
                if !self.dry_run {
                    task::cancel(self.project, &task.id, self.now)?;
                }
                Fate::Over(Outcome::Moot)
            }
            _ => Fate::Waiting(None),
        })
    }

    fn of_branch(&self, finding: &Finding, name: &str, commit: Oid, title: &str) -> Result<Fate> {
        let repo = &self.project.repo;
        let base = Base::find(self.project)?;
        let key = outcome::identify(repo, &base, name, commit, title)?;
        if !finding.is_open() && outcome::is_replaced(repo, &base, &key)? {
            // The later proposal on the same branch gets the credit or the blame.
            return Ok(Fate::Over(Outcome::Moot));
        }
        self.of_proposal(finding, &base, &key, commit)
    }

    /// Translates what became of a proposal into the outcome of the action that made it. The end of
    /// a branch counts against a finding only if that finding was still open.
    fn of_proposal(&self, finding: &Finding, base: &Base, key: &Key, commit: Oid) -> Result<Fate> {
        let name = key.branch();
        let known = KnownTips { proposed: commit, local: self.held.get(name).copied() };
        let was_open = self.before.get(&finding.id).is_some_and(Finding::is_open);
        let outcome = match outcome::of(&self.project.repo, base, key, &known)? {
            Proposal::Open { tip } => return Ok(Fate::Waiting(tip.map(|tip| (name.into(), tip)))),
            Proposal::Landed => Outcome::Merged,
            Proposal::Dropped | Proposal::Declined if was_open => Outcome::Dropped,
            _ if finding.is_open() => Outcome::Dropped,
            _ => Outcome::Moot,
        };
        Ok(Fate::Over(outcome))
    }
}
