//! Rates that allow for their sample size.

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.96;

/// The lower end of the 95% Wilson interval of a rate that was seen in `trials`.
pub fn sure_rate(rate: f64, trials: usize) -> f64 {
    let n = trials.max(1) as f64;
    let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    ((rate + Z * Z / (2.0 * n) - spread) / (1.0 + Z * Z / n)).max(0.0)
}
