//! Claude Code.

use serde_json::{Value, json};

use super::hooks::{self, Hooks};
use super::inspect::{Trust, values};
use super::part::Part;
use super::user::Folder;
use super::{Agent, instructions, mcp};
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::setup::install::settings::Addition;
use crate::setup::install::settings::json::{self, Key};
use crate::store::hook_log::Host;

const NAME: &str = Host::ClaudeCode.name();
const SETTINGS: &str = ".claude/settings.json";
/// Older releases call the tool `Task`.
const DELEGATION: Option<&str> = Some("Agent|Task");
/// The tools that run a command line.
const SHELLS: Option<&str> = Some("Bash|PowerShell|Monitor");
/// Where the settings list the calls that Claude Code asks the person about.
const ASK: [&str; 2] = ["permissions", "ask"];
/// These hold even where hooks are off. They match only the plain spellings, and leave out
/// `penta trust` with options, so that listing and revoking need no question.
const ASK_RULES: [&str; 3] =
    ["Bash(penta review accept *)", "Bash(penta gate approve *)", "Bash(penta trust)"];

pub const CLAUDE_CODE: Agent = Agent {
    host: Host::ClaudeCode,
    parts,
    skill_folders: &[".claude/skills"],
    user: None,
    trust,
    notes: &["Claude Code asks once whether to use the project's MCP server."],
};

fn parts() -> Vec<Part> {
    let hooks = Hooks { host: NAME, otherwise: "true", version: None, entries };
    vec![
        Part::entry(SETTINGS, HooksAndAskRules(hooks)),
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

/// All that penta adds to the project's settings.
struct HooksAndAskRules(Hooks);

impl Addition for HooksAndAskRules {
    fn what(&self) -> &'static str {
        "penta's hooks and ask rules"
    }

    fn add(&self, text: &str) -> Result<String> {
        let mut text = self.0.add(text)?;
        for rule in ASK_RULES {
            if position_of(rule, &text)?.is_none() {
                text = json::insert(&text, &ASK, &json!([rule]))?;
            }
        }
        Ok(text)
    }

    fn remove(&self, original: &str) -> Result<String> {
        let mut text = self.0.remove(original)?;
        // With none of penta's hooks beside them, such rules are the user's own.
        if text == original {
            return Ok(text);
        }
        for rule in ASK_RULES {
            if let Some(at) = position_of(rule, &text)? {
                text =
                    json::remove(&text, &[Key::Name(ASK[0]), Key::Name(ASK[1]), Key::Index(at)])?;
            }
        }
        Ok(text)
    }
}

fn position_of(rule: &str, settings: &str) -> Result<Option<usize>> {
    let settings = json::value(settings)?;
    let rules = settings[ASK[0]][ASK[1]].as_array();
    Ok(rules.and_then(|rules| rules.iter().position(|it| it == rule)))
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
