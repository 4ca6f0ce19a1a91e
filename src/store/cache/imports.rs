//! Keeps what earlier imports made of each file, so that an unchanged file need not be read again.

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::{Database, json_rows};
use crate::base::git::{Oid, Repo};
use crate::base::{Context, Result};

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS files (
        key INTEGER PRIMARY KEY, tip TEXT NOT NULL, saved INTEGER NOT NULL, reading TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS files_by_time ON files (saved);";

/// How long the cached import result of a transcript file is kept after it was last saved. Hosts
/// delete old transcripts, and their results would otherwise stay for good.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);

const WRITE: &str = "update the cache";

/// Loads the cached import result for each key, with the journal commit that it was saved for. A
/// result that another version of penta saved in another form counts as missing.
pub fn load<T: DeserializeOwned>(repo: &Repo, keys: &[i64]) -> Result<Vec<Option<(Oid, T)>>> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    file(repo).with(|mut db| {
        let db = db.transaction().could_not(WRITE)?;
        db.execute_batch(SCHEMA).could_not(WRITE)?;
        let sql = "SELECT json_array(tip, json(reading)) FROM files WHERE key = ?1";
        let load_one = |key: &i64| json_rows(&db, sql, [key]).ok()?.pop();
        Ok(keys.iter().map(load_one).collect())
    })
}

/// Caches the results of importing transcript files, by their keys, as valid for the journal at the
/// commit `tip`.
pub fn save<T: Serialize>(repo: &Repo, tip: Oid, readings: &[(i64, T)]) -> Result<()> {
    if readings.is_empty() {
        return Ok(());
    }
    file(repo).with(|mut db| {
        let db = db.transaction().could_not(WRITE)?;
        replace_rows(&db, tip, readings).and_then(|()| db.commit()).could_not(WRITE)
    })
}

fn replace_rows<T: Serialize>(
    db: &Connection,
    tip: Oid,
    readings: &[(i64, T)],
) -> rusqlite::Result<()> {
    let (tip, now) = (tip.to_string(), Timestamp::now().as_second());
    db.execute_batch(SCHEMA)?;
    db.execute("DELETE FROM files WHERE saved < ?1", [now - KEPT_FOR.as_secs()])?;
    let mut replace = db.prepare("REPLACE INTO files VALUES (?1, ?2, ?3, ?4)")?;
    for (key, reading) in readings {
        // JSON cannot hold a path that is not UTF-8, so such a file is read every time.
        if let Ok(reading) = serde_json::to_string(reading) {
            replace.execute(params![key, tip, now, reading])?;
        }
    }
    Ok(())
}

pub(super) fn file(repo: &Repo) -> Database {
    Database { folder: repo.local_dir(), name: "imports", layout: 1 }
}
