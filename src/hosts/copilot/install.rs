//! Lists what `penta install copilot` writes, and finds out whether the hooks will run.

use serde_json::{Value, json};

use super::{HOOKS_FILE, NAME, POLLING_TOOLS, USER_FOLDER};
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::hosts::common::install::hook_file::{GATE_SECONDS, HookFile, TIMEOUT_SECONDS};
use crate::hosts::common::install::{Content, Install, Part, SettingsReader, Trust};

const HOOKS: HookFile = HookFile { fallback: "true", version: Some(1), entries, ask_rules: &[] };

pub const INSTALL: Install = Install {
    summary: "Hooks, skills and the MCP server, in the repository",
    parts: &[
        Part::new(HOOKS_FILE, Content::Hooks(HOOKS)),
        Part::new(".github/mcp.json", Content::McpServerInJson),
        Part::INSTRUCTIONS,
    ],
    skill_folders: &[".agents/skills", ".github/skills", ".claude/skills"],
    user: None,
    trust,
    warning: |_| None,
    notes: &["Copilot CLI runs a project's hooks only in a folder that you have trusted."],
};

/// Lists the hooks to install for Copilot CLI. They use Claude Code's event names, because Copilot
/// CLI then includes the event's name in each payload.
fn entries(command: &str) -> Vec<(&'static str, Value)> {
    // Copilot CLI denies a call whose hook fails, so both commands exit with 0 if penta is missing.
    let powershell =
        format!("if (Get-Command penta -ErrorAction Ignore) {{ penta hook {NAME} }}; exit 0");
    let within = |seconds: u32| json!({"type": "command", "command": command, "powershell": powershell, "timeoutSec": seconds});
    let always = || within(TIMEOUT_SECONDS);
    let for_tools = |tools: &str| {
        let mut entry = always();
        entry["matcher"] = tools.into();
        entry
    };
    vec![
        ("SessionStart", always()),
        ("UserPromptSubmit", always()),
        ("PreToolUse", for_tools("Bash|Agent")),
        ("PostToolUse", for_tools(&format!("Bash|{}", POLLING_TOOLS.join("|")))),
        ("PostToolUseFailure", always()),
        ("PreCompact", always()),
        ("SubagentStart", always()),
        ("SubagentStop", within(GATE_SECONDS)),
        ("Stop", always()),
        ("SessionEnd", always()),
    ]
}

/// Finds out whether `disableAllHooks` keeps Copilot CLI from running penta's hooks. The first of
/// the local, the project's and the user's settings that sets it decides, and the file of hooks can
/// switch itself off.
fn trust(repo: &Repo, settings: &dyn SettingsReader) -> Result<Trust> {
    let user = USER_FOLDER.find()?;
    if !user.path.is_dir() {
        return Ok(Trust::Unused);
    }
    let [hooks, local, shared] =
        [HOOKS_FILE, ".github/copilot/settings.local.json", ".github/copilot/settings.json"]
            .map(|path| repo.root().join(path));
    for file in [&hooks, &local, &shared, &user.file("settings.json")] {
        match settings.json(file)?["disableAllHooks"].as_bool() {
            Some(true) => {
                let why = Error::new("`disableAllHooks` is on").in_file(file.display());
                return Ok(Trust::Withheld(why.hint("take that setting out")));
            }
            Some(false) if *file != hooks => break,
            _ => {}
        }
    }
    let why = Error::new("whether hooks run depends on the folder's trust");
    Ok(Trust::Unknown(why.hint("if no hook runs, start Copilot CLI here and trust the folder")))
}
