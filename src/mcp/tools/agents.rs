//! Choosing an agent, and briefing it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::Result;
use crate::knowledge::memory;
use crate::learning::cluster;
use crate::learning::context::{self, Request};
use crate::mcp::reply;
use crate::mcp::tool::{Call, Tool};

/// Get the briefing for a sub-agent: the rules, notes and wiki passages that its stage and its task
/// call for. Put the result's `text` before the task when you start the agent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The agent's name, such as `sql-helper`. A new name is fine.
    agent: String,
    /// What it is about to be asked. This picks the notes.
    #[serde(default)]
    task: String,
    /// Earlier results to hand on: each is a run's id, or an agent's name for its latest run.
    #[serde(default)]
    from: Vec<String>,
}

impl Tool for Context {
    const NAME: &str = "context";

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let agent = &memory::agent_named(&project.files()?, &self.agent)?;
        let request = Request { agent, task: &self.task, from: &self.from, explain: false };
        // Its stage's budget bounds the text.
        let context::Context { agent, stage, text, omitted, .. } =
            context::build(project, &request)?;
        Ok(json!({ "agent": agent, "stage": stage, "text": text, "omitted": omitted }))
    }
}

/// Find which sub-agent to give a task to. Ranks them, best first, by what their history and memory
/// know of it, their stage and their success rate. If none is listed, start a new one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// What has to be done, as you would put it to the agent.
    task: String,
    /// The `next_offset` of the last result, to read on.
    #[serde(default)]
    offset: usize,
}

impl Tool for Route {
    const NAME: &str = "route";

    fn call(self, &Call { project, .. }: &Call<'_>) -> Result<Value> {
        let ranked = cluster::route(project, &self.task)?;
        reply::list("agents", &ranked, self.offset, project)
    }
}
