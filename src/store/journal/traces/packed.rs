//! Compresses a run's trace, and saves it in a second step. So any thread can do the slow part,
//! before it is known whether the trace will be kept.

use std::io::{self, BufRead, Seek, Write};
use std::path::PathBuf;

use flate2::{Compression, write::GzEncoder};
use tempfile::SpooledTempFile;

use super::{TraceName, Traces};
use crate::base::files::Replacement;
use crate::base::{Context, Result};
use crate::store::journal::ArchivedRun;

/// How many bytes of a compressed trace are held in memory before they move to a temporary file.
const IN_MEMORY: usize = 8 << 20;

/// A compressed trace that has not been saved yet.
pub struct PackedTrace {
    path: PathBuf,
    content: SpooledTempFile,
    pub size: u64,
}

impl Traces {
    /// Takes the full trace out of a run, and compresses it unless this machine has it already.
    pub fn take_packed(&self, run: &mut ArchivedRun) -> Result<Option<PackedTrace>> {
        let mut lines = std::mem::take(&mut run.trace);
        match TraceName::of(&run.record) {
            Some(name) if !self.has(&name) => {
                PackedTrace::new(self.path(&name), lines.read()?).map(Some)
            }
            _ => Ok(None),
        }
    }
}

impl PackedTrace {
    pub(super) fn new(path: PathBuf, text: impl BufRead) -> Result<Self> {
        let (content, size) = compress(text).could_not("compress a run's trace")?;
        Ok(Self { path, content, size })
    }

    pub fn save(mut self) -> Result<()> {
        let file = Replacement::private(&self.path)?;
        // The buffer's size decides how many bytes are written at a time.
        let mut content = io::BufReader::with_capacity(256 << 10, &mut self.content);
        io::copy(&mut content, &mut file.as_file())
            .could_not(format_args!("write {}", self.path.display()))?;
        file.finish(false)
    }
}

/// Compresses a text with gzip. Returns the result, ready to be read, and its size.
fn compress(mut text: impl BufRead) -> io::Result<(SpooledTempFile, u64)> {
    // The next compression level takes nearly twice as long, and saves only a fifth of the size.
    let mut encoder = GzEncoder::new(SpooledTempFile::new(IN_MEMORY), Compression::fast());
    while let bytes @ [_, ..] = text.fill_buf()? {
        encoder.write_all(bytes)?;
        let read = bytes.len();
        text.consume(read);
    }
    let mut content = encoder.finish()?;
    let size = content.stream_position()?;
    content.rewind()?;
    Ok((content, size))
}
