//! Keeps values that take long to work out from the runs, until the runs change.

use std::hash::Hash;

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cache;
use super::database::{json, json_rows};
use crate::base::git::{stamp_of, stamp_of_program};
use crate::base::{Context, Result};

/// The key of a cached value that is computed from the runs: the value's name, and a hash of
/// everything that it is computed from.
pub struct Key {
    name: &'static str,
    stamp: i64,
}

impl Cache<'_> {
    /// Makes the cache key for a computed value that depends only on the archived runs, on this
    /// build of penta and on `inputs`.
    pub fn key(&self, name: &'static str, inputs: impl Hash) -> Result<Key> {
        let runs = (self.journal.version_of_runs()?, self.since);
        Ok(Key { name, stamp: stamp_of((runs, stamp_of_program(), inputs)) })
    }

    /// Returns the value that was last cached under a key's name, if it was computed from the same
    /// inputs.
    pub fn kept<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<T>> {
        let sql = "SELECT value FROM derived WHERE name = ?1 AND stamp = ?2";
        self.query(|db| Ok(json_rows(db, sql, params![key.name, key.stamp])?.pop()))
    }

    pub fn keep(&self, key: &Key, value: &impl Serialize) -> Result<()> {
        let (sql, value) = ("REPLACE INTO derived VALUES (?1, ?2, ?3)", json(value)?);
        self.query(|db| {
            let written = db.execute(sql, params![key.name, key.stamp, value]);
            written.map(drop).could_not("update the cache")
        })
    }
}
