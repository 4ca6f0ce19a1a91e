//! Captures a command's output stream in bounded memory, by keeping its start and its end.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Instant;

use crate::base::text;

/// The most bytes that are kept of one output stream. Output that was cut is longer than this
/// limit, because of the marker that is inserted at the cut.
pub const MAX_OUTPUT: usize = 4 << 20;
const HALF: usize = MAX_OUTPUT / 2;

/// An output stream that a background thread is reading into memory.
pub struct Capture {
    kept: SharedBuffer,
    /// A channel that signals the end of a command's output stream by disconnecting. It carries no
    /// messages.
    reading: mpsc::Receiver<()>,
}

#[derive(Clone, Default)]
struct SharedBuffer(Arc<Mutex<HeadAndTail>>);

#[derive(Default)]
struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    size: usize,
}

impl Capture {
    pub fn start(stream: Option<impl Read + Send + 'static>) -> Self {
        let kept = SharedBuffer::default();
        let (reader, reading) = mpsc::channel();
        let mut sink = kept.clone();
        thread::spawn(move || {
            stream.and_then(|mut stream| io::copy(&mut stream, &mut sink).ok());
            drop(reader);
        });
        Self { kept, reading }
    }

    /// Waits until the stream ends or the deadline `until` passes, and returns the text read so
    /// far.
    pub fn finish(self, until: Instant) -> String {
        self.reading.recv_timeout(until.saturating_duration_since(Instant::now())).ok();
        let HeadAndTail { mut head, tail, size } =
            std::mem::take(&mut *self.kept.0.lock().unwrap_or_else(PoisonError::into_inner));
        if size > MAX_OUTPUT {
            head.extend(format!("\n[cut from {size} bytes]\n").bytes());
        }
        head.extend(tail);
        text::decode(&head).into_owned()
    }
}

impl Write for SharedBuffer {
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
