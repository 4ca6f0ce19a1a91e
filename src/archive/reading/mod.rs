//! Reads many sources of transcripts on all cores, with the same results as reading one after
//! another. It needs no repository.
//!
//! Threads read files [`ahead`] of their turn, as far as the memory [`budget`] allows, and assume
//! that no earlier source has taken any of their rows. The calling thread goes through the sources
//! in order, checks that assumption, and hands the results on. It reads a source itself, [`in_turn`],
//! if the assumption was wrong or if the source cannot be read twice. [`source`] reads one source,
//! and [`chunk`] groups its runs, so that all cores can prepare the runs of one large source.

mod ahead;
mod budget;
mod chunk;
mod in_turn;
mod listing;
mod source;

use std::sync::{Mutex, mpsc};

pub use listing::{Listed, list_sources};
pub(super) use source::{Dependencies, Planned};

use crate::base::trace::{AgentId, Incoming};
use crate::base::{Error, Result};
use crate::hosts::history::Source;
use crate::store::journal::RowOwners;
use budget::Budget;
use chunk::{Chunk, Prepared};
use in_turn::InTurn;

/// The most threads that read transcript files. Each keeps some memory of its own, and further
/// threads would only wait for the memory budget.
const MAX_READERS: usize = 16;

#[derive(Default)]
pub struct Options {
    /// The agent that every run counts for, whatever its transcript says, if the user has named one.
    pub agent: Option<AgentId>,
    /// The tenant to assign to the runs that name none, if the user has given one.
    pub user: Option<String>,
}

/// Receives the progress of reading, counted in bytes of input.
pub trait Progress: Sync {
    fn expect(&self, total: u64);
    fn advance(&self, bytes: u64);
}

/// One result of reading a transcript source, such as a run, an error or a warning. Errors and
/// warnings may quote the source unredacted.
pub enum Item<T> {
    /// A run, with the number of the line that it starts on.
    Run(T, usize),
    /// An empty run that represents a forked session, which has copied history from another. It
    /// comes after the transcript's other runs.
    Fork(Box<Incoming>),
    Error(Error),
    Warning(Error),
    /// The reason why the source, or a run in it, is left out on purpose.
    Skipped(String),
}

/// Receives the runs and problems that are read from transcript sources, on the calling thread and
/// in the order of the sources.
pub(super) trait Collector<'r, T> {
    /// Returns the record of which session owns each transcript row, by which copied rows are
    /// counted only once.
    fn rows(&mut self) -> &mut RowOwners<'r>;

    /// Receives one run or problem that was read from a transcript source. Returning an error ends
    /// all reading.
    fn receive(&mut self, source: &Planned, item: Item<T>) -> Result<()>;

    /// Receives what else the results of a transcript source depend on, such as other files, if
    /// that is known and the source had no error. Some of the source's results may still follow.
    fn receive_dependencies(&mut self, _source: &Planned, _dependencies: Dependencies) {}

    /// Tells whether an earlier import's result for a transcript source can probably be reused by
    /// [`Self::replay`], so that the source need not be read ahead.
    fn is_remembered(&self, _source: &Planned) -> bool {
        false
    }

    /// Reuses an earlier import's result for a source, in place of reading it. Returns `false` if
    /// the source has to be read after all.
    fn replay(&mut self, _source: &Planned) -> Result<bool> {
        Ok(false)
    }
}

/// What every thread needs to read a source and to prepare its runs.
struct Shared<'a, T> {
    options: &'a Options,
    progress: &'a dyn Progress,
    prepare: &'a (dyn Fn(Incoming) -> T + Sync),
    /// Has another thread prepare a chunk of runs for storing, and returns without waiting for it.
    prepare_in_pool: &'a (dyn Fn(Chunk) -> Prepared<T> + Sync),
}

/// Reads sources on all cores, and calls `prepare` on each run there. Calls `receive` with each
/// source's name and items in order, and stops if that fails. History that a fork has copied counts
/// once. A file may be read twice, so `prepare` must have no side effects.
pub fn read_all<T: Send>(
    sources: Vec<Source>,
    options: &Options,
    progress: &dyn Progress,
    prepare: impl Fn(Incoming) -> T + Sync,
    receive: impl FnMut(&str, Item<T>) -> Result<()>,
) -> Result<()> {
    let mut collector = WithoutJournal { rows: RowOwners::default(), receive };
    read_into(sources, options, progress, &prepare, &mut collector)
}

/// Reads transcript sources as [`read_all`] does, for a collector that keeps its own record of
/// which session owns each row.
pub(super) fn read_into<T: Send>(
    sources: Vec<Source>,
    options: &Options,
    progress: &dyn Progress,
    prepare: &(dyn Fn(Incoming) -> T + Sync),
    collector: &mut dyn Collector<'_, T>,
) -> Result<()> {
    let plans: Vec<_> = sources.iter().enumerate().map(|(at, it)| Planned::new(at, it)).collect();
    progress.expect(plans.iter().map(|plan| plan.size).sum());
    let budget = Budget::new(plans.len());
    let (jobs, inboxes) = ahead::jobs(&plans, |plan| !collector.is_remembered(plan));
    let readers = rayon::current_num_threads().min(MAX_READERS).min(jobs.len());
    let jobs = Mutex::new(jobs.into_iter());

    rayon::in_place_scope(|pool| {
        let prepare_in_pool = |chunk: Chunk| {
            let (sender, prepared) = mpsc::sync_channel(1);
            pool.spawn(move |_| drop(sender.send(chunk.prepare(prepare))));
            Prepared::InPool(prepared)
        };
        let shared = Shared { options, progress, prepare, prepare_in_pool: &prepare_in_pool };
        std::thread::scope(|threads| {
            let _stop = budget.stop_on_drop();
            for _ in 0..readers {
                threads.spawn(|| ahead::read_jobs(&jobs, &shared, &budget));
            }
            let mut in_turn = InTurn::new(&shared, collector);
            for ((source, plan), inbox) in sources.into_iter().zip(&plans).zip(inboxes) {
                budget.give_turn_to(plan.index);
                in_turn.take(source, plan, inbox.as_deref())?;
            }
            in_turn.deliver_all()
        })
    })
}

/// A collector of runs that works without a journal, so it recognises rows that a forked session
/// has copied only among the given transcripts.
struct WithoutJournal<'r, F> {
    rows: RowOwners<'r>,
    receive: F,
}

impl<'r, T, F: FnMut(&str, Item<T>) -> Result<()>> Collector<'r, T> for WithoutJournal<'r, F> {
    fn rows(&mut self) -> &mut RowOwners<'r> {
        &mut self.rows
    }

    fn receive(&mut self, source: &Planned, item: Item<T>) -> Result<()> {
        (self.receive)(&source.name, item)
    }
}
