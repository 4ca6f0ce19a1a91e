//! What is being looked for: a few words, a question, or a whole task.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{Strength, gist, is_commonplace, terms};
use crate::base::text;

/// A task says what it is about early, and the rest would only add noise and time.
const MAX_TEXT: usize = 8 << 10;
const MAX_TERMS: usize = 200;
/// What a lone character is worth beside a word. It tells `回滚` from `回答`, and little more.
const CHARACTER_WEIGHT: f64 = 0.25;

#[derive(Debug)]
pub struct Query {
    pub terms: Vec<Sought>,
}

#[derive(Debug)]
pub struct Sought {
    pub key: String,
    pub word: String,
    pub weight: f64,
    /// A text that has this is a match. The other terms only order the matches.
    pub decides: bool,
}

impl Query {
    /// Fillers are dropped, unless there is nothing else.
    pub fn new(text: &str) -> Self {
        let mut all = terms(text::head(text, MAX_TEXT));
        all.sort_by_key(|term| Reverse(term.strength));
        let (best, mut seen) = (all.first().map(|term| term.strength), HashSet::new());
        let sought = all.into_iter().filter_map(|term| {
            let decides = Some(term.strength) == best;
            let weight = if decides { 1.0 } else { CHARACTER_WEIGHT };
            let counts = decides || term.strength == Strength::Character;
            (counts && seen.insert(term.key.clone())).then_some(Sought {
                key: term.key,
                word: term.word,
                weight,
                decides,
            })
        });
        Self { terms: sought.take(MAX_TERMS).collect() }
    }

    /// Whether a text with the terms at these positions is about the same thing: one of them is
    /// specific, or they are most of the query.
    pub fn is_met_by(&self, found: &[usize]) -> bool {
        let deciding = self.terms.iter().filter(|term| term.decides).count();
        found.len() * 2 > deciding || found.iter().any(|&at| !is_commonplace(&self.terms[at].key))
    }

    /// Whether a passage from a long page has enough of the query. In so much text, any one word
    /// turns up by chance.
    pub fn is_answered_by(&self, title: &str, passage: &str) -> bool {
        let specific = |text: &str| {
            let keys = gist(text);
            self.terms
                .iter()
                .filter(|it| keys.contains(&it.key) && !is_commonplace(&it.key))
                .count()
        };
        let asked = self.terms.iter().filter(|it| it.decides && !is_commonplace(&it.key)).count();
        specific(title) > 0 || specific(passage) >= asked.div_ceil(3).clamp(1, 2)
    }

    /// How many of its deciding terms a text has.
    pub fn overlap(&self, text: &str) -> usize {
        let keys: HashSet<_> = terms(text).into_iter().map(|term| term.key).collect();
        self.terms.iter().filter(|term| term.decides && keys.contains(&term.key)).count()
    }

    /// The position of the text with the most overlap, if any has some; of equals, the first.
    pub fn best_of<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Option<usize> {
        let overlaps = texts.into_iter().map(|text| self.overlap(text)).enumerate();
        let best = overlaps.min_by_key(|&(_, overlap)| Reverse(overlap));
        best.filter(|&(_, overlap)| overlap > 0).map(|(at, _)| at)
    }
}
