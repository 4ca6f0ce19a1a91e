//! What runs an agent. A kernel is handed an [`Assignment`] and hands back [`Work`], and penta knows
//! nothing else about it. `docs/kernels.md` states the contract.

mod command;
mod contract;
mod settings;

use std::fmt;

pub use contract::{Assignment, Ending, Work};
pub use settings::Settings;

use crate::kit::Result;
use crate::process::CommandLine;

#[derive(Debug, Clone)]
pub struct Kernel {
    command: CommandLine,
}

impl Kernel {
    /// Fails only if it could not be started. Whatever it has started ends with it.
    pub fn run(&self, assignment: &Assignment<'_>) -> Result<Work> {
        command::run(&self.command, assignment)
    }
}

/// What it runs, which is what has to be trusted.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.fmt(f)
    }
}
