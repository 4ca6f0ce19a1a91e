//! Describes Hermes. Each file of this folder fills in a part of [`HOST`], and `plugin` holds the
//! Python plugin that `penta install` copies into the user's folder.

mod compaction;
mod history;
mod hooks;
mod install;
mod transcript;

use super::common::agent_files::FileKind::Instructions;
use super::common::agent_files::{AGENTS_MD, AgentFiles, CLAUDE_MD, InstructionFiles};
use super::common::user_folder::FolderLocation;
use super::common::{Connection, Host};
pub use transcript::add_messages;

const NAME: &str = "hermes";
const USER_FOLDER: FolderLocation = FolderLocation { variable: "HERMES_HOME", usual: ".hermes" };

pub static HOST: Host = Host {
    name: NAME,
    title: "Hermes",
    built_in_agents: &[],
    history: &history::HermesHistory,
    agent_files: AgentFiles::loaded(&[(Instructions, ".hermes.md"), (Instructions, "hermes.md")]),
    instructions: InstructionFiles::first_of(&[
        &[".hermes.md"],
        &["HERMES.md"],
        &[AGENTS_MD],
        &[CLAUDE_MD],
    ]),
    connection: Some(Connection { install: install::INSTALL, hooks: &hooks::HermesHooks }),
    kernel: None,
};
