//! Reads the settings in `.penta/config.md`. Every setting has a default, and the file may be
//! absent.
//!
//! [`Config`] has a field for each section, and most sections are defined in a file of the same
//! name. `misplaced` finds privacy settings that have no effect.

mod check;
mod context;
mod docs;
mod eval;
mod evolve;
mod gate;
mod gepa;
mod library;
pub mod misplaced;
mod scanners;
mod skills;
mod stages;
mod tasks;
mod traces;
mod watch;

use std::collections::BTreeMap;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

pub use check::{Check, Level};
pub use context::Context;
use docs::DocGlobs;
pub use eval::Eval;
pub use evolve::Evolve;
pub use gate::{Gate, GateMode};
pub use gepa::{Gepa, Granularity, Language};
pub use library::Library;
pub use scanners::{ScanThresholds, Scanner, ScannerOutput, Severity};
use skills::SkillGlobs;
pub use stages::{Stages, Thresholds};
pub use tasks::Tasks;
pub use traces::{Addressing, Bucket, Store, Traces};
pub use watch::Watch;

use crate::base::cost::Prices;
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::model;
use crate::base::redact::Redactor;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::hosts::kernel;

pub const PATH: &str = ".penta/config.md";
/// The settings file as `penta init` writes it. It changes no setting, and lists them all.
pub const TEMPLATE: &str = include_str!("../../../templates/config.md");
/// The version of the format in which penta stores its data.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    format: Option<u32>,
    /// The modules that `penta init` sets up. Memory or a wiki that is not listed is neither
    /// searched nor given to agents.
    modules: Option<Vec<Module>>,
    #[serde(deserialize_with = "or_default")]
    pub library: Library,
    #[serde(deserialize_with = "or_default")]
    pub redact: Redact,
    #[serde(deserialize_with = "or_default")]
    pub traces: Traces,
    #[serde(deserialize_with = "or_default")]
    stages: Stages,
    /// Settings for individual agents, by the agent's name.
    #[serde(deserialize_with = "or_default")]
    pub agents: BTreeMap<AgentId, Agent>,
    #[serde(deserialize_with = "or_default")]
    pub context: Context,
    #[serde(deserialize_with = "or_default")]
    pub wiki: Wiki,
    #[serde(deserialize_with = "or_default")]
    pub hooks: Hooks,
    #[serde(deserialize_with = "or_default")]
    pub gepa: Gepa,
    #[serde(deserialize_with = "or_default")]
    pub gate: Gate,
    #[serde(deserialize_with = "or_default")]
    pub eval: Eval,
    #[serde(deserialize_with = "or_default")]
    pub evolve: Evolve,
    #[serde(deserialize_with = "or_default")]
    pub review: Review,
    #[serde(deserialize_with = "or_default")]
    pub watch: Watch,
    #[serde(deserialize_with = "or_default")]
    pub tasks: Tasks,
    #[serde(deserialize_with = "or_default")]
    pub kernels: kernel::Settings,
    #[serde(deserialize_with = "or_default")]
    pub models: model::Settings,
    #[serde(deserialize_with = "or_default")]
    pub prices: Prices,
    #[serde(deserialize_with = "or_default")]
    pub skills: SkillGlobs,
    #[serde(deserialize_with = "or_default")]
    pub docs: DocGlobs,
    #[serde(deserialize_with = "or_default")]
    pub check: Check,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Module {
    Library,
    Cluster,
    Memory,
    Wiki,
    Gepa,
    Gate,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Redact {
    /// Regular expressions whose matches are redacted as secrets.
    #[serde(deserialize_with = "patterns")]
    #[schemars(with = "Option<Vec<String>>")]
    pub patterns: Vec<Regex>,
}

/// The settings for one agent.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Agent {
    stages: Stages,
    /// The name of the skill that this agent's lessons are added to.
    pub skill: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Review {
    /// The branch that review branches start from and land on.
    pub base: Option<String>,
    /// Whether the base branch takes only pull requests. If so, `review accept` refuses.
    pub protected: bool,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wiki {
    /// The days without an update after which a page is stale. 0 means never.
    pub stale_days: u32,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Hooks {
    /// How many results of finished sibling sub-agents a new sub-agent is given. 0 keeps sub-agents
    /// independent.
    pub relay: usize,
}

impl Default for Hooks {
    fn default() -> Self {
        Self { relay: 3 }
    }
}

impl Default for Wiki {
    fn default() -> Self {
        Self { stale_days: 180 }
    }
}

impl Config {
    /// Reads the settings from a snapshot of the project's files. Also returns a warning for each
    /// unknown key.
    pub fn load(files: &Snapshot<'_>) -> Result<(Self, Vec<Error>)> {
        match Document::read(files, PATH)? {
            Some(file) => Self::parse(&file),
            None => Ok((Self::default(), Vec::new())),
        }
    }

    pub fn parse(file: &Document) -> Result<(Self, Vec<Error>)> {
        // Check the format first, since a file in a newer format may not fit today's types.
        if let Some(format) = file.fields()?.get("format").and_then(|format| format.as_u64()) {
            check_format(format).map_err(|error| error.at(PATH, file.line_of("format")))?;
        }
        let (config, unknown): (Self, _) = file.data_and_unknown_keys()?;
        if config.format.is_none() {
            let error = Error::new("the settings do not say which format they are in").at(PATH, 1);
            return Err(error.hint(format!("add the line `format: {FORMAT}` to the front matter")));
        }
        let warn = |key: &String| {
            file.error_at(key, format!("`{key}` is not a setting, so it has no effect"))
                .hint("the settings are listed below the front matter")
        };
        Ok((config, unknown.iter().map(warn).collect()))
    }

    /// Lists the privacy settings in a file that are misspelt or misplaced, and so have no effect.
    pub fn privacy_faults(file: &Document) -> Result<Vec<Error>> {
        Self::parse(file)?;
        let (_, unknown_keys) = file.data_and_unknown_keys::<Self>()?;
        misplaced::in_settings_file(file, &unknown_keys)
    }

    /// Makes these privacy settings at least as strict as `other`, by taking the stricter value of
    /// each switch and adding the other's redaction patterns. Returns the names of the switches
    /// that were turned off.
    pub fn tighten_privacy(&mut self, other: &Self) -> Vec<&'static str> {
        for pattern in &other.redact.patterns {
            if self.redact.patterns.iter().all(|own| own.as_str() != pattern.as_str()) {
                self.redact.patterns.push(pattern.clone());
            }
        }
        let ours = &mut self.library;
        let theirs = &other.library;
        let switches = [
            ("library.journal_text", &mut ours.journal_text, theirs.journal_text),
            ("library.share_prompts", &mut ours.share_prompts, theirs.share_prompts),
            ("gepa.mine_tenants", &mut self.gepa.mine_tenants, other.gepa.mine_tenants),
        ];
        let mut turned_off = Vec::new();
        for (name, is_on, is_allowed) in switches {
            if *is_on && !is_allowed {
                *is_on = false;
                turned_off.push(name);
            }
        }
        turned_off
    }

    /// Returns whether these settings withhold any data that `other` would share.
    pub fn is_more_private_than(&self, other: &Self) -> bool {
        let mut combined = other.clone();
        let turned_off = combined.tighten_privacy(self);
        !turned_off.is_empty() || combined.redact.patterns.len() > other.redact.patterns.len()
    }

    pub fn redactor(&self) -> Redactor<'_> {
        Redactor::new(&self.redact.patterns)
    }

    pub fn is_on(&self, module: Module) -> bool {
        self.modules.as_ref().is_none_or(|modules| modules.contains(&module))
    }

    /// Tells whether the settings list a module, as opposed to leaving every module on.
    pub fn names(&self, module: Module) -> bool {
        self.modules.as_ref().is_some_and(|modules| modules.contains(&module))
    }

    /// Returns the stage thresholds for an agent: its own where it has any, else the project's,
    /// else the defaults.
    pub fn thresholds(&self, agent: &AgentId) -> Thresholds {
        let project = self.stages.over(Thresholds::default());
        self.agents.get(agent).map_or(project, |agent| agent.stages.over(project))
    }
}

/// Returns an error for a storage format that this version of penta cannot be sure to read
/// correctly.
pub fn check_format(format: u64) -> Result<()> {
    match format {
        0 => Err(Error::new("there is no format 0").hint(format!("write `format: {FORMAT}`"))),
        _ if format <= u64::from(FORMAT) => Ok(()),
        _ => Err(Error::new(format!(
            "this is in format {format}, and this penta reads up to {FORMAT}"
        ))
        .hint("upgrade penta")),
    }
}

/// Deserializes a section of the settings, using the defaults if it is null. A section is null when
/// all its keys are commented out.
fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    section: D,
) -> Result<T, D::Error> {
    Option::deserialize(section).map(Option::unwrap_or_default)
}

fn patterns<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Regex>, D::Error> {
    or_default::<_, Vec<String>>(list)?.iter().map(|source| pattern(source)).collect()
}

fn pattern<E: serde::de::Error>(source: &str) -> Result<Regex, E> {
    Regex::new(source).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        E::custom(format!("`{source}` is not a regular expression: {cause}"))
    })
}
