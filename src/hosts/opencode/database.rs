//! Reads sessions from OpenCode's SQLite database.
//!
//! The database also holds credentials. So the connection never leaves this file, whose queries name
//! only the tables `session`, `message` and `part`, and views are switched off, through which those
//! names could lead to another table. The file is never copied, and nothing is written beside it.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Result, Row};
use serde_json::{Value, json};

pub struct Database(Connection);

/// A session's id, with the folder that it was started in.
pub struct Listed {
    pub id: String,
    pub folder: String,
}

impl Database {
    pub fn open(file: &Path) -> Result<Self> {
        // Even a read-only connection creates the write-ahead log and its index if they are missing.
        // Without a log, no program has the database open and the file holds all of it.
        let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let mut log = file.clone().into_os_string();
        log.push("-wal");
        let option = if Path::new(&log).exists() { "readonly_shm" } else { "immutable" };
        let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let db = Connection::open_with_flags(format!("file:{path}?{option}=1"), flags)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        db.pragma_update(None, "temp_store", "memory")?;
        Ok(Self(db))
    }

    /// Lists all sessions, the oldest first.
    pub fn sessions(&self) -> Result<Vec<Listed>> {
        let mut all =
            self.0.prepare("SELECT id, directory FROM session ORDER BY time_created, id")?;
        all.query_map([], |row| Ok(Listed { id: row.get(0)?, folder: row.get(1)? }))?.collect()
    }

    pub fn has_session(&self, id: &str) -> Result<bool> {
        self.0.prepare("SELECT 1 FROM session WHERE id = ?1")?.exists([id])
    }

    /// Returns a session as one line of JSON, in the form that `opencode export` writes. The rows'
    /// JSON is not parsed here, so a damaged row costs only its own session.
    pub fn export(&self, id: &str) -> Result<String> {
        let info = self.0.query_row(
            "SELECT parent_id, directory, time_created, revert FROM session WHERE id = ?1",
            [id],
            |row| info(id, row),
        )?;
        let mut messages = self.0.prepare(
            "SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id",
        )?;
        let mut parts =
            self.0.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
        let message = |row: &Row<'_>| {
            let id: String = row.get(0)?;
            let parts: Vec<_> =
                parts.query_map([&id], |part| text(part, 0))?.collect::<Result<_>>()?;
            let (id, info, parts) = (Value::from(id), text(row, 1)?, parts.join(","));
            Ok(format!(r#"{{"id":{id},"info":{info},"parts":[{parts}]}}"#))
        };
        let messages: Vec<_> = messages.query_map([id], message)?.collect::<Result<_>>()?;
        Ok(format!(r#"{{"info":{info},"messages":[{}]}}"#, messages.join(",")))
    }
}

fn info(id: &str, session: &Row<'_>) -> Result<Value> {
    let revert: Option<String> = session.get("revert")?;
    Ok(json!({
        "id": id,
        "parentID": session.get::<_, Option<String>>("parent_id")?,
        "directory": session.get::<_, String>("directory")?,
        "time": {"created": session.get::<_, i64>("time_created")?},
        "revert": revert.and_then(|json| serde_json::from_str::<Value>(&json).ok()),
    }))
}

/// Reads the JSON text in one column of a row, with its line breaks replaced by spaces.
fn text(row: &Row<'_>, column: usize) -> Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes()?).replace('\n', " "))
}
