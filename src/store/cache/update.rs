//! Brings the index of runs up to the journal's tip, in one transaction.

use rusqlite::{Connection, OptionalExtension, params};

use super::database::json;
use super::totals::Totals;
use super::{tally, tokens};
use crate::base::git::{Oid, Repo};
use crate::base::{Context, Result};
use crate::store::journal::{CHUNK, History, Journal, RunState};

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS summary (
        tip TEXT NOT NULL, tallies TEXT NOT NULL, tokens TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS runs (
        id TEXT PRIMARY KEY, agent TEXT NOT NULL, outcome TEXT NOT NULL, started INTEGER,
        tenant TEXT, state TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS runs_by_agent ON runs (agent, started DESC, id);
    CREATE INDEX IF NOT EXISTS runs_by_time ON runs (started DESC, id);
    CREATE TABLE IF NOT EXISTS lead (tips TEXT NOT NULL, runs INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS derived (
        name TEXT PRIMARY KEY, stamp INTEGER NOT NULL, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS damaged (error TEXT PRIMARY KEY);";

/// The SQL that empties the index before a rebuild. It also raises the page cache to 64 MiB,
/// because rows arrive in no order and the indexes' pages have to stay in memory.
const CLEAR: &str = "DELETE FROM summary; DELETE FROM runs; DELETE FROM damaged;
    DELETE FROM derived; PRAGMA cache_size = -65536;";

const WRITE: &str = "update the cache";

pub fn catch_up(db: &mut Connection, repo: &Repo, journal: &Journal<'_>) -> Result<()> {
    let db = db.transaction().could_not(WRITE)?;
    db.execute_batch(SCHEMA).could_not(WRITE)?;
    let tip: Option<String> = db
        .query_row("SELECT tip FROM summary", [], |row| row.get(0))
        .optional()
        .could_not(WRITE)?;
    let tip: Option<Oid> = tip.and_then(|tip| tip.parse().ok());
    if tip == journal.tip {
        return db.commit().could_not(WRITE);
    }

    let changed = match tip.filter(|&tip| repo.has_commit(tip)) {
        Some(known) => journal.runs_changed_since(&Journal::at(repo, Some(known))?)?,
        None => None,
    };
    let changed = match changed {
        Some(changed) => changed,
        None => {
            db.execute_batch(CLEAR).could_not(WRITE)?;
            journal.runs_not_in(&Journal::at(repo, None)?)?
        }
    };

    let mut totals = Totals { tallies: tally::read_all(&db)?, tokens: tokens::read(&db)? };
    for ids in changed.chunks(CHUNK) {
        for history in journal.histories(ids)? {
            replace(&db, &history, &mut totals)?;
        }
    }
    let Totals { mut tallies, tokens } = totals;
    tallies.retain(|_, tally| tally.runs > 0);
    let summary = params![journal.tip.map(String::from), json(&tallies)?, json(&tokens)?];
    db.execute("DELETE FROM summary", []).could_not(WRITE)?;
    db.execute("INSERT INTO summary VALUES (?1, ?2, ?3)", summary).could_not(WRITE)?;
    db.commit().could_not(WRITE)
}

/// Replaces a run's former state with its current state, in the table of runs and in the totals.
fn replace(db: &Connection, history: &History, totals: &mut Totals) -> Result<()> {
    let mut count = |run: &RunState, with: fn(u64, u64) -> u64| totals.combine(&run.record, with);
    let former: Option<String> = db
        .prepare_cached("DELETE FROM runs WHERE id = ?1 RETURNING state")
        .and_then(|mut delete| delete.query_row([history.id.as_str()], |row| row.get(0)).optional())
        .could_not(WRITE)?;
    if let Some(former) = former {
        count(&serde_json::from_str(&former).could_not(WRITE)?, u64::saturating_sub);
    }
    if let Some(run) = history.state() {
        count(&run, u64::saturating_add);
        let record = &run.record;
        let started = record.started.map(|time| time.as_millisecond());
        let row = params![
            record.id.as_str(),
            record.agent.as_str(),
            record.outcome.to_string(),
            started,
            record.user,
            json(&run)?
        ];
        db.prepare_cached("INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6)")
            .and_then(|mut insert| insert.execute(row))
            .could_not(WRITE)?;
    }
    for error in &history.damaged {
        let place = error.place.as_ref().map_or("", |place| &place.path);
        db.execute("INSERT OR IGNORE INTO damaged VALUES (?1)", [json(&(place, &error.message))?])
            .could_not(WRITE)?;
    }
    Ok(())
}
