//! Claude Code.

use serde_json::Value;

use super::hooks::{self, Hooks};
use super::inspect::{Trust, values};
use super::part::Part;
use super::user::Folder;
use super::{Agent, instructions, mcp};
use crate::git::Repo;
use crate::install::settings::json;
use crate::kit::{Error, Result};
use crate::pulse::Host;

const NAME: &str = Host::ClaudeCode.name();
const SETTINGS: &str = ".claude/settings.json";
/// Older releases call the tool `Task`.
const DELEGATION: Option<&str> = Some("Agent|Task");
/// The tools that run a command line.
const SHELLS: Option<&str> = Some("Bash|PowerShell|Monitor");

pub const CLAUDE_CODE: Agent = Agent {
    host: Host::ClaudeCode,
    parts,
    skill_folders: &[".claude/skills"],
    user: None,
    trust,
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
        ("PreToolUse", SHELLS),
        ("PostToolUse", DELEGATION),
        ("SubagentStart", None),
        ("SubagentStop", None),
        ("StopFailure", None),
        ("Stop", None),
        ("SessionEnd", None),
    ];
    let entry = |(event, matcher)| match (event, hooks::group(matcher, command)) {
        ("SubagentStop", group) => (event, hooks::with(group, "timeout", hooks::GATE_SECONDS)),
        entry => entry,
    };
    events.map(entry).into()
}

/// The nearest settings file that speaks of `disableAllHooks` decides.
fn trust(repo: &Repo) -> Result<Trust> {
    let own = [".claude/settings.local.json", SETTINGS].map(|path| repo.root().join(path));
    let user = Folder::find("CLAUDE_CONFIG_DIR", ".claude")?.file("settings.json");
    for file in own.into_iter().chain([user]) {
        match values(&file, json::value)?["disableAllHooks"].as_bool() {
            Some(true) => {
                let why = Error::new("`disableAllHooks` is on").in_file(file.display());
                return Ok(Trust::Withheld(why.hint("take that setting out")));
            }
            Some(false) => break,
            None => {}
        }
    }
    let why = Error::new("that depends on the folder's trust, and on any managed settings");
    Ok(Trust::Unknown(why.hint("if none fires, trust the folder in Claude Code, and see /hooks")))
}
