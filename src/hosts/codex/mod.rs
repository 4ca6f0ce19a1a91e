//! Describes Codex. Each file of this folder fills in a part of [`HOST`].

mod history;
mod hooks;
mod install;
mod kernel;
mod rules;
mod transcript;
mod trust;

use super::common::agent_files::FileKind::{Definition, Instructions, Skill};
use super::common::agent_files::{AGENTS_MD, AgentFiles, InstructionFiles};
use super::common::kernel::{Launcher, headless};
use super::common::user_folder::FolderLocation;
use super::common::{Connection, Host};

const NAME: &str = "codex";
const TITLE: &str = "Codex";
const USER_FOLDER: FolderLocation = FolderLocation { variable: "CODEX_HOME", usual: ".codex" };
/// The folders in the user's folder that hold Codex's transcripts.
const HISTORY_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
const HOOKS_FILE: &str = ".codex/hooks.json";

pub static HOST: Host = Host {
    name: NAME,
    title: TITLE,
    built_in_agents: &["default", "explorer", "worker"],
    history: &history::CodexHistory,
    agent_files: AgentFiles::loaded(&[
        (Instructions, "agents.override.md"),
        (Definition, ".codex/agents/"),
        (Skill, ".codex/skills/"),
    ]),
    instructions: InstructionFiles {
        reach_sub_agent: |_| true,
        switched_off_by: &["project_doc_max_bytes"],
        ..InstructionFiles::first_of(&[&["AGENTS.override.md"], &[AGENTS_MD]])
    },
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::CodexHooks }),
    kernel: Some(Launcher { program: NAME, run: headless::run::<kernel::Codex> }),
};
