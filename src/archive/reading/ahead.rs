//! Reads files on worker threads, before the import has reached them. It assumes that no earlier
//! file has claimed any of their rows, which happens when a forked session copies history.

use std::path::Path;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};

use super::budget::{Budget, Reservation};
use super::chunk::{Chunk, Prepared};
use super::source::{Attempt, Output, Planned, Reader};
use super::{Item, Shared};
use crate::base::Result;
use crate::base::trace::Incoming;
use crate::hosts::transcript::compression;
use crate::store::journal::RowQuery;

/// The most transcript files, and about the most bytes, that a reading thread takes as one job. One
/// thread reads a few neighbouring files, because the sub-agents in a folder all need their
/// parent's transcript, which a reader caches.
const FILES_PER_JOB: usize = 64;
const BYTES_PER_JOB: u64 = 4 << 20;
/// How many batches of transcript files each core should get to read, so that all cores finish at
/// about the same time.
const JOBS_PER_CORE: u64 = 8;
/// About the most memory that reading one file takes, since long runs move to temporary files.
const MAX_READING_MEMORY: u64 = 64 << 20;
/// About how many times larger a transcript is than its compressed form.
const COMPRESSION_RATIO: u64 = 10;

/// A batch of transcript files that one worker thread reads in order, with the channel on which it
/// sends the results.
pub struct Job<'a, T> {
    files: Vec<&'a Planned>,
    /// Whether this batch of transcript files is so large a part of the import that other threads
    /// help to redact and convert its runs.
    needs_help: bool,
    outbox: Sender<Message<'a, T>>,
}

/// The channel on which a worker thread's results for a batch of transcript files arrive, one file
/// after another.
pub type Inbox<'a, T> = Receiver<Message<'a, T>>;

/// What a worker thread reports about the transcript file that it is reading ahead of the import.
pub enum Message<'a, T> {
    /// The next runs and problems that were read from a transcript file. They are valid only if
    /// `queries`, the assumptions about which session owns each row, prove right. A reader asks
    /// about all rows before its first run, so only the first part has queries.
    Part { queries: Vec<RowQuery>, items: Prepared<T>, memory: Reservation<'a> },
    /// The worker thread has finished with the transcript file, and sends nothing more about it.
    End(Attempt),
}

/// For each transcript source, the channel on which a worker thread sends its results, or `None` if
/// no worker reads that source.
type Inboxes<'a, T> = Vec<Option<Rc<Inbox<'a, T>>>>;

/// Divides the wanted transcript sources that are regular files into batches for the worker
/// threads.
pub fn jobs<T>(
    plans: &[Planned],
    is_wanted: impl Fn(&Planned) -> bool,
) -> (Vec<Job<'_, T>>, Inboxes<'_, T>) {
    let mut jobs = Vec::new();
    let mut inboxes = vec![None; plans.len()];
    let files: Vec<_> = plans.iter().filter(|plan| plan.is_file && is_wanted(plan)).collect();
    let total: u64 = files.iter().map(|file| file.size).sum();
    let large = total / (rayon::current_num_threads() as u64 * JOBS_PER_CORE);
    let mut files = files.into_iter().peekable();
    while let Some(first) = files.next() {
        let (outbox, inbox) = mpsc::channel();
        let mut job = Job { files: vec![first], needs_help: first.size > large, outbox };
        while let Some(file) = files.next_if(|file| job.has_room_for(file)) {
            job.files.push(file);
        }
        let inbox = Rc::new(inbox);
        job.files.iter().for_each(|file| inboxes[file.index] = Some(Rc::clone(&inbox)));
        jobs.push(job);
    }
    (jobs, inboxes)
}

impl<T> Job<'_, T> {
    fn has_room_for(&self, next: &Planned) -> bool {
        let size: u64 = self.files.iter().map(|file| file.size).sum();
        self.files.len() < FILES_PER_JOB
            && size + next.size <= BYTES_PER_JOB
            && self.files.first().is_some_and(|first| folder_of(first) == folder_of(next))
    }
}

fn folder_of(file: &Planned) -> Option<&Path> {
    file.path.as_deref()?.parent()
}

/// Takes batches of transcript files in order and reads them on this worker thread, until none is
/// left or reading has been stopped.
pub fn read_jobs<'a, T>(
    jobs: &Mutex<impl Iterator<Item = Job<'a, T>>>,
    shared: &Shared<'_, T>,
    budget: &'a Budget,
) {
    let mut reader = Reader::new(shared.options, shared.progress);
    let next_job = || jobs.lock().ok()?.next();
    while let Some(Job { files, needs_help, outbox }) = next_job() {
        for file in files {
            let Some(_memory) = budget.reserve_for_reading(file.index, reading_memory(file)) else {
                return;
            };
            let (chunk, queries) = Default::default();
            let mut output = Ahead {
                source: file.index,
                needs_help,
                shared,
                budget,
                outbox: &outbox,
                chunk,
                queries,
            };
            let attempt = reader.read(file, None, &mut output);
            output.finish(attempt);
        }
    }
}

/// Estimates how many bytes of memory it takes to read a file and to prepare its runs.
fn reading_memory(file: &Planned) -> usize {
    let is_packed = file.path.as_deref().is_some_and(|path| compression::plain_path(path) != path);
    let size = file.size.saturating_mul(if is_packed { COMPRESSION_RATIO } else { 1 });
    size.min(MAX_READING_MEMORY) as usize
}

/// Collects the runs and problems of a transcript file that a worker thread reads ahead of the
/// import, and sends them in parts.
struct Ahead<'t, 'a, T> {
    source: usize,
    needs_help: bool,
    shared: &'t Shared<'t, T>,
    budget: &'a Budget,
    outbox: &'t Sender<Message<'a, T>>,
    chunk: Chunk,
    queries: Vec<RowQuery>,
}

impl<'a, T> Ahead<'_, 'a, T> {
    /// Redacts and converts the last runs of a transcript file on this worker thread, and sends
    /// them to the importing thread.
    fn finish(mut self, attempt: Attempt) {
        let last = std::mem::take(&mut self.chunk);
        if matches!(attempt, Attempt::Read(_)) {
            self.needs_help = false;
            self.send_part(last);
        }
        self.send(Message::End(attempt));
    }

    fn send_part(&mut self, chunk: Chunk) {
        let queries = std::mem::take(&mut self.queries);
        let bytes = chunk.size + size_of_val(queries.as_slice());
        if let Some(memory) = self.budget.reserve_for_runs(self.source, bytes) {
            let items = if self.needs_help {
                (self.shared.prepare_in_pool)(chunk)
            } else {
                Prepared::Ready(chunk.prepare(self.shared.prepare))
            };
            self.send(Message::Part { queries, items, memory });
        }
    }

    /// Sends a worker thread's message to the importing thread. Sending fails only after an error
    /// that has ended all reading.
    fn send(&self, message: Message<'a, T>) {
        drop(self.outbox.send(message));
    }
}

impl<T> Output for Ahead<'_, '_, T> {
    fn is_in_turn(&self) -> bool {
        false
    }

    fn push(&mut self, item: Item<Incoming>) {
        if let Some(full) = self.chunk.push(item) {
            self.send_part(full);
        }
    }

    fn answer(&mut self, query: RowQuery) -> Result<RowQuery> {
        self.queries.push(query);
        Ok(query)
    }
}
