//! Defines the settings for how strict `penta check` is.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// The severity of each rule, by its name. For a rule that is not named here, a finding's
    /// severity depends on whose file it is in.
    #[serde(deserialize_with = "super::or_default")]
    pub severity: BTreeMap<String, Level>,
    #[serde(deserialize_with = "super::or_default")]
    pub budgets: Budgets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Off,
}

impl Level {
    /// Ranks a rule's configured level from least to most strict. A rule with no level ranks
    /// between warning and error, because only some of its findings are errors.
    pub fn strictness(level: Option<Self>) -> u8 {
        match level {
            Some(Self::Off) => 0,
            Some(Self::Warning) => 1,
            None => 2,
            Some(Self::Error) => 3,
        }
    }
}

/// The size limits for single files. 0 means no limit.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budgets {
    /// The most bytes in a memory file, a note or an agent's file.
    pub memory: usize,
    /// The most bytes in a suggestion.
    pub suggestion: usize,
    /// The most bytes in a wiki page.
    pub wiki: usize,
    /// The most bytes in a skill, or in a host's definition of an agent.
    pub skill: usize,
    /// The most lines in a skill.
    pub skill_lines: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        // The Agent Skills specification advises 500 lines and 5,000 tokens, of about 4 bytes each.
        Self { memory: 32_000, suggestion: 32_000, wiki: 64_000, skill: 20_000, skill_lines: 500 }
    }
}
