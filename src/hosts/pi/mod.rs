//! Describes pi, whose history penta imports and which can be a kernel. PrimeAgent is built on pi,
//! and shares its transcript format and its RPC protocol.

pub mod history;
pub mod kernel;
mod transcript;

use super::common::Host;
use super::common::agent_files::FileKind::{Instructions, Skill};
use super::common::agent_files::{AGENTS_MD, AgentFiles, CLAUDE_MD, InstructionFiles};
use super::common::kernel::Launcher;
pub use transcript::{id_in_name, sub_agent_named};

pub const NAME: &str = "pi";

/// How pi finds a project's instruction files.
pub const INSTRUCTIONS: InstructionFiles = InstructionFiles {
    switched_off_by: &["--no-context-files", "-nc"],
    ..InstructionFiles::first_of(&[&[AGENTS_MD], &[CLAUDE_MD]])
};

pub static HOST: Host = Host {
    name: NAME,
    title: NAME,
    built_in_agents: &[],
    history: &history::PiHistory,
    agent_files: AgentFiles::loaded(&[
        (Instructions, ".pi/system.md"),
        (Instructions, ".pi/append_system.md"),
        (Instructions, ".pi/prompts/"),
        (Skill, ".pi/skills/"),
    ]),
    instructions: INSTRUCTIONS,
    connection: None,
    kernel: Some(Launcher { program: NAME, run: kernel::run }),
};
