//! Defines the tools for the task queue. None accepts a check command, since that runs in a shell.

use std::num::NonZeroU32;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::automation::task::{self, Change, NewTask, State, Task, WorkOptions};
use crate::base::Result;
use crate::knowledge::template::{self, Terms};
use crate::mcp::reply;
use crate::mcp::tool::{Call, Effect, Tool};

/// Queue work for another agent, which does it later on a review branch. Returns the task's id.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// What is to be done, for an agent that has not seen this conversation. The first line is its
    /// title.
    #[serde(default)]
    text: String,
    /// A name from `task_templates`, which the text is put into.
    template: Option<String>,
    /// Tasks with a higher priority are done first. Default: 0.
    priority: Option<i32>,
    /// The ids of tasks that have to be done first. The new task starts from their results.
    #[serde(default)]
    after: Vec<String>,
    /// The earliest start of the task: a time, or a span such as `2h`.
    at: Option<String>,
    /// The agent to do the task. Default: the agent that knows most about it.
    agent: Option<String>,
    /// The kernel, which is the program that runs the agent. Default: the project's.
    kernel: Option<String>,
    /// The time limit of one attempt.
    timeout_seconds: Option<NonZeroU32>,
    /// How many more attempts to make after an attempt fails.
    retries: Option<u32>,
    /// Any text that identifies the task. A second task with the same key is not added.
    key: Option<String>,
}

impl Tool for Add {
    const NAME: &str = "task_add";
    const EFFECT: Effect = Effect::Adds;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let Self {
            text,
            template,
            priority,
            after,
            at,
            agent,
            kernel,
            timeout_seconds,
            retries,
            key,
        } = self;
        let not_before = super::time_in("at", at)?;
        let agent = agent.map(|it| it.parse()).transpose()?;
        let terms = Terms { agent, kernel, timeout_seconds, retries, ..Terms::default() };
        let new = NewTask { text, template, key, priority, after, not_before, terms };
        reply::one(&task::add(project, &new, Timestamp::now())?, project)
    }
}

/// List the tasks in the queue, in the order in which they would be taken.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// List only the tasks in this state.
    state: Option<State>,
    /// To get the next page, the `next_offset` of the previous result.
    #[serde(default)]
    offset: usize,
}

#[derive(Serialize)]
struct Row<'t> {
    id: &'t str,
    state: State,
    reason: Option<&'t str>,
    priority: i32,
    title: &'t str,
    branch: Option<&'t str>,
}

impl<'t> From<&'t Task> for Row<'t> {
    fn from(task: &'t Task) -> Self {
        Self {
            id: &task.id,
            state: task.state,
            reason: task.reason.as_deref(),
            priority: task.priority(),
            title: &task.opening.title,
            branch: task.branch.as_deref(),
        }
    }
}

impl Tool for List {
    const NAME: &str = "task_list";

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let tasks = task::list(project, Timestamp::now())?;
        let wanted = tasks.iter().filter(|task| self.state.is_none_or(|it| it == task.state));
        reply::list("tasks", &wanted.map(Row::from).collect::<Vec<_>>(), self.offset, project)
    }
}

/// Read one task: its text, where it stands, and its answer and review branch once it is done.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// The task's id.
    id: String,
}

impl Tool for Show {
    const NAME: &str = "task_show";

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        reply::one(&task::find(project, &self.id)?, project)
    }
}

/// List the templates that `task_add` takes, with their schedules.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Templates {
    /// To get the next page, the `next_offset` of the previous result.
    #[serde(default)]
    offset: usize,
}

impl Tool for Templates {
    const NAME: &str = "task_templates";

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        reply::list("templates", &template::templates(project)?, self.offset, project)
    }
}

/// Change a task that is not done yet. What you leave out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Set {
    /// The task's id.
    id: String,
    /// Tasks with a higher priority are done first.
    priority: Option<i32>,
    /// The agent to do the task.
    agent: Option<String>,
    /// The kernel, which is the program that runs the agent.
    kernel: Option<String>,
    /// The ids of all the tasks that have to be done first.
    after: Option<Vec<String>>,
}

impl Tool for Set {
    const NAME: &str = "task_set";
    const EFFECT: Effect = Effect::Adds;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let Self { id, priority, agent, kernel, after } = self;
        let change =
            Change { priority, agent: agent.map(|it| it.parse()).transpose()?, kernel, after };
        let task = task::change(project, &id, change, Timestamp::now())?;
        reply::one(&Row::from(&task), project)
    }
}

/// Take a task out of the queue. A worker that has it stops, and delivers nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancel {
    /// The task's id.
    id: String,
}

impl Tool for Cancel {
    const NAME: &str = "task_cancel";
    const EFFECT: Effect = Effect::Removes;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let task = task::cancel(project, &self.id, Timestamp::now())?;
        reply::one(&Row::from(&task), project)
    }
}

/// Queue a failed or cancelled task again, or a scheduled one now.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retry {
    /// The task's id.
    id: String,
}

impl Tool for Retry {
    const NAME: &str = "task_retry";
    const EFFECT: Effect = Effect::Adds;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let task = task::retry(project, &self.id, Timestamp::now())?;
        reply::one(&Row::from(&task), project)
    }
}

/// Claim one task and have the project's kernel do it now, on a review branch. It can take many
/// minutes. Returns no task if none was ready.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Work {
    /// The task's id. Default: the first that is ready.
    id: Option<String>,
}

impl Tool for Work {
    const NAME: &str = "task_work";
    const EFFECT: Effect = Effect::Adds;

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let options = WorkOptions { only: self.id, limit: Some(1), ..WorkOptions::default() };
        reply::list("tasks", &task::work(project, &options, &|_| {})?.tasks, 0, project)
    }
}
