//! Defines the settings for which patterns become lessons, and how lessons are worded.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gepa {
    /// How many runs a kind of task needs before it is mined for lessons.
    pub min_runs: usize,
    /// How many distinct tasks must show a pattern.
    pub min_tasks: usize,
    /// The largest share of the patterns that pass the significance test which may be expected to
    /// pass by luck.
    #[serde(deserialize_with = "super::stages::share")]
    pub false_discovery_rate: f64,
    /// The most new suggestions from one `gepa run`.
    pub limit: usize,
    pub granularity: Granularity,
    /// The language in which new rules are written.
    pub language: Language,
    /// The most adopted rules that one skill or instruction file may hold. 0 means no limit.
    pub max_rules: usize,
    /// The most bytes in the section of rules in an instruction file such as AGENTS.md, which every
    /// conversation loads. 0 means no limit.
    pub max_section_bytes: usize,
    /// Whether hooks start mining when it is due, which puts new rules on review branches.
    pub background: bool,
    /// The number of new runs after which mining is due, in the background and for `--if-due`.
    pub due_runs: u64,
    /// The hours after which mining is due, if there is any new run.
    pub due_hours: u32,
    /// Whether tenants' runs may be mined into skills that everyone shares.
    pub mine_tenants: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Granularity {
    /// Make one rule for an error whichever command caused it, and one for errors that have the
    /// same fix.
    Coarse,
    /// Make one rule for each pair of a command and an error.
    Fine,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Language {
    #[serde(rename = "en", alias = "english", alias = "English")]
    English,
    #[serde(rename = "zh", alias = "zh-CN", alias = "chinese", alias = "Chinese", alias = "中文")]
    Chinese,
}

impl Default for Gepa {
    fn default() -> Self {
        Self {
            min_runs: 10,
            min_tasks: 3,
            false_discovery_rate: 0.1,
            limit: 3,
            granularity: Granularity::Coarse,
            language: Language::English,
            max_rules: 15,
            max_section_bytes: 4000,
            background: true,
            due_runs: 50,
            due_hours: 24,
            mine_tenants: false,
        }
    }
}
