//! Defines the tokens that a run has used, by model, by kind and by what decides their price.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

use super::ids::MAX_LABEL;
use crate::base::text;

/// The name under which tokens are recorded when their source names no model.
pub const UNKNOWN_MODEL: &str = "unknown";

/// The most models that a run lists, which keeps its record within the size that penta reads back.
const MAX_MODELS: usize = 32;
/// The name under which the least used models of a run are added up, if the run has too many.
const OTHER_MODELS: &str = "other";

/// The most tokens that any one count in a run adds to the totals of all runs. No real run comes
/// near it. The cap keeps a false count from overflowing a total, which would stay wrong even after
/// that run was removed.
const MAX_COUNT: u64 = 1_000_000_000_000;
/// The sizes of a request's prompt above which some provider charges a long-context rate.
pub const SIZES: [u64; 3] = [100_000, 200_000, 272_000];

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
pub type Usage = BTreeMap<String, ModelUsage>;

/// The tokens that a run or a set of runs has used with one model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelUsage {
    #[serde(flatten)]
    pub tokens: Tokens,
    /// The parts of `tokens` that may cost more than the model's usual rate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tiers: Vec<Tier>,
}

/// The tokens of those requests to a model that are charged at the same rate, which depends on the
/// prompt's size and on fast mode.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tier {
    /// The greatest of the long-context price thresholds ([`SIZES`]) that the prompt of each of
    /// these requests is known to exceed, or 0 for none.
    #[serde(skip_serializing_if = "is_zero")]
    pub above: u64,
    /// Whether the requests ran in the model's fast mode, which has its own price.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fast: bool,
    #[serde(flatten)]
    pub tokens: Tokens,
}

/// The tokens that a set of runs has used.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub models: Usage,
    /// The number of tokens from runs that recorded only a total, without dividing it by model or
    /// into input, output and cache tokens.
    pub not_broken_down: u64,
    /// The tokens of runs that recorded only a total but do name a model, listed under each run's
    /// last model. Their cost can be estimated, and they are included in `not_broken_down`.
    pub estimable: BTreeMap<String, u64>,
}

impl Tokens {
    /// Converts the token counts of a provider such as OpenAI, whose input count includes the
    /// tokens read from or written to the prompt cache, into counts that do not overlap.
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

    /// Returns the size of the prompt in tokens: the uncached input, the cache reads and the cache
    /// writes together.
    pub fn prompt(self) -> u64 {
        Self { output: 0, ..self }.total()
    }

    /// Adds two sets of token counts, separately for input, output and each kind of cache token.
    pub fn plus(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }

    /// Combines two sets of token counts with a function, separately for input, output and each
    /// kind of cache token.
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

impl ModelUsage {
    /// Builds the token usage of one model from all its `tokens`. `tiers` are the parts of them
    /// that may have a special price, because of a long prompt or fast mode.
    pub fn new(tokens: Tokens, tiers: impl IntoIterator<Item = Tier>) -> Self {
        let mut usage = Self::from(tokens);
        tiers.into_iter().for_each(|tier| usage.combine_tier(tier, u64::saturating_add));
        usage
    }

    /// Splits a model's tokens into parts that are each charged at one rate, such as the usual or
    /// the long-context rate.
    pub fn by_tier(&self) -> Vec<Tier> {
        let mut usual = self.tokens;
        let mut parts = self.tiers.clone();
        for part in &mut parts {
            part.tokens = part.tokens.combine(usual, u64::min);
            usual = usual.combine(part.tokens, u64::saturating_sub);
        }
        parts.push(Tier { tokens: usual, ..Tier::default() });
        parts.retain(|part| part.tokens.total() > 0);
        parts
    }

    fn combine(&mut self, other: &Self, with: impl Fn(u64, u64) -> u64) {
        self.tokens = self.tokens.combine(other.tokens, &with);
        other.tiers.iter().for_each(|&tier| self.combine_tier(tier, &with));
    }

    /// Combines tokens that have a special price with those already recorded at the same rate.
    /// Prompt sizes are rounded down to the known price thresholds, so the list of rates stays
    /// short whatever sizes an imported file states.
    fn combine_tier(&mut self, other: Tier, with: impl Fn(u64, u64) -> u64) {
        let above = SIZES.into_iter().rfind(|&size| size <= other.above).unwrap_or(0);
        let rate = (above, other.fast);
        if rate == (0, false) {
            return;
        }
        let at = self.tiers.binary_search_by_key(&rate, |it| (it.above, it.fast));
        let at = at.unwrap_or_else(|at| {
            self.tiers.insert(at, Tier { above, tokens: Tokens::default(), ..other });
            at
        });
        self.tiers[at].tokens = self.tiers[at].tokens.combine(other.tokens, with);
        self.tiers.retain(|tier| tier.tokens.total() > 0);
    }
}

impl From<Tokens> for ModelUsage {
    fn from(tokens: Tokens) -> Self {
        Self { tokens, tiers: Vec::new() }
    }
}

impl Totals {
    /// Adds one run's `usage` and `total` to the totals or takes them away, depending on the
    /// function `with`.
    pub fn combine(&mut self, usage: &Usage, total: Option<u64>, with: fn(u64, u64) -> u64) {
        let with = |total: u64, count: u64| with(total, count.min(MAX_COUNT));
        for (model, used) in usage {
            self.models.entry(model.clone()).or_default().combine(used, with);
        }
        self.models.retain(|_, used| used.tokens.total() > 0);
        let rest = total.unwrap_or(0).saturating_sub(sum(usage).total());
        self.not_broken_down = with(self.not_broken_down, rest);
    }

    /// Adds a run's `total` to the tokens whose cost is estimated at the price of `model`, or takes
    /// it away, depending on the function `with`.
    pub fn combine_estimable(&mut self, model: &str, total: u64, with: fn(u64, u64) -> u64) {
        let sum = self.estimable.entry(model.to_owned()).or_default();
        *sum = with(*sum, total.min(MAX_COUNT));
        self.estimable.retain(|_, sum| *sum > 0);
    }

    /// Adds the token totals of other runs to these totals.
    pub fn add(&mut self, other: &Self) {
        other.models.iter().for_each(|(model, used)| add(&mut self.models, model, used));
        self.not_broken_down = self.not_broken_down.saturating_add(other.not_broken_down);
        for (model, &total) in &other.estimable {
            let sum = self.estimable.entry(model.clone()).or_default();
            *sum = sum.saturating_add(total);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.not_broken_down == 0
    }
}

impl<'a> Sum<&'a Self> for Totals {
    fn sum<I: Iterator<Item = &'a Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|totals| sum.add(totals));
        sum
    }
}

/// Adds up the tokens of all models, separately for input, output and each kind of cache token.
pub fn sum(usage: &Usage) -> Tokens {
    usage.values().map(|used| used.tokens).fold(Tokens::default(), Tokens::plus)
}

/// Returns a usage in which `rename` has been applied to each model's name, and which is small
/// enough for a run's record. No token is lost: models that end up with one name are added up.
pub fn renamed_and_bounded(usage: &Usage, rename: impl Fn(&str) -> String) -> Usage {
    let mut renamed = Usage::new();
    for (model, used) in usage.iter().filter(|(_, used)| used.tokens.total() > 0) {
        let name = text::line(&rename(model), MAX_LABEL);
        add(&mut renamed, if name.is_empty() { UNKNOWN_MODEL } else { &name }, used);
    }
    if renamed.len() <= MAX_MODELS {
        return renamed;
    }
    let mut most_used_first = Vec::from_iter(renamed);
    most_used_first.sort_by_key(|(_, used)| Reverse(used.tokens.total()));
    let rest = most_used_first.split_off(MAX_MODELS - 1);
    let mut bounded = Usage::from_iter(most_used_first);
    for (_, used) in rest {
        add(&mut bounded, OTHER_MODELS, &used);
    }
    bounded
}

/// Adds one model's tokens to a run's map of tokens by model.
pub fn add(usage: &mut Usage, model: &str, used: &ModelUsage) {
    match usage.get_mut(model) {
        Some(sum) => sum.combine(used, u64::saturating_add),
        None => drop(usage.insert(model.to_owned(), used.clone())),
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
