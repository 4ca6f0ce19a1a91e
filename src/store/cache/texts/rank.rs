//! Ranks texts by BM25, over only the collections that the reader may see.

use std::collections::HashMap;

use super::{Collection, Texts};
use crate::base::relevance::{Query, QueryTerm, inverse_document_frequency, term_frequency_weight};
use crate::base::{Context, Result};

/// The fewest letters in a prefix match. A term also matches words that start with it or that it
/// starts with, because people shorten words: `auth` for `authentication`, `repo` for `repository`.
const MIN_PREFIX: usize = 4;
/// The weight in a search score of a word that matches a search term only by its prefix. An exact
/// match weighs 1.
const PREFIX_WEIGHT: f64 = 0.5;
/// The fewest letters that a search term and a word must share at their start to count as the same
/// word, since different words rarely share so many.
const CLOSE_PREFIX: usize = 6;

/// A text that matches a search, with its score.
#[derive(Debug, Default)]
pub struct Match {
    pub(super) number: i64,
    tiebreak: i64,
    pub score: f64,
    /// The positions in the query of the primary terms that the text has, exactly or as a long
    /// prefix match.
    pub terms: Vec<usize>,
    /// Whether the text has any primary term of the query, exactly or as a prefix match.
    has_primary_term: bool,
}

/// The occurrences in one text of a search term and of its prefix matches.
#[derive(Default)]
struct Posting {
    count: f64,
    length: f64,
    tiebreak: i64,
    is_exact: bool,
    is_close: bool,
}

impl<T> Texts<T> {
    /// Lists the texts in `collections` that match a query, best first.
    pub fn rank(&self, query: &Query, collections: &[Collection]) -> Result<Vec<Match>> {
        let texts: usize = collections.iter().map(|collection| collection.texts).sum();
        let mean_length =
            collections.iter().map(|collection| collection.length).sum::<f64>() / texts as f64;
        let mut matches: HashMap<i64, Match> = HashMap::new();
        for (at, term) in query.terms.iter().enumerate() {
            let postings = self.postings(term, collections).could_not("read the search index")?;
            let exact = postings.values().filter(|posting| posting.is_exact).count();
            let exact_weight = inverse_document_frequency(exact, texts);
            let prefix_weight = PREFIX_WEIGHT * inverse_document_frequency(postings.len(), texts);
            for (number, Posting { count, length, tiebreak, is_exact, is_close }) in postings {
                let found = matches.entry(number).or_default();
                found.number = number;
                found.tiebreak = tiebreak;
                let weight = term.weight * if is_exact { exact_weight } else { prefix_weight };
                found.score += weight * term_frequency_weight(count, length / mean_length.max(1.0));
                found.has_primary_term |= term.is_primary;
                if term.is_primary && is_close {
                    found.terms.push(at);
                }
            }
        }
        let mut matches: Vec<_> =
            matches.into_values().filter(|found| found.has_primary_term).collect();
        matches.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.tiebreak.cmp(&a.tiebreak)));
        Ok(matches)
    }

    fn postings(
        &self,
        term: &QueryTerm,
        collections: &[Collection],
    ) -> rusqlite::Result<HashMap<i64, Posting>> {
        let key = term.key.as_str();
        let matches_prefixes =
            key.len() >= MIN_PREFIX && key.bytes().all(|byte| byte.is_ascii_lowercase());
        let shorter =
            (MIN_PREFIX..key.len()).filter(|_| matches_prefixes).map(|end| (&key[..end], ""));
        let sql = "SELECT text, collection, count, length, tiebreak, term = ?3 FROM postings
            WHERE term BETWEEN ?1 AND ?1 || ?2";
        let mut select = self.db.prepare_cached(sql)?;
        let mut found = HashMap::<_, Posting>::new();
        // Look up each prefix of the term exactly, and then the range of words that start with it.
        for (start, reach) in shorter.chain([(key, if matches_prefixes { "zz" } else { "" })]) {
            let mut rows = select.query([start, reach, key])?;
            while let Some(row) = rows.next()? {
                let collection: i64 = row.get(1)?;
                if collections.iter().any(|open| open.number == collection) {
                    let posting = found.entry(row.get(0)?).or_default();
                    posting.count += row.get::<_, f64>(2)?;
                    posting.length = row.get(3)?;
                    posting.tiebreak = row.get(4)?;
                    posting.is_exact |= row.get::<_, bool>(5)?;
                    posting.is_close |= posting.is_exact || start.len() >= CLOSE_PREFIX;
                }
            }
        }
        Ok(found)
    }
}
