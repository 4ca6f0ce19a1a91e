//! Everything that penta knows about hosts: the programs, such as Claude Code, that run agents.
//!
//! Start with [`HOSTS`], the table of hosts, and [`Host`], which says what a row of it holds. Each
//! host has one folder here, and the rest of penta learns about hosts only from the table. To add a
//! host, copy the folder of a similar host, and list the new `HOST` in the table.
//!
//! [`common`] holds the types and helpers with which the hosts' folders are written. [`HookHost`]
//! and [`kernel`] pick a host from the table by name, for hooks and for running an agent.
//! [`tool_error`] recognizes the errors of the hosts' own tools.
//! [`loaded`] finds the files of a repository that any host gives to its agents.

mod common;
mod hook_host;
pub mod kernel;
pub mod loaded;
mod tool_errors;

mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod hermes;
mod opencode;
mod pi;
mod prime_agent;

use std::sync::LazyLock;

use crate::base::trace::AgentId;
pub use claude_code::example::FailedCall;
use common::Host;
use common::agent_files::{AgentFile, DefinitionFolder, OF_MOST_HOSTS};
pub use common::{agent_files, history, hook, install, transcript};
/// Adds the messages of a ShareGPT file to a transcript. Hermes is the host that exports that
/// format, so its notices have to be told from a person's words there too.
pub use hermes::add_messages as add_sharegpt_messages;
pub use hook_host::HookHost;
pub use tool_errors::{ToolError, is_own_file, is_protocol_error, leaves_sandbox, tool_error};

/// The table of hosts, in the order in which help and reports list them. A transcript is read by
/// the first host that recognises it.
pub static HOSTS: &[&Host] = &[
    &claude_code::HOST,
    &codex::HOST,
    &copilot::HOST,
    &cursor::HOST,
    &gemini::HOST,
    &hermes::HOST,
    &opencode::HOST,
    &prime_agent::HOST,
    &pi::HOST,
];

/// Finds the host that has the given command-line name.
pub fn named(name: &str) -> Option<&'static Host> {
    HOSTS.iter().copied().find(|host| host.name == name)
}

/// Tells whether an agent is the main conversation or comes with some host, as opposed to being
/// defined by the project.
pub fn is_built_in_agent(agent: &AgentId) -> bool {
    agent.is_main() || HOSTS.iter().any(|host| host.built_in_agents.contains(&agent.as_str()))
}

/// Lists the files and folders that any host gives to agents.
pub fn all_agent_files() -> impl Iterator<Item = AgentFile> {
    let of_hosts = HOSTS.iter().flat_map(|host| host.agent_files.loaded);
    of_hosts.chain(OF_MOST_HOSTS).copied()
}

/// Lists the instruction files that some host loads at the start, without those that are meant
/// for one person alone. A path may come more than once.
pub fn instruction_files() -> impl Iterator<Item = &'static str> {
    let groups = HOSTS.iter().flat_map(|host| host.instructions.choices);
    groups.flat_map(|group| group.iter().copied()).filter(|path| !path.contains(".local."))
}

/// Lists the endings of the file names that mark a file as Markdown, for penta or for any host.
pub fn markdown_endings() -> &'static [&'static str] {
    static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let of_hosts = HOSTS.iter().flat_map(|host| host.agent_files.markdown_endings);
        [".md"].iter().chain(of_hosts).copied().collect()
    });
    &ENDINGS
}

/// Lists the folders in which a project defines its sub-agents, as Markdown with front matter.
pub fn definition_folders() -> impl Iterator<Item = DefinitionFolder> {
    HOSTS.iter().filter_map(|host| host.agent_files.definitions)
}

/// Returns the path of the file in which a project defines a sub-agent. Only the first host's
/// folder of definitions is used, since other hosts read that folder too.
pub fn definition_path(agent: &AgentId) -> Option<String> {
    let folder = definition_folders().next()?;
    Some(format!("{}/{}.md", folder.path, agent.escaped()))
}
