//! Lists what `penta install cursor` writes.

use serde_json::{Value, json};

use super::{DELEGATING_TOOLS, HOOKS_FILE};
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::hosts::common::install::hook_file::{GATE_SECONDS, HookFile, TIMEOUT_SECONDS};
use crate::hosts::common::install::{Content, Install, Part, SettingsReader, Trust};

/// The hooks that penta adds to Cursor's settings. They print `{}` if penta is missing or fails,
/// since Cursor blocks an action if its permission hook prints no JSON.
const HOOKS: HookFile =
    HookFile { fallback: "echo '{}'", version: Some(1), entries, ask_rules: &[] };

pub const INSTALL: Install = Install {
    summary: "Hooks, skills and the MCP server, in the repository",
    parts: &[
        Part::new(HOOKS_FILE, Content::Hooks(HOOKS)),
        Part::new(".cursor/mcp.json", Content::McpServerInJson),
        Part::INSTRUCTIONS,
    ],
    skill_folders: &[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
    user: None,
    trust,
    warning: |_| None,
    notes: &["Cursor runs a project's hooks only in a trusted workspace."],
};

fn entries(command: &str) -> Vec<(&'static str, Value)> {
    let always = || json!({"command": command, "timeout": TIMEOUT_SECONDS});
    let tools = DELEGATING_TOOLS.join("|");
    vec![
        ("sessionStart", always()),
        ("beforeSubmitPrompt", always()),
        ("preToolUse", json!({"command": command, "matcher": tools, "timeout": TIMEOUT_SECONDS})),
        ("beforeShellExecution", always()),
        ("subagentStart", always()),
        ("subagentStop", json!({"command": command, "timeout": GATE_SECONDS})),
        ("postToolUse", always()),
        ("postToolUseFailure", always()),
        ("preCompact", always()),
        ("stop", always()),
        ("sessionEnd", always()),
    ]
}

fn trust(_: &Repo, _: &dyn SettingsReader) -> Result<Trust> {
    let why = Error::new("Cursor does not tell other programs which workspaces it trusts");
    Ok(Trust::Unknown(why.hint("if no hook runs, trust the workspace, and see Settings > Hooks")))
}
