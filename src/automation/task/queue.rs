//! All the tasks, and which of them can be worked on now.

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

/// It reads a task again only once that has gained a step.
#[derive(Default)]
pub(super) struct Queue {
    tasks: BTreeMap<String, Task>,
    versions: BTreeMap<String, Oid>,
    /// Until when leases have been renewed, which only their claims tell.
    pub renewals: BTreeMap<String, Timestamp>,
}

/// As this clone knows them, in the order in which they would be taken. It asks no remote.
pub fn list(project: &Project, now: Timestamp) -> Result<Vec<Task>> {
    Ok(Queue::read(project, now)?.into_list())
}

pub fn find(project: &Project, prefix: &str) -> Result<Task> {
    Queue::read(project, Timestamp::now())?.find(prefix).cloned()
}

impl Queue {
    pub fn read(project: &Project, now: Timestamp) -> Result<Self> {
        let mut queue = Self::default();
        queue.refresh(project, now).map(|()| queue)
    }

    /// A task that cannot be read is a warning.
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
        let standings: Vec<_> =
            self.tasks.values().map(|task| self.standing(project, task, now)).collect();
        for (task, standing) in self.tasks.values_mut().zip(standings) {
            (task.state, task.reason) = standing;
            let is_queued = task.state == State::Queued;
            task.local_fault = is_queued.then(|| consent::fault(project, task)).flatten();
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

    pub fn in_order(&self) -> Vec<&Task> {
        let mut tasks: Vec<_> = self.tasks.values().collect();
        tasks.sort_by_key(|task| (task.state, Reverse(task.priority()), task.added));
        tasks
    }

    pub fn into_list(self) -> Vec<Task> {
        self.in_order().into_iter().cloned().collect()
    }

    /// The way by which a task would wait for itself, if it came after these.
    pub fn cycle(&self, id: &str, after: &[String]) -> Option<Error> {
        let (mut seen, mut ways) = (BTreeSet::new(), vec![(vec![id], after)]);
        while let Some((way, after)) = ways.pop() {
            for next in after {
                let way = [&way[..], &[next]].concat();
                if next == id {
                    let error = Error::new(format!("a dependency cycle: {}", way.join(" after ")));
                    return Some(error.hint(format!("`penta task set {id} --after` breaks it")));
                }
                let open = self.get(next).filter(|it| it.phase != Phase::Over(State::Done));
                ways.extend(open.filter(|_| seen.insert(next)).map(|it| (way, &*it.opening.after)));
            }
        }
        None
    }

    fn standing(&self, project: &Project, task: &Task, now: Timestamp) -> (State, Option<String>) {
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
        match self.obstacle(task) {
            Some(obstacle) => (State::Blocked, Some(obstacle)),
            None if from.is_some_and(|from| now < from) => (State::Scheduled, reason),
            None => (State::Queued, reason),
        }
    }

    fn obstacle(&self, task: &Task) -> Option<String> {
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

/// Says why the last worker could not finish a task, if nothing has happened to it since.
fn why_given_back(task: &Task) -> Option<String> {
    let last = task.steps.last().filter(|it| matches!(it.step, Step::Released))?;
    Some(format!("a worker gave it back: {}", summary(&last.text)?))
}

/// Puts a cause, and the output below it, on one line. A text that was withheld gives `None`.
fn summary(why: &str) -> Option<String> {
    let joined = match why.trim().split_once('\n') {
        Some((cause, output)) => format!("{}: {output}", cause.trim_end_matches([':', '.'])),
        None => why.into(),
    };
    Some(text::line(&joined, 200)).filter(|it| !it.is_empty())
}
