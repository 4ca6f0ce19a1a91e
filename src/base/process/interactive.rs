//! A command that is talked to, a line at a time, while it runs.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::group::Group;
use super::{Finished, Job, LAST_OUTPUT, Stop};
use crate::base::{Context, Result};

/// A longer line is heard cut to this.
const MAX_LINE: u64 = 64 << 20;
/// Lines that are read ahead. Beyond them the command has to wait.
const BACKLOG: usize = 16;
const PAUSE: Duration = Duration::from_millis(50);

/// Whatever the command has started ends when this is dropped.
pub struct Dialogue {
    group: Group,
    input: Option<Sender<Vec<u8>>>,
    lines: Receiver<String>,
    stderr: Capture,
    started: Instant,
    timeout: Duration,
    exited: Option<Instant>,
}

pub enum Heard {
    Line(String),
    /// Nothing for a moment.
    Silence,
    End,
    /// Also after a [`Stop`].
    TimeUp,
}

impl Dialogue {
    /// Its stdin stays open after the job's input.
    pub fn start(job: &Job<'_>) -> Result<Self> {
        let mut group = job.start()?;
        let (stdin, stdout, stderr) = group.streams();
        let ((input, said), (heard, lines)) = (mpsc::channel(), mpsc::sync_channel(BACKLOG));
        input.send(job.input.to_vec()).ok();
        // On threads, so that a command which neither reads nor writes cannot outlast its time.
        thread::spawn(move || write(stdin?, &said));
        thread::spawn(move || read(stdout?, &heard));
        let (input, stderr, started) = (Some(input), Capture::start(stderr), Instant::now());
        Ok(Self { group, input, lines, stderr, started, timeout: job.timeout, exited: None })
    }

    /// A command need not read it.
    pub fn say(&self, line: &str) {
        self.input.as_ref().and_then(|input| input.send(format!("{line}\n").into_bytes()).ok());
    }

    /// Closes its stdin, after all that was said.
    pub fn hang_up(&mut self) {
        self.input = None;
    }

    pub fn listen(&mut self) -> Heard {
        if self.started.elapsed() >= self.timeout || Stop::is_requested() {
            return Heard::TimeUp;
        }
        match self.lines.recv_timeout(PAUSE) {
            Ok(line) => Heard::Line(line),
            Err(RecvTimeoutError::Disconnected) => Heard::End,
            // What it has started may hold its stdout open.
            Err(_) if self.exited.is_some_and(|at| at.elapsed() > LAST_OUTPUT) => Heard::End,
            Err(_) => {
                if let Ok(Some(_)) = self.group.wait(Duration::ZERO) {
                    self.exited.get_or_insert_with(Instant::now);
                }
                Heard::Silence
            }
        }
    }

    /// Kills it unless it exits within `patience`. Its stdout is not kept.
    pub fn finish(mut self, patience: Duration) -> Result<Finished> {
        self.hang_up();
        let left = self.timeout.saturating_sub(self.started.elapsed());
        let status = self.group.wait(patience.min(left)).could_not("wait for a command")?;
        drop(self.group);
        Ok(Finished {
            code: status.and_then(|status| status.code()),
            timed_out: status.is_none(),
            stdout: String::new(),
            stderr: self.stderr.finish(Instant::now() + LAST_OUTPUT),
        })
    }
}

fn write(mut stdin: ChildStdin, said: &Receiver<Vec<u8>>) -> Option<()> {
    said.iter().try_for_each(|bytes| stdin.write_all(&bytes)).ok()
}

fn read(stdout: ChildStdout, heard: &SyncSender<String>) -> Option<()> {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        stdout.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).ok()?;
        if *line.last()? != b'\n' {
            stdout.skip_until(b'\n').ok()?;
        }
        heard.send(String::from_utf8_lossy(&line).trim_end().to_owned()).ok()?;
    }
}
