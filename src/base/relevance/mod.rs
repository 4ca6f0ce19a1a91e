//! How much a text has to do with a question, in English, Chinese and Japanese, with no dictionary.

mod query;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

pub use query::{Query, Sought};
pub use terms::{Strength, Term, is_commonplace, terms};

/// BM25's constants: how soon repeats of a word stop counting, and how much length is held
/// against a text.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;

/// The terms of one text, each with how often it occurs.
#[derive(Debug, Default)]
pub struct Bag {
    pub counts: BTreeMap<String, f64>,
    pub length: f64,
}

impl Bag {
    /// Adds a field whose words count `weight` times, as those of a title do.
    pub fn add(&mut self, text: &str, weight: f64) {
        for term in terms(text) {
            self.length += f64::from(term.strength == Strength::Word);
            *self.counts.entry(term.key).or_default() += weight;
        }
    }
}

/// BM25's weight for a term that `holders` of `texts` have. It stays above zero, so that a memory
/// of two notes is ranked too.
pub fn rarity(holders: usize, texts: usize) -> f64 {
    ((texts.saturating_sub(holders) as f64 + 0.5) / (holders as f64 + 0.5)).ln_1p()
}

/// BM25's weight for `count` occurrences in a text of `relative_length` times the mean.
pub fn prominence(count: f64, relative_length: f64) -> f64 {
    let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length);
    count * (SATURATION + 1.0) / (count + damping)
}

/// The terms that say what a text is about.
pub fn gist(text: &str) -> BTreeSet<String> {
    terms(text).into_iter().filter(|it| it.strength == Strength::Word).map(|it| it.key).collect()
}

/// From 0 to 1, how alike two gists of these sizes are, given how many terms they share.
pub fn likeness(shared: usize, a: usize, b: usize) -> f64 {
    2.0 * shared as f64 / (a + b).max(1) as f64
}
