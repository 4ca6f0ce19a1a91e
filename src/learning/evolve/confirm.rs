//! Keeps some evaluation cases out of the search for a better skill, and tests the best edited
//! skill on them once, to decide whether its gain is real.

use super::budget::{Budget, Halt};
use super::candidate::Candidate;
use crate::base::stats::{FEWEST_PAIRS, Interval, Paired, mean, rounded};
use crate::base::{Error, Result, hash};
use crate::knowledge::skill::Gain;
use crate::learning::eval::PreparedCase;

/// How many evaluation cases are kept out of the search for the final test of the edited skill, as
/// a minimum, if the cases and the budget allow. With fewer, a gain that half of the cases show
/// would often go unproven.
const PREFERRED_HELD_OUT: usize = 16;
/// How many cases the final test of an edited skill runs before it checks whether to stop early.
/// The number does not depend on `--jobs`, so no result does.
const BATCH_SIZE: usize = 4;
const MIN_EVALUATIONS: usize = 4 * FEWEST_PAIRS;

/// The positions of the evaluation cases that the search for a better skill may use, and of those
/// kept for the final test of its result.
pub struct Split {
    pub search: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// The result of comparing the best edited skill with the original, on the evaluation cases that
/// the search never saw.
pub enum FinalTest {
    Gain(Gain),
    /// The edited skill was not proven better than the original. The variant holds the measurement,
    /// if there was any, and the reason.
    NoGain(Option<Gain>, String),
}

impl Split {
    /// Divides the evaluation cases between the search for a better skill and the final test. The
    /// division depends on their names and not on the seed, so that no run searches on a case that
    /// another run keeps for its test.
    pub fn of(cases: &[PreparedCase], evaluations: usize) -> Result<Self> {
        let count = cases.len();
        let fewest = 2 * FEWEST_PAIRS;
        if count < fewest {
            return Err(Error::new(format!(
                "evolving takes {fewest} cases, {FEWEST_PAIRS} to learn from and {FEWEST_PAIRS} to prove a gain on, and has {count}"
            ))
            .hint("`penta eval add` makes one from a run or a task; 40 or more is better"));
        }
        if evaluations < MIN_EVALUATIONS {
            return Err(Error::new(format!(
                "a budget of {evaluations} evaluations cannot find and prove a gain"
            ))
            .hint(format!("allow at least {MIN_EVALUATIONS}")));
        }
        let mut held_out: Vec<_> = (0..count).collect();
        held_out.sort_by_key(|&case| hash::of(&[&cases[case].case.name]));
        let search = held_out.split_off((count / 3).max(PREFERRED_HELD_OUT.min(count / 2)));
        // Each held-out case takes two trials. These trials get a quarter of the budget, or up to
        // half if a quarter pays for too few.
        held_out.truncate((evaluations / 8).max(PREFERRED_HELD_OUT.min(evaluations / 4)));
        Ok(Self { search, held_out })
    }
}

/// Compares the search's `winner` with the original skill on the held-out cases. The test stops
/// early once the remaining cases could not prove a gain.
pub fn confirm(
    budget: &mut Budget<'_>,
    start: &Candidate,
    winner: &Candidate,
    cases: &[usize],
) -> Result<FinalTest> {
    let mut pairs = Vec::new();
    let mut extra_errors = 0;
    let mut left = cases.len();
    budget.reserved = 0;
    for batch in cases.chunks(BATCH_SIZE) {
        let planned: Vec<_> =
            batch.iter().flat_map(|&case| [(start, case), (winner, case)]).collect();
        let trials = match budget.trials(&planned) {
            Ok(trials) => trials,
            Err(Halt::Fault(error)) => return Err(error),
            Err(_) => break,
        };
        for pair in trials.chunks_exact(2) {
            match (pair[0].score(), pair[1].score()) {
                (Ok(before), Ok(after)) => pairs.push((before.value, after.value)),
                (before, after) => {
                    extra_errors += i32::from(after.is_err()) - i32::from(before.is_err())
                }
            }
        }
        left -= batch.len();
        let at_best = [&pairs[..], &vec![(0.0, 1.0); left]].concat();
        if !paired(&at_best).is_some_and(|it| it.is_gain()) {
            break;
        }
    }
    let Some(difference) = paired(&pairs) else {
        return Ok(FinalTest::NoGain(None, "no held-out case could be scored".into()));
    };
    let side = |pick: fn(&(f64, f64)) -> f64| rounded(mean(pairs.iter().map(pick)).unwrap_or(0.0));
    let interval =
        Interval { low: rounded(difference.interval.low), high: rounded(difference.interval.high) };
    let gain = Gain {
        cases: pairs.len(),
        before: side(|&(before, _)| before),
        after: side(|&(_, after)| after),
        interval,
    };
    Ok(match difference.is_gain() {
        // An error does not count as a zero, but an edit that makes the agent hang is no gain
        // either.
        true if extra_errors > 1 => FinalTest::NoGain(
            Some(gain),
            "the best candidate had more errors on the held-out cases".into(),
        ),
        true => FinalTest::Gain(gain),
        false => FinalTest::NoGain(
            Some(gain),
            "the best candidate did not beat the skill on the held-out cases by more than noise"
                .into(),
        ),
    })
}

fn paired(pairs: &[(f64, f64)]) -> Option<Paired> {
    Paired::of(&Vec::from_iter(pairs.iter().map(|(before, after)| after - before)))
}
