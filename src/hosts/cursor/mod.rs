//! Describes Cursor. Each file of this folder fills in a part of [`HOST`].

mod history;
mod hooks;
mod install;
mod sub_agents;
mod tool_results;
mod transcript;
mod workspace;

use super::common::agent_files::FileKind::{Definition, Instructions, Skill};
use super::common::agent_files::{
    AGENTS_MD, AgentFiles, CLAUDE_MD, DefinitionFolder, InstructionFiles,
};
use super::common::{Connection, Host};

const NAME: &str = "cursor";
const HOOKS_FILE: &str = ".cursor/hooks.json";
/// The names under which Cursor's hooks are known to report the tool that starts a sub-agent. Only
/// the first is documented.
const DELEGATING_TOOLS: [&str; 3] = ["Task", "Subagent", "mcp_task"];

pub static HOST: Host = Host {
    name: NAME,
    title: "Cursor",
    built_in_agents: &[],
    history: &history::CursorHistory,
    agent_files: AgentFiles {
        loaded: &[
            (Instructions, ".cursorrules"),
            (Instructions, ".cursor/rules/"),
            (Instructions, ".cursor/commands/"),
            (Definition, ".cursor/agents/"),
            (Skill, ".cursor/skills/"),
        ],
        markdown_endings: &[".mdc", ".cursorrules"],
        // Cursor names an agent after its file.
        definitions: Some(DefinitionFolder {
            path: ".cursor/agents",
            requires_name_and_description: false,
        }),
    },
    instructions: InstructionFiles::first_of(&[&[AGENTS_MD, CLAUDE_MD]]),
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::CursorHooks }),
    kernel: None,
};
