//! Runs a command interactively, exchanging lines with it over stdin and stdout while it runs.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::group::Group;
use super::{Finished, Job, OUTPUT_GRACE_PERIOD, Stop};
use crate::base::{Context, Result, text};

/// The most bytes that are read of one output line. The rest of a longer line is dropped.
const MAX_LINE: u64 = 64 << 20;
/// How many lines of an interactive command's output are buffered. When the buffer is full, the
/// command has to wait.
const BACKLOG: usize = 16;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A running command to which lines can be sent, and from which lines can be read. Dropping it
/// kills the command and every process that the command started.
pub struct InteractiveJob {
    group: Group,
    input: Option<Sender<Vec<u8>>>,
    lines: Receiver<String>,
    stderr: Capture,
    started: Instant,
    timeout: Duration,
    exited: Option<Instant>,
}

/// The result of waiting briefly for a line of output from an interactive command.
pub enum Polled {
    Line(String),
    /// The command is still running, but printed no line during the wait.
    NoLineYet,
    /// The command has closed its stdout or exited.
    End,
    /// The command's timeout has passed, or the command was cancelled through a [`Stop`] flag.
    TimedOut,
}

impl InteractiveJob {
    /// Starts an interactive command and writes its initial input. Its stdin stays open for further
    /// lines.
    pub fn start(job: &Job<'_>) -> Result<Self> {
        let mut group = job.start()?;
        let (stdin, stdout, stderr) = group.streams();
        let (input, to_write) = mpsc::channel();
        let (line_sender, lines) = mpsc::sync_channel(BACKLOG);
        input.send(job.input.to_vec()).ok();
        // Both pipes are served by threads, so that a command which neither reads nor writes cannot
        // block penta past the timeout.
        thread::spawn(move || write(stdin?, &to_write));
        thread::spawn(move || read(stdout?, &line_sender));
        Ok(Self {
            group,
            input: Some(input),
            lines,
            stderr: Capture::start(stderr),
            started: Instant::now(),
            timeout: job.timeout,
            exited: None,
        })
    }

    /// Sends a line to the command's stdin. It is not an error if the command does not read it.
    pub fn send_line(&self, line: &str) {
        if let Some(input) = &self.input {
            input.send(format!("{line}\n").into_bytes()).ok();
        }
    }

    /// Closes the command's stdin once all lines that were sent have been written.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits briefly for the command's next line of output.
    pub fn poll(&mut self) -> Polled {
        if self.started.elapsed() >= self.timeout || Stop::is_requested() {
            return Polled::TimedOut;
        }
        match self.lines.recv_timeout(POLL_INTERVAL) {
            Ok(line) => Polled::Line(line),
            Err(RecvTimeoutError::Disconnected) => Polled::End,
            // The command has exited, but a process that it started may still hold stdout open.
            Err(_) if self.exited.is_some_and(|at| at.elapsed() > OUTPUT_GRACE_PERIOD) => {
                Polled::End
            }
            Err(_) => {
                if let Ok(Some(_)) = self.group.wait(Duration::ZERO) {
                    self.exited.get_or_insert_with(Instant::now);
                }
                Polled::NoLineYet
            }
        }
    }

    /// Closes the command's stdin, and kills the command unless it exits within `grace_period`. The
    /// result has the command's stderr, but not its stdout.
    pub fn finish(mut self, grace_period: Duration) -> Result<Finished> {
        self.close_input();
        let left = self.timeout.saturating_sub(self.started.elapsed());
        let status = self.group.wait(grace_period.min(left)).could_not("wait for a command")?;
        drop(self.group);
        Ok(Finished {
            code: status.and_then(|status| status.code()),
            timed_out: status.is_none(),
            stdout: String::new(),
            stderr: self.stderr.finish(Instant::now() + OUTPUT_GRACE_PERIOD),
        })
    }
}

fn write(mut stdin: ChildStdin, to_write: &Receiver<Vec<u8>>) -> Option<()> {
    to_write.iter().try_for_each(|bytes| stdin.write_all(&bytes)).ok()
}

fn read(stdout: ChildStdout, line_sender: &SyncSender<String>) -> Option<()> {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        stdout.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).ok()?;
        if *line.last()? != b'\n' {
            stdout.skip_until(b'\n').ok()?;
        }
        line_sender.send(text::decode(&line).trim_end().to_owned()).ok()?;
    }
}
