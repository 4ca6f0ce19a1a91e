//! Prepares gates and tasks for the review desk, leaving out their deliverables and answers.

use jiff::Timestamp;
use serde::Serialize;

use super::section::Bounded;
use crate::automation::task::{self, State};
use crate::base::trace::{AgentId, RunId};
use crate::quality::gate::{Awaited, Report, RoundReport, Verdict};

#[derive(Serialize)]
pub struct Gate {
    id: String,
    opened: Timestamp,
    task: String,
    files: Vec<String>,
    verdict: Verdict,
    reason: String,
    waits_for: Option<Awaited>,
    /// The person who approved or denied the gate's deliverable, or `None` if nobody has.
    decided_by: Option<String>,
    branch: Option<String>,
    rounds: Vec<RoundReport>,
}

#[derive(Serialize)]
pub struct Task {
    id: String,
    title: String,
    state: State,
    reason: Option<String>,
    /// Whether a person has decided on the task's result, and a worker has yet to act on that.
    decided: bool,
    added: Timestamp,
    attempts: u32,
    agent: Option<AgentId>,
    branch: Option<String>,
    gate: Option<String>,
    run: Option<RunId>,
}

/// Lists gates for the review desk: first the gates that wait for a person, and then the newest.
pub fn gates(mut reports: Vec<Report>) -> Bounded<Gate> {
    reports.sort_by_key(|it| it.waits_for != Some(Awaited::Person));
    Bounded::of(reports).map(|it| Gate {
        id: it.id,
        opened: it.opened,
        task: it.task,
        files: it.files,
        verdict: it.verdict,
        reason: it.reason,
        waits_for: it.waits_for,
        decided_by: it.decision.map(|it| it.by),
        branch: it.branch,
        rounds: it.history,
    })
}

/// Lists tasks for the review desk: first the open tasks in queue order, and then the newest of the
/// rest. `held` are the ids of the tasks whose results wait for a person.
pub fn tasks(mut tasks: Vec<task::Task>, held: &[&str]) -> Bounded<Task> {
    let is_over = |it: &task::Task| matches!(it.state, State::Done | State::Cancelled);
    tasks.sort_by_key(|it| is_over(it).then_some(std::cmp::Reverse(it.added)));
    Bounded::of(tasks).map(|it| Task {
        agent: agent_of(&it),
        decided: it.state == State::Waiting
            && it.result.is_some()
            && !held.contains(&it.id.as_str()),
        id: it.id,
        title: it.opening.title,
        state: it.state,
        reason: it.reason,
        added: it.added,
        attempts: it.attempts,
        branch: it.branch,
        gate: it.result.map(|it| it.gate),
        run: it.run,
    })
}

/// Returns the agent that did a task, or else the agent that the task asks for.
fn agent_of(task: &task::Task) -> Option<AgentId> {
    task.result.as_ref().map(|it| &it.agent).or(task.opening.terms.agent.as_ref()).cloned()
}
