//! Records which session each row of a transcript counts for, so that a row which a host has copied
//! into another session's transcript counts once.
//!
//! A row belongs to the first session that is imported with it. The journal keeps only hashes of
//! the rows' and sessions' ids. They are filed under the hour of the row's time, which a copy
//! keeps, so an import reads only the files of the hours that its transcripts cover.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use foldhash::fast::RandomState;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Journal, Record, Writer, place};
use crate::base::document::Document;
use crate::base::trace::Header;
use crate::base::{Result, hash};
use crate::hosts::transcript::claims::{RowClaims, RowId};

/// The most transcript rows whose owning session one journal file records, which keeps the file far
/// below the limit on a file's size.
const ROWS_PER_FILE: usize = 50_000;

const SECONDS_PER_HOUR: i64 = 3600;

/// The hash of a row's or a session's id, as a number to save memory.
type Key = u64;

/// The hash of the id that a session has in its transcript.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionKey(Key);

impl SessionKey {
    /// Returns the session that a run is the main conversation of, if it is one and has an id.
    pub fn of_run(header: &Header) -> Option<Self> {
        header.id.as_deref().filter(|_| header.origin.conversation).map(key_of).map(Self)
    }
}

/// The front matter of a journal file that lists the transcript rows which one session owns. The
/// file's body has one row's hash on each line.
#[derive(Serialize, Deserialize)]
struct Owner {
    /// The hash of the id of the session that owns the transcript rows listed in this journal file.
    session: String,
}

/// A transcript reader's question whether a row belongs to a session or was copied from another,
/// with the answer that the reader got.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RowQuery {
    row: Key,
    session: Key,
    /// The timestamp of the transcript row, in whole hours since 1970.
    hour: i32,
    /// Whether the asking session becomes the owner of the transcript row if no session owns it
    /// yet.
    claims: bool,
    /// The other session that already owns the transcript row, if there is one.
    taken_by: Option<Key>,
}

impl RowQuery {
    /// Makes a query about which session owns a transcript row, with the provisional answer that no
    /// other session does.
    pub fn new(row: &RowId<'_>, claims: bool) -> Self {
        let hour = row.time.as_second().div_euclid(SECONDS_PER_HOUR) as i32;
        Self { row: row_key(row), session: key_of(row.session), hour, claims, taken_by: None }
    }

    pub fn is_taken(&self) -> bool {
        self.taken_by.is_some()
    }

    /// Returns the asking session if this query made it the owner of a transcript row, or confirmed
    /// it as the owner.
    pub fn claimant(&self) -> Option<SessionKey> {
        (self.claims && !self.is_taken()).then_some(SessionKey(self.session))
    }

    /// Returns the hash of the id of the other session that owns the transcript row, if there is
    /// one.
    pub fn owner(&self) -> Option<String> {
        self.taken_by.map(to_hex)
    }
}

/// The session that owns each transcript row, according to the journal and to the current import,
/// so that copied rows count only once. The default value has no journal, and knows only the owners
/// that are added to it.
#[derive(Default)]
pub struct RowOwners<'r> {
    journal: Option<Journal<'r>>,
    /// The hours for which the owners of transcript rows have been loaded. The journal files those
    /// owners by the hour of each row's time.
    loaded: HashSet<i32, RandomState>,
    /// The session that owns each known transcript row. If two clones have recorded different
    /// owners, this holds the one with the lesser hash.
    owners: HashMap<Key, Key, RandomState>,
    /// The further owners, besides the one in `owners`, of transcript rows that two clones have
    /// assigned to different sessions.
    other_owners: HashSet<(Key, Key)>,
    /// The transcript rows that this import has assigned to a session and that the journal lacks,
    /// by session and by the hour of the row's time.
    claimed: BTreeMap<(Key, i32), Vec<Key>>,
}

impl<'r> RowOwners<'r> {
    pub fn new(journal: Journal<'r>) -> Self {
        Self { journal: Some(journal), ..Self::default() }
    }

    /// Adds to a journal commit the transcript rows that the given sessions have newly come to own.
    /// The rows of other sessions are dropped, since no archived run holds them.
    pub fn write(self, sessions: &HashSet<SessionKey>, writer: &mut Writer<'_>) -> Result<()> {
        for ((session, hour), rows) in self.claimed {
            if !sessions.contains(&SessionKey(session)) {
                continue;
            }
            let folder = folder_of(hour);
            for rows in rows.chunks(ROWS_PER_FILE) {
                let body: String = rows.iter().map(|row| to_hex(*row) + "\n").collect();
                let text = Document::render(&Owner { session: to_hex(session) }, &body)?;
                writer.add(Record { path: format!("{folder}/{}.md", hash::of(&[&text])), text })?;
            }
        }
        Ok(())
    }

    /// Answers a query about which session owns a transcript row. If the row has no owner and the
    /// query asks to own it, the asking session becomes the owner.
    pub fn answer(&mut self, query: RowQuery) -> Result<RowQuery> {
        let RowQuery { row, session, hour, claims, .. } = query;
        self.load(hour)?;
        let taken_by = match self.owners.entry(row) {
            Entry::Occupied(owner) => Some(*owner.get())
                .filter(|&owner| owner != session && !self.other_owners.contains(&(row, session))),
            Entry::Vacant(free) if claims => {
                free.insert(session);
                if self.journal.is_some() {
                    self.claimed.entry((session, hour)).or_default().push(row);
                }
                None
            }
            Entry::Vacant(_) => None,
        };
        Ok(RowQuery { taken_by, ..query })
    }

    /// Repeats a transcript reader's queries about the owners of rows, and tells whether each gets
    /// the answer that the reader got. It stops at the first that does not, so it assigns only the
    /// rows that reading the transcript again would.
    pub fn confirm(&mut self, queries: &[RowQuery]) -> bool {
        queries.iter().all(|query| match self.answer(*query) {
            Ok(answer) => answer.taken_by == query.taken_by,
            Err(_) => {
                // The new reading has to meet the same error, so that it can report it.
                self.loaded.remove(&query.hour);
                false
            }
        })
    }

    /// Loads from the journal the owners of the transcript rows whose times fall in one hour,
    /// unless they are loaded already. A file that cannot be read gives an error once, and the
    /// other files still count.
    fn load(&mut self, hour: i32) -> Result<()> {
        let Some(Journal { repo, tree, .. }) = self.journal else { return Ok(()) };
        if !self.loaded.insert(hour) {
            return Ok(());
        }
        let folder = folder_of(hour);
        let mut result = Ok(());
        for (name, entry) in repo.folder_at(tree, &folder)?.iter() {
            let path = place(&format!("{folder}/{name}"));
            let file = repo.blob(entry.oid).and_then(|bytes| Document::parse(&path, bytes));
            result = result.and(file.and_then(|file| self.add_file(&file)));
        }
        result
    }

    fn add_file(&mut self, file: &Document) -> Result<()> {
        let Owner { session } = file.data()?;
        let session = from_hex(&session).ok_or_else(|| file.error_at("session", "not a hash"))?;
        for row in file.body().lines().filter_map(from_hex) {
            let owner = self.owners.entry(row).or_insert(session);
            if *owner != session {
                self.other_owners.insert((row, session.max(*owner)));
                *owner = session.min(*owner);
            }
        }
        Ok(())
    }
}

impl RowClaims for RowOwners<'_> {
    fn is_taken(&mut self, row: &RowId<'_>) -> Result<bool> {
        Ok(self.answer(RowQuery::new(row, false))?.is_taken())
    }

    fn owner(&self, row: &RowId<'_>) -> Option<String> {
        self.owners.get(&row_key(row)).map(|&session| to_hex(session))
    }

    fn claim(&mut self, row: &RowId<'_>) -> Result<bool> {
        Ok(!self.answer(RowQuery::new(row, true))?.is_taken())
    }
}

fn folder_of(hour: i32) -> String {
    let start = Timestamp::from_second(i64::from(hour) * SECONDS_PER_HOUR);
    start.unwrap_or(Timestamp::MIN).strftime("rows/%Y-%m/%d/%H").to_string()
}

fn row_key(row: &RowId<'_>) -> Key {
    key_of(&[row.id, " ", &row.time.as_millisecond().to_string()].concat())
}

fn key_of(id: &str) -> Key {
    hash::number(&[id])
}

fn to_hex(key: Key) -> String {
    format!("{key:016x}")
}

fn from_hex(text: &str) -> Option<Key> {
    Key::from_str_radix(text, 16).ok()
}
