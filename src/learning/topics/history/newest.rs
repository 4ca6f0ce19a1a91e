//! Collects the newest runs that fit in a budget of memory, in whatever order the runs arrive.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use super::{History, PastRun};
use crate::base::trace::RunId;

/// How many of the newest runs are searched for topics. The limit bounds time and memory.
pub const RECENT_RUNS: usize = 5000;
/// The most bytes of memory that past runs may take while they are searched for topics. That is
/// enough for about two gigabytes of transcripts.
const MEMORY: usize = 256 << 20;

/// What runs are ordered by, oldest first. A run without a date counts as the oldest.
type Age = (Option<Timestamp>, RunId);

/// Collects the newest runs that fit in a memory budget, for finding topics. Several threads may
/// add runs at once.
pub struct Newest {
    budget: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    /// The runs, each with its size in bytes.
    runs: BTreeMap<Age, (PastRun, usize)>,
    size: usize,
    /// The start time of every run that was added to the collection, whether or not it still fits
    /// in the memory budget.
    starts: HashMap<RunId, Option<Timestamp>>,
    /// The start time and id of the newest run that did not fit in the memory budget. No older run
    /// is kept, even if it is small enough.
    newest_left_out: Option<Age>,
}

impl Default for Newest {
    fn default() -> Self {
        Self::new(MEMORY)
    }
}

impl Newest {
    /// Makes an empty collection of the newest runs, which takes about `budget` bytes of memory at
    /// most.
    fn new(budget: usize) -> Self {
        Self { budget, kept: Mutex::default() }
    }

    /// Adds a run to the collection, in place of an earlier one with the same id. The oldest runs
    /// are dropped if the collection grows too large.
    pub fn add(&self, run: PastRun) {
        let (age, size) = ((run.started, run.id.clone()), run.memory_size());
        let mut kept = self.lock();
        if let Some(earlier) = kept.starts.insert(run.id.clone(), run.started) {
            kept.size -= kept.runs.remove(&(earlier, run.id.clone())).map_or(0, |(_, size)| size);
        }
        if kept.newest_left_out.as_ref().is_some_and(|it| age <= *it) {
            return;
        }
        kept.runs.insert(age, (run, size));
        kept.size += size;
        while (kept.runs.len() > RECENT_RUNS || (kept.size > self.budget && kept.runs.len() > 1))
            && let Some((age, (_, size))) = kept.runs.pop_first()
        {
            kept.size -= size;
            kept.newest_left_out = Some(age);
        }
    }

    /// Tells whether a run with this start time is too old to fit among the newest runs, so that it
    /// need not be prepared.
    pub fn is_too_old(&self, started: Option<Timestamp>) -> bool {
        self.lock().newest_left_out.as_ref().is_some_and(|(newest, _)| started < *newest)
    }

    /// Tells whether the collection of newest runs has dropped a run because of its limit on memory
    /// or on the number of runs.
    pub fn is_full(&self) -> bool {
        self.lock().newest_left_out.is_some()
    }

    pub fn into_history(self) -> History {
        let kept = self.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        History::new(kept.runs.into_values().map(|(run, _)| run).collect())
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::{Newest, PastRun};
    use crate::base::trace::{AgentId, Header, RUN_FORMAT, Run, Step};

    fn run(second: i64, bytes: usize) -> PastRun {
        let mut header = Header::new(RUN_FORMAT, AgentId::main());
        header.started = Timestamp::from_second(second).ok();
        header.id = Some(second.to_string());
        let steps = vec![Step::Prompt { text: "x".repeat(bytes) }];
        let run = Run { header, steps };
        PastRun::new(run.id().unwrap(), run)
    }

    #[test]
    fn the_same_runs_are_kept_in_any_order() {
        let sizes = [1, 9000, 4000, 4000];
        for order in [[0, 1, 2, 3, 3], [3, 2, 1, 0, 0], [1, 3, 2, 0, 2]] {
            let newest = Newest::new(10_000);
            order.into_iter().for_each(|at| newest.add(run(at as i64, sizes[at])));
            assert!(newest.is_full());
            let history = newest.into_history();
            let kept = history.runs.iter().filter_map(|it| it.started).map(Timestamp::as_second);
            assert_eq!(Vec::from_iter(kept), [2, 3]);
        }
    }
}
