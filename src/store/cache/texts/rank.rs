//! Ranking by BM25, over the shelves that the reader may see and no others.

use std::collections::HashMap;

use super::{Shelf, Texts};
use crate::base::relevance::{Query, Sought, prominence, rarity};
use crate::base::{Context, Result};

/// People shorten words: `auth` for `authentication`, `repo` for `repository`. So a term also finds
/// its kin, which start with it or that it starts with, if they share this many letters,
const MIN_KIN: usize = 4;
/// at this much of its weight.
const KIN_WEIGHT: f64 = 0.5;
/// Kin that share this many letters are hardly ever different words.
const CLOSE_KIN: usize = 6;

#[derive(Debug, Default)]
pub struct Match {
    pub(super) number: i64,
    tiebreak: i64,
    pub score: f64,
    /// The positions in the query of the deciding terms that it has, itself or as close kin.
    pub terms: Vec<usize>,
    has_kin: bool,
}

/// One text's use of a term or its kin.
#[derive(Default)]
struct Posting {
    count: f64,
    length: f64,
    tiebreak: i64,
    is_exact: bool,
    is_close: bool,
}

impl<T> Texts<T> {
    /// The texts that match, best first.
    pub fn rank(&self, query: &Query, shelves: &[Shelf]) -> Result<Vec<Match>> {
        let texts: usize = shelves.iter().map(|shelf| shelf.texts).sum();
        let mean_length = shelves.iter().map(|shelf| shelf.length).sum::<f64>() / texts as f64;
        let mut matches: HashMap<i64, Match> = HashMap::new();
        for (at, term) in query.terms.iter().enumerate() {
            let postings = self.postings(term, shelves).could_not("read the search index")?;
            let exact = postings.values().filter(|posting| posting.is_exact).count();
            let weights = (rarity(exact, texts), KIN_WEIGHT * rarity(postings.len(), texts));
            for (number, Posting { count, length, tiebreak, is_exact, is_close }) in postings {
                let found = matches.entry(number).or_default();
                (found.number, found.tiebreak) = (number, tiebreak);
                let weight = term.weight * if is_exact { weights.0 } else { weights.1 };
                found.score += weight * prominence(count, length / mean_length.max(1.0));
                found.has_kin |= term.decides;
                found.terms.extend((term.decides && is_close).then_some(at));
            }
        }
        let mut matches: Vec<_> = matches.into_values().filter(|found| found.has_kin).collect();
        matches.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.tiebreak.cmp(&a.tiebreak)));
        Ok(matches)
    }

    fn postings(
        &self,
        term: &Sought,
        shelves: &[Shelf],
    ) -> rusqlite::Result<HashMap<i64, Posting>> {
        let key = term.key.as_str();
        let has_kin = key.len() >= MIN_KIN && key.bytes().all(|byte| byte.is_ascii_lowercase());
        let shorter = (MIN_KIN..key.len()).filter(|_| has_kin).map(|end| (&key[..end], ""));
        let sql = "SELECT text, shelf, count, length, tiebreak, term = ?3 FROM postings
            WHERE term BETWEEN ?1 AND ?1 || ?2";
        let (mut select, mut found) = (self.db.prepare_cached(sql)?, HashMap::<_, Posting>::new());
        for (start, reach) in shorter.chain([(key, if has_kin { "zz" } else { "" })]) {
            let mut rows = select.query([start, reach, key])?;
            while let Some(row) = rows.next()? {
                let shelf: i64 = row.get(1)?;
                if shelves.iter().any(|open| open.number == shelf) {
                    let posting = found.entry(row.get(0)?).or_default();
                    posting.count += row.get::<_, f64>(2)?;
                    (posting.length, posting.tiebreak) = (row.get(3)?, row.get(4)?);
                    posting.is_exact |= row.get::<_, bool>(5)?;
                    posting.is_close |= posting.is_exact || start.len() >= CLOSE_KIN;
                }
            }
        }
        Ok(found)
    }
}
