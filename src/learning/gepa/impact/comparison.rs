//! Compares the runs that had a rule with those that did not, one measure at a time.

use serde::Serialize;

use crate::base::stats::{Design, Effect, Observation};

/// The z-score at which a difference between the runs with an adopted rule and those without it
/// counts as help or harm. It allows a 5% chance of luck, shared among the four variants of
/// [`Measure`].
const DECISIVE_Z: f64 = 2.5;
/// How many tasks are needed, both with a rule and without it, to estimate the rule's effect.
const MIN_TASKS: usize = 5;

/// One measure of a rule's effect, in the runs with the rule and in those without it.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub measure: Measure,
    pub with: Side,
    pub without: Side,
    pub effect: Option<Effect>,
    /// Whether the runs with the rule did better. It is `None` while the difference could be luck.
    pub better: Option<bool>,
}

/// The number of runs that were given an adopted rule, or of those that were not, and the mean of
/// one measure over them.
#[derive(Debug, Serialize)]
pub struct Side {
    pub runs: usize,
    pub mean: Option<f64>,
}

/// A quantity by which a rule's effect is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The share of runs that met the rule's error, or any error if the rule names none.
    Recurrence,
    /// The share of runs that recovered from the adopted rule's error, among the runs that met it.
    Recovery,
    CallsToRecover,
    Success,
}

impl Measure {
    pub(super) const ALL: [Self; 4] =
        [Self::Recurrence, Self::Recovery, Self::CallsToRecover, Self::Success];

    /// Finds, among the comparisons of runs with and without a rule, the one for this measure.
    pub(super) fn among(self, measures: &[Comparison]) -> Option<&Comparison> {
        measures.iter().find(|it| it.measure == self)
    }

    /// Limits a rule's estimated effect on a share of runs, such as the success rate, to the range
    /// from -1 to 1, since a share cannot change by more.
    fn bounded(self, mut effect: Effect) -> Effect {
        if self != Self::CallsToRecover {
            for it in [&mut effect.estimate, &mut effect.interval.low, &mut effect.interval.high] {
                *it = it.clamp(-1.0, 1.0);
            }
        }
        effect
    }

    fn change(self, is_better: bool) -> &'static str {
        let (better, worse) = match self {
            Self::Recurrence => ("the error is met less often", "the error is met more often"),
            Self::Recovery => ("more runs recover", "fewer runs recover"),
            Self::CallsToRecover => ("recovering takes fewer calls", "recovering takes more calls"),
            Self::Success => ("more runs succeed", "fewer runs succeed"),
        };
        if is_better { better } else { worse }
    }
}

impl Comparison {
    pub(super) fn new(measure: Measure, seen: &[Observation]) -> Self {
        let side = |exposed: bool| {
            let values: Vec<_> =
                seen.iter().filter(|it| it.exposed == exposed).map(|it| it.value).collect();
            Side {
                runs: values.len(),
                mean: (!values.is_empty())
                    .then(|| values.iter().sum::<f64>() / values.len() as f64),
            }
        };
        let is_supported =
            [true, false].iter().all(|&side| Observation::tasks_on(seen, side) >= MIN_TASKS);
        let effect = is_supported.then(|| Effect::of(seen, Design::of(seen))).flatten();
        let is_gain = matches!(measure, Measure::Recovery | Measure::Success);
        let better = effect.filter(|it| it.z.abs() >= DECISIVE_Z).map(|it| (it.z > 0.0) == is_gain);
        Self {
            measure,
            with: side(true),
            without: side(false),
            effect: effect.map(|it| measure.bounded(it).rounded()),
            better,
        }
    }
}

/// Tells whether the runs with a rule did better, and in what, or returns `None` while every
/// difference could be luck. A clear change in success decides. Without that, harm on any measure
/// outweighs help on the others.
pub fn clear_change(measures: &[Comparison]) -> Option<(bool, String)> {
    let by_success = Measure::Success.among(measures).and_then(|it| it.better);
    let is_better = by_success.or(measures.iter().filter_map(|it| it.better).min())?;
    let changed = measures.iter().filter(|it| it.better == Some(is_better));
    let changes: Vec<_> = changed.map(|it| it.measure.change(is_better)).collect();
    Some((is_better, changes.join(", ")))
}
