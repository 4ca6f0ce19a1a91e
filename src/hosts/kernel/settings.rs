//! Reads the kernels that a project's settings define. A broken definition stops only the work that
//! needs that kernel.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Kernel;
use super::preset::Preset;
use crate::base::process::CommandLine;
use crate::base::{Error, Result, text};
use crate::hosts::common::kernel::contract::CONTRACT;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The kernel for tasks and cases that name none. It is used only after `penta trust`.
    pub default: Option<String>,
    /// Your own kernels, by name. Each is used only after `penta trust`.
    definitions: Option<BTreeMap<String, Definition>>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
struct Definition {
    /// The host that the command starts. penta adds the arguments that run it headless.
    preset: Option<Preset>,
    /// The command to run. With a preset, the default is the host's own program.
    command: Option<CommandLine>,
    /// The version of the kernel contract that the command was written for.
    contract: Option<u32>,
}

impl Settings {
    /// Returns the kernel with the given name, or the default kernel if no name is given.
    pub fn kernel(&self, name: Option<&str>) -> Result<Kernel> {
        let Some(name) = name.or(self.default.as_deref()) else {
            return Err(Error::new("no kernel is chosen to run the agent")
                .hint("give --kernel, or set `kernels.default` in .penta/config.md"));
        };
        let shown = text::code(name, 80);
        let Some(Definition { preset, command, contract }) =
            self.definitions.as_ref().and_then(|it| it.get(name))
        else {
            if let Some(preset) = Preset::named(name) {
                return Ok(Kernel {
                    command: preset.command(),
                    preset: Some(preset),
                    is_built_in: true,
                });
            }
            let known = self.names().chain(Preset::names().iter().copied());
            let known = Vec::from_iter(BTreeSet::from_iter(known)).join(", ");
            return Err(Error::new(format!("there is no kernel {shown}")).hint(format!(
                "define it under `kernels` in .penta/config.md, or use one of: {known}"
            )));
        };
        let Some(command) = command.clone().or(preset.map(Preset::command)) else {
            return Err(Error::new(format!("the kernel {shown} has nothing to run"))
                .hint("give it a `command` or a `preset` in .penta/config.md"));
        };
        let is_built_in = preset.is_some_and(|it| it.name == name && it.command() == command);
        match contract.unwrap_or(CONTRACT) {
            CONTRACT => Ok(Kernel { command, preset: *preset, is_built_in }),
            other => Err(Error::new(format!(
                "the kernel {shown} is written for contract {other}, and this penta has {CONTRACT}"
            ))
            .hint("upgrade penta, or correct its `contract` in .penta/config.md")),
        }
    }

    /// Lists the names of the kernels that the settings define, and the name of the default kernel.
    pub fn named(&self) -> impl Iterator<Item = &str> {
        self.names().chain(self.default.as_deref())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.definitions.iter().flat_map(BTreeMap::keys).map(String::as_str)
    }
}
