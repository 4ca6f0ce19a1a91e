//! Defines the types with which each host's folder describes its host, and the helpers that those
//! folders share.
//!
//! Each field of [`Host`] has a module here that defines its type. No module here uses the table
//! of hosts, or the folder of any host.

pub mod agent_files;
pub mod history;
pub mod hook;
pub mod install;
pub mod kernel;
pub mod transcript;
pub mod user_folder;

use agent_files::{AgentFiles, InstructionFiles};
use history::History;
use hook::Hooks;
use install::Install;
use kernel::Launcher;

/// Everything that penta knows about one host.
pub struct Host {
    /// The host's name on the command line, in settings and in stored data. It must never change.
    pub name: &'static str,
    /// The host's name in messages to people.
    pub title: &'static str,
    /// The names of the sub-agents that come with the host, as opposed to a project's own.
    pub built_in_agents: &'static [&'static str],
    /// Where the host keeps its transcripts, and how they are read.
    pub history: &'static dyn History,
    /// The files of a repository that the host gives to its agents, which `penta check` reads.
    pub agent_files: AgentFiles,
    /// Which instruction files the host loads at the start, and so where a rule reaches its agents.
    pub instructions: InstructionFiles,
    /// How the host is connected to penta, if `penta install` supports the host.
    pub connection: Option<Connection>,
    /// How penta starts the host to run an agent on a task or an eval, if penta can do that with
    /// this host.
    pub kernel: Option<Launcher>,
}

/// What `penta install` writes for a host, and how penta understands the hooks that then call it.
pub struct Connection {
    pub install: Install,
    pub hooks: &'static dyn Hooks,
}
