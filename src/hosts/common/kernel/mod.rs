//! Defines how penta starts a host, or any command, to run an agent.
//!
//! [`contract`] defines what goes in and what comes out. [`command`] runs any command as a kernel,
//! and [`headless`] runs a host that prints its events as JSON Lines.

pub mod command;
pub mod contract;
pub mod headless;

use crate::base::Result;
use crate::base::process::CommandLine;
use contract::{Assignment, Work};

/// How penta starts one host to run an agent.
#[derive(Debug)]
pub struct Launcher {
    /// The host's program, which is started unless the settings give another command.
    pub program: &'static str,
    /// Runs the command with the arguments that the host needs, and collects the agent's work.
    pub run: fn(&CommandLine, &Assignment<'_>) -> Result<Work>,
}
