//! Tests the mean of paired differences between scores. There may be few pairs, and most of the
//! differences may be zero.

use serde::Serialize;

use super::{Interval, Z};

/// The fewest pairs with different scores that can give a significant result. With fewer, even
/// differences that all point the same way could be chance.
pub const FEWEST_PAIRS: usize = 6;
/// The probability that a 95% interval leaves out on each side.
const TAIL: f64 = 0.025;
/// The size up to which a difference between scores is treated as a rounding error.
const EPSILON: f64 = 1e-9;

/// The result of comparing two sets of scores pair by pair.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Paired {
    pub pairs: usize,
    pub difference: f64,
    /// The Bonett-Price 95% confidence interval of the mean difference between paired scores. It is
    /// widened to include zero unless an exact test rules zero out.
    pub interval: Interval,
    /// The one-sided p-value: the probability of a difference this large in this direction if the
    /// two sets of scores differ only by chance.
    pub chance: f64,
}

impl Paired {
    /// Tests a list of differences, each between two scores from 0 to 1. Returns `None` if the list
    /// is empty.
    pub fn of(differences: &[f64]) -> Option<Self> {
        let pairs = differences.len();
        let changed: Vec<_> = differences.iter().copied().filter(|it| it.abs() > EPSILON).collect();
        let sum = changed.iter().fold(0.0, |sum, it| sum + it);
        let largest = changed.iter().map(|it| it.abs()).reduce(f64::max).unwrap_or(1.0);

        // One made-up pair in each direction keeps a few equal results from looking certain.
        let count = (pairs + 2) as f64;
        let squares = changed.iter().map(|it| it * it).sum::<f64>() + 2.0 * largest * largest;
        let centre = sum / count;
        let spread = Z * ((squares / count - centre * centre) / count).sqrt();
        let low = (centre - spread).max(-1.0);
        let high = (centre + spread).min(1.0);

        let chance = randomisation_test(&changed, largest, sum > 0.0);
        let interval = match chance <= TAIL {
            true => Interval { low, high },
            false => Interval { low: low.min(0.0), high: high.max(0.0) },
        };
        (pairs > 0).then(|| Self { pairs, difference: sum / pairs as f64, interval, chance })
    }

    pub fn is_gain(&self) -> bool {
        self.interval.low > 0.0
    }

    pub fn is_loss(&self) -> bool {
        self.interval.high < 0.0
    }
}

/// Returns the one-sided p-value of Fisher's randomisation test on differences between paired
/// scores: the probability of a sum at least this far in the observed direction if each
/// difference's sign were a coin toss. The differences' sizes are rounded to whole weights, which
/// leaves the test exact.
fn randomisation_test(changed: &[f64], largest: f64, is_up: bool) -> f64 {
    let is_one_size = changed.iter().all(|it| it.abs() == largest);
    let levels = if is_one_size { 1.0 } else { (20_000 / changed.len()).clamp(1, 100) as f64 };
    let weight = |difference: &f64| (difference.abs() / largest * levels).ceil() as usize;
    let against: usize = changed.iter().filter(|it| (**it > 0.0) != is_up).map(weight).sum();
    let mut chance_of_total = vec![0.0; against + 1];
    chance_of_total[0] = 1.0;
    for weight in changed.iter().map(weight) {
        for total in (0..=against).rev() {
            let with_it = total.checked_sub(weight).map_or(0.0, |rest| chance_of_total[rest]);
            chance_of_total[total] = f64::midpoint(chance_of_total[total], with_it);
        }
    }
    chance_of_total.iter().sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::RngExt;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    use super::*;
    use crate::base::stats::{rounded, sign_test};

    const SIMULATIONS: usize = 2000;

    fn of_counts(up: usize, down: usize, same: usize) -> Paired {
        Paired::of(&[vec![1.0; up], vec![-1.0; down], vec![0.0; same]].concat()).unwrap()
    }

    #[test]
    fn passes_and_failures_get_mcnemars_exact_test() {
        assert!((of_counts(3, 11, 20).chance - sign_test(3, 14)).abs() < 1e-9);
        let Interval { low, high } = of_counts(3, 12, 20).interval;
        assert_eq!((rounded(low), rounded(high)), (-0.447, -0.0394));
        assert_eq!(Paired::of(&[]), None);
    }

    #[test]
    fn six_pairs_that_agree_are_the_fewest_that_tell() {
        for same in [0, 10, 1000] {
            assert!(!of_counts(0, FEWEST_PAIRS - 1, same).is_loss());
            assert!(of_counts(0, FEWEST_PAIRS, same).is_loss());
            assert!(of_counts(FEWEST_PAIRS, 0, same).is_gain());
        }
        assert!(of_counts(0, 0, 3).interval.low < -0.5, "three ties prove little");
        assert!(Paired::of(&[0.02, 0.03, 0.02, 0.01, 0.03, 0.02, 0.02]).unwrap().is_gain());
    }

    /// Simulates many evals that compare two sets of scores. Returns the share that report a
    /// significant drop, and the share whose confidence interval contains the true difference.
    fn simulate(
        cases: usize,
        repeat: usize,
        drop: f64,
        score: fn(&mut TestRng, f64) -> f64,
    ) -> (f64, f64) {
        let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let (mut losses, mut covered) = (0, 0);
        for _ in 0..SIMULATIONS {
            let mut differences = Vec::new();
            for _ in 0..cases {
                let rate = rng.random_range(0.5..1.0);
                differences.extend(
                    (0..repeat).map(|_| score(&mut rng, rate - drop) - score(&mut rng, rate)),
                );
            }
            let paired = Paired::of(&differences).unwrap();
            losses += u32::from(paired.is_loss());
            covered += u32::from((paired.interval.low..=paired.interval.high).contains(&-drop));
        }
        (f64::from(losses) / SIMULATIONS as f64, f64::from(covered) / SIMULATIONS as f64)
    }

    fn pass(rng: &mut TestRng, rate: f64) -> f64 {
        f64::from(rng.random_bool(rate))
    }

    fn noisy(rng: &mut TestRng, rate: f64) -> f64 {
        rate * 0.8 + rng.random_range(0.0..0.2)
    }

    /// Checks by simulation how often the test of paired scores reports a false drop or misses a
    /// real one. With `--nocapture` it prints the table in docs/performance.md.
    #[test]
    #[expect(clippy::print_stdout, reason = "the figures are for the docs")]
    fn false_alarms_are_rare_and_real_losses_are_found() {
        for (cases, repeat, least_power) in
            [(1, 10, 0.2), (10, 1, 0.2), (10, 3, 0.9), (30, 1, 0.9), (30, 3, 0.99)]
        {
            let [alike, small, large] =
                [0.0, 0.2, 0.5].map(|drop| simulate(cases, repeat, drop, pass));
            println!("{cases} x {repeat}: {alike:?} {small:?} {large:?}");
            assert!(alike.0 <= TAIL && large.0 >= least_power);
            assert!(small.1 >= 0.93 && large.1 >= 0.93);
        }
        assert!(simulate(10, 1, 0.0, noisy).0 <= TAIL);
        assert!(simulate(10, 1, 0.2, noisy).0 >= 0.95);
    }
}
