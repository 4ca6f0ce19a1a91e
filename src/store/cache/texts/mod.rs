//! Keeps a search index of the texts in the work tree, so that a search checks each file's metadata
//! instead of reading every file. `update` refreshes the index, and `rank` scores the matches.
//!
//! The index has its own postings table instead of SQLite's FTS5. FTS5 gives no weight to a word
//! that is in half of the texts, as most words are while there are few notes, and it cannot say
//! which words matched.

mod rank;
mod update;

use std::marker::PhantomData;
use std::time::Duration;

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::{Database, each_row, in_memory, json_rows};
use crate::base::git::{Repo, Stamp};
use crate::base::relevance::TermCounts;
use crate::base::{Error, Result};
pub use rank::Match;
use update::Update;

/// The version of the search index. Raise it when the tables, the terms, or what is stored for a
/// text change.
const LAYOUT: u32 = 2;

/// A text to add to the search index, with the data that a search returns for it.
pub struct Text<T> {
    /// The name of the collection that the text belongs to. Texts are searched and counted by
    /// collection.
    pub collection: String,
    pub name: String,
    /// The text's rank when there is no query. [`Texts::browse`] lists the highest first.
    pub precedence: i64,
    /// Whether [`Texts::flagged`] lists this text, so that a caller can load it whatever the query.
    /// Pinned notes are an example.
    pub flagged: bool,
    pub term_counts: TermCounts,
    pub data: T,
}

/// The files to index, and the function that reads their texts.
pub struct Sources<'a, T> {
    /// The name of the index, which its file's name starts with.
    pub index: &'static str,
    pub files: Vec<(String, Stamp)>,
    /// A hash of everything besides the files that `read` depends on. When it changes, all files
    /// are indexed again.
    pub settings: i64,
    pub read: &'a dyn Fn(&str) -> Result<Vec<Text<T>>>,
}

/// A named group of texts in the search index, which a search can include or leave out.
#[derive(Debug, Clone, serde::Deserialize)]
pub struct Collection {
    number: i64,
    pub name: String,
    pub texts: usize,
    length: f64,
}

/// An open, up-to-date search index whose texts each carry data of type `T`.
pub struct Texts<T> {
    db: Connection,
    data: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Texts<T> {
    /// Brings the search index up to date with the files, and then runs `work` on it.
    pub fn with<R>(
        repo: &Repo,
        sources: &Sources<'_, T>,
        work: impl Fn(&Self) -> Result<R>,
    ) -> Result<R> {
        database(repo, sources).with(|db| Self::updated(db, sources, &work))
    }

    /// Does what [`Self::with`] does if that is quick. Returns `None` if many files are out of date,
    /// or if another process keeps the index busy for longer than `wait`.
    pub fn if_quick<R>(
        repo: &Repo,
        sources: &Sources<'_, T>,
        wait: Duration,
        work: impl Fn(&Self) -> Result<R>,
    ) -> Result<Option<R>> {
        let if_little = |db: Connection| {
            let update = Update::plan(&db, sources)?;
            if !update.is_small(repo.root()) {
                return Ok(None);
            }
            update.apply(&db)?;
            work(&Self { db, data: PhantomData }).map(Some)
        };
        Ok(database(repo, sources).unless_busy(wait, if_little)?.flatten())
    }

    /// Indexes the files in memory, and runs `work` on that index. The index on disk is not used.
    pub fn in_memory<R>(sources: &Sources<'_, T>, work: impl Fn(&Self) -> Result<R>) -> Result<R> {
        in_memory(|db| Self::updated(db, sources, &work))
    }

    fn updated<R>(
        db: Connection,
        sources: &Sources<'_, T>,
        work: impl Fn(&Self) -> Result<R>,
    ) -> Result<R> {
        Update::plan(&db, sources)?.apply(&db)?;
        work(&Self { db, data: PhantomData })
    }

    /// Lists the collections that have at least one text.
    pub fn collections(&self) -> Result<Vec<Collection>> {
        let sql = "SELECT json_array(number, name, texts, length) FROM collections WHERE texts > 0";
        json_rows(&self.db, sql, [])
    }

    /// Lists the files that could not be indexed, each with its error.
    pub fn faults(&self) -> Result<Vec<(String, Error)>> {
        let sql = "SELECT json_array(path, json(fault)) FROM files WHERE fault IS NOT NULL";
        json_rows(&self.db, sql, [])
    }

    pub fn get(&self, found: &Match) -> Result<Option<T>> {
        Ok(json_rows(&self.db, "SELECT data FROM texts WHERE number = ?1", [found.number])?.pop())
    }

    pub fn named(&self, name: &str) -> Result<Vec<T>> {
        json_rows(&self.db, "SELECT data FROM texts WHERE name = ?1", [name])
    }

    pub fn flagged(&self) -> Result<Vec<T>> {
        json_rows(
            &self.db,
            "SELECT data FROM texts WHERE flagged ORDER BY precedence DESC, name",
            [],
        )
    }

    /// Passes the texts of a collection to `visit`, highest precedence first, until that returns
    /// false.
    pub fn browse(&self, collection: &Collection, visit: impl FnMut(T) -> bool) -> Result<()> {
        let sql = "SELECT data FROM texts WHERE collection = ?1 ORDER BY precedence DESC, name";
        each_row(&self.db, sql, [collection.number], visit)
    }
}

fn database<T>(repo: &Repo, sources: &Sources<'_, T>) -> Database {
    Database { folder: repo.work_tree_dir(), name: sources.index, layout: LAYOUT }
}
