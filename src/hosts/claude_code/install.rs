//! Lists what `penta install claude-code` writes, and finds out whether the hooks will run.

use serde_json::Value;

use super::USER_FOLDER;
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::hosts::common::agent_files::CLAUDE_MD;
use crate::hosts::common::install::hook_file::{GATE_SECONDS, HookFile, group, with_setting};
use crate::hosts::common::install::{Content, Install, Part, SettingsReader, Trust};

const SETTINGS: &str = ".claude/settings.json";
/// The matcher for the tool that starts a sub-agent, which older releases call `Task`.
const DELEGATION: Option<&str> = Some("Agent|Task");
/// The matcher for the tools that run a command line.
const SHELLS: Option<&str> = Some("Bash|PowerShell|Monitor");
/// The permission rules that make Claude Code ask before it runs a penta command that is only for a
/// person, even where hooks are off. They match only the plain spellings, and leave out
/// `penta trust` with options, so that listing and revoking need no question.
const ASK_RULES: [&str; 3] =
    ["Bash(penta review accept *)", "Bash(penta gate approve *)", "Bash(penta trust)"];

const HOOKS: HookFile =
    HookFile { fallback: "true", version: None, entries, ask_rules: &ASK_RULES };

pub const INSTALL: Install = Install {
    summary: "Hooks, skills and the MCP server, in the repository",
    parts: &[
        Part::new(SETTINGS, Content::Hooks(HOOKS)),
        Part::new(".mcp.json", Content::McpServerInJson),
        Part::INSTRUCTIONS,
        Part::new(CLAUDE_MD, Content::ImportOfInstructions),
    ],
    skill_folders: &[".claude/skills"],
    user: None,
    trust,
    warning: |_| None,
    notes: &["Claude Code asks once whether to use the project's MCP server."],
};

fn entries(command: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("SessionStart", group(None, command)),
        ("UserPromptSubmit", group(None, command)),
        ("PreToolUse", group(DELEGATION, command)),
        ("PreToolUse", group(SHELLS, command)),
        ("PostToolUse", group(DELEGATION, command)),
        ("PostToolUse", group(SHELLS, command)),
        ("PostToolUseFailure", group(None, command)),
        ("PreCompact", group(None, command)),
        ("SubagentStart", group(None, command)),
        ("SubagentStop", with_setting(group(None, command), "timeout", GATE_SECONDS)),
        ("StopFailure", group(None, command)),
        ("Stop", group(None, command)),
        ("SessionEnd", group(None, command)),
    ]
}

/// Finds out whether `disableAllHooks` keeps Claude Code from running penta's hooks. The first of
/// the local, the project's and the user's settings that sets it decides.
fn trust(repo: &Repo, settings: &dyn SettingsReader) -> Result<Trust> {
    let own = [".claude/settings.local.json", SETTINGS].map(|path| repo.root().join(path));
    let user = USER_FOLDER.find()?.file("settings.json");
    for file in own.into_iter().chain([user]) {
        match settings.json(&file)?["disableAllHooks"].as_bool() {
            Some(true) => {
                let why = Error::new("`disableAllHooks` is on").in_file(file.display());
                return Ok(Trust::Withheld(why.hint("take that setting out")));
            }
            Some(false) => break,
            None => {}
        }
    }
    let why =
        Error::new("whether hooks run depends on the folder's trust, and on any managed settings");
    Ok(Trust::Unknown(why.hint("if no hook runs, trust the folder in Claude Code, and see /hooks")))
}
