//! Scores how relevant a text is to a question, in English, Chinese and Japanese, without a
//! dictionary. `terms` splits text into terms, `query` picks the terms to search for, and this file
//! has the BM25 formulas.

mod query;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

pub use query::{Query, QueryTerm};
pub use terms::{Strength, Term, is_generic_term, is_stop_word, is_unspaced, stem, terms};

/// BM25's `k1`, which sets how soon further repeats of a word stop raising the score.
const SATURATION: f64 = 1.2;
/// BM25's `b`, which sets how much a long text is penalized.
const LENGTH_PENALTY: f64 = 0.75;

/// The terms of one text, each with its weighted number of occurrences.
#[derive(Debug, Default)]
pub struct TermCounts {
    pub counts: BTreeMap<String, f64>,
    pub length: f64,
}

impl TermCounts {
    /// Adds the terms of one field of a document. Each occurrence counts `weight` times, so that a
    /// title can weigh more than a body.
    pub fn add(&mut self, text: &str, weight: f64) {
        for term in terms(text) {
            self.length += f64::from(term.strength == Strength::Word);
            *self.counts.entry(term.key).or_default() += weight;
        }
    }
}

/// Returns BM25's inverse document frequency for a term that occurs in `matching` of `texts` texts.
/// It stays above zero, so that even a collection of two notes can be ranked.
pub fn inverse_document_frequency(matching: usize, texts: usize) -> f64 {
    ((texts.saturating_sub(matching) as f64 + 0.5) / (matching as f64 + 0.5)).ln_1p()
}

/// Returns BM25's weight for a term that occurs `count` times in a text whose length is
/// `relative_length` times the mean.
pub fn term_frequency_weight(count: f64, relative_length: f64) -> f64 {
    let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length);
    count * (SATURATION + 1.0) / (count + damping)
}

/// Returns the distinct terms that say what a text is about: its stemmed words without stop words.
pub fn content_terms(text: &str) -> BTreeSet<String> {
    terms(text).into_iter().filter(|it| it.strength == Strength::Word).map(|it| it.key).collect()
}

/// Returns the Dice coefficient of two sets of sizes `a` and `b` that have `shared` members in
/// common. It ranges from 0 for disjoint sets to 1 for equal ones.
pub fn dice_coefficient(shared: usize, a: usize, b: usize) -> f64 {
    2.0 * shared as f64 / (a + b).max(1) as f64
}
