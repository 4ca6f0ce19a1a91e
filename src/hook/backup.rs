//! Keeps a copy of a transcript while its archiving is postponed, so that no turn is lost if the host
//! deletes or rewrites the transcript. The copy is not redacted, so only its owner may read it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::tracked::Tracked;
use crate::base::files;
use crate::base::git::Repo;
use crate::store::hook_log::state;

pub const FOLDER: &str = "backups";
/// How many bytes at the end of a transcript's backup are compared with the transcript, to tell
/// whether the host has only appended to it since.
const COMPARED_BYTES: u64 = 4096;

/// The backup of one run's transcript, in case the host deletes or rewrites it. The backup exists
/// only while the archiving of the run is postponed.
pub struct Backup<'t> {
    pub path: PathBuf,
    transcript: &'t Path,
}

impl<'t> Backup<'t> {
    /// Locates the backup of a run's transcript. Returns `None` for a run that has no transcript or
    /// no id.
    pub fn of(repo: &Repo, tracked: &'t Tracked) -> Option<Self> {
        let name = state::name_for(tracked.host, tracked.run.id.as_deref()?);
        let transcript = tracked.run.transcript.as_deref()?;
        Some(Self { path: state::folder(repo, FOLDER).join(name), transcript })
    }

    /// Appends to a transcript's backup what the host has added to the transcript since. Fails if
    /// the transcript was deleted or rewritten.
    pub fn extend(&self) -> io::Result<()> {
        let mut new = self.rest_of_transcript()?;
        io::copy(&mut new, &mut files::open_private(&self.path)?).map(drop)
    }

    /// Tells whether a transcript's backup has to be archived too, because the host has deleted or
    /// rewritten the transcript.
    pub fn is_needed(&self) -> bool {
        self.path.exists() && self.rest_of_transcript().is_err()
    }

    /// Opens a run's transcript at the position where its backup ends. Fails if the transcript was
    /// deleted or rewritten.
    fn rest_of_transcript(&self) -> io::Result<File> {
        let mut transcript = File::open(self.transcript)?;
        if let Some(mut backup) = files::absent_as_none(File::open(&self.path))? {
            let end = backup.metadata()?.len();
            if bytes_before(end, &mut backup)? != bytes_before(end, &mut transcript)? {
                return Err(io::Error::other("the transcript was rewritten"));
            }
        }
        Ok(transcript)
    }
}

/// Reads the last bytes before a position in a file, and leaves the file at that position.
fn bytes_before(end: u64, file: &mut File) -> io::Result<Vec<u8>> {
    let start = file.seek(SeekFrom::Start(end.saturating_sub(COMPARED_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(end - start).read_to_end(&mut bytes)?;
    Ok(bytes)
}
