//! Collects JSON Lines of any length, in memory at first and in a temporary file once they grow
//! large.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use serde::Serialize;
use tempfile::SpooledTempFile;

use crate::base::{Context, Result, hash};

/// How many bytes of lines are held in memory before they move to a temporary file.
const IN_MEMORY: usize = 16 << 20;
/// The words that follow "could not" in an error about the temporary file.
const STORE_RUN: &str = "keep a long run in the temporary folder";

/// A buffer of JSON Lines that moves to a temporary file when it grows large.
pub struct Lines(BufWriter<SpooledTempFile>);

impl Default for Lines {
    fn default() -> Self {
        Self(BufWriter::new(SpooledTempFile::new(IN_MEMORY)))
    }
}

impl Lines {
    /// Starts a buffer of JSON Lines, with `first` as its first line.
    pub fn of(first: &impl Serialize) -> Result<Self> {
        let mut lines = Self::default();
        lines.push(first)?;
        Ok(lines)
    }

    pub fn push(&mut self, row: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, row).could_not(STORE_RUN)?;
        self.0.write_all(b"\n").could_not(STORE_RUN)
    }

    /// Adds a row that is already JSON text. Its line breaks are dropped, since in JSON they can
    /// only be spacing.
    pub fn push_json(&mut self, row: &str) -> Result<()> {
        let mut parts = row.split('\n').chain(["\n"]);
        parts.try_for_each(|part| self.0.write_all(part.as_bytes())).could_not(STORE_RUN)
    }

    /// Returns the hash that [`hash::of`] would give for `parts` followed by the buffer's whole
    /// text.
    pub fn hash_after(&mut self, parts: &[&str]) -> Result<String> {
        let length = self.0.seek(io::SeekFrom::End(0)).could_not(STORE_RUN)?;
        hash::with_stream(parts, length, self.read()?).could_not(STORE_RUN)
    }

    /// Returns a reader for the buffered JSON Lines from their start. No line may be added
    /// afterwards.
    pub fn read(&mut self) -> Result<impl BufRead> {
        self.0.rewind().could_not(STORE_RUN)?;
        Ok(BufReader::new(self.0.get_mut()))
    }
}
