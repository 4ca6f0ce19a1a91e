//! Changes, retries or cancels a queued task at a person's request.

use jiff::Timestamp;

use super::claim::Claims;
use super::history::{State, Task, TaskLog};
use super::kept::Unchecked;
use super::queue::Queue;
use super::result;
use super::step::{Change, Entry, Step};
use crate::base::{Error, Result};
use crate::store::project::Project;

/// How many times a cancellation tries to update a task's claim. A live worker renews its claim
/// only now and then, so a few tries are enough.
const MAX_CLAIM_TRIES: usize = 5;

/// Changes the priority, agent, kernel or dependencies of the task whose id starts with `prefix`.
pub fn change(project: &Project, prefix: &str, change: Change, now: Timestamp) -> Result<Task> {
    let queue = Queue::read(project, now)?;
    let task = unless_done(queue.find(prefix)?)?;
    if change == Change::default() {
        return Err(Error::new("there is nothing to change")
            .hint("give a priority, an agent, a kernel, or the tasks that it comes after"));
    }
    let after = match &change.after {
        Some(prefixes) => Some(queue.full_ids(prefixes)?),
        None => None,
    };
    if let Some(cycle) = after.as_ref().and_then(|after| queue.cycle(&task.id, after)) {
        return Err(cycle.hint("nothing was changed; leave one of these out"));
    }
    append(project, task, Step::Changed(Change { after, ..change }), now)
}

/// Puts a failed, cancelled or scheduled task back in the queue now, and resets its count of
/// retries.
pub fn retry(project: &Project, prefix: &str, now: Timestamp) -> Result<Task> {
    let queue = Queue::read(project, now)?;
    let task = unless_done(queue.find(prefix)?)?;
    let id = &task.id;
    let refuse = |how: &str, hint: String| {
        let reason = task.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        Err(Error::refusal(format!("task {id} {how}{reason}")).hint(hint))
    };
    let show = format!("`penta task show {id}` says what to do next");
    match task.state {
        State::Waiting => {
            let hint = format!("{show}; to have it done afresh, cancel it and then retry it");
            return refuse("has a result that is held", hint);
        }
        State::Queued => return refuse("is in the queue already", "run `penta task work`".into()),
        State::Blocked => return refuse("is blocked", show),
        State::Running => {
            return refuse("is running", format!("`penta task cancel {id}` stops it"));
        }
        State::Failed | State::Cancelled | State::Scheduled | State::Done => {}
    }
    append(project, task, Step::Retried, now)
}

/// Cancels a task. The cancellation goes through the task's claim, so that a worker which is
/// running the task can no longer deliver it.
pub fn cancel(project: &Project, prefix: &str, now: Timestamp) -> Result<Task> {
    let mut queue = Queue::read(project, now)?;
    let id = queue.find(prefix)?.id.clone();
    let mut through_claim = || {
        let mut claims = Claims::find(project)?;
        claims.require_push_consent()?;
        for _ in 0..MAX_CLAIM_TRIES {
            claims.refresh(&mut queue, now)?;
            let task = queue.find(&id)?;
            if matches!(task.state, State::Done | State::Cancelled)
                || claims.take_step(task, Step::Cancelled, "")?
            {
                return Ok(());
            }
        }
        Err(Error::new("another worker keeps changing the task's claim"))
    };
    let shared = through_claim();
    queue.refresh(project, now)?;
    let task = unless_done(queue.find(&id)?)?;
    result::remove_held(project, &id);
    Unchecked::remove(project, &id);
    match shared {
        Err(error) if task.state != State::Cancelled => {
            let warning = Error::new(format!("other clones may still deliver task {id}: {error}"));
            project.warn(warning.hint("`penta sync` tells them"));
            append(project, task, Step::Cancelled, now)
        }
        _ => Ok(task.clone()),
    }
}

/// Returns the task, or refuses if it is already done.
fn unless_done(task: &Task) -> Result<&Task> {
    if task.state != State::Done {
        return Ok(task);
    }
    let hint = match &task.branch {
        Some(branch) => format!("`penta review drop {branch}` discards its result"),
        None => "add a new task".into(),
    };
    Err(Error::refusal(format!("task {} is done already", task.id)).hint(hint))
}

fn append(project: &Project, task: &Task, step: Step, now: Timestamp) -> Result<Task> {
    let mut log = TaskLog::open(project)?;
    log.add(&task.id, Entry::new(project, now, step, ""));
    log.commit(&format!("Change task {}", task.id))?;
    Queue::read(project, now)?.find(&task.id).cloned()
}
