//! The worker: it takes the first task that is ready, sees it through, and looks again.

mod one_task;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::attempt::Typed;
use super::claim::Claims;
use super::history::{Phase, State, Task};
use super::queue::Queue;
use super::step::{Product, Step};
use super::{kept, lease, result, schedule, secrets};
use crate::archive::{self, Direction, Outgoing};
use crate::base::git::Oid;
use crate::base::process::{CommandLine, INTERNAL_VARIABLE};
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::knowledge::template::Registry;
use crate::learning::gepa::Refined;
use crate::quality::gate::{self, Verdict};
use crate::store::project::Project;
use crate::store::trust::Grant;

/// How long a worker that stays leaves a task that it could not do. The cause may have passed by then.
const MEMORY: Duration = Duration::from_secs(3600);
const SHORT_PAUSE: Duration = Duration::from_millis(100);
const LONG_PAUSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Shift {
    /// The start of one task's id.
    pub only: Option<String>,
    pub limit: Option<usize>,
    /// For the tasks that name none.
    pub kernel: Option<String>,
    /// Takes the place of the check of the one task that is named.
    pub check: Option<CommandLine>,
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
    /// An earlier attempt left finished work, which is verified in place of running the agent.
    Resumed,
    /// The files of an attempt that was not delivered are in this commit.
    Kept(Oid),
    /// The agent wanted to teach itself something.
    Refined(&'a Refined),
    /// As it stands afterwards.
    Ended(&'a Task),
    /// It was cancelled or taken over meanwhile, and the result was dropped.
    Lost(&'a Task),
    /// This clone cannot do the task. It stays in the queue.
    Passed(&'a Task, &'a Error),
    /// It has found nothing to do, and is about to pause.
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
    typed: Typed<'a>,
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
        typed: Typed { kernel: shift.kernel.as_deref(), check: shift.check.as_ref() },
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
    worker.prune();

    let (mut pause, mut shared, mut remembered) = (SHORT_PAUSE, 0, Instant::now());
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
        if shift.until == Until::Stopped && remembered.elapsed() >= MEMORY {
            (worker.taken, remembered) = (BTreeMap::new(), Instant::now());
            worker.prune();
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

    fn prune(&mut self) {
        self.project.or_warn(self.claims.prune(&self.queue, Timestamp::now()));
        self.project.or_warn(kept::prune(self.project, &self.queue, Timestamp::now()));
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
        let is_ready = |task: &&Task| {
            self.passed(task).is_none()
                && (task.state == State::Queued
                    || self.held_here(task).is_some_and(|it| self.is_decided(task, it)))
        };
        let locked = |task: &Task| Some((lease::lock(self.project, &task.id)?, task.clone()));
        let Some((_lock, task)) = self.mine().filter(is_ready).find_map(locked) else {
            return false;
        };
        let (project, id) = (self.project, task.id.clone());
        let kept = || project.or_warn(kept::list(project, &id)).unwrap_or_default();
        let kept_before = kept();
        let taken = match self.held_here(&task) {
            Some(result) => self.release(&task, result),
            None => self.attempt(&task),
        };
        if let Err(error) = taken {
            self.pass(task, &error);
        }
        if self.queue.get(&id).is_some_and(|it| it.state != State::Waiting) {
            let new = kept().into_iter().filter(|commit| !kept_before.contains(commit));
            new.for_each(|commit| (self.tell)(Event::Kept(commit)));
        }
        true
    }

    fn pass(&mut self, task: Task, error: &Error) {
        (self.tell)(Event::Passed(&task, error));
        let reason = Some(error.to_string());
        self.taken.insert(task.id.clone(), Task { state: State::Blocked, reason, ..task });
    }

    /// Finds the result that this clone holds for a task. Any clone can write the step that says
    /// so, which is why a commit has to be under this clone's own ref too.
    fn held_here<'t>(&self, task: &'t Task) -> Option<&'t Product> {
        let (Phase::Held { clone }, Some(result)) = (&task.phase, &task.result) else {
            return None;
        };
        let is_here = match result.commit {
            Some(_) => self.project.or_warn(result::held(self.project, &task.id))? == result.commit,
            None => *clone == self.clone,
        };
        is_here.then_some(result)
    }

    /// Tells whether a held result waits for nobody any more.
    fn is_decided(&self, task: &Task, result: &Product) -> bool {
        let project = self.project;
        let Some(gate) = project.or_warn(gate::report(project, &result.gate)) else { return false };
        let is_unread = |commit| secrets::is_allowed(project, &task.id, commit) != Ok(true);
        let waits_for_reader = result.may_hold_secret && result.commit.is_some_and(is_unread);
        gate.verdict == Verdict::Fail || (gate.is_released() && !waits_for_reader)
    }

    /// The claims have told the other clones all but the runs and the gates.
    fn share(&self) {
        if self.claims.venue.0.is_some() && self.claims.demand_consent().is_ok() {
            let agrees = |_: &Outgoing| true;
            self.project.or_warn(archive::sync(
                self.project,
                None,
                &Direction::Both { agrees: &agrees },
            ));
        }
    }
}
