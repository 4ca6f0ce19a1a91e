//! Cursor.

use serde_json::{Value, json};

use super::hooks::{GATE_SECONDS, Hooks, TIMEOUT_SECONDS};
use super::part::Part;
use super::{Agent, Trust, instructions, mcp};
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::store::hook_log::Host;

const NAME: &str = Host::Cursor.name();

pub const CURSOR: Agent = Agent {
    host: Host::Cursor,
    parts,
    skill_folders: &[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
    user: None,
    trust,
    notes: &["Cursor runs a project's hooks only in a trusted workspace."],
};

fn parts() -> Vec<Part> {
    // A permission hook whose answer is not JSON blocks the action.
    let hooks = Hooks { host: NAME, otherwise: "echo '{}'", version: Some(1), entries };
    vec![
        Part::entry(".cursor/hooks.json", hooks),
        Part::entry(".cursor/mcp.json", mcp::InJson),
        instructions::section(NAME),
    ]
}

fn entries(command: &str) -> Vec<(&'static str, Value)> {
    let always = || json!({"command": command, "timeout": TIMEOUT_SECONDS});
    vec![
        ("sessionStart", always()),
        ("preToolUse", json!({"command": command, "matcher": "Task", "timeout": TIMEOUT_SECONDS})),
        ("beforeShellExecution", always()),
        ("subagentStart", always()),
        ("subagentStop", json!({"command": command, "timeout": GATE_SECONDS})),
        ("postToolUse", always()),
        ("postToolUseFailure", always()),
        ("stop", always()),
        ("sessionEnd", always()),
    ]
}

fn trust(_: &Repo) -> Result<Trust> {
    let why = Error::new("Cursor keeps that to itself");
    Ok(Trust::Unknown(why.hint("if none fires, trust the workspace, and see Settings > Hooks")))
}
