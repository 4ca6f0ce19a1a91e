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
use crate::automation::task::{self, NewTask};
use crate::base::{Result, text};
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, outcome};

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
            let (deed, was_refused) = match remedy {
                Remedy::Task { template, text } => (self.queue(&finding, template, text)?, false),
                Remedy::Branch(fix) => match self.open(fix)? {
                    Some(opened) => opened,
                    None => {
                        return Ok(Decision::Report.because("there is no change to propose now"));
                    }
                },
            };
            let number = finding.actions.len();
            ledger.add(id, Step::Acted { number, deed: deed.clone() });
            if was_refused {
                ledger.add(id, Step::Settled { number, outcome: Outcome::Dropped });
                return Ok(Decision::Report.because(format!("{deed} {}", Outcome::Dropped.told())));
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

    /// Also says whether a person had dropped this very change before any tick recorded it. It is
    /// then taken away again, since only making it tells what it is.
    fn open(&self, fix: &Fix) -> Result<Option<(Deed, bool)>> {
        let project = self.project;
        let repo = &project.repo;
        let earlier = Branch::all(repo)?;
        let Some(name) = fix.open(project)? else { return Ok(None) };
        let Some(branch) = Branch::named(repo, &name)? else { return Ok(None) };
        let base = Base::find(project)?;
        let key = branch.key(repo, &base)?;
        let is_new = earlier.iter().all(|it| it.name != name);
        let was_refused =
            is_new && outcome::last_ending(repo, &key)? == Some(outcome::Outcome::Dropped);
        if was_refused {
            review::drop_unless_edited(project, &branch)?;
        } else {
            outcome::record_open(repo, &key)?;
        }
        let title = project.redactor().text(&branch.title(repo, &base)?).to_string();
        Ok(Some((Deed::Branch { branch: branch.name, commit: branch.tip.id, title }, was_refused)))
    }

    fn queue(&self, finding: &Finding, template: &str, text: &str) -> Result<Deed> {
        let new = NewTask {
            text: text.into(),
            template: Some(template.into()),
            key: Some(format!("finding {} action {}", finding.id, finding.actions.len())),
            priority: Some(match finding.sighting.severity {
                Severity::High => 1,
                Severity::Medium => 0,
                Severity::Low => -1,
            }),
            ..NewTask::default()
        };
        Ok(Deed::Task { task: task::add(self.project, &new, self.now)?.id })
    }
}
