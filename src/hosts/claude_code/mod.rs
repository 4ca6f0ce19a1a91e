//! Describes Claude Code. Each module of this folder fills in a part of [`HOST`].

pub mod example;
mod history;
pub mod hooks;
mod install;
mod kernel;
mod transcript;

use super::common::agent_files::FileKind::{Definition, Instructions, Skill};
use super::common::agent_files::{
    AGENTS_MD, AgentFiles, CLAUDE_MD, DefinitionFolder, InstructionFiles,
};
use super::common::kernel::{Launcher, headless};
use super::common::user_folder::FolderLocation;
use super::common::{Connection, Host};

pub const NAME: &str = "claude-code";
const TITLE: &str = "Claude Code";
const USER_FOLDER: FolderLocation =
    FolderLocation { variable: "CLAUDE_CONFIG_DIR", usual: ".claude" };

pub static HOST: Host = Host {
    name: NAME,
    title: TITLE,
    built_in_agents: &[
        "general-purpose",
        "Explore",
        "Plan",
        "Bash",
        "claude-code-guide",
        "statusline-setup",
    ],
    history: &history::ClaudeCodeHistory,
    agent_files: AgentFiles {
        loaded: &[
            (Instructions, "claude.local.md"),
            (Instructions, ".claude/rules/"),
            (Instructions, ".claude/commands/"),
            (Definition, ".claude/agents/"),
            (Definition, ".claude/agent-memory/"),
            (Definition, ".claude/output-styles/"),
            (Skill, ".claude/skills/"),
        ],
        markdown_endings: &[],
        definitions: Some(DefinitionFolder {
            path: ".claude/agents",
            requires_name_and_description: true,
        }),
    },
    instructions: InstructionFiles {
        choices: &[&[CLAUDE_MD, ".claude/CLAUDE.md", "CLAUDE.local.md"], &[AGENTS_MD]],
        follows_imports: true,
        reach_sub_agent: |agent| !["Explore", "Plan"].contains(&agent),
        switched_off_by: &[
            "--bare",
            "--safe-mode",
            "--setting-sources",
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
            "CLAUDE_CODE_SIMPLE",
            "claudeMdExcludes",
        ],
        preloaded_skills: Some(".claude/skills"),
    },
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::ClaudeCodeHooks }),
    kernel: Some(Launcher { program: "claude", run: headless::run::<kernel::ClaudeCode> }),
};
