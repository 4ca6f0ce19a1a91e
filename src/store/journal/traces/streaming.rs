//! Reads a trace one step at a time, so that a very long run never has to fit in memory whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use flate2::read::GzDecoder;

use super::{MAX_TRACE, TraceName, Traces};
use crate::base::trace::{Run, Step};
use crate::base::{Result, hash};
use crate::store::journal::RunRecord;

/// The size from which a trace is decompressed twice, to check it and to parse it, and not held in
/// memory.
const LARGE_TRACE: u64 = 2 << 20;

impl Traces {
    /// Reads a run's full trace as [`Self::load`] does, but applies `shorten` to each step.
    pub fn load_shortened(
        &self,
        record: &RunRecord,
        shorten: impl Fn(&mut Step),
    ) -> Result<Option<Run>> {
        let streamed = |name: TraceName| read_large(File::open(self.path(&name))?, &name, &shorten);
        if let Some(Ok(Some(run))) = TraceName::of(record).map(streamed) {
            return Ok(Some(run));
        }
        // This also gives the right error for a trace that could not be streamed.
        let mut run = self.load(record)?;
        run.iter_mut().flat_map(|run| &mut run.steps).for_each(shorten);
        Ok(run)
    }
}

/// Reads a large trace. Returns `None` if the trace is small, or does not match its hash.
fn read_large(
    mut file: File,
    name: &TraceName,
    shorten: impl Fn(&mut Step),
) -> io::Result<Option<Run>> {
    // A gzip file ends with the size of its content.
    let mut size = [0; 4];
    file.seek(SeekFrom::End(-4))?;
    file.read_exact(&mut size)?;
    let size = u64::from(u32::from_le_bytes(size));
    if size < LARGE_TRACE || hash::with_stream(&[], size, content(&file)?)? != name.hash {
        return Ok(None);
    }
    let mut lines = content(&file)?.lines();
    let header = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())?;
    let mut steps = Vec::new();
    for line in lines {
        let mut step = serde_json::from_str(&line?)?;
        shorten(&mut step);
        steps.push(step);
    }
    Ok(Some(Run { header, steps }))
}

/// Decompresses a file from its start.
fn content(mut file: &File) -> io::Result<impl BufRead> {
    file.rewind()?;
    Ok(BufReader::new(GzDecoder::new(file).take(MAX_TRACE)))
}
