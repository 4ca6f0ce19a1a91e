//! Works out a run's current state from all the journal files about it. Every clone reaches the
//! same answer, whatever order the files arrived in.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::record::{MARKS, Mark, RUNS, RunRecord, Tombstone};
use crate::base::document::Document;
use crate::base::git::Oid;
use crate::base::trace::outcome::Basis;
use crate::base::trace::{Outcome, OutcomeSource, RunId};
use crate::base::{Error, Result};

/// The unparsed journal files about one run, each as its path, blob id and bytes. Parsing them
/// needs no repository, so it can be done on any thread.
pub struct RawHistory {
    pub(super) id: RunId,
    pub(super) files: Vec<(String, Oid, Vec<u8>)>,
}

/// The parsed content of a journal file, with the hashes that identify the file.
#[derive(Debug, Clone)]
pub struct Stored<T> {
    pub data: T,
    /// The hash of the journal file's original content, as its name gives it.
    pub hash: String,
    pub blob: Oid,
}

/// All the journal files about one run: its revisions, the verdicts marked on it, and the
/// tombstones that say it was forgotten.
#[derive(Debug, Clone)]
pub struct History {
    pub id: RunId,
    pub revisions: Vec<Stored<RunRecord>>,
    pub marks: Vec<Stored<Mark>>,
    pub tombstones: Vec<Stored<Tombstone>>,
    /// The errors of the run's files that could not be read. Its other files still count.
    pub damaged: Vec<Error>,
}

/// The current state of a run: the revision that counts, and any verdict on the run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunState {
    /// The record of the run's current revision. If a person or a gate has marked a verdict on the
    /// run, that verdict replaces the recorded outcome.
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

    /// Returns the revision of the run that counts. Only the revisions with the greatest
    /// [`RunRecord::authority`] compete. Among those that no other of them supersedes, a finished
    /// revision wins, then the longest, and then the one with the greatest hash.
    pub fn winner(&self) -> Option<&Stored<RunRecord>> {
        let greatest = self.revisions.iter().map(|it| it.data.authority()).max()?;
        let competing = self.revisions.iter().filter(move |it| it.data.authority() == greatest);
        not_superseded(competing, |record| &record.supersedes)
            .max_by_key(|it| (it.data.progress(), &it.hash))
    }

    /// Returns the run's current state, or `None` if the run is unknown or forgotten.
    pub fn state(&self) -> Option<RunState> {
        let winner = self.winner().filter(|_| self.tombstones.is_empty())?;
        // A person's mark overrides a gate's. Of two people who did not see each other's marks, the
        // later one wins.
        let mark = not_superseded(self.marks.iter(), |mark| &mark.supersedes)
            .max_by_key(|it| (!it.data.gate, it.data.at, &it.hash));
        let mark =
            mark.filter(|it| !it.data.gate || winner.data.outcome_source != OutcomeSource::Stated);
        let mut record = winner.data.clone();
        if let Some(mark) = mark {
            record.outcome = mark.data.outcome;
            record.outcome_source =
                if mark.data.gate { OutcomeSource::Gate } else { OutcomeSource::Mark };
            let basis = if mark.data.gate { Basis::Gate } else { Basis::Mark };
            record.outcome_basis = Some(basis.word().to_owned());
        } else if record.outcome_source == OutcomeSource::Stated {
            record.outcome_basis = Some(Basis::Stated.word().to_owned());
        }
        Some(RunState { record, mark: mark.map(|mark| mark.data.clone()), blob: winner.blob })
    }
}

fn not_superseded<'a, T: 'a>(
    all: impl Iterator<Item = &'a Stored<T>> + Clone,
    supersedes: fn(&T) -> &Vec<String>,
) -> impl Iterator<Item = &'a Stored<T>> {
    let superseded: HashSet<_> = all.clone().flat_map(|it| supersedes(&it.data)).collect();
    all.filter(move |it| !superseded.contains(&it.hash))
}

impl RunRecord {
    /// Returns how far this revision can be trusted, whatever its length: whether it was read from
    /// the run's own transcript, and the version of its reader. A greater value is trusted more.
    pub fn authority(&self) -> (bool, u32) {
        (!self.partial, self.reader)
    }

    /// Returns how far the run had got in this revision: whether it had finished, and its number of
    /// steps. A greater value is further along.
    pub fn progress(&self) -> (bool, usize) {
        (self.finished, self.steps)
    }

    pub fn ended(&self) -> Option<Timestamp> {
        let duration = Duration::from_millis(self.duration_ms.unwrap_or(0));
        self.started.map(|started| started.checked_add(duration).unwrap_or(started))
    }

    /// Tells whether two revisions of a run are equal, apart from which revisions they supersede.
    pub fn is_same_reading(&self, other: &Self) -> bool {
        *self == Self { supersedes: self.supersedes.clone(), ..other.clone() }
    }

    /// Tells whether the run's outcome rests on something other than the agent's own account.
    pub fn is_verified(&self) -> bool {
        self.outcome_source.is_verified(self.outcome_basis.as_deref())
    }

    /// Tells whether the run's success or failure rests only on what the agent itself reported.
    pub fn is_unverified(&self) -> bool {
        self.outcome != Outcome::Unknown && !self.is_verified()
    }
}
