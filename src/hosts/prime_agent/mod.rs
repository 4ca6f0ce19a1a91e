//! Describes PrimeAgent, where it differs from pi, on which it is built. `penta.ts` is the
//! extension that `penta install` copies into the repository.

mod history;
mod hooks;
mod install;
mod kernel;

use super::common::agent_files::FileKind::{Instructions, Skill};
use super::common::agent_files::{AgentFiles, InstructionFiles};
use super::common::kernel::Launcher;
use super::common::user_folder::FolderLocation;
use super::common::{Connection, Host};

const NAME: &str = "prime-agent";
const USER_FOLDER: FolderLocation =
    FolderLocation { variable: "PRIME_AGENT_CODING_AGENT_DIR", usual: ".prime/agent" };

pub static HOST: Host = Host {
    name: NAME,
    title: "PrimeAgent",
    built_in_agents: &[],
    history: &history::PrimeAgentHistory,
    agent_files: AgentFiles::loaded(&[
        (Instructions, ".prime/agent/system.md"),
        (Instructions, ".prime/agent/append_system.md"),
        (Instructions, ".prime/agent/prompts/"),
        (Skill, ".prime/agent/skills/"),
    ]),
    // A sub-agent shares its parent's resource loader, which holds the instruction files.
    instructions: InstructionFiles { reach_sub_agent: |_| true, ..super::pi::INSTRUCTIONS },
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::PrimeAgentHooks }),
    kernel: Some(Launcher { program: NAME, run: kernel::run }),
};
