//! Streams the sessions of a host's database as lines of JSON, for import to read like a file.

use std::io::{self, Cursor, Read};

/// A reader whose lines are generated on demand, so that only one line is in memory and none is
/// written to disk.
pub struct Lines<I> {
    rest: I,
    line: Cursor<String>,
}

impl<I> Lines<I> {
    pub fn new(lines: I) -> Self {
        Self { rest: lines, line: Cursor::default() }
    }
}

impl<I: Iterator<Item = io::Result<String>>> Read for Lines<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64
            && let Some(line) = self.rest.next()
        {
            self.line = Cursor::new(line? + "\n");
        }
        self.line.read(buffer)
    }
}
