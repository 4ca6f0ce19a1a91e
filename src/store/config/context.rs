//! Defines the settings for how much context an agent is given when it starts.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Context {
    #[serde(deserialize_with = "super::or_default")]
    pub budgets: Budgets,
    /// The most notes that an agent inherits from memory that its stage does not let it read.
    pub inherit: usize,
    /// Whether a new agent and the main conversation get all of the project's memory, while it fits
    /// in their budget.
    pub whole_memory: bool,
}

/// The most bytes of context that an agent is given at each stage.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budgets {
    /// The most bytes of context for a transient agent.
    pub transient: usize,
    /// The most bytes of context for a candidate agent.
    pub candidate: usize,
    /// The most bytes of context for a permanent agent.
    pub permanent: usize,
    /// The most bytes of context for an evolved agent.
    pub evolved: usize,
    /// The most bytes of context for the main conversation, which has no stage.
    pub main: usize,
    /// The most bytes of notes that are added to one prompt of the main conversation. With 0, none
    /// are added.
    pub prompt: usize,
}

impl Default for Context {
    fn default() -> Self {
        Self { budgets: Budgets::default(), inherit: 5, whole_memory: true }
    }
}

impl Default for Budgets {
    fn default() -> Self {
        // Hosts cut injected text at about 10,000 bytes.
        Self {
            transient: 1500,
            candidate: 3000,
            permanent: 8000,
            evolved: 9000,
            main: 4000,
            prompt: 1500,
        }
    }
}
