//! The settings in `.penta/config.md`. Every one has a default, and the file may be absent.

mod check;
mod context;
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
pub use eval::Eval;
pub use evolve::Evolve;
pub use gate::{Gate, GateMode};
pub use gepa::{Gepa, Granularity, Language};
pub use library::Library;
pub use scanners::{ScanThresholds, Scanner, ScannerOutput, Severity};
use skills::SkillGlobs;
pub use stages::{Stages, Thresholds};
pub use tasks::Tasks;
pub use traces::{Bucket, Store, Traces};
pub use watch::Watch;

use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::model;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::hosts::kernel;

pub const PATH: &str = ".penta/config.md";
/// The file as `penta init` writes it: no settings, and a listing of them all.
pub const TEMPLATE: &str = include_str!("../../../templates/config.md");
/// The version of everything that penta stores.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    format: Option<u32>,
    /// What `penta init` sets up. Memory or a wiki that is off is not searched or given to agents.
    modules: Option<Vec<Module>>,
    #[serde(deserialize_with = "or_default")]
    pub library: Library,
    #[serde(deserialize_with = "or_default")]
    pub redact: Redact,
    #[serde(deserialize_with = "or_default")]
    pub traces: Traces,
    #[serde(deserialize_with = "or_default")]
    stages: Stages,
    /// Settings for single agents, by name.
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
    pub skills: SkillGlobs,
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
    /// Regular expressions whose matches are secret.
    #[serde(deserialize_with = "patterns")]
    #[schemars(with = "Option<Vec<String>>")]
    pub patterns: Vec<Regex>,
}

/// Settings for one agent.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Agent {
    stages: Stages,
    /// The name of the skill that takes its lessons.
    pub skill: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Review {
    /// The branch that review branches start from and land on.
    pub base: Option<String>,
    /// That branch takes only pull requests, so `review accept` refuses.
    pub protected: bool,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wiki {
    /// Days without an update after which a page is stale. 0 is never.
    pub stale_days: u32,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Hooks {
    /// How many finished siblings' results a starting sub-agent is told. 0 keeps them independent.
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
    /// The settings in a snapshot, and a warning for each key that means nothing.
    pub fn load(files: &Snapshot<'_>) -> Result<(Self, Vec<Error>)> {
        Document::read(files, PATH)?
            .map_or_else(|| Ok(Default::default()), |file| Self::parse(&file))
    }

    pub fn parse(file: &Document) -> Result<(Self, Vec<Error>)> {
        // The format comes first: a newer file may well not fit today's types.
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
        misplaced::in_settings_file(file, &file.data_and_unknown_keys::<Self>()?.1)
    }

    /// Takes the stricter of each privacy switch, and the other's redaction patterns as well.
    /// Returns the names of the switches that this turns off.
    pub fn tighten_privacy(&mut self, other: &Self) -> Vec<&'static str> {
        for pattern in &other.redact.patterns {
            if self.redact.patterns.iter().all(|own| own.as_str() != pattern.as_str()) {
                self.redact.patterns.push(pattern.clone());
            }
        }
        let (ours, theirs) = (&mut self.library, &other.library);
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

    /// Whether these settings keep something back that `other` lets out.
    pub fn is_more_private_than(&self, other: &Self) -> bool {
        let mut combined = other.clone();
        let turned_off = combined.tighten_privacy(self);
        !turned_off.is_empty() || combined.redact.patterns.len() > other.redact.patterns.len()
    }

    pub fn is_on(&self, module: Module) -> bool {
        self.modules.as_ref().is_none_or(|modules| modules.contains(&module))
    }

    /// The defaults, overlaid with the project's thresholds and then the agent's own.
    pub fn thresholds(&self, agent: &AgentId) -> Thresholds {
        let project = self.stages.over(Thresholds::default());
        self.agents.get(agent).map_or(project, |agent| agent.stages.over(project))
    }
}

/// Refuses stored data that this version cannot be sure to read correctly.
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

/// A section whose keys are all commented out is null, and means the defaults.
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
