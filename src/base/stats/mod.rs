//! Telling a pattern from luck.

mod effect;
mod paired;

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Hypergeometric, Normal};

pub use effect::{Design, Effect, Observation};
pub use paired::{FEWEST_PAIRS, Paired};

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.96;

/// A 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The Wilson interval of a rate that was seen in `trials`.
pub fn interval(rate: f64, trials: usize) -> Interval {
    let n = trials.max(1) as f64;
    let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    let end =
        |spread: f64| ((rate + Z * Z / (2.0 * n) + spread) / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
    Interval { low: end(-spread), high: end(spread) }
}

/// Fisher's exact test: the chance that `ours` does this well or better, if it is no different
/// from `theirs`. Each is successes and trials.
pub fn chance_of_lead(ours: (u64, u64), theirs: (u64, u64)) -> f64 {
    let draws = Hypergeometric::new(ours.1 + theirs.1, ours.0 + theirs.0, ours.1);
    draws.ok().zip(ours.0.checked_sub(1)).map_or(1.0, |(draws, fewer)| draws.sf(fewer))
}

/// The chance of so few successes in tosses of a fair coin.
pub fn chance_of_so_few(successes: u64, trials: u64) -> f64 {
    Binomial::new(0.5, trials).map_or(1.0, |tosses| tosses.cdf(successes))
}

/// The chance of a standard normal value as far from zero, on either side.
pub fn chance_of(z: f64) -> f64 {
    2.0 * Normal::standard().sf(z.abs())
}

/// Benjamini and Hochberg's bar: if every chance up to it is taken for a discovery, no more than
/// `rate` of those are expected to be false. Below zero if none can be.
pub fn discovery_bar(chances: impl IntoIterator<Item = f64>, rate: f64) -> f64 {
    let mut chances: Vec<_> = chances.into_iter().collect();
    chances.sort_by(f64::total_cmp);
    let allowed = |rank: usize| rate * rank as f64 / chances.len() as f64;
    (1..=chances.len()).rev().find(|&rank| chances[rank - 1] <= allowed(rank)).map_or(-1.0, allowed)
}

/// `None` if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), it| (sum + it, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// To three significant digits, for a file that people read.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values_come_out() {
        assert_eq!(rounded(chance_of_lead((3, 4), (1, 4))), rounded(17.0 / 70.0));
        assert!((chance_of_so_few(1, 5) - 6.0 / 32.0).abs() < 1e-9);
        assert_eq!((rounded(chance_of(1.96)), rounded(interval(0.9, 50).low)), (0.05, 0.786));
        assert_eq!(discovery_bar([0.04, 0.9, 0.03, 0.2], 0.1), 0.05);
        assert!(discovery_bar([0.06, 0.9], 0.1) < 0.0);
    }
}
