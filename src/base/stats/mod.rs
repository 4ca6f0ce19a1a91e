//! Provides the statistical tests that tell a real pattern from chance. `effect` estimates an
//! effect from observed runs, and `paired` compares two sets of scores on the same cases.

mod effect;
mod paired;

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Hypergeometric, Normal};

pub use effect::{Design, Effect, Observation};
pub use paired::{FEWEST_PAIRS, Paired};

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.96;

/// A 95% confidence interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// Returns the 95% Wilson interval of a rate that was observed in `trials` trials.
pub fn wilson_interval(rate: f64, trials: usize) -> Interval {
    let n = trials.max(1) as f64;
    let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    let end =
        |spread: f64| ((rate + Z * Z / (2.0 * n) + spread) / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
    Interval { low: end(-spread), high: end(spread) }
}

/// Returns the one-sided p-value of Fisher's exact test: the probability that `ours` does this well
/// or better if it is no different from `theirs`. Each argument is a pair of successes and trials.
pub fn fisher_exact(ours: (u64, u64), theirs: (u64, u64)) -> f64 {
    let (our_successes, our_trials) = ours;
    let (their_successes, their_trials) = theirs;
    let trials = our_trials + their_trials;
    match Hypergeometric::new(trials, our_successes + their_successes, our_trials) {
        Ok(draws) if our_successes > 0 => draws.sf(our_successes - 1),
        _ => 1.0,
    }
}

/// Returns the one-sided p-value of the sign test: the probability of at most `successes` heads in
/// `trials` tosses of a fair coin.
pub fn sign_test(successes: u64, trials: u64) -> f64 {
    Binomial::new(0.5, trials).map_or(1.0, |tosses| tosses.cdf(successes))
}

/// Returns the two-sided p-value of a z statistic under the standard normal distribution.
pub fn z_test(z: f64) -> f64 {
    2.0 * Normal::standard().sf(z.abs())
}

/// Returns the Benjamini-Hochberg threshold for a list of p-values. If every p-value up to the
/// threshold counts as a discovery, at most the share `rate` of the discoveries is expected to be
/// false. The threshold is negative if no p-value qualifies.
pub fn benjamini_hochberg(p_values: impl IntoIterator<Item = f64>, rate: f64) -> f64 {
    let mut p_values: Vec<_> = p_values.into_iter().collect();
    p_values.sort_by(f64::total_cmp);
    let allowed = |rank: usize| rate * rank as f64 / p_values.len() as f64;
    (1..=p_values.len())
        .rev()
        .find(|&rank| p_values[rank - 1] <= allowed(rank))
        .map_or(-1.0, allowed)
}

/// Returns the arithmetic mean, or `None` if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), it| (sum + it, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// Rounds a number to three significant digits, for files that people read.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values_come_out() {
        assert_eq!(rounded(fisher_exact((3, 4), (1, 4))), rounded(17.0 / 70.0));
        assert!((sign_test(1, 5) - 6.0 / 32.0).abs() < 1e-9);
        assert_eq!((rounded(z_test(1.96)), rounded(wilson_interval(0.9, 50).low)), (0.05, 0.786));
        assert_eq!(benjamini_hochberg([0.04, 0.9, 0.03, 0.2], 0.1), 0.05);
        assert!(benjamini_hochberg([0.06, 0.9], 0.1) < 0.0);
    }
}
