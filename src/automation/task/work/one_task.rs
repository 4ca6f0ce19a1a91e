//! Sees one task through, from winning its claim to the step that ends the attempt.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{Event, Worker};
use crate::automation::task::attempt::Plan;
use crate::automation::task::history::{State, Task, TaskLog};
use crate::automation::task::kept::{self, Unchecked};
use crate::automation::task::lease::Lease;
use crate::automation::task::step::{Entry, Step, TaskResult};
use crate::automation::task::verify::{AttemptEnd, refusal};
use crate::automation::task::{result, secrets};
use crate::base::trace::RunId;
use crate::base::{Error, Result, text};
use crate::learning::gepa::Refined;
use crate::quality::gate;
use crate::store::project::Project;

/// How many workers may die on one task before the task is taken to be the cause, and fails.
const MAX_CRASHES: u32 = 10;

impl Worker<'_> {
    /// Claims a task, makes one attempt at it, and records how the attempt ended. It does nothing
    /// if another worker wins the claim.
    pub(super) fn attempt(&mut self, task: &Task) -> Result<()> {
        let project = self.project;
        // Consent may have been revoked since the worker started.
        self.claims.require_push_consent()?;
        if task.crashes >= MAX_CRASHES {
            let why = format!("{} died on it", text::count(task.crashes, "worker"));
            return self.end(task, Step::Failed { run: None, retry_at: None }, &why);
        }
        let plan = Plan::of(project, &self.claims, &self.queue, task, self.overrides)?;
        let length = Duration::from_secs(project.config.tasks.lease_seconds.get().into());
        let claim = Step::Claimed { clone: self.clone.clone(), until: Timestamp::now() + length };
        let won = self.claims.take_step(task, claim, "")?;
        let Some(tip) = self.claims.tip(&task.id).filter(|_| won) else { return Ok(()) };

        (self.notify)(Event::Started(task, &plan.agent));
        if plan.unchecked.is_some() {
            (self.notify)(Event::Resumed);
        }
        let lease = Lease { store: &self.claims.store, id: &task.id, tip, length };
        let notify = |refined: &Refined| (self.notify)(Event::Refined(refined));
        let (end, tip) = lease.renew_during(project, || plan.perform(tip, notify));
        self.claims.renewed(&task.id, tip);
        match end {
            Ok(AttemptEnd::Produced { result, answer, is_released: true }) => {
                self.deliver(task, result, &answer)
            }
            Ok(AttemptEnd::Produced { result, answer, .. }) => {
                result::hold(project, &task.id, &result)?;
                self.end(
                    task,
                    Step::Held { clone: self.clone.clone(), result: result.into() },
                    &answer,
                )
            }
            Ok(AttemptEnd::Failed { why, run }) => self.fail(task, run, &why),
            Err(error) => {
                project.or_warn(self.claims.take_step(task, Step::Released, &error.to_string()));
                Err(with_resume_hint(project, task, error))
            }
        }
    }

    /// Delivers a task's result that waited for a person, if its gate has now released it.
    /// Otherwise the task fails with no retry, because a person's denial is final.
    pub(super) fn release(&mut self, task: &Task, result: &TaskResult) -> Result<()> {
        let gate = gate::report(self.project, &result.gate)?;
        self.claims.require_push_consent()?;
        let (step, text) = if gate.is_released() {
            if let Some(commit) = result.commit {
                secrets::demand_allowed(self.project, &task.id, commit)?;
            }
            let result = TaskResult { verdict: gate.verdict, ..result.clone() }.into();
            (Step::Delivered { result }, task.answer.clone().unwrap_or_default())
        } else {
            (Step::Failed { run: None, retry_at: None }, refusal(&gate))
        };
        self.end(task, step, &text)?;
        result::remove_held(self.project, &task.id);
        Ok(())
    }

    /// Delivers a task's result. If the remote does not accept it, the result is held for the next
    /// worker in this clone.
    fn deliver(&mut self, task: &Task, result: TaskResult, answer: &str) -> Result<()> {
        let project = self.project;
        let delivered = self.end(task, Step::Delivered { result: result.clone().into() }, answer);
        let Err(error) = delivered else { return Ok(()) };
        result::hold(project, &task.id, &result)?;
        let held = Step::Held { clone: self.clone.clone(), result: result.into() };
        let mut log = TaskLog::open(project)?;
        log.add(&task.id, Entry::new(project, Timestamp::now(), held, answer));
        log.commit(&format!("Hold task {}", task.id))?;
        Err(error.hint("the result is kept, and the next `penta task work` delivers it"))
    }

    /// Records a failed attempt. If the task has retries left, it schedules the next with an
    /// exponential backoff.
    fn fail(&mut self, task: &Task, run: Option<RunId>, why: &str) -> Result<()> {
        let settings = &self.project.config.tasks;
        let failures = task.failures.len() as u32;
        let wait = SignedDuration::from_secs(i64::from(settings.retry_seconds) << failures.min(10));
        let may_retry = failures < task.opening.terms.retries.unwrap_or(settings.retries);
        self.end(
            task,
            Step::Failed { run, retry_at: may_retry.then(|| Timestamp::now() + wait) },
            why,
        )
    }

    /// Records the step that ends an attempt, unless the task was cancelled or taken over
    /// meanwhile.
    fn end(&mut self, task: &Task, step: Step, text: &str) -> Result<()> {
        // A cancellation that could not reach the claim is in the journal alone.
        self.queue.refresh(self.project, Timestamp::now())?;
        let is_cancelled = self.queue.find(&task.id)?.state == State::Cancelled;
        if is_cancelled || !self.claims.take_step(task, step, text)? {
            (self.notify)(Event::Lost(task));
            return Ok(());
        }
        self.ended += 1;
        Unchecked::remove(self.project, &task.id);
        self.queue.refresh(self.project, Timestamp::now())?;
        let task = self.queue.find(&task.id)?;
        if task.state == State::Done
            && let Some(commit) = task.result.as_ref().and_then(|it| it.commit)
        {
            self.project.or_warn(kept::remove_delivered(self.project, &task.id, commit));
        }
        (self.notify)(Event::Ended(task));
        self.taken.insert(task.id.clone(), task.clone());
        Ok(())
    }
}

/// If the agent's work on a task is kept, extends an error's hint to say so and how to continue
/// with it.
fn with_resume_hint(project: &Project, task: &Task, error: Error) -> Error {
    if Unchecked::read(project, &task.id).is_none() {
        return error;
    }
    let mut hint = error.hint.as_ref().map(|it| format!("{it}. ")).unwrap_or_default();
    hint += "The agent's work is kept, and the next `penta task work` goes on with it";
    if task.opening.terms.check.is_some() {
        hint += &format!("; `penta task work {} --check COMMAND` uses another check", task.id);
    }
    error.hint(hint)
}
