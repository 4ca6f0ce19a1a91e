//! Seeing one task through, from the claim to the step that ends it.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{Event, Worker};
use crate::automation::task::attempt::Plan;
use crate::automation::task::history::{State, Task, TaskLog};
use crate::automation::task::kept::{self, Unchecked};
use crate::automation::task::lease::Lease;
use crate::automation::task::step::{Entry, Product, Step};
use crate::automation::task::verify::{End, refusal};
use crate::automation::task::{result, secrets};
use crate::base::trace::RunId;
use crate::base::{Error, Result, text};
use crate::learning::gepa::Refined;
use crate::quality::gate;
use crate::store::project::Project;

/// Workers that may die on one task before it is taken to be what kills them.
const MAX_CRASHES: u32 = 10;

impl Worker<'_> {
    pub(super) fn attempt(&mut self, task: &Task) -> Result<()> {
        let project = self.project;
        // Consent may have been revoked since the worker started.
        self.claims.demand_consent()?;
        if task.crashes >= MAX_CRASHES {
            let why = format!("{} died on it", text::count(task.crashes, "worker"));
            return self.end(task, Step::Failed { run: None, retry_at: None }, &why);
        }
        let plan = Plan::of(project, &self.claims, &self.queue, task, self.typed)?;
        let length = Duration::from_secs(project.config.tasks.lease_seconds.get().into());
        let claim = Step::Claimed { clone: self.clone.clone(), until: Timestamp::now() + length };
        let won = self.claims.take_step(task, claim, "")?;
        let Some(tip) = self.claims.tip(&task.id).filter(|_| won) else { return Ok(()) };

        (self.tell)(Event::Started(task, &plan.agent));
        if plan.unchecked.is_some() {
            (self.tell)(Event::Resumed);
        }
        let lease = Lease { venue: &self.claims.venue, id: &task.id, tip, length };
        let tell = |refined: &Refined| (self.tell)(Event::Refined(refined));
        let (end, tip) = lease.keep(project, || plan.perform(tip, tell));
        self.claims.renewed(&task.id, tip);
        match end {
            Ok(End::Made { result, answer, is_released: true }) => {
                self.deliver(task, result, &answer)
            }
            Ok(End::Made { result, answer, .. }) => {
                result::hold(project, &task.id, &result)?;
                self.end(
                    task,
                    Step::Held { clone: self.clone.clone(), result: result.into() },
                    &answer,
                )
            }
            Ok(End::Failed { why, run }) => self.fail(task, run, &why),
            Err(error) => {
                project.or_warn(self.claims.take_step(task, Step::Released, &error.to_string()));
                Err(with_way_on(project, task, error))
            }
        }
    }

    /// Goes on with a result that was held. A person's no is final.
    pub(super) fn release(&mut self, task: &Task, result: &Product) -> Result<()> {
        let gate = gate::report(self.project, &result.gate)?;
        self.claims.demand_consent()?;
        let (step, text) = if gate.is_released() {
            if let Some(commit) = result.commit {
                secrets::demand_allowed(self.project, &task.id, commit)?;
            }
            let result = Product { verdict: gate.verdict, ..result.clone() }.into();
            (Step::Delivered { result }, task.answer.clone().unwrap_or_default())
        } else {
            (Step::Failed { run: None, retry_at: None }, refusal(&gate))
        };
        self.end(task, step, &text).map(|()| result::let_go(self.project, &task.id))
    }

    /// If the remote does not take it, the result is kept for the next worker of this clone.
    fn deliver(&mut self, task: &Task, result: Product, answer: &str) -> Result<()> {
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

    fn fail(&mut self, task: &Task, run: Option<RunId>, why: &str) -> Result<()> {
        let (settings, failures) = (&self.project.config.tasks, task.failures.len() as u32);
        let wait = SignedDuration::from_secs(i64::from(settings.retry_seconds) << failures.min(10));
        let may_retry = failures < task.opening.terms.retries.unwrap_or(settings.retries);
        self.end(
            task,
            Step::Failed { run, retry_at: may_retry.then(|| Timestamp::now() + wait) },
            why,
        )
    }

    fn end(&mut self, task: &Task, step: Step, text: &str) -> Result<()> {
        // A cancellation that could not reach the claim is in the journal alone.
        self.queue.refresh(self.project, Timestamp::now())?;
        let is_cancelled = self.queue.find(&task.id)?.state == State::Cancelled;
        if is_cancelled || !self.claims.take_step(task, step, text)? {
            (self.tell)(Event::Lost(task));
            return Ok(());
        }
        self.ended += 1;
        Unchecked::remove(self.project, &task.id);
        self.queue.refresh(self.project, Timestamp::now())?;
        let task = self.queue.find(&task.id)?;
        if let (State::Done, Some(commit)) =
            (task.state, task.result.as_ref().and_then(|it| it.commit))
        {
            self.project.or_warn(kept::remove_delivered(self.project, &task.id, commit));
        }
        (self.tell)(Event::Ended(task));
        self.taken.insert(task.id.clone(), task.clone());
        self.project.or_warn(self.project.repo.tidy());
        Ok(())
    }
}

/// Adds to an error's hint that the agent's work is kept, if it is, and how to go on with it.
fn with_way_on(project: &Project, task: &Task, error: Error) -> Error {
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
