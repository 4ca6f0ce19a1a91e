//! Reading a stream of any length into bounded memory.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Instant;

/// The most that is kept of one stream. Its mark makes a text that was cut longer than this.
pub const MAX_OUTPUT: usize = 4 << 20;
const HALF: usize = MAX_OUTPUT / 2;

pub struct Capture {
    kept: Shared,
    /// Disconnects at the end of the stream.
    reading: mpsc::Receiver<()>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Ends>>);

#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    size: usize,
}

impl Capture {
    pub fn start(stream: Option<impl Read + Send + 'static>) -> Self {
        let (kept, (reader, reading)) = (Shared::default(), mpsc::channel());
        let mut sink = kept.clone();
        thread::spawn(move || {
            stream.and_then(|mut stream| io::copy(&mut stream, &mut sink).ok());
            drop(reader);
        });
        Self { kept, reading }
    }

    /// What has been read when the stream ends, or at `until`.
    pub fn finish(self, until: Instant) -> String {
        self.reading.recv_timeout(until.saturating_duration_since(Instant::now())).ok();
        let Ends { mut head, tail, size } =
            std::mem::take(&mut *self.kept.0.lock().unwrap_or_else(PoisonError::into_inner));
        if size > MAX_OUTPUT {
            head.extend(format!("\n[cut from {size} bytes]\n").bytes());
        }
        head.extend(tail);
        String::from_utf8_lossy(&head).into_owned()
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut ends = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (head, tail) = bytes.split_at(bytes.len().min(HALF - ends.head.len()));
        ends.head.extend(head);
        ends.tail.extend(tail);
        let excess = ends.tail.len().saturating_sub(HALF);
        ends.tail.drain(..excess);
        ends.size = ends.size.saturating_add(bytes.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
