//! Stores full traces: one compressed file in the run format for each revision of a run.
//!
//! Traces stay on this machine unless the settings name a [`SharedTraces`] store, which is a folder
//! or an S3-compatible [`bucket`].

mod bucket;
mod packed;
mod shared;
mod streaming;

use std::fmt;
use std::io::Read;
use std::path::PathBuf;

use flate2::read::GzDecoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use packed::PackedTrace;
pub use shared::SharedTraces;

use super::RunRecord;
use crate::base::git::Repo;
use crate::base::trace::{Run, RunId};
use crate::base::{Error, Result, files, hash};

/// The most bytes of a trace that are downloaded or decompressed.
const MAX_TRACE: u64 = 1 << 30;

/// The file name of a trace. It consists of two hashes, so it is safe to use in a path even if it
/// came from a remote.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TraceName {
    pub run: RunId,
    hash: String,
}

/// The folder on this machine that holds the full traces of runs.
pub struct Traces {
    folder: PathBuf,
}

/// The name, size and age of a trace file on this machine.
pub struct LocalTrace {
    pub name: TraceName,
    pub size: u64,
    pub written: Timestamp,
}

impl Traces {
    pub fn of(repo: &Repo) -> Self {
        Self { folder: repo.local_dir().join("traces") }
    }

    /// Tells whether a trace is on this machine.
    pub fn has(&self, name: &TraceName) -> bool {
        // A power cut can leave a renamed file empty.
        self.path(name).metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Saves a trace that has been redacted again, under the hash of its new content.
    pub fn save_run(&self, id: &RunId, run: &Run) -> Result<()> {
        let name = TraceName { run: id.clone(), hash: hash_of(run)? };
        PackedTrace::new(self.path(&name), run.to_lines()?.as_bytes())?.save()
    }

    /// Reads a run's full trace, or returns `None` if it is not on this machine. A damaged trace is
    /// deleted, so that the next import can restore it.
    pub fn load(&self, record: &RunRecord) -> Result<Option<Run>> {
        let Some(name) = TraceName::of(record) else { return Ok(None) };
        let Some(packed) = self.packed(&name)? else { return Ok(None) };
        match name.text(&packed) {
            Ok(text) => name.read(&text).map(Some),
            Err(damaged) => {
                self.remove(&name)?;
                Err(damaged)
            }
        }
    }

    /// Reads the compressed bytes of a trace, or returns `None` if it is not on this machine.
    pub fn packed(&self, name: &TraceName) -> Result<Option<Vec<u8>>> {
        files::read(&self.path(name))
    }

    pub fn remove(&self, name: &TraceName) -> Result<()> {
        files::remove(&self.path(name)).map(drop)
    }

    pub fn all(&self) -> Vec<LocalTrace> {
        let kept = |entry: walkdir::DirEntry| {
            let name = TraceName::parse(entry.file_name().to_str()?)?;
            let file = entry.metadata().ok()?;
            Some(LocalTrace {
                name,
                size: file.len(),
                written: file.modified().ok()?.try_into().ok()?,
            })
        };
        walkdir::WalkDir::new(&self.folder).into_iter().flatten().filter_map(kept).collect()
    }

    fn path(&self, name: &TraceName) -> PathBuf {
        self.folder.join(&name.run.as_str()[..2]).join(name.to_string())
    }
}

/// Returns the hash by which a run's record names this trace.
pub fn hash_of(run: &Run) -> Result<String> {
    Ok(hash::of(&[&run.to_lines()?]))
}

impl TraceName {
    pub fn of(record: &RunRecord) -> Option<Self> {
        hash::is_hash(&record.trace)
            .then(|| Self { run: record.id.clone(), hash: record.trace.clone() })
    }

    fn parse(file: &str) -> Option<Self> {
        let (run, hash) = file.strip_suffix(".jsonl.gz")?.split_once('.')?;
        Some(Self { run: run.parse().ok()?, hash: hash::is_hash(hash).then(|| hash.to_owned())? })
    }

    fn unpack(&self, packed: &[u8]) -> Result<Run> {
        self.read(&self.text(packed)?)
    }

    /// Parses a trace whose hash has been checked. Some version of penta wrote such a text, so a
    /// failure means that the format is newer.
    fn read(&self, text: &str) -> Result<Run> {
        Run::from_lines(text).map_err(|_| {
            Error::new(format!("the trace of run {} is in a newer format", self.run.short()))
                .hint("upgrade penta")
        })
    }

    /// Decompresses a trace, and checks it against the hash in its name.
    fn text(&self, packed: &[u8]) -> Result<String> {
        let mut text = String::new();
        if GzDecoder::new(packed).take(MAX_TRACE).read_to_string(&mut text).is_err()
            || hash::of(&[&text]) != self.hash
        {
            let error = Error::new(format!("the trace of run {} is damaged", self.run.short()));
            return Err(error.hint("import its transcript again to restore it"));
        }
        Ok(text)
    }
}

impl fmt::Display for TraceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.jsonl.gz", self.run, self.hash)
    }
}
