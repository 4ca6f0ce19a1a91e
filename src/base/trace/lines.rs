//! JSON Lines of any length. They move to a nameless file once they would weigh on memory.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use serde::Serialize;
use tempfile::SpooledTempFile;

use crate::base::{Context, Result, hash};

/// Bytes.
const IN_MEMORY: usize = 16 << 20;
const KEEP: &str = "keep a long run in the temporary folder";

pub struct Lines(BufWriter<SpooledTempFile>);

impl Default for Lines {
    fn default() -> Self {
        Self(BufWriter::new(SpooledTempFile::new(IN_MEMORY)))
    }
}

impl Lines {
    pub fn of(first: &impl Serialize) -> Result<Self> {
        let mut lines = Self::default();
        lines.push(first).map(|()| lines)
    }

    pub fn push(&mut self, row: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, row).could_not(KEEP)?;
        self.0.write_all(b"\n").could_not(KEEP)
    }

    /// For a row that is JSON already, where a line break can only be spacing.
    pub fn push_json(&mut self, row: &str) -> Result<()> {
        let mut parts = row.split('\n').chain(["\n"]);
        parts.try_for_each(|part| self.0.write_all(part.as_bytes())).could_not(KEEP)
    }

    pub fn append(&mut self, other: &mut Self) -> Result<()> {
        io::copy(&mut other.read()?, &mut self.0).map(drop).could_not(KEEP)
    }

    /// What [`hash::of`] gives for `parts` with this text as one more.
    pub fn hash_after(&mut self, parts: &[&str]) -> Result<String> {
        let length = self.0.seek(io::SeekFrom::End(0)).could_not(KEEP)?;
        hash::with_stream(parts, length, self.read()?).could_not(KEEP)
    }

    /// From the start. No line is to be added afterwards.
    pub fn read(&mut self) -> Result<impl BufRead> {
        self.0.rewind().could_not(KEEP)?;
        Ok(BufReader::new(self.0.get_mut()))
    }
}
