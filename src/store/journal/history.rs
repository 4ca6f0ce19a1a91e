//! From all the files about a run to what the run is. Every clone reaches the same answer,
//! whatever order the files arrived in.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::record::{MARKS, Mark, RUNS, RunRecord, Tombstone};
use crate::base::document::Document;
use crate::base::git::Oid;
use crate::base::trace::{Outcome, OutcomeSource, RunId};
use crate::base::{Error, Result};

/// Files as paths, blobs and bytes. Parsing them needs no repository, so threads can share it.
pub struct RawHistory {
    pub(super) id: RunId,
    pub(super) files: Vec<(String, Oid, Vec<u8>)>,
}

#[derive(Debug, Clone)]
pub struct Stored<T> {
    pub data: T,
    /// The content hash in the file's name.
    pub hash: String,
    pub blob: Oid,
}

#[derive(Debug, Clone)]
pub struct History {
    pub id: RunId,
    pub revisions: Vec<Stored<RunRecord>>,
    pub marks: Vec<Stored<Mark>>,
    pub tombstones: Vec<Stored<Tombstone>>,
    /// Files that could not be read. The others still count.
    pub damaged: Vec<Error>,
}

/// A run as it stands: its winning revision, and any verdict on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunState {
    /// With the mark's outcome in place of the recorded one.
    pub record: RunRecord,
    pub mark: Option<Mark>,
    pub blob: Oid,
}

impl RawHistory {
    pub fn parse(self) -> History {
        let mut history = History {
            id: self.id,
            revisions: vec![],
            marks: vec![],
            tombstones: vec![],
            damaged: vec![],
        };
        for (path, blob, bytes) in self.files {
            if let Err(error) = history.add(&path, blob, bytes) {
                history.damaged.push(error);
            }
        }
        history
    }
}

impl History {
    fn add(&mut self, path: &str, blob: Oid, bytes: Vec<u8>) -> Result<()> {
        let file = Document::parse(&super::place(path), bytes)?;
        let hash = path.rsplit('.').nth(1).unwrap_or_default().to_owned();
        match path.split('/').next() {
            Some(RUNS) => {
                let data: RunRecord = file.data()?;
                if data.id != self.id {
                    return Err(file.error_at("id", "the id is not the one in the file's name"));
                }
                self.revisions.push(Stored { data, hash, blob });
            }
            Some(MARKS) => self.marks.push(Stored { data: file.data()?, hash, blob }),
            _ => self.tombstones.push(Stored { data: file.data()?, hash, blob }),
        }
        Ok(())
    }

    /// Of the revisions that nothing supersedes: finished wins, then most steps, then the greatest hash.
    pub fn winner(&self) -> Option<&Stored<RunRecord>> {
        standing(&self.revisions, |record| &record.supersedes)
            .max_by_key(|it| (it.data.progress(), &it.hash))
    }

    /// The run, unless it is unknown or forgotten.
    pub fn state(&self) -> Option<RunState> {
        let winner = self.winner().filter(|_| self.tombstones.is_empty())?;
        // Two people marked it without seeing each other's mark: the later word stands.
        let mark = standing(&self.marks, |mark| &mark.supersedes)
            .max_by_key(|it| (!it.data.gate, it.data.at, &it.hash));
        let mark =
            mark.filter(|it| !it.data.gate || winner.data.outcome_source != OutcomeSource::Stated);
        let mut record = winner.data.clone();
        if let Some(mark) = mark {
            (record.outcome, record.outcome_source) = (
                mark.data.outcome,
                if mark.data.gate { OutcomeSource::Gate } else { OutcomeSource::Mark },
            );
        }
        Some(RunState { record, mark: mark.map(|mark| mark.data.clone()), blob: winner.blob })
    }
}

fn standing<T>(
    all: &[Stored<T>],
    supersedes: fn(&T) -> &Vec<String>,
) -> impl Iterator<Item = &Stored<T>> {
    all.iter().filter(move |it| !all.iter().any(|other| supersedes(&other.data).contains(&it.hash)))
}

impl RunRecord {
    /// How far the run had got when this revision was read.
    pub fn progress(&self) -> (bool, usize) {
        (self.finished, self.steps)
    }

    pub fn ended(&self) -> Option<Timestamp> {
        let duration = Duration::from_millis(self.duration_ms.unwrap_or(0));
        self.started.map(|started| started.checked_add(duration).unwrap_or(started))
    }

    /// Whether two revisions say the same, apart from what they supersede.
    pub fn is_same_reading(&self, other: &Self) -> bool {
        *self == Self { supersedes: self.supersedes.clone(), ..other.clone() }
    }

    /// Whether the outcome counts as a success or failure only on the agent's own account.
    pub fn is_unverified(&self) -> bool {
        self.outcome != Outcome::Unknown && !self.outcome_source.is_verified()
    }
}
