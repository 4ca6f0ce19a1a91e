//! Builds the context of an agent that a kernel runs, and remembers what went into it.
//!
//! Such an agent gets the rules with triggers at its start, since its host may run no hooks. If the
//! host does run them, they learn from here which rules not to give again.

use super::skills::Delivered;
use super::{Context, Delivery, Request, assemble};
use crate::base::git::Location;
use crate::base::trace::{AgentId, Given};
use crate::base::{Result, files};
use crate::store::project::Project;

/// The name of the file that lists the rules and notes which an agent was given when penta started
/// it. The file is in the git folder of the agent's worktree.
const FILE: &str = "given-at-start.json";

/// Builds the context for an agent that a kernel (the program that penta starts to run an agent)
/// runs in the worktree of `project`, and records there what the agent is given. `host` names the
/// host whose instruction files the agent gets anyway.
pub fn build_for_kernel(
    project: &Project,
    request: &Request<'_>,
    host: Option<&str>,
) -> Result<Context> {
    let context = assemble(project, request, &[], |files| match host {
        Some(host) => Delivery { host, has_call_hooks: false }.to(files, &AgentId::main()),
        None => Delivered::default(),
    })?;
    files::replace_json(&project.repo.work_tree_dir().join(FILE), &context.given)?;
    Ok(context)
}

/// Reads which rules and notes an agent was given when penta started it in this worktree. The
/// result is empty if penta did not start an agent here.
pub fn given_to_kernel(location: &Location) -> Given {
    files::read_json(&location.work_tree_dir().join(FILE)).ok().flatten().unwrap_or_default()
}
