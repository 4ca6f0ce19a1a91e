//! Runs Claude Code as a kernel, in its print mode.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::transcript::usage::Usage;
use crate::base::process::CommandLine;
use crate::hosts::common::kernel::contract::Ending;
use crate::hosts::common::kernel::headless::{HeadlessHost, Report};
use crate::hosts::common::user_folder::FolderLocation;

const HEADLESS: [&str; 3] = ["--print", "--output-format=stream-json", "--verbose"];
const MODE: [&str; 2] = ["--permission-mode", "--dangerously-skip-permissions"];
const ALLOWED: [&str; 2] = ["--allowedTools", "--allowed-tools"];

/// The option that lets an agent edit the worktree's skills. Claude Code asks before any edit in
/// `.claude`, whatever its allow rules say, and without a person only a hook can answer.
static APPROVE_EDITS_OF_SKILLS: LazyLock<String> = LazyLock::new(|| {
    const EVENT: &str = "PermissionRequest";
    let approval =
        json!({"hookSpecificOutput": {"hookEventName": EVENT, "decision": {"behavior": "allow"}}});
    let command = format!("echo '{approval}'");
    let hooks = ["Edit", "Write"].map(|tool| {
        json!({"type": "command", "if": format!("{tool}(./.claude/skills/**)"), "command": command})
    });
    format!("--settings={}", json!({"hooks": {EVENT: [{"matcher": "Edit|Write", "hooks": hooks}]}}))
});

pub struct ClaudeCode;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    System {
        session_id: String,
    },
    Assistant {
        error: Option<String>,
        parent_tool_use_id: Option<String>,
    },
    /// Claude Code reports that a turn has ended. More may follow, because a sub-agent that
    /// finishes in the background starts another turn.
    Result(Box<Turn>),
}

#[derive(Deserialize)]
pub struct Turn {
    subtype: String,
    is_error: bool,
    result: Option<String>,
    #[serde(default)]
    errors: Vec<String>,
    #[serde(default)]
    usage: Usage,
    #[serde(default)]
    permission_denials: Vec<Denial>,
}

/// A call that Claude Code has refused.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Denial {
    tool_name: String,
    tool_input: Value,
}

impl HeadlessHost for ClaudeCode {
    const TITLE: &str = super::TITLE;
    const USER_FOLDER: FolderLocation = super::USER_FOLDER;
    const LOG_IN: &str = "run `claude auth login`, or set ANTHROPIC_API_KEY";
    type Event = Event;

    fn arguments(command: &CommandLine, _: &Path) -> Vec<&'static str> {
        let mode = (!command.has_any(&MODE)).then_some("--permission-mode=acceptEdits");
        let allowed = (!command.has_any(&ALLOWED)).then_some("--allowedTools=Bash");
        let has_own_choice =
            mode.is_none() || allowed.is_none() || command.has_any(&["--settings"]);
        let skills = (!has_own_choice).then(|| APPROVE_EDITS_OF_SKILLS.as_str());
        HEADLESS.into_iter().chain(mode).chain(allowed).chain(skills).collect()
    }

    fn apply_event(event: Event, report: &mut Report) {
        match event {
            Event::System { session_id } => report.session = Some(session_id),
            Event::Assistant { error, parent_tool_use_id: None } => {
                report.has_begun |= error.is_none();
                report.is_logged_out = error.as_deref() == Some("authentication_failed");
            }
            Event::Assistant { .. } => {}
            Event::Result(turn) => turn.close(report),
        }
    }

    /// Lists the transcripts of a Claude Code session and of its sub-agents. It looks in every
    /// project's folder, since the way in which Claude Code names those folders has changed.
    fn transcripts(folder: &Path, session: &str) -> Option<Vec<PathBuf>> {
        let projects = folder.join("projects").read_dir().ok()?.flatten();
        let mut places = projects.map(|it| it.path().join(format!("{session}.jsonl")));
        let own = places.find(|file| file.is_file())?;
        let beside = WalkDir::new(own.with_extension("").join("subagents")).sort_by_file_name();
        let sub_agents = beside.into_iter().flatten().map(walkdir::DirEntry::into_path);
        let sub_agents = sub_agents.filter(|it| it.extension().is_some_and(|it| it == "jsonl"));
        Some([own].into_iter().chain(sub_agents).collect())
    }
}

impl Turn {
    fn close(self, report: &mut Report) {
        report.add_tokens(self.usage.tokens());
        for Denial { tool_name, tool_input } in self.permission_denials {
            report.refused.insert((tool_name, tool_input["file_path"].as_str().map(PathBuf::from)));
        }
        match (self.subtype.as_str(), self.is_error) {
            ("success", false) => {
                report.ending = Some(Ending::Completed);
                report.answer = self.result;
            }
            ("error_max_turns", _) => report.ending = Some(Ending::OutOfTurns),
            _ => report.fail(self.result.as_ref().or(self.errors.first()).unwrap_or(&self.subtype)),
        }
    }
}
