//! Finds Hermes's history, which is one SQLite database for each profile, shared by all projects.
//! This repository's sessions are turned into the lines that `hermes sessions export` writes, so
//! that importing the database and importing an export give the same runs.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};
use serde_json::Value;

use super::transcript::Hermes;
use super::{USER_FOLDER, compaction};
use crate::base::{Context, Result, files};
use crate::hosts::common::history::{History, Lines, Owner, Owners, RecordedAt, Search, Source};
use crate::hosts::common::transcript::Format;

/// The prefix that marks a message's content as a JSON list of parts, and not as plain text.
const JSON_CONTENT: &str = "\0json:";

const PROFILES: &str = "profiles";

struct Session {
    id: String,
    parent: Option<String>,
    /// The repository that owns the session, judged by the session's own folder and not by its
    /// parent's.
    owner: Owner,
}

pub struct HermesHistory;

impl History for HermesHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let folder = USER_FOLDER.path(home);
        // Hermes sets its variable to the active profile's folder for the programs that it starts.
        let above = folder.parent().filter(|it| it.ends_with(PROFILES)).and_then(Path::parent);
        let top = above.unwrap_or(&folder);
        take_from_profile(search, top);
        let others = top.join(PROFILES);
        match profiles_in(&others) {
            Ok(profiles) => profiles.iter().for_each(|profile| take_from_profile(search, profile)),
            Err(error) => {
                let error = error.in_file(others.display()).hint("check the folder's permissions");
                search.report.unreadable.push(error);
            }
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Hermes))
    }
}

/// Lists the profiles in Hermes's folder of profiles, which does not hold the default one.
fn profiles_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let listed = files::absent_as_none(list()).could_not("list the profiles");
    let mut profiles: Vec<PathBuf> = listed?.unwrap_or_default();
    profiles.retain(|profile| profile.is_dir());
    profiles.sort();
    Ok(profiles)
}

fn take_from_profile(search: &mut Search<'_>, profile: &Path) {
    let file = profile.join("state.db");
    if search.look_in(&file)
        && let Err(error) = take_ours(search, &file).could_not("read the sessions")
    {
        let hint = "write them out with `hermes sessions export FILE`, and import that";
        search.report.unreadable.push(error.in_file(file.display()).hint(hint));
    }
}

fn take_ours(search: &mut Search<'_>, file: &Path) -> rusqlite::Result<()> {
    let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let sessions = sessions(&db, search.owners)?;
    let by_id: HashMap<_, _> = sessions.iter().map(|session| (&session.id, session)).collect();
    let mut ours = Vec::new();
    for session in &sessions {
        // A sub-agent has no folder of its own, so its ancestors decide. The limit ends a circle of
        // parents in a damaged database.
        let line =
            std::iter::successors(Some(session), |it| by_id.get(it.parent.as_ref()?).copied());
        let mut verdicts = line.take(sessions.len()).map(|it| it.owner);
        let owner = verdicts.find(|owner| *owner != Owner::Unknown).unwrap_or(Owner::Unknown);
        search.count(format_args!("{}, session {}", file.display(), session.id), owner);
        ours.extend((owner == Owner::Ours).then(|| session.id.clone()));
    }
    if !ours.is_empty() {
        let line = move |id: String| exported(&db, &id).map(|session| session.to_string());
        let lines = ours.into_iter().map(line).map(|line| line.map_err(io::Error::other));
        let rows = Box::new(Lines::new(lines));
        search.sources.push(Source::Stream { name: file.display().to_string(), rows });
    }
    Ok(())
}

fn sessions(db: &Connection, owners: &Owners<'_>) -> rusqlite::Result<Vec<Session>> {
    // Older versions of Hermes have no `cwd` column, so no column is asked for by name.
    let mut all = db.prepare("SELECT * FROM sessions ORDER BY started_at, id")?;
    let session = |row: &Row<'_>| {
        let row = object(row)?;
        let text = |key: &str| row[key].as_str().map(str::to_owned);
        let owner = owners.of(&RecordedAt::from_header(&row["cwd"], &Value::Null, &Value::Null));
        Ok(Session { id: text("id").unwrap_or_default(), parent: text("parent_session_id"), owner })
    };
    all.query_map([], session)?.collect()
}

fn exported(db: &Connection, id: &str) -> rusqlite::Result<Value> {
    let mut session = db.query_row(
        "SELECT *, coalesce((SELECT max(timestamp) FROM messages WHERE session_id = ?1), started_at)
         AS last_active FROM sessions WHERE id = ?1",
        [id],
        object,
    )?;
    let mut all = db.prepare("SELECT * FROM messages WHERE session_id = ?1 ORDER BY id")?;
    let messages = all.query_map([id], object)?.collect::<rusqlite::Result<Vec<_>>>()?;
    // A message that is neither active nor compacted was undone.
    let kept = messages.into_iter().filter(|it| it["active"] != 0 || it["compacted"] == 1);
    session["messages"] = compaction::without_copies(kept.map(decoded).collect()).into();
    Ok(session)
}

/// Parses the columns of a message that hold JSON as text.
fn decoded(mut message: Value) -> Value {
    for (key, prefix) in [("tool_calls", ""), ("content", JSON_CONTENT)] {
        let json = message[key].as_str().and_then(|text| text.strip_prefix(prefix));
        if let Some(Ok(value)) = json.map(serde_json::from_str) {
            message[key] = value;
        }
    }
    message
}

/// Converts a row of the database into a JSON object, keyed by column name.
fn object(row: &Row<'_>) -> rusqlite::Result<Value> {
    let field = |(at, name): (usize, &str)| {
        let value = match row.get_ref(at)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
        };
        Ok((name.to_owned(), value))
    };
    row.as_ref().column_names().enumerate().map(field).collect()
}
