//! Finding out what became of the branches and tasks that wait.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::finding::{Finding, Findings};
use super::ledger::Ledger;
use super::step::{Deed, Outcome, Step, Verdict};
use crate::automation::task::{self, State, Task};
use crate::base::Result;
use crate::base::git::Oid;
use crate::store::journal::{Declined, Journal};
use crate::store::project::Project;
use crate::store::review::{Base, Branch, Ended};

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
                    // The title is empty where the journal keeps no text.
                    let title = Some(title.as_str()).filter(|title| !title.is_empty());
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
        let delivered = task.branch.as_ref().zip(task.result.as_ref().and_then(|it| it.commit));
        let is_noise =
            finding.feedback.last().is_some_and(|it| it.feedback.verdict == Verdict::Noise);
        Ok(match (task.state, delivered) {
            (State::Done, Some((branch, commit))) => {
                self.of_branch(finding, branch, commit, None)?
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

    /// `title` is given for a name that other changes use too.
    fn of_branch(
        &self,
        finding: &Finding,
        name: &str,
        made: Oid,
        title: Option<&str>,
    ) -> Result<Fate> {
        let (repo, base) = (&self.project.repo, Base::find(self.project)?);
        let here = Branch::named(repo, name)?;
        if let Some((branch, title)) = here.as_ref().zip(title).filter(|_| !finding.is_open())
            && branch.title(repo, &base)? != title
        {
            // A later change has taken its place, and gets the credit or the blame.
            return Ok(Fate::Over(Outcome::Moot));
        }
        let here = here.map(|branch| branch.tip.id);
        let is_it = |it: &Ended| here.is_none() && title.is_none_or(|title| title == it.title);
        let ended = Ended::of(repo, name)?.filter(is_it);
        let held = here.or(self.held.get(name).copied());
        let pushed = repo.refs(&[&format!("refs/remotes/*/{name}")])?;

        let tips = held.into_iter().chain([made]).filter(|&tip| repo.has_commit(tip));
        let mut has_landed = ended.as_ref().is_some_and(|it| it.landed);
        for tip in tips {
            let branch = Branch { name: name.into(), tip: repo.commit(tip)? };
            has_landed = has_landed || branch.has_landed(repo, &base)?;
        }
        let is_refused =
            ended.is_some() || Declined { branch: name }.is_in(&Journal::open(repo)?)?;
        // A clone that never had the branch cannot tell one that is gone from one not yet pushed.
        let is_gone = here.is_none()
            && pushed.is_empty()
            && (held.is_some() || matches!(repo.remote(None), Ok(None)));
        let was_open = self.before.get(&finding.id).is_some_and(Finding::is_open);
        Ok(match () {
            () if has_landed => Fate::Over(Outcome::Merged),
            () if (is_refused && was_open) || ((is_refused || is_gone) && finding.is_open()) => {
                Fate::Over(Outcome::Dropped)
            }
            () if is_refused || is_gone => Fate::Over(Outcome::Moot),
            () => Fate::Waiting(held.map(|tip| (name.into(), tip))),
        })
    }
}
