//! What runs an agent. A kernel is handed an [`Assignment`] and hands back [`Work`], and penta knows
//! nothing else about it. `docs/kernels.md` states the contract.

mod preset;
mod settings;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

pub use super::common::kernel::contract::{Assignment, Ending, Refinement, Work};
pub use settings::Settings;

use self::preset::Preset;
use super::common::kernel::command;
use crate::base::process::CommandLine;

#[derive(Debug, Clone)]
pub struct Kernel {
    command: CommandLine,
    preset: Option<Preset>,
    /// It runs the host that its name says, with no command from the settings.
    is_built_in: bool,
}

impl Kernel {
    /// Runs the agent. Whatever the kernel has started ends with it.
    pub fn run(&self, assignment: &Assignment<'_>) -> Work {
        let work = match self.preset {
            Some(preset) => (preset.launcher.run)(&self.command, assignment),
            None => command::run(&self.command, assignment),
        };
        work.unwrap_or_else(Work::not_started)
    }

    /// Returns its name, if it is a built-in kernel that the settings have not changed.
    pub fn built_in_name(&self) -> Option<&'static str> {
        self.preset.filter(|_| self.is_built_in).map(|preset| preset.name)
    }

    /// Says what trusting its command allows. A preset adds permissions, so each has its own words.
    pub fn purpose(&self) -> &'static str {
        static PURPOSES: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
            Preset::names().iter().map(|&name| (name, format!("run {name} agents with"))).collect()
        });
        let of_preset = self.preset.and_then(|preset| PURPOSES.get(preset.name));
        of_preset.map_or("run agents with", String::as_str)
    }
}

/// What it runs, which is what has to be trusted.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.fmt(f)
    }
}
