//! Opening branches and queueing tasks, within the caps.
//!
//! An action is taken first and recorded after. Taking it again, after a crash or in another clone,
//! arrives at the same branch or task.

use jiff::Timestamp;

use super::advice;
use super::finding::Finding;
use super::ledger::Ledger;
use super::scan::{Fix, Remedy, Severity};
use super::step::{Decision, Deed, Outcome, Ruling, Step};
use crate::kit::{Result, text};
use crate::project::Project;
use crate::review::{self, Base, Branch, Ended};

/// One tick's hands.
pub struct Actor<'p> {
    project: &'p Project,
    now: Timestamp,
    dry_run: bool,
    /// By this tick.
    taken: usize,
    /// From earlier ticks.
    waiting: usize,
    may_ask: bool,
}

impl<'p> Actor<'p> {
    pub fn new(project: &'p Project, ledger: &Ledger<'_>, now: Timestamp, dry_run: bool) -> Self {
        let waiting = ledger.findings.values().filter(|it| it.is_open() && it.waiting().is_some());
        Self { project, now, dry_run, taken: 0, waiting: waiting.count(), may_ask: !dry_run }
    }

    pub fn taken(&self) -> usize {
        self.taken
    }

    /// What stands in the way, a fault included, turns the action into a report.
    pub fn act(
        &mut self,
        ledger: &mut Ledger<'_>,
        id: &str,
        remedy: &Remedy,
        grounds: &str,
    ) -> Ruling {
        self.try_act(ledger, id, remedy, grounds).unwrap_or_else(|error| {
            let cause = text::line(&self.project.redactor().text(&error.to_string()), 300);
            self.project.warn(error);
            Decision::Report.because(format!("acting on it failed: {cause}"))
        })
    }

    fn try_act(
        &mut self,
        ledger: &mut Ledger<'_>,
        id: &str,
        remedy: &Remedy,
        grounds: &str,
    ) -> Result<Ruling> {
        let finding = ledger.findings[id].clone();
        let obstacle = match (self.cap(), remedy) {
            (None, Remedy::Task { .. }) => self.objection(ledger, &finding),
            (cap, _) => cap,
        };
        if let Some(obstacle) = obstacle {
            return Ok(Decision::Report.because(obstacle));
        }
        let (decision, means) = match remedy {
            Remedy::Branch(_) => (Decision::Act, "penta can propose the change"),
            Remedy::Task { .. } => (Decision::Queue, "an agent can take it on"),
        };
        if !self.dry_run {
            let number = finding.actions.len();
            let deed = match remedy {
                Remedy::Branch(fix) => self.open(fix)?,
                Remedy::Task { .. } => {
                    return Ok(Decision::Report.because("there is no task queue"));
                }
            };
            let Some(deed) = deed else {
                return Ok(Decision::Report.because("there is no change to propose at present"));
            };
            let was_refused = self.withdraw_if_refused(&deed)?;
            let told = format!("{deed} {}", Outcome::Dropped.told());
            ledger.add(id, Step::Acted { number, deed });
            if was_refused {
                ledger.add(id, Step::Settled { number, outcome: Outcome::Dropped });
                return Ok(Decision::Report.because(told));
            }
        }
        self.taken += 1;
        Ok(decision.because(format!("{means}, and {grounds}")))
    }

    fn cap(&self) -> Option<String> {
        let settings = &self.project.config.watch;
        let waiting = self.waiting + self.taken;
        if self.taken >= settings.max_actions {
            let most = text::count(settings.max_actions, "action");
            return Some(format!("a tick takes at most {most} (`watch.max_actions`)"));
        }
        (waiting >= settings.max_waiting).then(|| {
            format!(
                "its turn comes once fewer than {} actions wait (`watch.max_waiting`)",
                settings.max_waiting
            )
        })
    }

    /// Why no agent should be set to work on it.
    fn objection(&mut self, ledger: &mut Ledger<'_>, finding: &Finding) -> Option<String> {
        // A person's word, and a high severity, need no second opinion.
        if !finding.feedback.is_empty() || finding.sighting.severity == Severity::High {
            return None;
        }
        let mut advice = finding.advice;
        if advice.is_none() && self.may_ask {
            let asked = advice::ask(self.project, &finding.sighting, self.now);
            advice = self.project.or_warn(asked).flatten();
            self.may_ask = advice.is_some();
            advice.inspect(|&worthwhile| ledger.add(&finding.id, Step::Advised { worthwhile }));
        }
        (advice == Some(false)).then(|| "the model thinks it is not worth a task".into())
    }

    fn open(&self, fix: &Fix) -> Result<Option<Deed>> {
        let repo = &self.project.repo;
        let opened = fix.open(self.project)?.map(|name| Branch::named(repo, &name)).transpose()?;
        let Some(branch) = opened.flatten() else { return Ok(None) };
        let title = branch.title(repo, &Base::find(self.project)?)?;
        let title = self.project.redactor().text(&title).to_string();
        Ok(Some(Deed::Branch { branch: branch.name, commit: branch.tip.id, title }))
    }

    /// A person may have dropped this very change before any tick recorded it.
    fn withdraw_if_refused(&self, deed: &Deed) -> Result<bool> {
        let Deed::Branch { branch, title, .. } = deed else { return Ok(false) };
        let repo = &self.project.repo;
        let was_refused =
            Ended::of(repo, branch)?.is_some_and(|it| !it.landed && it.title == *title);
        match Branch::named(repo, branch)?.filter(|_| was_refused) {
            Some(branch) => review::tidy_away(self.project, &branch)?,
            None => Ended::forget(repo, branch)?,
        }
        Ok(was_refused)
    }
}
