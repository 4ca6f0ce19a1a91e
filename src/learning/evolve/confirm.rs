//! The held-out cases, which decide. One candidate is tried on them, once.

use super::candidate::Candidate;
use super::lab::{Halt, Lab};
use crate::base::stats::{FEWEST_PAIRS, Interval, Paired, mean, rounded};
use crate::base::{Error, Result, hash};
use crate::knowledge::skill::Gain;
use crate::learning::eval::Ready;

/// With fewer, a gain that half of them show would often go unproven.
const ENOUGH: usize = 16;
/// Cases whose pairs of trials run together. It does not depend on --jobs, so no result does.
const WAVE: usize = 4;
const FEWEST_EVALUATIONS: usize = 4 * FEWEST_PAIRS;

pub struct Split {
    pub search: Vec<usize>,
    pub held_out: Vec<usize>,
}

pub enum Finding {
    Gain(Gain),
    NoGain(Option<Gain>, String),
}

impl Split {
    /// By the cases' names and not by the seed, so that no run searches on what another holds out.
    pub fn of(cases: &[Ready], evaluations: usize) -> Result<Self> {
        let (count, fewest) = (cases.len(), 2 * FEWEST_PAIRS);
        if count < fewest {
            return Err(Error::new(format!(
                "evolving takes {fewest} cases, {FEWEST_PAIRS} to learn from and {FEWEST_PAIRS} to prove a gain on, and has {count}"
            ))
            .hint("`penta eval add` makes one from a run or a task; 40 or more is better"));
        }
        if evaluations < FEWEST_EVALUATIONS {
            return Err(Error::new(format!(
                "a budget of {evaluations} evaluations cannot find and prove a gain"
            ))
            .hint(format!("allow at least {FEWEST_EVALUATIONS}")));
        }
        let mut held_out: Vec<_> = (0..count).collect();
        held_out.sort_by_key(|&case| hash::of(&[&cases[case].case.name]));
        let search = held_out.split_off((count / 3).max(ENOUGH.min(count / 2)));
        // Each takes two trials. They get a quarter of the budget, or up to half if that is too few.
        held_out.truncate((evaluations / 8).max(ENOUGH.min(evaluations / 4)));
        Ok(Self { search, held_out })
    }
}

pub fn confirm(
    lab: &mut Lab<'_>,
    start: &Candidate,
    winner: &Candidate,
    cases: &[usize],
) -> Result<Finding> {
    let (mut pairs, mut own_errors, mut left) = (Vec::new(), 0, cases.len());
    lab.reserved = 0;
    for wave in cases.chunks(WAVE) {
        let trials = match lab
            .trials(&Vec::from_iter(wave.iter().flat_map(|&case| [(start, case), (winner, case)])))
        {
            Ok(trials) => trials,
            Err(Halt::Fault(error)) => return Err(error),
            Err(_) => break,
        };
        for pair in trials.chunks_exact(2) {
            match (pair[0].score(), pair[1].score()) {
                (Ok(before), Ok(after)) => pairs.push((before.value, after.value)),
                (before, after) => {
                    own_errors += i32::from(after.is_err()) - i32::from(before.is_err())
                }
            }
        }
        left -= wave.len();
        let at_best = [&pairs[..], &vec![(0.0, 1.0); left]].concat();
        if !paired(&at_best).is_some_and(|it| it.is_gain()) {
            break;
        }
    }
    let Some(difference) = paired(&pairs) else {
        return Ok(Finding::NoGain(None, "no held-out case could be scored".into()));
    };
    let side = |pick: fn(&(f64, f64)) -> f64| rounded(mean(pairs.iter().map(pick)).unwrap_or(0.0));
    let interval =
        Interval { low: rounded(difference.interval.low), high: rounded(difference.interval.high) };
    let gain =
        Gain { cases: pairs.len(), before: side(|it| it.0), after: side(|it| it.1), interval };
    Ok(match difference.is_gain() {
        // An error is no zero, but an edit that makes the agent hang is no gain either.
        true if own_errors > 1 => Finding::NoGain(
            Some(gain),
            "the best candidate had more errors on the held-out cases".into(),
        ),
        true => Finding::Gain(gain),
        false => Finding::NoGain(
            Some(gain),
            "the best candidate did not beat the skill on the held-out cases by more than noise"
                .into(),
        ),
    })
}

fn paired(pairs: &[(f64, f64)]) -> Option<Paired> {
    Paired::of(&Vec::from_iter(pairs.iter().map(|(before, after)| after - before)))
}
