//! Manages a SQLite file that holds only derived data, and so can be deleted and rebuilt after any
//! error.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Params};
use serde::de::DeserializeOwned;

use crate::base::files::{self, Lock};
use crate::base::{Context, Result, dry_run};

/// The location and version of a SQLite file that can be rebuilt from other data.
pub struct Database {
    pub folder: PathBuf,
    pub name: &'static str,
    /// The version of the tables. It is part of the file's name, so that versions of penta with
    /// different tables never share a file.
    pub layout: u32,
}

impl Database {
    /// Runs `work` on the database file. If that fails it tries a new, empty file, and then a
    /// database in memory. Only an error that also happens in memory is returned.
    pub fn with<T>(&self, work: impl Fn(Connection) -> Result<T>) -> Result<T> {
        let copy = self.copy_for_dry_run();
        let database = copy.as_ref().unwrap_or(self);
        let result = match database.lock() {
            Ok(lock) => database.on_disk(lock, &work),
            Err(_) => database.copy_in_memory().could_not("copy the cache").and_then(&work),
        };
        result.or_else(|_| in_memory(&work))
    }

    /// Does what [`Self::with`] does, but returns `None` if another process is still using the
    /// database after `wait`. It is not for dry runs.
    pub fn unless_busy<T>(
        &self,
        wait: Duration,
        work: impl Fn(Connection) -> Result<T>,
    ) -> Result<Option<T>> {
        let Ok(lock) = Lock::within(&self.lock_path(), wait) else { return Ok(None) };
        self.on_disk(lock, &work).or_else(|_| in_memory(&work)).map(Some)
    }

    fn on_disk<T>(&self, _lock: Lock, work: impl Fn(Connection) -> Result<T>) -> Result<T> {
        let path = self.path();
        let attempt = || {
            // SQLite would create the file readable by everyone.
            files::open_private(&path).could_not("create the cache")?;
            work(Connection::open(&path).could_not("open the cache")?)
        };
        if !path.exists() {
            self.remove()?;
        }
        attempt().or_else(|_| {
            self.remove()?;
            attempt()
        })
    }

    /// Copies the database into memory, for a process that may not write to its folder, as in an
    /// agent's sandbox. Bringing a copy up to date is much quicker than building a new one.
    fn copy_in_memory(&self) -> rusqlite::Result<Connection> {
        let name = format!("file:{}-{}?mode=memory&cache=shared", self.name, fastrand::u64(..));
        let copy = Connection::open(&name)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Connection::open_with_flags(self.path(), flags)?.execute("VACUUM INTO ?1", [&name])?;
        Ok(copy)
    }

    /// Returns a temporary copy of the database if this is a dry run, since even a query updates
    /// the file.
    fn copy_for_dry_run(&self) -> Option<Self> {
        let copy = Self { folder: dry_run::substitute_for(&self.folder)?, ..*self };
        let fill = || {
            // Unlike `Lock`, this creates no file.
            let lock = File::open(self.lock_path())?;
            lock.lock_shared()?;
            fs::create_dir_all(&copy.folder)?;
            fs::copy(self.path(), copy.path())
        };
        if !copy.path().exists() {
            // A database that cannot be copied is built again.
            fill().ok();
        }
        Some(copy)
    }

    pub fn discard(&self) -> Result<()> {
        let _lock = self.lock()?;
        self.remove()
    }

    fn lock(&self) -> Result<Lock> {
        Lock::take(&self.lock_path())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{}-{}.sqlite", self.name, self.layout))
    }

    fn lock_path(&self) -> PathBuf {
        self.folder.join(format!("{}.lock", self.name))
    }

    /// Deletes the database file in all its versions, since an older version may still hold text
    /// that has been purged.
    fn remove(&self) -> Result<()> {
        let prefix = format!("{}-", self.name);
        let mut ours = (fs::read_dir(&self.folder).could_not("list the cache")?.flatten())
            .filter(|file| file.file_name().to_string_lossy().starts_with(&prefix));
        ours.try_for_each(|file| files::remove(&file.path()).map(drop))
    }
}

pub fn in_memory<T>(work: impl Fn(Connection) -> Result<T>) -> Result<T> {
    work(Connection::open_in_memory().could_not("open the cache")?)
}

/// Runs a query whose only column is JSON, and parses each row.
pub fn json_rows<T: DeserializeOwned>(
    db: &Connection,
    sql: &str,
    values: impl Params,
) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    each_row(db, sql, values, |row| {
        rows.push(row);
        true
    })?;
    Ok(rows)
}

/// Runs a query whose only column is JSON, and passes each parsed row to `visit` until that returns
/// false.
pub fn each_row<T: DeserializeOwned>(
    db: &Connection,
    sql: &str,
    values: impl Params,
    mut visit: impl FnMut(T) -> bool,
) -> Result<()> {
    const READ: &str = "read the cache";
    let mut statement = db.prepare_cached(sql).could_not(READ)?;
    for row in statement.query_map(values, |row| row.get::<_, String>(0)).could_not(READ)? {
        if !visit(serde_json::from_str(&row.could_not(READ)?).could_not(READ)?) {
            break;
        }
    }
    Ok(())
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).could_not("update the cache")
}
