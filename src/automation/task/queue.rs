//! Reads all the tasks, and works out which of them can be worked on now.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::history::{Phase, State, Task, TaskLog};
use super::step::Step;
use super::{consent, lease};
use crate::base::error::by_prefix;
use crate::base::git::Oid;
use crate::base::{Error, Result, text};
use crate::quality::gate::Verdict;
use crate::store::project::Project;

/// All of a project's tasks with their current states. A refresh rereads only the tasks whose steps
/// have changed.
#[derive(Default)]
pub(super) struct Queue {
    tasks: BTreeMap<String, Task>,
    /// A git object id for each task's steps when the task was last read, which shows whether the
    /// steps have changed since.
    versions: BTreeMap<String, Oid>,
    /// The time until which each task's lease has been renewed. Renewals are stored only in claims,
    /// not in the journal.
    pub renewals: BTreeMap<String, Timestamp>,
}

/// Lists the tasks that this clone knows of, in the order in which workers would take them. It
/// contacts no remote.
pub fn list(project: &Project, now: Timestamp) -> Result<Vec<Task>> {
    Ok(Queue::read(project, now)?.into_list())
}

/// Looks up the task whose id starts with `prefix`.
pub fn find(project: &Project, prefix: &str) -> Result<Task> {
    Queue::read(project, Timestamp::now())?.find(prefix).cloned()
}

impl Queue {
    pub fn read(project: &Project, now: Timestamp) -> Result<Self> {
        let mut queue = Self::default();
        queue.refresh(project, now)?;
        Ok(queue)
    }

    /// Brings the queue up to date with the journal. A task that cannot be read is left out with a
    /// warning.
    pub fn refresh(&mut self, project: &Project, now: Timestamp) -> Result<()> {
        let log = TaskLog::open(project)?;
        for (id, version) in log.ids("")? {
            if self.versions.insert(id.clone(), version) == Some(version) {
                continue;
            }
            self.tasks.remove(&id);
            // A tenant's task is done with that tenant's memory, and no other task is.
            if let Some(task) = project.or_warn(log.read(&id))
                && task.opening.user == project.tenant
            {
                self.tasks.insert(id, task);
            }
        }
        let states: Vec<_> =
            self.tasks.values().map(|task| self.state_and_reason(project, task, now)).collect();
        for (task, (state, reason)) in self.tasks.values_mut().zip(states) {
            task.state = state;
            task.reason = reason;
            task.local_fault =
                if state == State::Queued { consent::fault(project, task) } else { None };
            if let Some(error) = &task.local_fault {
                task.reason = Some(format!("it cannot be done here: {error}"));
            }
        }
        Ok(())
    }

    pub fn get(&self, id: &str) -> Option<&Task> {
        self.tasks.get(id)
    }

    pub fn find(&self, prefix: &str) -> Result<&Task> {
        by_prefix(self.tasks.values(), |task| &task.id, prefix, "task", "penta task list --all")
    }

    /// Expands prefixes of tasks' ids to the full ids.
    pub fn full_ids(&self, prefixes: &[String]) -> Result<Vec<String>> {
        prefixes.iter().map(|prefix| Ok(self.find(prefix)?.id.clone())).collect()
    }

    /// Lists the tasks by state, then by descending priority, and then by age.
    pub fn in_order(&self) -> Vec<&Task> {
        let mut tasks: Vec<_> = self.tasks.values().collect();
        tasks.sort_by_key(|task| (task.state, Reverse(task.priority()), task.added));
        tasks
    }

    pub fn into_list(self) -> Vec<Task> {
        self.in_order().into_iter().cloned().collect()
    }

    /// Returns an error that names the dependency cycle, if task `id` would wait for itself by
    /// coming after the tasks in `after`.
    pub fn cycle(&self, id: &str, after: &[String]) -> Option<Error> {
        let mut seen = BTreeSet::new();
        let mut paths = vec![(vec![id], after)];
        while let Some((path, after)) = paths.pop() {
            for next in after {
                let path = [&path[..], &[next]].concat();
                if next == id {
                    let error = Error::new(format!("a dependency cycle: {}", path.join(" after ")));
                    return Some(error.hint(format!("`penta task set {id} --after` breaks it")));
                }
                if let Some(task) = self.get(next)
                    && task.phase != Phase::Over(State::Done)
                    && seen.insert(next)
                {
                    paths.push((path, &*task.opening.after));
                }
            }
        }
        None
    }

    /// Works out a task's state and the reason for it, from its steps, the time and its
    /// dependencies.
    fn state_and_reason(
        &self,
        project: &Project,
        task: &Task,
        now: Timestamp,
    ) -> (State, Option<String>) {
        let failure = task.failures.last().and_then(|why| summary(why));
        let (from, reason) = match &task.phase {
            Phase::Over(state) => return (*state, failure.filter(|_| *state == State::Failed)),
            Phase::Held { .. } => {
                let reason = task.result.as_ref().map(|result| match result.verdict {
                    Verdict::Waiting => format!("gate {} has it", result.gate),
                    _ if result.may_hold_secret => "its result has what looks like a secret".into(),
                    _ => "its delivery has to be tried again".into(),
                });
                return (State::Waiting, reason);
            }
            Phase::Claimed { clone, until, by } => {
                let until = self.renewals.get(&task.id).map_or(*until, |it| *it.max(until));
                if lease::is_live(project, &task.id, clone).unwrap_or(now < until) {
                    return (State::Running, Some(format!("{by} has it")));
                }
                (None, Some(format!("the worker of {by} has not been heard from")))
            }
            Phase::Open { from } => (*from, why_given_back(task).or(failure)),
        };
        match self.blocker(task) {
            Some(blocker) => (State::Blocked, Some(blocker)),
            None if from.is_some_and(|from| now < from) => (State::Scheduled, reason),
            None => (State::Queued, reason),
        }
    }

    /// Says why a task is blocked, if it is.
    fn blocker(&self, task: &Task) -> Option<String> {
        if task.text.is_empty() {
            return Some("its text stays in the clone that added it, or was purged".into());
        }
        let unmet = |id: &String| match self.get(id).map(|it| &it.phase) {
            Some(Phase::Over(State::Done)) => None,
            Some(Phase::Over(State::Failed)) => Some(format!("it comes after {id}, which failed")),
            Some(Phase::Over(_)) => Some(format!("it comes after {id}, which was cancelled")),
            Some(_) => Some(format!("it comes after {id}")),
            None => Some(format!("it comes after {id}, which this clone has not fetched")),
        };
        let unmet = task.opening.after.iter().find_map(unmet)?;
        Some(self.cycle(&task.id, &task.opening.after).map_or(unmet, |cycle| cycle.message))
    }
}

/// Says why a worker gave a task back, if that is the task's last step.
fn why_given_back(task: &Task) -> Option<String> {
    let last = task.steps.last().filter(|it| matches!(it.step, Step::Released))?;
    Some(format!("a worker gave it back: {}", summary(&last.text)?))
}

/// Joins the cause of a failure and the output below it into one line. Returns `None` if the text
/// was withheld.
fn summary(why: &str) -> Option<String> {
    let joined = match why.trim().split_once('\n') {
        Some((cause, output)) => format!("{}: {output}", cause.trim_end_matches([':', '.'])),
        None => why.into(),
    };
    Some(text::line(&joined, 200)).filter(|it| !it.is_empty())
}
