//! Describes GitHub Copilot CLI. Each module of this folder fills in a part of [`HOST`].

mod flush;
mod history;
mod hooks;
mod install;
mod transcript;

use super::common::agent_files::FileKind::{Definition, Instructions, Skill};
use super::common::agent_files::{AGENTS_MD, AgentFiles, CLAUDE_MD, InstructionFiles};
use super::common::user_folder::FolderLocation;
use super::common::{Connection, Host};

const NAME: &str = "copilot";
const USER_FOLDER: FolderLocation = FolderLocation { variable: "COPILOT_HOME", usual: ".copilot" };
/// The folder, in the user's folder, that has a subfolder for each session.
const SESSIONS: &str = "session-state";
/// The name of the transcript in a session's folder.
const TRANSCRIPT: &str = "events.jsonl";
const HOOKS_FILE: &str = ".github/hooks/penta.json";
const OWN_INSTRUCTIONS: &str = ".github/copilot-instructions.md";
/// The tools that fetch more output of a command that outlasted its own call.
const POLLING_TOOLS: [&str; 2] = ["read_bash", "read_powershell"];

pub static HOST: Host = Host {
    name: NAME,
    title: "Copilot CLI",
    // `code-review`, `research` and `security-review` are left out, since projects give those names
    // to their own agents too.
    built_in_agents: &["general-purpose", "explore", "task", "rubber-duck"],
    history: &history::CopilotHistory,
    agent_files: AgentFiles::loaded(&[
        (Instructions, OWN_INSTRUCTIONS),
        (Instructions, ".github/instructions/"),
        (Instructions, ".github/prompts/"),
        (Definition, ".github/agents/"),
        (Definition, ".github/chatmodes/"),
        (Skill, ".github/skills/"),
    ]),
    instructions: InstructionFiles {
        follows_imports: true,
        reach_sub_agent: |agent| agent == "general-purpose",
        switched_off_by: &["--no-custom-instructions"],
        ..InstructionFiles::first_of(&[&[AGENTS_MD, CLAUDE_MD, "GEMINI.md", OWN_INSTRUCTIONS]])
    },
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::CopilotHooks }),
    kernel: None,
};
