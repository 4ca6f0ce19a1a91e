//! An index of the texts in the work tree, so that a search costs a look at each file's times and
//! not a read of each file.
//!
//! It keeps postings of its own where FTS5 would do, since FTS5 gives no weight to a word in half
//! of the texts, as most are in a young memory, and cannot say which words matched.

mod rank;
mod update;

use std::marker::PhantomData;

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::{Database, each_row, json_rows};
use crate::base::git::{Repo, Stamp};
use crate::base::relevance::Bag;
use crate::base::{Error, Result};
pub use rank::Match;

/// Raise it when the tables, the terms, or what is stored for a text change.
const LAYOUT: u32 = 1;

/// One text to be found.
pub struct Text<T> {
    /// Texts are searched and counted by shelf.
    pub shelf: String,
    pub name: String,
    /// [`Texts::browse`] gives the greatest first.
    pub precedence: i64,
    /// [`Texts::flagged`] gives these.
    pub flagged: bool,
    pub bag: Bag,
    pub data: T,
}

/// The files to index, and how.
pub struct Sources<'a, T> {
    pub files: Vec<(String, Stamp)>,
    /// Of all else that `read` depends on.
    pub settings: i64,
    pub read: &'a dyn Fn(&str) -> Result<Vec<Text<T>>>,
}

#[derive(Debug, Clone, serde::Deserialize)]
pub struct Shelf {
    number: i64,
    pub name: String,
    pub texts: usize,
    length: f64,
}

pub struct Texts<T> {
    db: Connection,
    data: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Texts<T> {
    /// Catches up with the files, and then does `work`.
    pub fn with<R>(
        repo: &Repo,
        sources: &Sources<'_, T>,
        work: impl Fn(&Self) -> Result<R>,
    ) -> Result<R> {
        Database { folder: repo.work_tree_dir(), name: "texts", layout: LAYOUT }.with(|mut db| {
            update::catch_up(&mut db, sources)?;
            work(&Self { db, data: PhantomData })
        })
    }

    pub fn shelves(&self) -> Result<Vec<Shelf>> {
        let sql = "SELECT json_array(number, name, texts, length) FROM shelves WHERE texts > 0";
        json_rows(&self.db, sql, [])
    }

    /// The files that could not be read, and why.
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

    /// Shows a shelf's texts to `visit` in order of precedence, for as long as it returns true.
    pub fn browse(&self, shelf: &Shelf, visit: impl FnMut(T) -> bool) -> Result<()> {
        let sql = "SELECT data FROM texts WHERE shelf = ?1 ORDER BY precedence DESC, name";
        each_row(&self.db, sql, [shelf.number], visit)
    }
}
