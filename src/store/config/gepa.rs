//! What it takes to be a lesson, and how one is worded.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gepa {
    /// Runs that a kind of task needs before it is mined.
    pub min_runs: usize,
    /// Distinct tasks that a pattern needs.
    pub min_tasks: usize,
    /// The share of patterns that may be expected to pass the test of chance by luck.
    #[serde(deserialize_with = "super::stages::share")]
    pub false_discovery_rate: f64,
    /// New suggestions from one `gepa run`.
    pub limit: usize,
    pub granularity: Granularity,
    /// Of new rules.
    pub language: Language,
    /// Adopted rules that one skill may hold. 0 is no limit.
    pub max_rules: usize,
    /// New runs after which `gepa run --if-due` runs.
    pub due_runs: u64,
    /// Hours after which it runs, if there is any new run.
    pub due_hours: u32,
    /// On lets tenants' runs be mined into skills that everyone shares.
    pub mine_tenants: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Granularity {
    /// One rule for an error whichever command met it, and for errors that have one cure.
    Coarse,
    /// One rule for each command and error.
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
            due_runs: 50,
            due_hours: 24,
            mine_tenants: false,
        }
    }
}
