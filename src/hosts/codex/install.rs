//! Lists what `penta install codex` writes.

use serde_json::Value;

use super::{HOOKS_FILE, rules, trust};
use crate::hosts::common::install::hook_file::{
    GATE_SECONDS, HookFile, SHELL_TOOL, group, with_setting,
};
use crate::hosts::common::install::{Content, Install, Part};

/// The longest timeout, in seconds, that Codex allows for the hook at the end of a session.
const SESSION_END_SECONDS: u32 = 3;
const HOOKS: HookFile = HookFile { fallback: "true", version: None, entries, ask_rules: &[] };
const RULES: Content =
    Content::GuardedFile { text: include_str!("penta.rules"), loss: rules::loss };

pub const INSTALL: Install = Install {
    summary: "Hooks, skills and the MCP server, in the repository",
    parts: &[
        Part::new(HOOKS_FILE, Content::Hooks(HOOKS)),
        Part::new(".codex/config.toml", Content::McpServerInToml),
        Part::new(".codex/rules/penta.rules", RULES),
        Part::INSTRUCTIONS,
    ],
    skill_folders: &[".agents/skills", ".codex/skills"],
    user: None,
    trust: trust::trust,
    warning: |_| None,
    notes: &["Codex skips hooks, in silence, until they are trusted. Start it here, trust the \
              project, and review penta's hooks in /hooks. Each teammate does so once."],
};

fn entries(command: &str) -> Vec<(&'static str, Value)> {
    let with = |key: &str, value: u32| with_setting(group(None, command), key, value);
    // Without a limit of 0, Codex cuts the middle out of a long context.
    let uncut = || with("additionalContextLimit", 0);
    vec![
        ("SessionStart", uncut()),
        ("UserPromptSubmit", uncut()),
        // Multi-agent v2 puts a namespace before the tool's name.
        ("PreToolUse", group(Some(".*spawn_agent$"), command)),
        ("PreToolUse", group(Some(SHELL_TOOL), command)),
        ("PostToolUse", group(Some(&format!("{SHELL_TOOL}|mcp__.*")), command)),
        ("PreCompact", group(None, command)),
        ("SubagentStart", uncut()),
        ("SubagentStop", with("timeout", GATE_SECONDS)),
        ("Stop", group(None, command)),
        ("SessionEnd", with("timeout", SESSION_END_SECONDS)),
    ]
}
