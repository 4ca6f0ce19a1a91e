//! Decides which tasks cannot go on without a person, and which commands get them going.

use std::collections::BTreeSet;

use super::item::{Item, Kind, commands};
use super::sources::Sources;
use crate::automation::task::{State, Task};
use crate::quality::gate::Verdict;

/// The reason why a task's finished result has not been delivered yet.
#[derive(PartialEq, Eq)]
enum Hold {
    /// The task's gate waits for a person to approve or deny the result.
    Gate,
    /// The result has what looks like a secret, and no person has allowed it yet.
    Secret,
    /// A person has decided on the result, and a worker has yet to act on that decision.
    Decided,
    /// The result needs no decision, but delivering it failed.
    FailedDelivery,
}

impl Sources<'_> {
    /// Lists the tasks whose results wait for a person's decision, or to be delivered again.
    pub fn held_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| self.hold_on(task).is_some_and(|it| it != Hold::Decided))
    }

    /// Tells whether a person has decided on a task's result that no worker has acted on yet.
    pub fn has_decided_tasks(&self) -> bool {
        self.tasks.iter().any(|task| self.hold_on(task) == Some(Hold::Decided))
    }

    /// Lists the tasks that need a person. Blocked tasks come last, since dealing with a failed
    /// task often unblocks them.
    pub(super) fn task_items(&self) -> Vec<Item> {
        let mut tasks: Vec<_> = self.tasks.iter().collect();
        tasks.sort_by_key(|task| task.state == State::Blocked);
        tasks.into_iter().filter_map(|task| self.task_item(task)).collect()
    }

    /// Makes the waiting-list item for a task, or returns `None` if the task needs no person.
    fn task_item(&self, task: &Task) -> Option<Item> {
        let mut detail = task.reason.clone();
        let subcommands: &[&str] = match task.state {
            State::Failed => &["task retry", "task cancel"],
            State::Blocked if self.is_blocked_for_good(task) => &["task show", "task cancel"],
            State::Waiting => match self.hold_on(task)? {
                // A held gate has an item of its own.
                Hold::Gate | Hold::Decided => return None,
                Hold::Secret => {
                    // The task's own reason still names its gate after that gate is approved.
                    detail = Some("its result has what looks like a secret".into());
                    &["task show", "trust --result", "task cancel"]
                }
                Hold::FailedDelivery => &["task work", "task cancel"],
            },
            _ => return None,
        };
        let commands = commands(subcommands, &task.id, task.opening.user.as_ref());
        let worker = task.result.as_ref().map(|result| &result.agent);
        Some(Item {
            detail,
            agents: worker.or(task.opening.terms.agent.as_ref()).cloned().into_iter().collect(),
            ..Item::new(Kind::Task, &task.id, &task.opening.title, commands)
        })
    }

    /// Says why a task's result is held back, or returns `None` if the task holds no result.
    fn hold_on(&self, task: &Task) -> Option<Hold> {
        let result = task.result.as_ref().filter(|_| task.state == State::Waiting)?;
        Some(if self.held_gates.iter().any(|gate| gate.id == result.gate) {
            Hold::Gate
        } else if self.project.or_warn(task.awaits_secret_review(self.project)).unwrap_or(true) {
            Hold::Secret
        } else if result.verdict == Verdict::Waiting || result.may_hold_secret {
            Hold::Decided
        } else {
            Hold::FailedDelivery
        })
    }

    /// Tells whether a blocked task stays blocked until a person acts. A task that only comes after
    /// unfinished work does not, since workers will get to both.
    fn is_blocked_for_good(&self, task: &Task) -> bool {
        let will_never_finish = |id: &String| {
            self.task(id).is_none_or(|it| matches!(it.state, State::Failed | State::Cancelled))
        };
        task.text.is_empty()
            || task.opening.after.iter().any(will_never_finish)
            || self.comes_after_itself(task)
    }

    /// Tells whether a task is part of a cycle of unfinished tasks that each come after another.
    fn comes_after_itself(&self, task: &Task) -> bool {
        let mut visited = BTreeSet::new();
        let mut to_visit: Vec<_> = task.opening.after.iter().collect();
        while let Some(id) = to_visit.pop() {
            if let Some(earlier) = self.task(id).filter(|it| it.state != State::Done)
                && visited.insert(id)
            {
                to_visit.extend(&earlier.opening.after);
            }
        }
        visited.contains(&task.id)
    }

    pub(super) fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == id)
    }
}
