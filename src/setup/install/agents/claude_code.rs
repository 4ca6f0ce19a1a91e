//! Claude Code.

use serde_json::Value;

use super::hooks::{self, Hooks};
use super::part::Part;
use super::{Agent, instructions, mcp};

const NAME: &str = "claude-code";
const SETTINGS: &str = ".claude/settings.json";
/// Older releases call the tool `Task`.
const DELEGATION: Option<&str> = Some("Agent|Task");

pub const CLAUDE_CODE: Agent = Agent {
    name: NAME,
    parts,
    skill_folders: &[".claude/skills"],
    user: None,
    notes: &["Claude Code asks once whether to use the project's MCP server."],
};

fn parts() -> Vec<Part> {
    vec![
        Part::entry(SETTINGS, Hooks { host: NAME, otherwise: "true", version: None, entries }),
        Part::entry(".mcp.json", mcp::InJson),
        instructions::section(NAME),
        instructions::import(NAME),
    ]
}

fn entries(command: &str) -> Vec<(&'static str, Value)> {
    let events = [
        ("SessionStart", None),
        ("PreToolUse", DELEGATION),
        ("PostToolUse", DELEGATION),
        ("SubagentStart", None),
        ("SubagentStop", None),
        ("StopFailure", None),
        ("Stop", None),
        ("SessionEnd", None),
    ];
    events.map(|(event, matcher)| (event, hooks::group(matcher, command))).into()
}
