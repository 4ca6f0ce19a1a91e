//! Defines the settings for what one `gepa evolve` may spend.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evolve {
    /// The most trials of cases in one `gepa evolve`, including those of held-out cases.
    pub evaluations: usize,
    /// The most tokens that the model and the trials may use together.
    pub tokens: u64,
    /// Whether the same skill always gets the same score on a case. If so, no score is measured
    /// twice.
    pub deterministic: bool,
}

impl Default for Evolve {
    fn default() -> Self {
        Self { evaluations: 200, tokens: 20_000_000, deterministic: false }
    }
}
