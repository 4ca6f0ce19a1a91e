//! What one `gepa evolve` may spend.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evolve {
    /// Trials of a case, the held-out ones included.
    pub evaluations: usize,
    /// The model's and the trials' together.
    pub tokens: u64,
    /// The same skill always gets the same score on a case, so none is measured twice.
    pub deterministic: bool,
}

impl Default for Evolve {
    fn default() -> Self {
        Self { evaluations: 200, tokens: 20_000_000, deterministic: false }
    }
}
