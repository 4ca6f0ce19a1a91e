//! Opens review branches and queues tasks for findings, within the configured limits.
//!
//! An action is taken first and recorded afterwards. Taking it again, after a crash or in another
//! clone, arrives at the same branch or task.

use jiff::Timestamp;

use super::advice;
use super::finding::Finding;
use super::log::LockedFindings;
use super::scan::{Fix, Remedy, Severity};
use super::step::{ActionKind, Assessment, Decision, Outcome, Step};
use crate::automation::task::{self, NewTask};
use crate::base::{Result, text};
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, outcome};

/// Opens review branches and queues tasks for the findings of one watcher tick, and counts these
/// actions against `watch.max_actions` and `watch.max_waiting`.
pub struct Actor<'p> {
    project: &'p Project,
    now: Timestamp,
    dry_run: bool,
    /// How many actions the current tick has taken.
    taken: usize,
    /// How many review branches and tasks that earlier ticks created for open findings have no
    /// outcome yet.
    waiting: usize,
    /// Whether a model may still be asked for advice in the current tick.
    may_ask: bool,
}

impl<'p> Actor<'p> {
    pub fn new(
        project: &'p Project,
        locked: &LockedFindings<'_>,
        now: Timestamp,
        dry_run: bool,
    ) -> Self {
        let waiting = locked.findings.values().filter(|it| it.is_open() && it.waiting().is_some());
        Self { project, now, dry_run, taken: 0, waiting: waiting.count(), may_ask: !dry_run }
    }

    pub fn taken(&self) -> usize {
        self.taken
    }

    /// Tries a finding's remedy, and returns the decision with its reason. If a limit, the model's
    /// advice or an error stops the action, the finding is only reported.
    pub fn act(
        &mut self,
        locked: &mut LockedFindings<'_>,
        id: &str,
        remedy: &Remedy,
        reason: &str,
    ) -> Assessment {
        self.try_act(locked, id, remedy, reason).unwrap_or_else(|error| {
            let cause = text::line(&self.project.redactor().text(&error.to_string()), 300);
            self.project.warn(error);
            Decision::Report.because(format!("acting on it failed: {cause}"))
        })
    }

    fn try_act(
        &mut self,
        locked: &mut LockedFindings<'_>,
        id: &str,
        remedy: &Remedy,
        reason: &str,
    ) -> Result<Assessment> {
        let finding = locked.findings[id].clone();
        let obstacle = match (self.reached_limit(), remedy) {
            (None, Remedy::Task { .. }) => self.model_objection(locked, &finding),
            (limit, _) => limit,
        };
        if let Some(obstacle) = obstacle {
            return Ok(Decision::Report.because(obstacle));
        }
        let (decision, ability) = match remedy {
            Remedy::Branch(_) => (Decision::Act, "penta can propose the change"),
            Remedy::Task { .. } => (Decision::Queue, "an agent can take it on"),
        };
        if !self.dry_run {
            let (action_kind, was_dropped) = match remedy {
                Remedy::Task { template, text } => (self.queue(&finding, template, text)?, false),
                Remedy::Branch(fix) => match self.open(fix)? {
                    Some(opened) => opened,
                    None => {
                        return Ok(Decision::Report.because("there is no change to propose now"));
                    }
                },
            };
            let number = finding.actions.len();
            locked.add(id, Step::Acted { number, kind: action_kind.clone() });
            if was_dropped {
                locked.add(id, Step::Settled { number, outcome: Outcome::Dropped });
                return Ok(Decision::Report
                    .because(format!("{action_kind} {}", Outcome::Dropped.describe())));
            }
        }
        self.taken += 1;
        Ok(decision.because(format!("{ability}, and {reason}")))
    }

    /// Says which limit on the watcher's branches and tasks has been reached, if either has:
    /// `watch.max_actions` or `watch.max_waiting`.
    fn reached_limit(&self) -> Option<String> {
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

    /// Returns the reason not to queue a task for a finding, if the model advises against one.
    fn model_objection(
        &mut self,
        locked: &mut LockedFindings<'_>,
        finding: &Finding,
    ) -> Option<String> {
        // A finding that a person has judged, or that has a high severity, needs no model's advice.
        if !finding.feedback.is_empty() || finding.details.severity == Severity::High {
            return None;
        }
        let mut advice = finding.advice;
        if advice.is_none() && self.may_ask {
            let asked = advice::ask(self.project, &finding.details, self.now);
            advice = self.project.or_warn(asked).flatten();
            self.may_ask = advice.is_some();
            advice.inspect(|&worthwhile| locked.add(&finding.id, Step::Advised { worthwhile }));
        }
        (advice == Some(false)).then(|| "the model thinks it is not worth a task".into())
    }

    /// Opens the review branch that fixes a watcher's finding. Also returns whether a person had
    /// already dropped the same proposal, which can be told only once the branch exists. In that
    /// case the branch is deleted again at once.
    fn open(&self, fix: &Fix) -> Result<Option<(ActionKind, bool)>> {
        let project = self.project;
        let repo = &project.repo;
        let earlier = Branch::all(repo)?;
        let Some(name) = fix.open(project)? else { return Ok(None) };
        let Some(branch) = Branch::named(repo, &name)? else { return Ok(None) };
        let base = Base::find(project)?;
        let key = branch.key(repo, &base)?;
        let is_new = earlier.iter().all(|it| it.name != name);
        let was_dropped =
            is_new && outcome::last_ending(repo, &key)? == Some(outcome::Outcome::Dropped);
        if was_dropped {
            review::drop_unless_edited(project, &branch)?;
        } else {
            outcome::record_open(repo, &key)?;
        }
        let title = project.redactor().text(&branch.title(repo, &base)?).to_string();
        Ok(Some((
            ActionKind::Branch { branch: branch.name, commit: branch.tip.id, title },
            was_dropped,
        )))
    }

    fn queue(&self, finding: &Finding, template: &str, text: &str) -> Result<ActionKind> {
        let new = NewTask {
            text: text.into(),
            template: Some(template.into()),
            key: Some(format!("finding {} action {}", finding.id, finding.actions.len())),
            priority: Some(match finding.details.severity {
                Severity::High => 1,
                Severity::Medium => 0,
                Severity::Low => -1,
            }),
            ..NewTask::default()
        };
        Ok(ActionKind::Task { task: task::add(self.project, &new, self.now)?.id })
    }
}
