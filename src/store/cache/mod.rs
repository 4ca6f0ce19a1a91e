//! Keeps a SQLite index of the journal, so that listing and counting runs does not read every
//! record.
//!
//! The index holds only derived data. `update` brings it up to date before each query, and
//! `database` rebuilds it if it is missing, damaged or not writable, in memory if need be. `tally`,
//! `tokens` and `totals` compute totals, and `texts` is a separate index for searching the work tree.
//! `derived` keeps values that are slow to work out, and `imports` what was made of each file.

mod database;
mod derived;
pub mod imports;
mod tally;
pub mod texts;
mod tokens;
mod totals;
mod update;

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Connection, named_params};
use serde::de::DeserializeOwned;

use database::{Database, json_rows};
pub use tally::Tally;
pub use tokens::TokenTotals;
pub use totals::Totals;

use crate::base::error::by_prefix;
use crate::base::git::Repo;
use crate::base::trace::{AgentId, Outcome, RunId, Tenant};
use crate::base::{Context, Error, Result};
use crate::store::journal::{Journal, RunState};
use crate::store::project::Project;

/// An index of the journal's runs, for listing, finding and counting them.
pub struct Cache<'p> {
    project: &'p Project,
    pub journal: Journal<'p>,
    /// Whether the index of runs is kept in a file. An index of an earlier journal commit is kept
    /// in memory, so that the file stays up to date with the journal's tip.
    on_disk: bool,
    /// The time before which runs are left out of lists and totals, if any are.
    since: Option<Timestamp>,
}

/// The conditions that select runs for a list. The default selects all runs.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub agent: Option<AgentId>,
    pub outcome: Option<Outcome>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub tenants: Tenants,
    pub limit: Option<usize>,
}

/// The tenants whose runs a query may see. A tenant is one user of a project that several users
/// share.
#[derive(Debug, Clone, Default)]
pub enum Tenants {
    #[default]
    All,
    Only(Tenant),
    /// A query sees the runs that belong to no tenant, and those of the given tenant if there is
    /// one.
    SharedAnd(Option<Tenant>),
}

impl<'p> Cache<'p> {
    pub fn open(project: &'p Project) -> Result<Self> {
        Ok(Self { on_disk: true, ..Self::of(project, Journal::open(&project.repo)?) })
    }

    /// Creates an in-memory index of the journal at an earlier commit.
    pub fn of(project: &'p Project, journal: Journal<'p>) -> Self {
        Self { project, journal, on_disk: false, since: None }
    }

    /// Narrows the lists and totals to the runs that started at or after a time, if one is given.
    /// Totals then cost a read of those runs. An agent's stage must never be decided from such a
    /// narrowed index.
    pub fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    /// Deletes the SQLite index of runs, which the next query builds again, and the cached results
    /// of earlier imports.
    pub fn discard(repo: &Repo) -> Result<()> {
        imports::file(repo).discard()?;
        file(repo).discard()
    }

    /// Adds up the outcomes and tokens of each agent's runs. Unless the totals are narrowed, the
    /// cost does not grow with the number of runs.
    pub fn totals(&self) -> Result<Totals> {
        if self.since.is_none() {
            let read = |db: &Connection| {
                Ok(Totals { tallies: tally::read_all(db)?, tokens: tokens::read(db)? })
            };
            return self.query(read);
        }
        let runs = self.runs(&Filter::default())?;
        Ok(Totals::of(runs.iter().map(|run| &run.record)))
    }

    /// Returns the part of [`Self::totals`] that counts outcomes and calls.
    pub fn tallies(&self) -> Result<BTreeMap<AgentId, Tally>> {
        if self.since.is_some() { Ok(self.totals()?.tallies) } else { self.query(tally::read_all) }
    }

    /// Returns the totals of all agents' runs together.
    pub fn total(&self) -> Result<Tally> {
        Ok(self.tallies()?.into_values().sum())
    }

    /// Lists the runs that match a filter, newest first. Those without a date come last, so that
    /// the order is the same in every clone.
    pub fn runs(&self, filter: &Filter) -> Result<Vec<RunState>> {
        self.select("state", "TRUE", filter)
    }

    /// Lists the ids of all runs that match a filter and have no date, whatever its limit is.
    pub fn undated(&self, filter: &Filter) -> Result<Vec<RunId>> {
        self.select("json_quote(id)", "started IS NULL", &Filter { limit: None, ..filter.clone() })
    }

    /// Returns the runs that have the given ids, in no particular order.
    pub fn runs_by_id(&self, ids: &[&RunId]) -> Result<Vec<RunState>> {
        let sql = "SELECT state FROM runs WHERE id IN (SELECT value FROM json_each(?1))";
        let ids = database::json(&ids)?;
        self.query(|db| json_rows(db, sql, [&ids]))
    }

    /// Reads one JSON `column` of the runs that meet an SQL `condition` and match a filter.
    fn select<T: DeserializeOwned>(
        &self,
        column: &str,
        condition: &str,
        filter: &Filter,
    ) -> Result<Vec<T>> {
        // The agent's condition is chosen here and not in SQL, so that SQLite can use its index.
        let of_agent = if filter.agent.is_some() { "agent = :agent" } else { ":agent IS NULL" };
        let sql = format!(
            "SELECT {column} FROM runs WHERE {condition} AND {of_agent}
            AND (:outcome IS NULL OR outcome = :outcome)
            AND (:since IS NULL OR started >= :since) AND (:until IS NULL OR started < :until)
            AND (:all OR (:shared AND tenant IS NULL) OR tenant = :tenant)
            ORDER BY started DESC, id LIMIT :limit"
        );
        let (all, shared, tenant) = filter.tenants.parts();
        let values = named_params! {
            ":all": all,
            ":shared": shared,
            ":tenant": tenant,
            ":agent": filter.agent.as_ref().map(AgentId::as_str),
            ":outcome": filter.outcome.map(|outcome| outcome.to_string()),
            ":since": filter.since.max(self.since).map(Timestamp::as_millisecond),
            ":until": filter.until.map(Timestamp::as_millisecond),
            ":limit": filter.limit.and_then(|limit| i64::try_from(limit).ok()).unwrap_or(-1),
        };
        self.query(|db| json_rows(db, &sql, values))
    }

    /// Finds the run whose id starts with `wanted`, or whose id in its original transcript is
    /// `wanted`. A tenant cannot find another tenant's runs.
    pub fn run(&self, wanted: &str) -> Result<RunState> {
        let tenant = self.project.tenant.clone();
        self.run_among(wanted, &tenant.map_or(Tenants::All, |own| Tenants::SharedAnd(Some(own))))
    }

    /// Finds a run as [`Self::run`] does, among the runs of the given tenants.
    pub fn run_among(&self, wanted: &str, tenants: &Tenants) -> Result<RunState> {
        let select = |sql| -> Result<Vec<RunState>> {
            let mut runs: Vec<RunState> = self.query(|db| json_rows(db, sql, [wanted]))?;
            runs.retain(|run| tenants.admits(run.record.user.as_deref()));
            Ok(runs)
        };
        let sql = "SELECT state FROM runs WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 <> '' LIMIT 5";
        let mut found = select(sql)?;
        if found.is_empty() {
            found = select("SELECT state FROM runs WHERE state ->> '$.record.source_id' = ?1")?;
            if found.len() == 1 {
                return Ok(found.remove(0));
            }
        }
        by_prefix(found, |run| run.record.id.as_str(), wanted, "run", "penta library list")
    }

    /// Returns the runs among `ids` that belong to `agent`.
    pub fn runs_with(&self, ids: &[RunId], agent: &AgentId) -> Result<Vec<RunState>> {
        let sql =
            "SELECT state FROM runs WHERE id IN (SELECT value FROM json_each(?1)) AND +agent = ?2";
        let ids = database::json(&ids)?;
        self.query(|db| json_rows(db, sql, [&ids, agent.as_str()]))
    }

    /// Counts the runs that have a file which the journal `other` lacks. Counting takes time in
    /// proportion to the result, so the last count is cached.
    pub fn count_runs_not_in(&self, other: &Journal<'_>) -> Result<usize> {
        if self.journal.tip == other.tip {
            return Ok(0);
        }
        let tips = database::json(&[self.journal.tip, other.tip])?;
        self.query(|db| {
            let sql = "SELECT json(runs) FROM lead WHERE tips = ?1";
            if let Some(runs) = json_rows(db, sql, [&tips])?.pop() {
                return Ok(runs);
            }
            let runs = self.journal.runs_not_in(other)?.len();
            let sql = "REPLACE INTO lead (rowid, tips, runs) VALUES (1, ?1, ?2)";
            db.execute(sql, [&tips, &runs.to_string()]).could_not("update the cache")?;
            Ok(runs)
        })
    }

    fn query<T>(&self, read: impl Fn(&Connection) -> Result<T>) -> Result<T> {
        let work = |mut db: Connection| {
            update::catch_up(&mut db, &self.project.repo, &self.journal)?;
            let damaged: Vec<(String, String)> =
                json_rows(&db, "SELECT error FROM damaged LIMIT 20", [])?;
            for (place, message) in damaged {
                self.project
                    .warn(Error::new(format!("{message}; this record is left out")).in_file(place));
            }
            read(&db)
        };
        match self.journal.tip {
            Some(_) if self.on_disk => file(&self.project.repo).with(work),
            _ => database::in_memory(work),
        }
    }
}

fn file(repo: &Repo) -> Database {
    Database { folder: repo.local_dir(), name: "cache", layout: 4 }
}

impl Tenants {
    /// Returns the tenants whose runs are listed for the current user: a tenant sees only its own
    /// runs, and a user who is no tenant sees all.
    pub fn listed_for(project: &Project) -> Self {
        project.tenant.clone().map_or(Self::All, Self::Only)
    }

    /// Returns whether a run that belongs to `owner` is visible. `None` means that the run belongs
    /// to no tenant.
    pub fn admits(&self, owner: Option<&str>) -> bool {
        let (all, shared, own) = self.parts();
        all || owner.map_or(shared, |owner| Some(owner) == own)
    }

    /// Splits a choice of tenants into SQL parameters: whether all runs are selected, whether runs
    /// without a tenant are, and which tenant's runs are.
    fn parts(&self) -> (bool, bool, Option<&str>) {
        match self {
            Self::All => (true, true, None),
            Self::Only(tenant) => (false, false, Some(tenant.as_str())),
            Self::SharedAnd(tenant) => (false, true, tenant.as_ref().map(Tenant::as_str)),
        }
    }
}
