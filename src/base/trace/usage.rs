//! Defines the tokens that a run has used, by model and by kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ids::MAX_LABEL;
use crate::base::text;

/// The name under which tokens are recorded when their source names no model.
pub const UNKNOWN_MODEL: &str = "unknown";

/// The most models that a run lists, which keeps its record within the size that penta reads back.
const MAX_MODELS: usize = 32;
/// The name under which the least used models of a run are added up, if the run has too many.
const OTHER_MODELS: &str = "other";

/// The tokens of one or more requests to a model. Each token is of exactly one of four kinds:
/// `input`, `output`, `cache_read` or `cache_write`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    /// The input tokens that were neither read from the prompt cache nor written to it.
    pub input: u64,
    /// The output tokens, including those for reasoning.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// How many of the `cache_write` tokens were cached for an hour, which costs more.
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_write_1h: u64,
}

/// The tokens that a run has used, by the name of the model.
pub type Usage = BTreeMap<String, Tokens>;

impl Tokens {
    /// Sorts the counts of a provider, such as OpenAI, whose count of input tokens includes those
    /// that were read from the prompt cache or written to it.
    pub fn from_whole_input(input: u64, output: u64, cache_read: u64, cache_write: u64) -> Self {
        let cache_read = cache_read.min(input);
        let cache_write = cache_write.min(input - cache_read);
        let input = input - cache_read - cache_write;
        Self { input, output, cache_read, cache_write, cache_write_1h: 0 }
    }

    pub fn total(self) -> u64 {
        let kinds = [self.input, self.output, self.cache_read, self.cache_write];
        kinds.into_iter().fold(0, u64::saturating_add)
    }

    /// Adds up two counts, kind by kind.
    pub fn plus(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }

    /// Combines two counts with a function, kind by kind.
    pub fn combine(self, other: Self, with: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            input: with(self.input, other.input),
            output: with(self.output, other.output),
            cache_read: with(self.cache_read, other.cache_read),
            cache_write: with(self.cache_write, other.cache_write),
            cache_write_1h: with(self.cache_write_1h, other.cache_write_1h),
        }
    }
}

/// Adds up the tokens of all models, kind by kind.
pub fn sum(usage: &Usage) -> Tokens {
    usage.values().copied().fold(Tokens::default(), Tokens::plus)
}

/// Returns a usage in which `rename` has been applied to each model's name, and which is small
/// enough for a run's record. No token is lost: models that end up with one name are added up.
pub fn renamed_and_bounded(usage: &Usage, rename: impl Fn(&str) -> String) -> Usage {
    let mut renamed = Usage::new();
    for (model, &tokens) in usage.iter().filter(|(_, tokens)| tokens.total() > 0) {
        let name = text::line(&rename(model), MAX_LABEL);
        add(&mut renamed, if name.is_empty() { UNKNOWN_MODEL } else { &name }, tokens);
    }
    if renamed.len() <= MAX_MODELS {
        return renamed;
    }
    let mut most_used_first = Vec::from_iter(renamed);
    most_used_first.sort_by_key(|(_, tokens)| Reverse(tokens.total()));
    let rest = most_used_first.split_off(MAX_MODELS - 1);
    let mut bounded = Usage::from_iter(most_used_first);
    for (_, tokens) in rest {
        add(&mut bounded, OTHER_MODELS, tokens);
    }
    bounded
}

fn add(usage: &mut Usage, model: &str, tokens: Tokens) {
    let sum = usage.entry(model.to_owned()).or_default();
    *sum = sum.plus(tokens);
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
