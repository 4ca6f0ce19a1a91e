//! The worker, which repeatedly takes the first task that is ready and sees it through.
//!
//! This file has the loop that picks tasks, and [`one_task`] has the work on a single task.

mod one_task;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::attempt::Overrides;
use super::claim::Claims;
use super::history::{Phase, State, Task};
use super::queue::Queue;
use super::step::{Step, TaskResult};
use super::{kept, lease, result, schedule};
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

/// How long a continuous worker skips a task that it could not do. The cause may be gone by then.
const SKIP_FOR: Duration = Duration::from_secs(3600);
const SHORT_PAUSE: Duration = Duration::from_millis(100);
const LONG_PAUSE: Duration = Duration::from_secs(30);

/// The options of `penta task work`: which tasks to take, and when to stop.
#[derive(Default)]
pub struct WorkOptions {
    /// A prefix of the id of the only task to work on, or `None` to work on any task.
    pub only: Option<String>,
    /// The most attempts at tasks to finish before the worker stops, or `None` for no limit.
    pub limit: Option<usize>,
    /// The kernel to use for tasks that name none.
    pub kernel: Option<String>,
    /// A check command that replaces the check of the task named in `only`.
    pub check: Option<CommandLine>,
    pub until: Until,
    /// Whether the user agrees that claims, results and the journal are pushed to the remote.
    pub agrees: bool,
}

/// When a worker stops.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Until {
    /// The worker stops as soon as no task is ready.
    #[default]
    NoneReady,
    /// The worker stops once no task is ready, no other worker is running one, and no retry is
    /// scheduled.
    Settled,
    /// The worker keeps waiting for tasks until its process is stopped.
    Stopped,
}

/// A progress report from a worker to its caller.
pub enum Event<'a> {
    Started(&'a Task, &'a AgentId),
    /// An earlier attempt left finished work, which the worker verifies instead of running the
    /// agent again.
    Resumed,
    /// An attempt was not delivered, and its files are kept in the given commit.
    Kept(Oid),
    /// The agent proposed refinements to its own instructions, which were turned into suggestions.
    Refined(&'a Refined),
    /// An attempt has ended. The task is given in its new state.
    Ended(&'a Task),
    /// The task was cancelled or taken over during the attempt, so the result was not delivered.
    Lost(&'a Task),
    /// This clone cannot do the task, which stays in the queue for other clones.
    Skipped(&'a Task, &'a Error),
    /// The worker has found no task that is ready, and is about to pause.
    Idle,
}

/// The tasks that a worker took, and those that remain when it stops.
pub struct WorkSummary {
    /// The tasks that the worker took, each in the state that it was left in. A task that this
    /// clone cannot do is listed as blocked.
    pub tasks: Vec<Task>,
    /// The tasks that are still unfinished when the worker stops.
    pub left: Vec<Task>,
}

struct Worker<'a> {
    project: &'a Project,
    claims: Claims<'a>,
    queue: Queue,
    clone: String,
    notify: &'a dyn Fn(Event<'_>),
    only: Option<String>,
    overrides: Overrides<'a>,
    /// The latest state of each task that this worker has taken, by id.
    taken: BTreeMap<String, Task>,
    /// The errors in templates that have been reported already, so that each is reported once.
    template_errors: Vec<Error>,
    /// How many attempts this worker has finished.
    ended: usize,
}

/// Runs a worker, which takes ready tasks until its options tell it to stop. It reports progress
/// through `notify`.
pub fn work(
    project: &Project,
    options: &WorkOptions,
    notify: &dyn Fn(Event<'_>),
) -> Result<WorkSummary> {
    if std::env::var_os(INTERNAL_VARIABLE).is_some() {
        return Err(Error::new("a command that penta started cannot start a worker")
            .hint("say in your answer what else should be done"));
    }
    let claims = Claims::fetched(project)?;
    if let Some(remote) = claims.store.remote.as_ref().filter(|_| options.agrees) {
        Grant::push_journal(&remote.urls).give(project)?;
    }
    claims.require_push_consent()?;
    let mut worker = Worker {
        project,
        claims,
        queue: Queue::default(),
        clone: lease::this_clone(project)?,
        notify,
        only: None,
        overrides: Overrides { kernel: options.kernel.as_deref(), check: options.check.as_ref() },
        taken: BTreeMap::new(),
        template_errors: Vec::new(),
        ended: 0,
    };
    worker.claims.refresh(&mut worker.queue, Timestamp::now())?;
    if let Some(prefix) = &options.only {
        worker.only = Some(worker.queue.find(prefix)?.id.clone());
    }
    worker.check_queue()?;
    worker.prune();

    let mut pause = SHORT_PAUSE;
    let mut ended_at_last_sync = 0;
    let mut skipping_since = Instant::now();
    while options.limit.is_none_or(|limit| worker.ended < limit) {
        if worker.take_one() {
            pause = SHORT_PAUSE;
        } else if worker.should_wait(options.until) {
            if ended_at_last_sync < worker.ended {
                ended_at_last_sync = worker.ended;
                worker.share();
            }
            notify(Event::Idle);
            std::thread::sleep(pause);
            pause = LONG_PAUSE.min(pause + pause / 2);
        } else {
            break;
        }
        if options.until == Until::Stopped && skipping_since.elapsed() >= SKIP_FOR {
            worker.taken.clear();
            skipping_since = Instant::now();
            worker.prune();
        }
        match worker.refresh() {
            // A continuous worker keeps going while the remote is unreachable.
            Err(error) if options.until == Until::Stopped => {
                project.warn(error);
                std::thread::sleep(LONG_PAUSE);
            }
            other => other?,
        }
    }
    if ended_at_last_sync < worker.ended {
        worker.share();
    }
    let left = worker.candidates().filter(|task| !task.state.is_over());
    let left = left.map(|task| worker.skipped(task).unwrap_or(task).clone()).collect();
    let mut tasks: Vec<_> = worker.taken.into_values().collect();
    tasks.sort_by_key(|task| task.added);
    Ok(WorkSummary { tasks, left })
}

impl Worker<'_> {
    fn refresh(&mut self) -> Result<()> {
        self.claims.refresh(&mut self.queue, Timestamp::now())?;
        self.check_queue()
    }

    /// Queues the scheduled tasks that are due, and reports broken templates and dependency cycles.
    fn check_queue(&mut self) -> Result<()> {
        let project = self.project;
        let now = Timestamp::now();
        let mut valid = Vec::new();
        for template in Registry::read(&project.files()?)?.all() {
            match template {
                Ok(template) => valid.push(template),
                Err(error) if self.template_errors.contains(&error) => {}
                Err(error) => {
                    project.warn(error.clone());
                    self.template_errors.push(error);
                }
            }
        }
        if schedule::queue_due(project, &valid, &self.queue, now) {
            self.queue.refresh(project, now)?;
        }
        let blocked =
            self.candidates().filter(|it| it.state == State::Blocked && self.skipped(it).is_none());
        let cycle =
            |task: &Task| Some((self.queue.cycle(&task.id, &task.opening.after)?, task.clone()));
        for (error, task) in blocked.filter_map(cycle).collect::<Vec<_>>() {
            self.skip(task, &error);
        }
        Ok(())
    }

    fn prune(&mut self) {
        self.project.or_warn(self.claims.prune(&self.queue, Timestamp::now()));
        self.project.or_warn(kept::prune(self.project, &self.queue, Timestamp::now()));
    }

    /// Lists the tasks that this worker may take, in the order in which it would take them.
    fn candidates(&self) -> impl Iterator<Item = &Task> {
        self.queue
            .in_order()
            .into_iter()
            .filter(|task| self.only.as_ref().is_none_or(|id| *id == task.id))
    }

    /// If this worker is skipping a task that it cannot do, returns its copy of that task, which is
    /// marked as blocked. It keeps skipping the task until a person changes or retries it.
    fn skipped(&self, task: &Task) -> Option<&Task> {
        let was_changed_since = |known: &Task| {
            task.steps
                .iter()
                .skip(known.steps.len())
                .any(|it| matches!(it.step, Step::Changed(_) | Step::Retried))
        };
        self.taken
            .get(&task.id)
            .filter(|known| known.state == State::Blocked && !was_changed_since(known))
    }

    /// Tells whether the worker should wait for a task to become ready instead of stopping.
    fn should_wait(&self, until: Until) -> bool {
        let mut tasks = self.candidates().filter(|task| self.skipped(task).is_none());
        until == Until::Stopped
            || tasks.any(|task| match task.state {
                // Another worker of this clone is about to claim it.
                State::Queued => true,
                State::Running => until == Until::Settled,
                State::Scheduled => until == Until::Settled && task.attempts > 0,
                _ => false,
            })
    }

    /// Takes the first task that is ready, and sees it through. Returns false if no task was ready.
    fn take_one(&mut self) -> bool {
        let is_ready = |task: &&Task| {
            self.skipped(task).is_none()
                && (task.state == State::Queued
                    || self.held_here(task).is_some_and(|it| self.is_decided(task, it)))
        };
        let locked = |task: &Task| Some((lease::lock(self.project, &task.id)?, task.clone()));
        let Some((_lock, task)) = self.candidates().filter(is_ready).find_map(locked) else {
            return false;
        };
        let project = self.project;
        let id = task.id.clone();
        let kept = || project.or_warn(kept::list(project, &id)).unwrap_or_default();
        let kept_before = kept();
        let taken = match self.held_here(&task) {
            Some(result) => self.release(&task, result),
            None => self.attempt(&task),
        };
        if let Err(error) = taken {
            self.skip(task, &error);
        }
        if self.queue.get(&id).is_some_and(|it| it.state != State::Waiting) {
            let new = kept().into_iter().filter(|commit| !kept_before.contains(commit));
            new.for_each(|commit| (self.notify)(Event::Kept(commit)));
        }
        true
    }

    /// Reports that this clone cannot do a task, and skips the task from now on.
    fn skip(&mut self, task: Task, error: &Error) {
        (self.notify)(Event::Skipped(&task, error));
        let reason = Some(error.to_string());
        self.taken.insert(task.id.clone(), Task { state: State::Blocked, reason, ..task });
    }

    /// Returns a task's undelivered result if this clone holds it. Any clone can claim so in the
    /// journal, so the result's commit must also be under the ref that this clone keeps for the
    /// task.
    fn held_here<'t>(&self, task: &'t Task) -> Option<&'t TaskResult> {
        let (Phase::Held { clone }, Some(result)) = (&task.phase, &task.result) else {
            return None;
        };
        let is_here = match result.commit {
            Some(_) => self.project.or_warn(result::held(self.project, &task.id))? == result.commit,
            None => *clone == self.clone,
        };
        is_here.then_some(result)
    }

    /// Tells whether a task's undelivered result no longer waits for a person's decision, so that a
    /// worker can deliver the result or fail the task.
    fn is_decided(&self, task: &Task, result: &TaskResult) -> bool {
        let project = self.project;
        let Some(gate) = project.or_warn(gate::report(project, &result.gate)) else { return false };
        let waits_for_reader = task.awaits_secret_review(project) != Ok(false);
        gate.verdict == Verdict::Fail || (gate.is_released() && !waits_for_reader)
    }

    /// Syncs the journal with the remote, if the task queue is shared there. The tasks' steps have
    /// already been pushed with their claims, but the records of their runs and gates have not.
    fn share(&self) {
        if self.claims.store.remote.is_some() && self.claims.require_push_consent().is_ok() {
            let agrees = |_: &Outgoing| true;
            self.project.or_warn(archive::sync(
                self.project,
                None,
                &Direction::Both { agrees: &agrees },
            ));
        }
    }
}
