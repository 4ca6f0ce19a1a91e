//! Defines the tools that choose a sub-agent for a task and build its context.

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
    /// The task that the agent is about to be given, which decides the notes that it gets.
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
        // The text is not shortened here, since the byte budget of the agent's stage limits it.
        let context::Context { agent, stage, text, omitted, .. } =
            context::build(project, &request)?;
        Ok(json!({ "agent": agent, "stage": stage, "text": text, "omitted": omitted }))
    }
}

/// Find which sub-agent to give a task to. Ranks the agents, best first, by how well their history
/// and memory match the task, their stage and their success rate. If none is listed, start a new
/// agent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// What has to be done, as you would put it to the agent.
    task: String,
    /// To get the next page, the `next_offset` of the previous result.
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
