//! Chooses and runs kernels, the programs that run an agent for penta.
//!
//! A kernel is handed an [`Assignment`] and returns [`Work`], as `docs/tasks.md` states.
//! [`settings`] picks a [`Kernel`] by name, which is either a host's [`preset`] or any command.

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

/// A kernel: the command that penta starts to run an agent on a task or an eval. It also names the
/// host that the command starts, if penta knows that host.
#[derive(Debug, Clone)]
pub struct Kernel {
    command: CommandLine,
    preset: Option<Preset>,
    /// Whether the kernel (the command that runs an agent) is penta's built-in one for the host of
    /// the same name, with no command from the settings.
    is_built_in: bool,
}

impl Kernel {
    /// Names the host that the kernel runs, unless the kernel's command has an option or a variable
    /// that may keep that host from loading the project's instruction files.
    pub fn host(&self) -> Option<&'static str> {
        let host = super::named(self.preset?.name)?;
        let command = self.command.to_string();
        let mut words = command.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let may_skip_files = words.any(|word| host.instructions.switched_off_by.contains(&word));
        (!may_skip_files).then_some(host.name)
    }

    /// Runs an agent on a task in its worktree. Any process that the agent's command started is
    /// ended with that command.
    pub fn run(&self, assignment: &Assignment<'_>) -> Work {
        let work = match self.preset {
            Some(preset) => (preset.launcher.run)(&self.command, assignment),
            None => command::run(&self.command, assignment),
        };
        work.unwrap_or_else(Work::not_started)
    }

    /// Returns the name of the kernel (the command that runs an agent), if it is built in and the
    /// settings have not changed it.
    pub fn built_in_name(&self) -> Option<&'static str> {
        self.preset.filter(|_| self.is_built_in).map(|preset| preset.name)
    }

    /// Returns the words for what trusting the kernel's command allows, such as "run codex agents
    /// with". penta adds permission flags to a known host's command, so each such host has its own
    /// wording.
    pub fn purpose(&self) -> &'static str {
        static PURPOSES: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
            Preset::names().iter().map(|&name| (name, format!("run {name} agents with"))).collect()
        });
        let of_preset = self.preset.and_then(|preset| PURPOSES.get(preset.name));
        of_preset.map_or("run agents with", String::as_str)
    }
}

/// A kernel is displayed as its command, which is what a person has to trust.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.fmt(f)
    }
}
