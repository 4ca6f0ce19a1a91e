//! Groups a source's items into chunks, each of which one thread prepares.

use std::sync::mpsc::Receiver;

use super::Item;
use crate::base::trace::Incoming;
use crate::base::{Context, Result};

/// About how many bytes of runs are collected before it is worth handing them to another thread to
/// redact and convert.
const FULL: usize = 512 << 10;
/// About how many bytes a prepared run takes apart from its steps.
const RUN_OVERHEAD: usize = 4 << 10;

/// Consecutive runs and problems from one transcript source, which one thread prepares for storing.
#[derive(Default)]
pub struct Chunk {
    items: Vec<Item<Incoming>>,
    /// About how many bytes the runs in this chunk of a transcript take, before or after they are
    /// prepared for storing.
    pub size: usize,
}

/// A chunk of a transcript's runs and problems, whose runs have been prepared for storing or are
/// still being prepared by another thread.
pub enum Prepared<T> {
    Ready(Vec<Item<T>>),
    InPool(Receiver<Vec<Item<T>>>),
}

impl Chunk {
    /// Adds a run or a problem to a chunk of a transcript's results. If it is a run and the chunk
    /// was full, the earlier items are taken out and returned. So a transcript with one run is a
    /// single chunk, however long the run is.
    pub fn push(&mut self, item: Item<Incoming>) -> Option<Self> {
        let mut full = None;
        if let Item::Run(run, _) = &item {
            full = (self.size >= FULL).then(|| std::mem::take(self));
            self.size += RUN_OVERHEAD + run.steps.size();
        }
        self.items.push(item);
        full
    }

    pub fn prepare<T>(self, prepare: &dyn Fn(Incoming) -> T) -> Vec<Item<T>> {
        let prepare_item = |item| match item {
            Item::Run(run, line) => Item::Run(prepare(run), line),
            Item::Fork(empty) => Item::Fork(empty),
            Item::Error(error) => Item::Error(error),
            Item::Warning(warning) => Item::Warning(warning),
            Item::Skipped(reason) => Item::Skipped(reason),
        };
        self.items.into_iter().map(prepare_item).collect()
    }
}

impl<T> Prepared<T> {
    /// Waits until another thread has prepared a chunk's runs for storing, and returns the chunk's
    /// runs and problems.
    pub fn wait(self) -> Result<Vec<Item<T>>> {
        match self {
            Self::Ready(items) => Ok(items),
            Self::InPool(items) => items.recv().could_not("prepare the runs"),
        }
    }
}
