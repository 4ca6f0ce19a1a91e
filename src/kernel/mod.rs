//! What runs an agent. A kernel is handed an [`Assignment`] and hands back [`Work`], and penta knows
//! nothing else about it. `docs/kernels.md` states the contract.

mod claude_code;
mod codex;
mod command;
mod contract;
mod headless;
mod preset;
mod rpc;
mod settings;

use std::fmt;

pub use contract::{Assignment, Ending, Refinement, Work};
pub use settings::Settings;

use self::preset::Preset;
use crate::kit::Result;
use crate::process::CommandLine;

#[derive(Debug, Clone)]
pub struct Kernel {
    command: CommandLine,
    preset: Option<Preset>,
}

impl Kernel {
    /// Fails only if it could not be started. Whatever it has started ends with it.
    pub fn run(&self, assignment: &Assignment<'_>) -> Result<Work> {
        match self.preset {
            Some(preset) => preset.run(&self.command, assignment),
            None => command::run(&self.command, assignment),
        }
    }

    /// It runs a host as it comes, and no command that the repository names.
    pub fn is_built_in(&self) -> bool {
        self.preset.is_some_and(|preset| preset.command() == self.command)
    }
}

/// What it runs, which is what has to be trusted.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.fmt(f)
    }
}
