//! The worker: it takes the first task that is ready, sees it through, and looks again.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::claim::Claims;
use super::history::{Phase, State, Task};
use super::lease::{self, Lease};
use super::perform::{End, Plan, refusal};
use super::queue::{self, Queue};
use super::step::{Product, Step};
use super::{result, schedule, store};
use crate::gate::{self, Verdict};
use crate::gepa::Refined;
use crate::kit::{Error, Result, text};
use crate::library::{self, Direction, Outgoing};
use crate::process::INTERNAL_VARIABLE;
use crate::project::Project;
use crate::template::{Registry, templates};
use crate::trace::{AgentId, RunId};
use crate::trust::Grant;

/// Workers that may die on one task before it is taken to be what kills them.
const MAX_CRASHES: u32 = 10;
const SHORT_PAUSE: Duration = Duration::from_millis(100);
const LONG_PAUSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Shift {
    /// The start of one task's id.
    pub only: Option<String>,
    pub limit: Option<usize>,
    /// For the tasks that name none.
    pub kernel: Option<String>,
    pub until: Until,
    /// Claims, results and the journal may be pushed.
    pub agrees: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Until {
    #[default]
    NoneReady,
    /// No other worker has a task, and no retry is to come.
    Settled,
    Stopped,
}

pub enum Event<'a> {
    Started(&'a Task, &'a AgentId),
    /// The agent wanted to teach itself something.
    Refined(&'a Refined),
    /// As it stands afterwards.
    Ended(&'a Task),
    /// It was cancelled or taken over meanwhile, and the result was dropped.
    Lost(&'a Task),
    /// This clone cannot do the task. It stays in the queue.
    Passed(&'a Task, &'a Error),
    Idle,
}

pub struct Worked {
    /// Those that were taken up, as each was left. One that this clone cannot do is blocked.
    pub tasks: Vec<Task>,
    /// Those that are still to do.
    pub left: Vec<Task>,
}

struct Worker<'a> {
    project: &'a Project,
    claims: Claims<'a>,
    queue: Queue,
    clone: String,
    tell: &'a dyn Fn(Event<'_>),
    only: Option<String>,
    kernel: Option<&'a str>,
    /// The last word on each task that it has taken up.
    taken: BTreeMap<String, Task>,
    /// About templates, each made once.
    complaints: Vec<Error>,
    ended: usize,
}

pub fn work(project: &Project, shift: &Shift, tell: &dyn Fn(Event<'_>)) -> Result<Worked> {
    if std::env::var_os(INTERNAL_VARIABLE).is_some() {
        return Err(Error::new("a command that penta started cannot start a worker")
            .hint("say in your answer what else should be done"));
    }
    let claims = Claims::fetched(project)?;
    if let Some(remote) = claims.venue.0.as_ref().filter(|_| shift.agrees) {
        Grant::push_journal(&remote.urls).give(project)?;
    }
    claims.demand_consent()?;
    let (queue, taken, clone) = (Queue::default(), BTreeMap::new(), lease::this_clone(project)?);
    let mut worker = Worker {
        project,
        claims,
        queue,
        clone,
        tell,
        only: None,
        kernel: shift.kernel.as_deref(),
        taken,
        complaints: Vec::new(),
        ended: 0,
    };
    worker.claims.look(&mut worker.queue, Timestamp::now())?;
    worker.only = shift
        .only
        .as_ref()
        .map(|it| worker.queue.find(it).map(|task| task.id.clone()))
        .transpose()?;

    worker.review_queue()?;

    let (mut pause, mut shared) = (SHORT_PAUSE, 0);
    while shift.limit.is_none_or(|limit| worker.ended < limit) {
        if worker.take_one() {
            pause = SHORT_PAUSE;
        } else if worker.has_hope(shift.until) {
            if std::mem::replace(&mut shared, worker.ended) < worker.ended {
                worker.share();
            }
            tell(Event::Idle);
            std::thread::sleep(pause);
            pause = LONG_PAUSE.min(pause + pause / 2);
        } else {
            break;
        }
        match worker.look() {
            // A worker that is to stay outlasts a remote that is away for a while.
            Err(error) if shift.until == Until::Stopped => {
                project.warn(error);
                std::thread::sleep(LONG_PAUSE);
            }
            other => other?,
        }
    }
    if shared < worker.ended {
        worker.share();
    }
    let left = worker.mine().filter(|task| !task.state.is_over());
    let left = left.map(|task| worker.passed(task).unwrap_or(task).clone()).collect();
    let mut tasks: Vec<_> = worker.taken.into_values().collect();
    tasks.sort_by_key(|task| task.added);
    Ok(Worked { tasks, left })
}

/// The check commands of the templates, and of the tasks that are still to do.
pub fn grants(project: &Project) -> Result<Vec<Grant>> {
    let tasks = queue::list(project, Timestamp::now())?.into_iter();
    let queued = tasks.filter(|it| it.state != State::Done).map(|it| it.opening.terms);
    let terms = templates(project)?.into_iter().map(|it| it.terms).chain(queued);
    Ok(BTreeSet::from_iter(terms.filter_map(|it| it.grant())).into_iter().collect())
}

impl Worker<'_> {
    fn look(&mut self) -> Result<()> {
        self.claims.look(&mut self.queue, Timestamp::now())?;
        self.review_queue()
    }

    /// Queues what schedules have due, and reports what can never be ready.
    fn review_queue(&mut self) -> Result<()> {
        let (project, now) = (self.project, Timestamp::now());
        let mut sound = Vec::new();
        for template in Registry::read(&project.files()?)?.all() {
            match template {
                Ok(template) => sound.push(template),
                Err(error) if self.complaints.contains(&error) => {}
                Err(error) => {
                    project.warn(error.clone());
                    self.complaints.push(error);
                }
            }
        }
        if schedule::queue_due(project, &sound, &self.queue, now) {
            self.queue.refresh(project, now)?;
        }
        let blocked =
            self.mine().filter(|it| it.state == State::Blocked && self.passed(it).is_none());
        let cycle =
            |task: &Task| Some((self.queue.cycle(&task.id, &task.opening.after)?, task.clone()));
        for (error, task) in blocked.filter_map(cycle).collect::<Vec<_>>() {
            self.pass(task, &error);
        }
        Ok(())
    }

    fn mine(&self) -> impl Iterator<Item = &Task> {
        self.queue
            .in_order()
            .into_iter()
            .filter(|task| self.only.as_ref().is_none_or(|id| *id == task.id))
    }

    /// A task that this clone could not do is left alone until something happens to it.
    fn passed(&self, task: &Task) -> Option<&Task> {
        let is_news = |known: &Task| {
            task.steps
                .iter()
                .skip(known.steps.len())
                .any(|it| matches!(it.step, Step::Changed(_) | Step::Retried))
        };
        self.taken.get(&task.id).filter(|known| known.state == State::Blocked && !is_news(known))
    }

    fn has_hope(&self, until: Until) -> bool {
        let mut tasks = self.mine().filter(|task| self.passed(task).is_none());
        until == Until::Stopped
            || tasks.any(|task| match task.state {
                // Another worker of this clone is about to claim it.
                State::Queued => true,
                State::Running => until == Until::Settled,
                State::Scheduled => until == Until::Settled && task.attempts > 0,
                _ => false,
            })
    }

    /// Returns false if there was nothing to do.
    fn take_one(&mut self) -> bool {
        let held_here = Phase::Held { clone: self.clone.clone() };
        let is_ready = |task: &&Task| {
            self.passed(task).is_none()
                && (task.state == State::Queued
                    || (task.phase == held_here && self.is_decided(task)))
        };
        let locked = |task: &Task| Some((lease::lock(self.project, &task.id)?, task.clone()));
        let Some((_lock, task)) = self.mine().filter(is_ready).find_map(locked) else {
            return false;
        };
        let taken = match &task.result {
            Some(result) if task.phase == held_here => self.release(&task, result),
            _ => self.attempt(&task),
        };
        if let Err(error) = taken {
            self.pass(task, &error);
        }
        true
    }

    fn pass(&mut self, task: Task, error: &Error) {
        (self.tell)(Event::Passed(&task, error));
        let reason = Some(error.to_string());
        self.taken.insert(task.id.clone(), Task { state: State::Blocked, reason, ..task });
    }

    fn is_decided(&self, task: &Task) -> bool {
        let gate = task
            .result
            .as_ref()
            .and_then(|it| self.project.or_warn(gate::report(self.project, &it.gate)));
        gate.is_some_and(|gate| gate.is_released() || gate.verdict == Verdict::Fail)
    }

    fn attempt(&mut self, task: &Task) -> Result<()> {
        let project = self.project;
        if task.crashes >= MAX_CRASHES {
            let why = format!("{} died on it", text::count(task.crashes, "worker"));
            return self.end(task, Step::Failed { run: None, retry_at: None }, &why);
        }
        let plan = Plan::of(project, &self.claims, &self.queue, task, self.kernel)?;
        let length = Duration::from_secs(project.config.tasks.lease_seconds.get().into());
        let claim = Step::Claimed { clone: self.clone.clone(), until: Timestamp::now() + length };
        let won = self.claims.take_step(task, claim, "")?;
        let Some(tip) = self.claims.tip(&task.id).filter(|_| won) else { return Ok(()) };

        (self.tell)(Event::Started(task, &plan.agent));
        let lease = Lease { venue: &self.claims.venue, id: &task.id, tip, length };
        let tell = |refined: &Refined| (self.tell)(Event::Refined(refined));
        let (end, tip) = lease.keep(project, || plan.perform(project, task, tip, tell));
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
                Err(error)
            }
        }
    }

    /// Goes on with a result that was held. A person's no is final.
    fn release(&mut self, task: &Task, result: &Product) -> Result<()> {
        let gate = gate::report(self.project, &result.gate)?;
        let (step, text) = if gate.is_released() {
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
        let file = store::draft(project, task.steps.len() + 1, Timestamp::now(), held, answer)?;
        store::record(project, [(task.id.clone(), file)], &format!("Hold task {}", task.id))?;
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
        self.queue.refresh(self.project, Timestamp::now())?;
        let task = self.queue.find(&task.id)?;
        (self.tell)(Event::Ended(task));
        self.taken.insert(task.id.clone(), task.clone());
        self.project.or_warn(self.project.repo.tidy());
        Ok(())
    }

    /// The claims have told the other clones all but the runs and the gates.
    fn share(&self) {
        if self.claims.venue.0.is_some() {
            let agrees = |outgoing: &Outgoing| outgoing.against_settings.is_empty();
            self.project.or_warn(library::sync(
                self.project,
                None,
                &Direction::Both { agrees: &agrees },
            ));
        }
    }
}
