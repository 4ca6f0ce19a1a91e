//! Describes Gemini CLI, whose history penta imports.

mod history;
mod project_folder;
mod transcript;

use super::common::Host;
use super::common::agent_files::FileKind::Instructions;
use super::common::agent_files::{AgentFiles, InstructionFiles};

const NAME: &str = "gemini";

pub static HOST: Host = Host {
    name: NAME,
    title: "Gemini CLI",
    built_in_agents: &["codebase_investigator", "cli_help", "generalist"],
    history: &history::GeminiHistory,
    agent_files: AgentFiles::loaded(&[(Instructions, "gemini.md")]),
    instructions: InstructionFiles {
        follows_imports: true,
        ..InstructionFiles::first_of(&[&["GEMINI.md"]])
    },
    connection: None,
    kernel: None,
};
