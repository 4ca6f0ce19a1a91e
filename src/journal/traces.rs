//! Full traces, which stay on this machine: one compressed file in the run format per revision.

use std::io::{Read, Write};
use std::path::PathBuf;

use flate2::{Compression, read::GzDecoder, write::GzEncoder};

use super::{Archived, RunRecord};
use crate::git::Repo;
use crate::kit::{Context, Error, Result, files, hash};
use crate::trace::Run;

pub struct Traces {
    folder: PathBuf,
}

impl Traces {
    pub fn of(repo: &Repo) -> Self {
        Self { folder: repo.local_dir().join("traces") }
    }

    /// Keeps a run's trace, unless it is here already.
    pub fn save(&self, run: &Archived) -> Result<()> {
        let Some(path) = self.path(&run.record) else { return Ok(()) };
        // A power cut can leave a renamed file empty.
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
        let packed = encoder.write_all(run.trace.as_bytes()).and_then(|()| encoder.finish());
        files::replace_unsynced(&path, &packed.could_not("compress a trace")?)
    }

    /// The full run, if its trace is on this machine.
    pub fn load(&self, record: &RunRecord) -> Result<Option<Run>> {
        let Some(path) = self.path(record) else { return Ok(None) };
        let Some(packed) = files::read(&path)? else { return Ok(None) };
        let mut text = String::new();
        if GzDecoder::new(&packed[..]).read_to_string(&mut text).is_err()
            || hash::of(&[&text]) != record.trace
        {
            return Err(Error::new("this trace is damaged, so the run's digest is used instead")
                .in_file(path.display())
                .hint("delete the file, and import the run's transcript again"));
        }
        Run::from_lines(&text).map(Some).map_err(|error| error.in_file(path.display()))
    }

    /// `None` if the record, which may come from anyone, names something that is no hash.
    fn path(&self, RunRecord { id, trace, .. }: &RunRecord) -> Option<PathBuf> {
        hash::is_hash(trace)
            .then(|| self.folder.join(&id.as_str()[..2]).join(format!("{id}.{trace}.jsonl.gz")))
    }
}
