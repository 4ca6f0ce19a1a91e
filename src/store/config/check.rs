//! How strict `penta check` is.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// By rule. A rule that is not named here weighs each finding by whose file it is in.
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
    /// Ranks a rule's setting. With none, some findings are errors and the others warnings.
    pub fn strictness(level: Option<Self>) -> u8 {
        match level {
            Some(Self::Off) => 0,
            Some(Self::Warning) => 1,
            None => 2,
            Some(Self::Error) => 3,
        }
    }
}

/// The most that one file may hold. 0 is no limit.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budgets {
    /// Bytes in a memory file, a note or an agent's file.
    pub memory: usize,
    /// Bytes in a suggestion.
    pub suggestion: usize,
    /// Bytes in a wiki page.
    pub wiki: usize,
    /// Bytes in a skill, or in a host's definition of an agent.
    pub skill: usize,
    /// Lines in a skill.
    pub skill_lines: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        // The Agent Skills specification advises 500 lines and 5,000 tokens, of about 4 bytes each.
        Self { memory: 32_000, suggestion: 32_000, wiki: 64_000, skill: 20_000, skill_lines: 500 }
    }
}
