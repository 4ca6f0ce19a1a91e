//! Defines the tokens that a run has used, by model and by kind.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The tokens of one or more requests to a model. No token is in two of the counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    /// The input tokens that were neither read from the prompt cache nor written to it.
    pub input: u64,
    /// The output tokens, including those for reasoning.
    pub output: u64,
    pub cache_read: u64,
    /// The tokens written to the prompt cache for its usual lifetime.
    pub cache_write: u64,
    /// The tokens written to the prompt cache for an hour, which cost more.
    pub cache_write_1h: u64,
}

/// The tokens that a run has used, by the name of the model.
pub type Usage = BTreeMap<String, Tokens>;

impl Tokens {
    pub fn total(self) -> u64 {
        let counts =
            [self.input, self.output, self.cache_read, self.cache_write, self.cache_write_1h];
        counts.into_iter().fold(0, u64::saturating_add)
    }

    /// Adds up two counts, kind by kind.
    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            cache_write_1h: self.cache_write_1h.saturating_add(other.cache_write_1h),
        }
    }
}
