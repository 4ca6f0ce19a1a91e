//! A SQLite index of the journal, so that lists and totals do not cost a read of every record.
//!
//! It holds nothing of its own. It catches up before each query, and one that is missing,
//! damaged or cannot be written is built again, in memory if need be.

mod tally;
mod update;

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Connection, named_params};

pub use tally::Tally;

use crate::git::Repo;
use crate::journal::{Journal, RunState};
use crate::kit::error::by_prefix;
use crate::kit::files::{self, Lock};
use crate::kit::{Context, Error, Result};
use crate::project::Project;
use crate::trace::{AgentId, Outcome};

/// The number is the layout's version, so two versions of penta never share a file.
const FILE: &str = "cache-1.sqlite";

pub struct Cache<'p> {
    project: &'p Project,
    pub journal: Journal<'p>,
    /// Off for a look at an earlier commit, which must not set the file back.
    on_disk: bool,
}

/// Which runs to list. The default is all of them.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub agent: Option<AgentId>,
    pub outcome: Option<Outcome>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub limit: Option<usize>,
}

impl<'p> Cache<'p> {
    pub fn open(project: &'p Project) -> Result<Self> {
        Ok(Self { project, journal: Journal::open(&project.repo)?, on_disk: true })
    }

    /// An index of the journal as it once was.
    pub fn of(project: &'p Project, journal: Journal<'p>) -> Self {
        Self { project, journal, on_disk: false }
    }

    /// Deletes the file. The next query builds it again.
    pub fn discard(repo: &Repo) -> Result<()> {
        lock(repo).and_then(|_held| remove(repo))
    }

    /// The totals of each agent. The cost does not grow with the number of runs.
    pub fn tallies(&self) -> Result<BTreeMap<AgentId, Tally>> {
        self.query(tally::read_all)
    }

    /// Runs, newest first.
    pub fn runs(&self, filter: &Filter) -> Result<Vec<RunState>> {
        let sql = "SELECT state FROM runs
                   WHERE (:agent IS NULL OR agent = :agent) AND (:outcome IS NULL OR outcome = :outcome)
                     AND (:since IS NULL OR started >= :since) AND (:until IS NULL OR started < :until)
                   ORDER BY started DESC, id LIMIT :limit";
        let values = named_params! {
            ":agent": filter.agent.as_ref().map(AgentId::as_str),
            ":outcome": filter.outcome.map(|outcome| outcome.to_string()),
            ":since": filter.since.map(Timestamp::as_millisecond),
            ":until": filter.until.map(Timestamp::as_millisecond),
            ":limit": filter.limit.and_then(|limit| i64::try_from(limit).ok()).unwrap_or(-1),
        };
        self.query(|db| json_rows(db, sql, values))
    }

    /// The run whose id starts with `wanted`, or whose id in its source is `wanted`.
    pub fn run(&self, wanted: &str) -> Result<RunState> {
        let sql = "SELECT state FROM runs WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 <> '' LIMIT 5";
        let mut found: Vec<RunState> = self.query(|db| json_rows(db, sql, [wanted]))?;
        if found.is_empty() {
            let sql = "SELECT state FROM runs WHERE state ->> '$.record.source_id' = ?1 LIMIT 2";
            found = self.query(|db| json_rows(db, sql, [wanted]))?;
            if found.len() == 1 {
                return Ok(found.remove(0));
            }
        }
        by_prefix(found, |run| run.record.id.as_str(), wanted, "run", "penta library list")
    }

    fn query<T>(&self, read: impl Fn(&Connection) -> Result<T>) -> Result<T> {
        let using = |db: rusqlite::Result<Connection>| {
            let mut db = db.could_not("open the cache")?;
            update::catch_up(&mut db, &self.project.repo, &self.journal)?;
            let damaged: Vec<(String, String)> =
                json_rows(&db, "SELECT error FROM damaged LIMIT 20", [])?;
            for (place, message) in damaged {
                self.project
                    .warn(Error::new(format!("{message}; this record is left out")).in_file(place));
            }
            read(&db)
        };
        let on_disk = || {
            let (repo, path) = (&self.project.repo, self.project.repo.local_dir().join(FILE));
            let _lock = lock(repo)?;
            using(Connection::open(&path))
                .or_else(|_| remove(repo).and_then(|()| using(Connection::open(&path))))
        };
        // A fault that is not the cache's own shows again in memory, and is reported from there.
        match (self.on_disk && self.journal.tip.is_some()).then(on_disk) {
            Some(Ok(answer)) => Ok(answer),
            _ => using(Connection::open_in_memory()),
        }
    }
}

fn lock(repo: &Repo) -> Result<Lock> {
    Lock::take(&repo.local_dir().join("cache.lock"))
}

fn remove(repo: &Repo) -> Result<()> {
    ["", "-journal"].iter().try_for_each(|ending| {
        files::remove(&repo.local_dir().join(format!("{FILE}{ending}"))).map(drop)
    })
}

/// The rows of a query whose one column is JSON.
fn json_rows<T: serde::de::DeserializeOwned>(
    db: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
) -> Result<Vec<T>> {
    let mut statement = db.prepare(sql).could_not("read the cache")?;
    let rows =
        statement.query_map(values, |row| row.get::<_, String>(0)).could_not("read the cache")?;
    rows.map(|row| {
        serde_json::from_str(&row.could_not("read the cache")?).could_not("read the cache")
    })
    .collect()
}
