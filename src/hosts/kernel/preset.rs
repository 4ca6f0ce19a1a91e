//! Picks from the table of hosts those that penta can run as kernels.

use std::borrow::Cow;
use std::sync::LazyLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use crate::base::process::CommandLine;
use crate::hosts::HOSTS;
use crate::hosts::common::kernel::Launcher;

/// A host that penta knows how to start for running an agent on a task or an eval. The settings
/// choose such a preset by the host's name.
#[derive(Debug, Clone, Copy)]
pub struct Preset {
    pub name: &'static str,
    pub launcher: &'static Launcher,
}

impl Preset {
    /// Lists the names of the hosts that penta can start to run an agent, in alphabetical order.
    pub fn names() -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let kernels = HOSTS.iter().filter(|host| host.kernel.is_some());
            let mut names: Vec<_> = kernels.map(|host| host.name).collect();
            names.sort_unstable();
            names
        });
        &NAMES
    }

    /// Finds the built-in way to run agents with the host that has the given name.
    pub fn named(name: &str) -> Option<Self> {
        let host = crate::hosts::named(name)?;
        Some(Self { name: host.name, launcher: host.kernel.as_ref()? })
    }

    /// Returns the command that starts the host, for a kernel whose definition gives no command.
    pub fn command(self) -> CommandLine {
        CommandLine::Words { program: self.launcher.program.into(), arguments: Vec::new() }
    }
}

impl<'de> Deserialize<'de> for Preset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(PresetName)
    }
}

/// A serde visitor that finds the host which a kernel's `preset` setting names. An unknown name is
/// refused inside the visitor, so that the error has the name's line.
struct PresetName;

impl serde::de::Visitor<'_> for PresetName {
    type Value = Preset;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<Preset, E> {
        Preset::named(name).ok_or_else(|| E::unknown_variant(name, Preset::names()))
    }
}

impl JsonSchema for Preset {
    fn schema_name() -> Cow<'static, str> {
        "Preset".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": Self::names()})
    }
}
