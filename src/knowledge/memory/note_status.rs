//! Decides whether a note is still in force, or is superseded, expired or stale.

use std::collections::HashMap;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::Note;
use crate::base::git::Snapshot;
use crate::base::{Error, text};

/// Whether agents still get a note, and if they do not, why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum NoteStatus {
    InForce,
    Superseded {
        by: String,
    },
    Expired,
    /// A file that the note cites is gone, so a person has to say whether the note is still true.
    Stale {
        missing: String,
    },
}

/// Works out the status of each note from the other notes, the files and the time.
pub struct NoteStatuses<'a> {
    files: &'a Snapshot<'a>,
    /// The notes that supersede others, by the id that they supersede. A note that has itself
    /// lapsed still counts, since that does not make the note that it replaced true again.
    successors: HashMap<&'a str, Vec<&'a Note>>,
    now: Timestamp,
}

impl<'a> NoteStatuses<'a> {
    /// Prepares to work out statuses as of now. `notes` must include every visible note that
    /// supersedes another.
    pub fn new(files: &'a Snapshot<'a>, notes: &'a [Note]) -> Self {
        let mut successors: HashMap<_, Vec<_>> = HashMap::new();
        for note in notes {
            for id in note.superseded_ids() {
                successors.entry(id).or_default().push(note);
            }
        }
        Self { files, successors, now: Timestamp::now() }
    }

    /// Works out expiry as of a given time, in place of the current time.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    pub fn of(&self, note: &Note) -> NoteStatus {
        let mut successors = self.successors.get(note.id.as_str()).into_iter().flatten();
        if let Some(later) = successors.find(|it| it.id != note.id && it.scope.reaches(&note.scope))
        {
            return NoteStatus::Superseded { by: later.id.clone() };
        }
        if note.about.expires.is_some_and(|expires| expires <= self.now) {
            return NoteStatus::Expired;
        }
        missing_file(self.files, &note.about.files).map_or(NoteStatus::InForce, |missing| {
            NoteStatus::Stale { missing: missing.to_owned() }
        })
    }
}

/// Returns the first cited file that does not exist. A citation may end in `:LINE` or `#PART`.
pub fn missing_file<'c>(files: &Snapshot<'_>, cited: &'c [String]) -> Option<&'c str> {
    let is_there = |cited: &str| {
        let bare = cited.split([':', '#']).next().unwrap_or(cited);
        [cited, bare].iter().any(|path| files.exists(path) == Ok(true))
    };
    cited.iter().map(String::as_str).find(|cited| !is_there(cited))
}

impl Note {
    /// Lists the ids of the notes that this note supersedes. A person may have written a file's
    /// path in place of an id.
    pub fn superseded_ids(&self) -> impl Iterator<Item = &str> {
        let names = self.about.supersedes.iter().filter_map(|typed| typed.rsplit('/').next());
        names.map(|name| name.trim_end_matches(".md"))
    }
}

impl NoteStatus {
    /// Tells whether a note is superseded or expired, which leaves nothing for a person to decide.
    pub fn has_lapsed(&self) -> bool {
        matches!(self, Self::Superseded { .. } | Self::Expired)
    }

    /// Returns the warning for a stale note, which a person has to correct or forget. Other
    /// statuses give `None`.
    pub fn warning(&self, note: &Note) -> Option<Error> {
        matches!(self, Self::Stale { .. }).then(|| {
            Error::new(format!("this note is {self}, so no agent gets it"))
                .at(&note.path, note.line)
                .hint(format!(
                    "correct its `files`, or run `penta memory forget {}`",
                    text::shell_word(&note.id)
                ))
        })
    }
}

impl fmt::Display for NoteStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InForce => f.write_str("in force"),
            Self::Superseded { by } => write!(f, "superseded by {by}"),
            Self::Expired => f.write_str("expired"),
            Self::Stale { missing } => write!(f, "stale: {} is missing", text::code(missing, 200)),
        }
    }
}
