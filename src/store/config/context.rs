//! How much an agent is told when it starts.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Context {
    #[serde(deserialize_with = "super::or_default")]
    pub budgets: Budgets,
    /// The most notes that an agent inherits from memory that its stage does not open to it.
    pub inherit: usize,
}

/// Bytes of context at each stage.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budgets {
    /// Bytes for a transient agent.
    pub transient: usize,
    /// Bytes for a candidate.
    pub candidate: usize,
    /// Bytes for a permanent agent.
    pub permanent: usize,
    /// Bytes for an evolved agent.
    pub evolved: usize,
    /// For the main conversation, which has no stage.
    pub main: usize,
}

impl Default for Context {
    fn default() -> Self {
        Self { budgets: Budgets::default(), inherit: 5 }
    }
}

impl Default for Budgets {
    fn default() -> Self {
        // Hosts cut injected text at about 10,000 bytes.
        Self { transient: 1500, candidate: 3000, permanent: 8000, evolved: 9000, main: 4000 }
    }
}
