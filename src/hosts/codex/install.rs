//! Codex.

use serde_json::Value;

use super::hooks::{self, Hooks};
use super::part::Part;
use super::{Agent, codex_trust, instructions, mcp};
use crate::store::hook_log::Host;

pub const NAME: &str = Host::Codex.name();
pub const HOOKS: &str = ".codex/hooks.json";
const RULES: &str = include_str!("../../../../templates/hosts/codex/penta.rules");
/// The most that Codex allows when a session ends.
const LAST_SECONDS: u32 = 3;

pub const CODEX: Agent = Agent {
    host: Host::Codex,
    parts,
    skill_folders: &[".agents/skills", ".codex/skills"],
    user: None,
    trust: codex_trust::trust,
    notes: &["Codex skips hooks, in silence, until they are trusted. Start it here, trust the \
              project, and review penta's hooks in /hooks. Each teammate does so once."],
};

fn parts() -> Vec<Part> {
    vec![
        Part::entry(HOOKS, Hooks { host: NAME, otherwise: "true", version: None, entries }),
        Part::entry(".codex/config.toml", mcp::IN_TOML),
        Part::file(".codex/rules/penta.rules", RULES),
        instructions::section(NAME),
    ]
}

fn entries(command: &str) -> Vec<(&'static str, Value)> {
    let with = |key: &str, value: u32| hooks::with(hooks::group(None, command), key, value);
    // Without this, Codex cuts the middle out of a long context.
    let uncut = || with("additionalContextLimit", 0);
    vec![
        ("SessionStart", uncut()),
        // Multi-agent v2 puts a namespace before the tool's name.
        ("PreToolUse", hooks::group(Some(".*spawn_agent$"), command)),
        ("PreToolUse", hooks::group(Some(hooks::SHELL_TOOL), command)),
        ("SubagentStart", uncut()),
        ("SubagentStop", with("timeout", hooks::GATE_SECONDS)),
        ("Stop", hooks::group(None, command)),
        ("SessionEnd", with("timeout", LAST_SECONDS)),
    ]
}
