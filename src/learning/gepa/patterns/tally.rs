//! Counts by task how often a response to an error worked. Each task has one vote, however often an
//! agent repeated itself on it.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use crate::base::stats::{self, Design, Effect, Interval, Observation};
use crate::learning::gepa::material::Episode;

/// The share of a lesson's tasks that must have something in common, such as a command's wording,
/// for [`usual`] to return it.
const MOSTLY: f64 = 0.6;

/// How often a response to an error worked, with one vote for each task.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub tasks: usize,
    /// The number of tasks on which the response to an error worked at least once.
    pub tasks_worked: usize,
    /// The mean of the tasks' own rates of success.
    pub rate: f64,
}

/// Gives each distinct value a number, from 0.
pub struct Numbering<T>(HashMap<T, usize>);

impl Tally {
    pub fn of<'e>(episodes: impl IntoIterator<Item = &'e &'e Episode>) -> Self {
        Self::of_trials(episodes.into_iter().map(|it| (it.run.task_hash, it.worked)))
    }

    /// Counts, by task, the results of retrying failed calls. Each is given as its task's hash and
    /// whether the retry worked.
    pub fn of_trials(trials: impl IntoIterator<Item = (u64, bool)>) -> Self {
        let mut by_task: BTreeMap<u64, (f64, f64)> = BTreeMap::new();
        for (task, did_work) in trials {
            let (worked, tried) = by_task.entry(task).or_default();
            *worked += f64::from(did_work);
            *tried += 1.0;
        }
        let votes: f64 = by_task.values().map(|(worked, tried)| worked / tried).sum();
        Self {
            tasks: by_task.len(),
            tasks_worked: by_task.values().filter(|(worked, _)| *worked > 0.0).count(),
            rate: votes / by_task.len().max(1) as f64,
        }
    }

    pub fn interval(&self) -> Interval {
        stats::wilson_interval(self.rate, self.tasks)
    }

    /// Returns the rate of success as two whole numbers, for a significance test: the tasks that
    /// count as successes, and all tasks.
    pub fn votes(&self) -> (u64, u64) {
        ((self.rate * self.tasks as f64).round() as u64, self.tasks as u64)
    }

    /// Returns the score by which responses to an error are ranked. It grows with the lower bound
    /// of the rate of success, and slowly with the number of tasks.
    pub fn score(&self) -> f64 {
        self.interval().low * (self.tasks_worked as f64).ln_1p()
    }
}

impl<T: Hash + Eq> Numbering<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn of(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }
}

/// Estimates how much more often the failed work succeeded in the episodes `with` a response than
/// in those `without` it, comparing like with like.
pub fn advantage(with: &[&Episode], without: &[&Episode]) -> Option<Effect> {
    let (mut tasks, mut agents) = (Numbering::new(), Numbering::new());
    let mut cells: BTreeMap<_, (f64, f64)> = BTreeMap::new();
    for (exposed, episode) in
        with.iter().map(|it| (true, it)).chain(without.iter().map(|it| (false, it)))
    {
        let cell = (tasks.of(episode.run.task_hash), agents.of(&episode.run.agent), exposed);
        let (worked, tried) = cells.entry(cell).or_default();
        *worked += f64::from(episode.worked);
        *tried += 1.0;
    }
    let observe = |((task, stratum, exposed), (worked, tried))| Observation {
        task,
        stratum,
        exposed,
        value: worked / tried,
    };
    let all: Vec<_> = cells.into_iter().map(|it: (_, (f64, f64))| observe(it)).collect();
    Effect::of(&all, Design::of(&all))
}

/// Returns the result of `value` that most tasks have in common, over some occurrences of an error,
/// if there is such a result.
pub fn usual<'e, T: Ord>(
    episodes: &[&'e Episode],
    value: impl Fn(&'e Episode) -> Option<T>,
) -> Option<T> {
    let mut pairs: Vec<_> =
        episodes.iter().filter_map(|it| Some((value(it)?, it.run.task_hash))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut tasks_with: BTreeMap<T, usize> = BTreeMap::new();
    pairs.into_iter().for_each(|(value, _)| *tasks_with.entry(value).or_default() += 1);
    let (value, tasks) = tasks_with.into_iter().max_by_key(|(_, tasks)| *tasks)?;
    (tasks as f64 >= MOSTLY * Tally::of(episodes).tasks as f64).then_some(value)
}
