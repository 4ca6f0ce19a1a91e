//! Describes OpenCode. Each module of this folder fills in a part of [`HOST`], and `penta.ts` is the
//! plugin that `penta install` copies into the repository.

mod database;
mod history;
mod hooks;
mod install;
mod transcript;

use super::common::agent_files::FileKind::{Definition, Instructions, Skill};
use super::common::agent_files::{AGENTS_MD, AgentFiles, CLAUDE_MD, InstructionFiles};
use super::common::hook::agent_or_unnamed;
use super::common::user_folder::FolderLocation;
use super::common::{Connection, Host};
use crate::base::trace::AgentId;

const NAME: &str = "opencode";
/// The user's data folder, inside which OpenCode keeps its own folder, `opencode`.
const DATA_HOME: FolderLocation =
    FolderLocation { variable: "XDG_DATA_HOME", usual: ".local/share" };

pub static HOST: Host = Host {
    name: NAME,
    title: "OpenCode",
    built_in_agents: &["explore"],
    history: &history::OpenCodeHistory,
    agent_files: AgentFiles::loaded(&[
        (Instructions, ".opencode/command/"),
        (Instructions, ".opencode/commands/"),
        (Definition, ".opencode/agent/"),
        (Definition, ".opencode/agents/"),
        (Skill, ".opencode/skill/"),
        (Skill, ".opencode/skills/"),
    ]),
    instructions: InstructionFiles {
        reach_sub_agent: |_| true,
        ..InstructionFiles::first_of(&[&[AGENTS_MD], &[CLAUDE_MD]])
    },
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::OpenCodeHooks }),
    kernel: None,
};

/// Returns penta's name for a sub-agent. OpenCode's `general` is the one that has no role.
fn sub_agent_named(name: Option<&str>) -> AgentId {
    agent_or_unnamed(name.filter(|name| *name != "general"))
}
