//! Goes through the sources in order on the calling thread, and hands their items to the collector.

use std::collections::VecDeque;

use super::ahead::{Inbox, Message};
use super::budget::PER_SOURCE;
use super::chunk::{Chunk, Prepared};
use super::source::{Attempt, Output, Planned, Reader};
use super::{Collector, Item, Shared};
use crate::base::trace::Incoming;
use crate::base::{Context, Error, Result};
use crate::hosts::history::Source;
use crate::store::journal::RowQuery;

/// Goes through the transcript sources in their order. It takes each one's results from the worker
/// thread that read it ahead, or else reads it on the calling thread.
pub struct InTurn<'a, 'r, T> {
    reader: Reader<'a>,
    queue: Queue<'a, 'r, T>,
}

/// The chunks of runs that were read on the calling thread and that other threads are preparing for
/// storing, oldest first.
struct Queue<'a, 'r, T> {
    shared: &'a Shared<'a, T>,
    collector: &'a mut dyn Collector<'r, T>,
    /// Each queued chunk of runs, with the transcript source that it came from and its size in
    /// bytes.
    chunks: VecDeque<(&'a Planned, Prepared<T>, usize)>,
    /// The total size in bytes of the queued runs in `chunks`.
    size: usize,
}

impl<'a, 'r, T> InTurn<'a, 'r, T> {
    pub fn new(shared: &'a Shared<'a, T>, collector: &'a mut dyn Collector<'r, T>) -> Self {
        let queue = Queue { shared, collector, chunks: VecDeque::new(), size: 0 };
        Self { reader: Reader::new(shared.options, shared.progress), queue }
    }

    /// Passes the results of the next transcript source to the collector, and reads the source if
    /// necessary. `inbox` is given if a worker thread reads the source ahead.
    pub fn take(
        &mut self,
        source: Source,
        plan: &'a Planned,
        inbox: Option<&Inbox<'_, T>>,
    ) -> Result<()> {
        if let Some(inbox) = inbox
            && self.take_from(inbox, plan)?
        {
            return Ok(());
        }
        if self.queue.collector.is_remembered(plan) {
            self.deliver_all()?;
            if self.queue.collector.replay(plan)? {
                self.queue.shared.progress.advance(plan.size);
                return Ok(());
            }
        }
        let stream = match source {
            Source::Stream { rows, .. } => Some(rows),
            Source::Named(_) | Source::Found(_) => None,
        };
        let mut output =
            Here { plan, queue: &mut self.queue, chunk: Chunk::default(), fault: None };
        let attempt = self.reader.read(plan, stream, &mut output);
        let Here { chunk, fault, .. } = output;
        self.end(plan, attempt);
        fault.map_or_else(|| self.queue.push(plan, chunk), Err)
    }

    /// Waits for all the runs that other threads are still preparing, and passes them to the
    /// collector in order.
    pub fn deliver_all(&mut self) -> Result<()> {
        self.queue.deliver_down_to(0)
    }

    /// Passes the results of a transcript file that a worker thread read ahead to the collector.
    /// Returns `false` if none of them can be used, so that the file has to be read again.
    fn take_from(&mut self, inbox: &Inbox<'_, T>, plan: &Planned) -> Result<bool> {
        let mut is_right = true;
        loop {
            match inbox.recv().could_not(format_args!("read {}", plan.name))? {
                Message::End(attempt) => return Ok(is_right && self.end(plan, attempt)),
                Message::Part { queries, items, memory } => {
                    is_right = is_right && self.queue.collector.rows().confirm(&queries);
                    if is_right {
                        self.deliver_all()?;
                        self.queue.deliver(plan, items)?;
                    }
                    drop(memory);
                }
            }
        }
    }

    /// Tells the collector what else the results of a finished transcript source depend on, such as
    /// other files. Returns `false` if the source has not been read.
    fn end(&mut self, plan: &Planned, attempt: Attempt) -> bool {
        let Attempt::Read(dependencies) = attempt else { return false };
        if let Some(dependencies) = dependencies {
            self.queue.collector.receive_dependencies(plan, dependencies);
        }
        true
    }
}

impl<'a, T> Queue<'a, '_, T> {
    fn push(&mut self, plan: &'a Planned, chunk: Chunk) -> Result<()> {
        // A chunk with no run takes some memory too.
        let size = chunk.size + size_of::<Item<T>>();
        self.size += size;
        self.chunks.push_back((plan, (self.shared.prepare_in_pool)(chunk), size));
        self.deliver_down_to(PER_SOURCE)
    }

    /// Passes the oldest queued chunks of runs to the collector, until those that are left take at
    /// most `limit` bytes.
    fn deliver_down_to(&mut self, limit: usize) -> Result<()> {
        while self.size > limit
            && let Some((plan, items, size)) = self.chunks.pop_front()
        {
            self.size -= size;
            self.deliver(plan, items)?;
        }
        Ok(())
    }

    fn deliver(&mut self, plan: &Planned, items: Prepared<T>) -> Result<()> {
        items.wait()?.into_iter().try_for_each(|item| self.collector.receive(plan, item))
    }
}

/// Collects the runs and problems of a transcript source that is read on the calling thread, and
/// not ahead by a worker.
struct Here<'q, 'a, 'r, T> {
    plan: &'a Planned,
    queue: &'q mut Queue<'a, 'r, T>,
    chunk: Chunk,
    /// The error that occurred while passing on the runs that were read, such as a full disk, if
    /// there was one.
    fault: Option<Error>,
}

impl<T> Output for Here<'_, '_, '_, T> {
    fn is_in_turn(&self) -> bool {
        true
    }

    fn push(&mut self, item: Item<Incoming>) {
        if self.fault.is_none()
            && let Some(full) = self.chunk.push(item)
        {
            self.fault = self.queue.push(self.plan, full).err();
        }
    }

    fn answer(&mut self, query: RowQuery) -> Result<RowQuery> {
        self.queue.collector.rows().answer(query)
    }
}
