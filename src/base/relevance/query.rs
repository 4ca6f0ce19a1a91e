//! Turns a few words, a question or a whole task into the terms to search for.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{Strength, content_terms, is_generic_term, terms};
use crate::base::text;

/// How many bytes of a search query are used. An agent's task that serves as a query states its
/// subject early, and the rest would only add noise and time.
const MAX_TEXT: usize = 8 << 10;
const MAX_TERMS: usize = 200;
/// The weight of a single Chinese, Japanese or Korean character, where a word weighs 1. It is low
/// because a character does little more than tell `回滚` from `回答`.
const CHARACTER_WEIGHT: f64 = 0.25;

/// The terms to search for, with those that can make a text match listed first.
#[derive(Debug)]
pub struct Query {
    pub terms: Vec<QueryTerm>,
}

/// One term of a search query, with its weight.
#[derive(Debug)]
pub struct QueryTerm {
    pub key: String,
    pub word: String,
    pub weight: f64,
    /// Whether this term of a search query is enough to make a text match. If it is not, the term
    /// affects only the ranking.
    pub is_primary: bool,
}

impl Query {
    /// Builds a query from text. Stop words are dropped, unless the text has no other words.
    pub fn new(text: &str) -> Self {
        let mut all = terms(text::head(text, MAX_TEXT));
        all.sort_by_key(|term| Reverse(term.strength));
        let best = all.first().map(|term| term.strength);
        let mut seen = HashSet::new();
        let sought = all.into_iter().filter_map(|term| {
            let decides = Some(term.strength) == best;
            let weight = if decides { 1.0 } else { CHARACTER_WEIGHT };
            let counts = decides || term.strength == Strength::Character;
            (counts && seen.insert(term.key.clone())).then_some(QueryTerm {
                key: term.key,
                word: term.word,
                weight,
                is_primary: decides,
            })
        });
        Self { terms: sought.take(MAX_TERMS).collect() }
    }

    /// Returns whether a text matches a search query, given the positions in `terms` of the query's
    /// terms that the text contains. One of those must be more specific than "fix" or "file", or
    /// they must be most of the query.
    pub fn matches_terms(&self, found: &[usize]) -> bool {
        let deciding = self.terms.iter().filter(|term| term.is_primary).count();
        found.len() * 2 > deciding || found.iter().any(|&at| !is_generic_term(&self.terms[at].key))
    }

    /// Returns whether a passage of a long page has enough of a search query's specific terms to
    /// match. A long query needs two such terms, unless one is in the title, since a long page may
    /// contain any single word by chance.
    pub fn matches_passage(&self, title: &str, passage: &str) -> bool {
        let specific = |text: &str| {
            let keys = content_terms(text);
            self.terms
                .iter()
                .filter(|it| keys.contains(&it.key) && !is_generic_term(&it.key))
                .count()
        };
        let asked =
            self.terms.iter().filter(|it| it.is_primary && !is_generic_term(&it.key)).count();
        specific(title) > 0 || specific(passage) >= asked.div_ceil(3).clamp(1, 2)
    }

    /// Counts how many of the query's terms occur in `text`, leaving out the terms that only affect
    /// the ranking.
    pub fn overlap(&self, text: &str) -> usize {
        let keys: HashSet<_> = terms(text).into_iter().map(|term| term.key).collect();
        self.terms.iter().filter(|term| term.is_primary && keys.contains(&term.key)).count()
    }

    /// Returns the position of the first text that has the most of the query's terms, or `None` if
    /// no text has any. Terms that only affect the ranking do not count.
    pub fn best_of<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Option<usize> {
        let overlaps = texts.into_iter().map(|text| self.overlap(text)).enumerate();
        let best = overlaps.min_by_key(|&(_, overlap)| Reverse(overlap));
        best.filter(|&(_, overlap)| overlap > 0).map(|(at, _)| at)
    }
}
