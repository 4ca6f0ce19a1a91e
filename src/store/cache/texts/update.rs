//! Brings the search index up to date with the files. No search sees a part of an update, since each
//! first finishes what an earlier process has left.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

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
        length REAL, tiebreak INTEGER, PRIMARY KEY (term, text)) WITHOUT ROWID;";
/// The SQLite settings for writing the search index. Each text adds rows all over the table of
/// terms, so a page cache of up to 64 MB saves writing the same pages again and again.
const PRAGMAS: &str = "PRAGMA secure_delete = ON; PRAGMA cache_size = -65536;";
const TOTALS: &str = "UPDATE collections SET (texts, length) =
    (SELECT count(*), total(length) FROM texts WHERE collection = collections.number)";
const WRITE: &str = "update the search index";
/// The most bytes of changed files for which an update of the search index counts as small.
/// Indexing them takes about half a second.
const SMALL_UPDATE: u64 = 1 << 20;
/// How many bytes are added for each file when the size of a search index update is estimated,
/// since even removing a file takes time.
const BYTES_PER_FILE: u64 = 1 << 10;
/// How often a long update of the search index commits, so that a process which is killed keeps
/// most of its work.
const COMMIT_EVERY: Duration = Duration::from_secs(1);

/// What has to be done to bring the search index up to date.
pub struct Update<'a, T> {
    sources: &'a Sources<'a, T>,
    /// A hash of the metadata of all the files to index, which the search index stores once it is
    /// complete.
    overall: Stamp,
    is_needed: bool,
    /// The files that are new or changed since they were indexed, each with the hash of its
    /// metadata to store in the search index.
    outdated: Vec<(&'a str, Stamp)>,
    gone: Vec<String>,
}

impl<'a, T: Serialize> Update<'a, T> {
    pub fn plan(db: &Connection, sources: &'a Sources<'a, T>) -> Result<Self> {
        let overall = sources.files.iter().try_fold(sources.settings, |sum, (path, stamp)| {
            Some(sum.wrapping_add(stamp_of((path, (*stamp)?))))
        });
        let known = db.query_row("SELECT stamp FROM summary", [], |row| row.get(0)).unwrap_or(None);
        let is_needed = overall.is_none() || overall != known;
        let mut update =
            Self { sources, overall, is_needed, outdated: Vec::new(), gone: Vec::new() };
        if is_needed {
            db.execute_batch(&format!("{PRAGMAS} BEGIN; {SCHEMA} COMMIT;")).could_not(WRITE)?;
            let mut indexed = indexed(db).could_not(WRITE)?;
            for (path, stamp) in &sources.files {
                let now = stamp.map(|stamp| stamp ^ sources.settings);
                if indexed.remove(path) != Some(now) || now.is_none() {
                    update.outdated.push((path.as_str(), now));
                }
            }
            update.gone.extend(indexed.into_keys());
        }
        Ok(update)
    }

    /// Tells whether an update of the search index is small enough to be made while a host waits
    /// for a hook. `root` is the folder that the files' paths start from.
    pub fn is_small(&self, root: &Path) -> bool {
        let size = |path: &str| root.join(path).metadata().map_or(0, |file| file.len());
        let sizes = self.outdated.iter().map(|(path, _)| size(path));
        let mut total = 0;
        sizes.chain(self.gone.iter().map(|_| 0)).all(|size| {
            total += size + BYTES_PER_FILE;
            total <= SMALL_UPDATE
        })
    }

    pub fn apply(self, db: &Connection) -> Result<()> {
        if !self.is_needed {
            return Ok(());
        }
        // An index without a summary is unfinished, so the next process goes on with it.
        db.execute_batch("BEGIN; DELETE FROM summary").could_not(WRITE)?;
        self.gone.iter().try_for_each(|path| remove(db, path)).could_not(WRITE)?;
        let mut last_commit = Instant::now();
        for &(path, stamp) in &self.outdated {
            remove(db, path).could_not(WRITE)?;
            let texts = (self.sources.read)(path);
            let row = params![path, stamp, texts.as_ref().err().map(json).transpose()?];
            execute(db, "INSERT INTO files VALUES (?1, ?2, ?3)", row).could_not(WRITE)?;
            texts.unwrap_or_default().iter().try_for_each(|text| add(db, path, text))?;
            if last_commit.elapsed() > COMMIT_EVERY {
                db.execute_batch("COMMIT; BEGIN").could_not(WRITE)?;
                last_commit = Instant::now();
            }
        }
        db.execute_batch(TOTALS).could_not(WRITE)?;
        execute(db, "INSERT INTO summary VALUES (?1)", [self.overall]).could_not(WRITE)?;
        db.execute_batch("COMMIT").could_not(WRITE)
    }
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
