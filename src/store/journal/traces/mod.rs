//! Full traces: one compressed file in the run format for each revision of a run. They stay on
//! this machine unless the settings name a [`Shared`] store.

mod bucket;
mod shared;

use std::fmt;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use jiff::Timestamp;

pub use shared::Shared;

use super::{Archived, RunRecord};
use crate::base::files::Replacement;
use crate::base::git::Repo;
use crate::base::trace::{Run, RunId};
use crate::base::{Context, Error, Result, files, hash};

/// The most that a trace is downloaded or unpacked to.
const MAX_TRACE: u64 = 1 << 30;

/// A trace's file name. It is made of two hashes, so it is safe whoever supplied it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub run: RunId,
    hash: String,
}

pub struct Traces {
    folder: PathBuf,
}

/// A trace on this machine.
pub struct Kept {
    pub name: Name,
    pub size: u64,
    pub written: Timestamp,
}

impl Traces {
    pub fn of(repo: &Repo) -> Self {
        Self { folder: repo.local_dir().join("traces") }
    }

    /// Keeps a run's trace, unless it is here already.
    pub fn save(&self, run: &mut Archived) -> Result<()> {
        let Some(path) = Name::of(&run.record).map(|name| self.path(&name)) else { return Ok(()) };
        // A power cut can leave a renamed file empty.
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        write_packed(&path, run.trace.read()?)
    }

    /// Keeps a trace that has been redacted again, under the name that [`hash_of`] gives it.
    pub fn save_run(&self, id: &RunId, run: &Run) -> Result<()> {
        let name = Name { run: id.clone(), hash: hash_of(run)? };
        write_packed(&self.path(&name), run.to_lines()?.as_bytes())
    }

    /// The full run, if its trace is on this machine. A damaged one is removed, so that the
    /// next import can put it back.
    pub fn load(&self, record: &RunRecord) -> Result<Option<Run>> {
        let Some(name) = Name::of(record) else { return Ok(None) };
        let Some(packed) = self.packed(&name)? else { return Ok(None) };
        let text = name.text(&packed).or_else(|error| self.remove(&name).and(Err(error)))?;
        name.read(&text).map(Some)
    }

    pub fn packed(&self, name: &Name) -> Result<Option<Vec<u8>>> {
        files::read(&self.path(name))
    }

    pub fn remove(&self, name: &Name) -> Result<()> {
        files::remove(&self.path(name)).map(drop)
    }

    pub fn all(&self) -> Vec<Kept> {
        let kept = |entry: walkdir::DirEntry| {
            let (name, file) = (Name::parse(entry.file_name().to_str()?)?, entry.metadata().ok()?);
            Some(Kept { name, size: file.len(), written: file.modified().ok()?.try_into().ok()? })
        };
        walkdir::WalkDir::new(&self.folder).into_iter().flatten().filter_map(kept).collect()
    }

    fn path(&self, name: &Name) -> PathBuf {
        self.folder.join(&name.run.as_str()[..2]).join(name.to_string())
    }
}

/// Returns the hash by which a run's record names this trace.
pub fn hash_of(run: &Run) -> Result<String> {
    Ok(hash::of(&[&run.to_lines()?]))
}

fn write_packed(path: &Path, mut text: impl Read) -> Result<()> {
    let file = Replacement::private(path)?;
    let mut encoder = GzEncoder::new(BufWriter::new(file.as_file()), Compression::new(2));
    let packed = io::copy(&mut text, &mut encoder).and_then(|_| encoder.finish());
    packed.and_then(|mut rest| rest.flush()).could_not(format_args!("write {}", path.display()))?;
    file.finish(false)
}

impl Name {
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

    /// The text is whole, so it is what some version of penta wrote.
    fn read(&self, text: &str) -> Result<Run> {
        Run::from_lines(text).map_err(|_| {
            Error::new(format!("the trace of run {} is in a newer format", self.run.short()))
                .hint("upgrade penta")
        })
    }

    /// Unpacks a trace, and holds it to the hash in its name.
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

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.jsonl.gz", self.run, self.hash)
    }
}
