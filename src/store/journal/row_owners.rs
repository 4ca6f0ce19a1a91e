//! Records which session each row of a transcript counts for, so that a row which a host has copied
//! into another session's transcript counts once.
//!
//! A row belongs to the first session that is imported with it. The journal keeps only hashes of
//! the rows' and sessions' ids. They are filed under the hour of the row's time, which a copy
//! keeps, so an import reads only the files of the hours that its transcripts cover.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Journal, Record, Writer, place};
use crate::base::document::Document;
use crate::base::{Result, hash};
use crate::hosts::transcript::claims::{RowClaims, RowId};

/// The most rows that one journal file lists, which keeps it far below the limit on a file's size.
const ROWS_PER_FILE: usize = 50_000;

/// The hash of a row's or a session's id, as a number to save memory.
type Key = u64;

/// The front matter of a journal file whose body lists rows, one hash on each line.
#[derive(Serialize, Deserialize)]
struct Owner {
    /// The hash of the id of the session that the rows count for.
    session: String,
}

/// The owners of rows according to the journal, and the rows that an import has claimed since.
pub struct RowOwners<'r> {
    journal: Journal<'r>,
    /// The journal's folders that have been read into `owners`.
    loaded: HashSet<String>,
    /// Each known row with its session. A row has two sessions if two clones have claimed it.
    owners: BTreeSet<(Key, Key)>,
    /// The rows that the journal lacks, by their session and their folder.
    claimed: BTreeMap<(Key, String), Vec<Key>>,
}

impl<'r> RowOwners<'r> {
    pub fn new(journal: Journal<'r>) -> Self {
        Self { journal, loaded: HashSet::new(), owners: BTreeSet::new(), claimed: BTreeMap::new() }
    }

    /// Adds the rows that the given sessions have claimed to a commit. The claims of other sessions
    /// are dropped, since no run holds their rows.
    pub fn write(self, sessions: &HashSet<String>, writer: &mut Writer<'_>) -> Result<()> {
        let kept: HashSet<_> = sessions.iter().map(|session| key_of(session)).collect();
        for ((session, folder), rows) in self.claimed {
            if !kept.contains(&session) {
                continue;
            }
            for rows in rows.chunks(ROWS_PER_FILE) {
                let body: String = rows.iter().map(|row| to_hex(*row) + "\n").collect();
                let text = Document::render(&Owner { session: to_hex(session) }, &body)?;
                writer.add(Record { path: format!("{folder}/{}.md", hash::of(&[&text])), text })?;
            }
        }
        Ok(())
    }

    /// Reads the files of one hour, unless that has been done. A file that cannot be read gives an
    /// error once, and the other files still count.
    fn load(&mut self, folder: &str) -> Result<()> {
        if self.loaded.contains(folder) {
            return Ok(());
        }
        self.loaded.insert(folder.to_owned());
        let Journal { repo, tree, .. } = self.journal;
        let mut result = Ok(());
        for (name, entry) in repo.folder_at(tree, folder)?.iter() {
            let path = place(&format!("{folder}/{name}"));
            let file = repo.blob(entry.oid).and_then(|bytes| Document::parse(&path, bytes));
            result = result.and(file.and_then(|file| self.add_file(&file)));
        }
        result
    }

    fn add_file(&mut self, file: &Document) -> Result<()> {
        let Owner { session } = file.data()?;
        let session = from_hex(&session).ok_or_else(|| file.error_at("session", "not a hash"))?;
        self.owners.extend(file.body().lines().filter_map(from_hex).map(|row| (row, session)));
        Ok(())
    }

    fn belongs_to_another(&self, row: Key, session: Key) -> bool {
        !self.owners.contains(&(row, session))
            && self.owners.range((row, Key::MIN)..=(row, Key::MAX)).next().is_some()
    }
}

impl RowClaims for RowOwners<'_> {
    fn is_taken(&mut self, row: &RowId<'_>) -> Result<bool> {
        self.load(&folder_of(row.time))?;
        Ok(self.belongs_to_another(row_key(row), key_of(row.session)))
    }

    fn owner(&self, row: &RowId<'_>) -> Option<String> {
        let key = row_key(row);
        let first = self.owners.range((key, Key::MIN)..=(key, Key::MAX)).next();
        first.map(|&(_, session)| to_hex(session))
    }

    fn claim(&mut self, row: &RowId<'_>) -> Result<bool> {
        let (key, session, folder) = (row_key(row), key_of(row.session), folder_of(row.time));
        self.load(&folder)?;
        if self.belongs_to_another(key, session) {
            return Ok(false);
        }
        if self.owners.insert((key, session)) {
            self.claimed.entry((session, folder)).or_default().push(key);
        }
        Ok(true)
    }
}

fn folder_of(time: Timestamp) -> String {
    time.strftime("rows/%Y-%m/%d/%H").to_string()
}

fn row_key(row: &RowId<'_>) -> Key {
    key_of(&format!("{} {}", row.id, row.time.as_millisecond()))
}

fn key_of(id: &str) -> Key {
    from_hex(&hash::of(&[id])).unwrap_or_default()
}

fn to_hex(key: Key) -> String {
    format!("{key:016x}")
}

fn from_hex(text: &str) -> Option<Key> {
    Key::from_str_radix(text, 16).ok()
}
