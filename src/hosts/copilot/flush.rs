//! Waits for Copilot CLI to write its transcript.
//!
//! It keeps events in memory until none has come for about a tenth of a second. So when a hook
//! starts, the file may lack a whole turn. The start of a hook is an event too, and once that is in
//! the file, all earlier ones are.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

const LONGEST_WAIT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(20);
/// How many bytes are read from the end of a transcript. A row has its time near its end.
const TAIL: u64 = 512;

/// Waits until a transcript has the events up to `time`, or until that has taken too long.
pub fn wait_until(transcript: &Path, time: Timestamp) {
    let start = Instant::now();
    while last_time(transcript).is_none_or(|last| last < time) && start.elapsed() < LONGEST_WAIT {
        std::thread::sleep(PAUSE);
    }
}

fn last_time(transcript: &Path) -> Option<Timestamp> {
    let mut file = File::open(transcript).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL))).ok()?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail).ok()?;
    let tail = String::from_utf8_lossy(&tail);
    tail.rsplit_once(r#""timestamp":""#)?.1.split_once('"')?.0.parse().ok()
}
