//! Brings the search index up to date with the files, in one transaction.

use std::collections::HashMap;

use rusqlite::{Connection, params};
use serde::Serialize;

use super::{Sources, Text};
use crate::base::git::{Stamp, stamp_of};
use crate::base::{Context, Result};
use crate::store::cache::database::json;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS summary (stamp INTEGER);
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp INTEGER, fault TEXT);
    CREATE INDEX IF NOT EXISTS faults ON files (path) WHERE fault IS NOT NULL;
    CREATE TABLE IF NOT EXISTS collections (
        number INTEGER PRIMARY KEY, name TEXT UNIQUE, texts INTEGER, length REAL);
    CREATE TABLE IF NOT EXISTS texts (number INTEGER PRIMARY KEY, path TEXT, collection INTEGER,
        name TEXT, precedence INTEGER, flagged INTEGER, length REAL, data TEXT, terms TEXT);
    CREATE INDEX IF NOT EXISTS by_path ON texts (path);
    CREATE INDEX IF NOT EXISTS by_name ON texts (name);
    CREATE INDEX IF NOT EXISTS by_collection ON texts (collection, precedence DESC, name, length);
    CREATE INDEX IF NOT EXISTS flagged ON texts (precedence DESC, name) WHERE flagged;
    CREATE TABLE IF NOT EXISTS postings (term TEXT, text INTEGER, collection INTEGER, count REAL,
        length REAL, tiebreak INTEGER, PRIMARY KEY (term, text)) WITHOUT ROWID;
    PRAGMA secure_delete = ON;";
const TOTALS: &str = "UPDATE collections SET (texts, length) =
    (SELECT count(*), total(length) FROM texts WHERE collection = collections.number); DELETE FROM summary";
const WRITE: &str = "update the search index";

pub fn catch_up<T: Serialize>(db: &mut Connection, sources: &Sources<'_, T>) -> Result<()> {
    let stamp = |stamp: Stamp| stamp.map(|stamp| stamp ^ sources.settings);
    let overall = sources.files.iter().try_fold(sources.settings, |sum, (path, stamp)| {
        Some(sum.wrapping_add(stamp_of((path, (*stamp)?))))
    });
    let known = db.query_row("SELECT stamp FROM summary", [], |row| row.get(0)).unwrap_or(None);
    if overall.is_some() && overall == known {
        return Ok(());
    }
    let db = db.transaction().could_not(WRITE)?;
    db.execute_batch(SCHEMA).could_not(WRITE)?;
    let mut gone = indexed(&db).could_not(WRITE)?;
    for (path, now) in &sources.files {
        if gone.remove(path).is_some_and(|then| then.is_some() && then == stamp(*now)) {
            continue;
        }
        remove(&db, path).could_not(WRITE)?;
        let texts = (sources.read)(path);
        let row = params![path, stamp(*now), texts.as_ref().err().map(json).transpose()?];
        execute(&db, "INSERT INTO files VALUES (?1, ?2, ?3)", row).could_not(WRITE)?;
        for text in texts.unwrap_or_default() {
            add(&db, path, &text)?;
        }
    }
    gone.keys().try_for_each(|path| remove(&db, path)).could_not(WRITE)?;
    db.execute_batch(TOTALS).could_not(WRITE)?;
    execute(&db, "INSERT INTO summary VALUES (?1)", [overall]).could_not(WRITE)?;
    db.commit().could_not(WRITE)
}

fn indexed(db: &Connection) -> rusqlite::Result<HashMap<String, Stamp>> {
    let mut files = db.prepare("SELECT path, stamp FROM files")?;
    files.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

fn remove(db: &Connection, path: &str) -> rusqlite::Result<()> {
    [
        "DELETE FROM postings WHERE (term, text) IN
            (SELECT value, number FROM texts, json_each(terms) WHERE texts.path = ?1)",
        "DELETE FROM texts WHERE path = ?1",
        "DELETE FROM files WHERE path = ?1",
    ]
    .iter()
    .try_for_each(|sql| execute(db, sql, [path]))
}

fn add<T: Serialize>(db: &Connection, path: &str, text: &Text<T>) -> Result<()> {
    let Text { collection, name, precedence, flagged, term_counts, data } = text;
    let data = json(data)?;
    let terms = json(&Vec::from_iter(term_counts.counts.keys()))?;
    let add = || {
        let sql = "INSERT INTO collections (name) VALUES (?1)
            ON CONFLICT DO UPDATE SET name = name RETURNING number";
        let collection: i64 = db.prepare_cached(sql)?.query_row([collection], |row| row.get(0))?;
        let row =
            params![path, collection, name, precedence, flagged, term_counts.length, data, terms];
        execute(db, "INSERT INTO texts VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", row)?;
        // Texts with equal scores must come out in the same order, however the index was built.
        let tiebreak = precedence.saturating_mul(1 << 16) | (stamp_of(name) & 0xffff);
        let number = db.last_insert_rowid();
        let mut post = db.prepare_cached("INSERT INTO postings VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?;
        term_counts.counts.iter().try_for_each(|(term, count)| {
            post.execute(params![term, number, collection, count, term_counts.length, tiebreak])
                .map(drop)
        })
    };
    add().could_not(WRITE)
}

fn execute(db: &Connection, sql: &str, values: impl rusqlite::Params) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(values).map(drop)
}
