//! The kernels that a project has. One that is broken stops only the work that needs it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Kernel;
use super::contract::CONTRACT;
use crate::kit::{Error, Result, text};
use crate::process::CommandLine;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// For the tasks and cases that name none.
    default: Option<String>,
    definitions: Option<BTreeMap<String, Definition>>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
struct Definition {
    command: CommandLine,
    /// The version of the contract that it was written for.
    contract: Option<u32>,
}

impl Settings {
    pub fn kernel(&self, name: Option<&str>) -> Result<Kernel> {
        let Some(name) = name.or(self.default.as_deref()) else {
            return Err(Error::new("no kernel is chosen to run the agent")
                .hint("give --kernel, or set `kernels.default` in .penta/config.md"));
        };
        let shown = text::code(name, 80);
        let Some(Definition { command, contract }) =
            self.definitions.as_ref().and_then(|it| it.get(name))
        else {
            let known = self.names().collect::<Vec<_>>().join(", ");
            return Err(Error::new(format!("there is no kernel {shown}")).hint(format!(
                "define it under `kernels` in .penta/config.md, or use one of: {known}"
            )));
        };
        match contract.unwrap_or(CONTRACT) {
            CONTRACT => Ok(Kernel { command: command.clone() }),
            other => Err(Error::new(format!(
                "the kernel {shown} is written for contract {other}, and this penta has {CONTRACT}"
            ))
            .hint("upgrade penta, or correct its `contract` in .penta/config.md")),
        }
    }

    /// Those that the settings define, and that can be used.
    pub fn defined(&self) -> impl Iterator<Item = Kernel> {
        self.names().filter_map(|name| self.kernel(Some(name)).ok())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.definitions.iter().flat_map(BTreeMap::keys).map(String::as_str)
    }
}
