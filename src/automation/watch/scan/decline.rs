//! Tests whether a success rate has fallen by more than chance would explain.
//!
//! The newest outcomes are compared with the outcomes before them by Fisher's exact test. A sharp
//! fall shows in a short window and a slight fall in a long window, so several windows are tested,
//! and the allowed chance of a false alarm is divided among them.

use std::fmt;

use crate::base::stats;
use crate::base::text;
use crate::store::config::ScanThresholds;

/// The window sizes with which a fall in an agent's success rate is looked for. For each size, that
/// many of the newest runs are compared with the runs before them.
const WINDOWS: [usize; 4] = [10, 20, 40, 80];
const MIN_BEFORE: usize = 20;
const MAX_BEFORE: usize = 200;
/// How many of the newest outcomes are used to tell whether an agent has recovered from a fall.
const LATEST: usize = 20;
/// The fewest outcomes in which a fall of the success rate can be detected.
pub const MIN_OUTCOMES: usize = WINDOWS[0] + MIN_BEFORE;

/// A fall in a success rate that is unlikely to be due to chance.
#[derive(Debug, Clone, Copy)]
pub struct Decline {
    pub recent: Score,
    pub before: Score,
    /// The probability that chance alone would cause so great a fall of the success rate in any of
    /// the tested windows of recent runs.
    pub chance: f64,
}

/// How many trials there were in a window of outcomes, and how many of them succeeded.
#[derive(Debug, Clone, Copy)]
pub struct Score {
    successes: usize,
    pub trials: usize,
}

impl Decline {
    /// Finds the most significant fall of the success rate in a list of outcomes, if there is one.
    /// The outcomes are newest first, and `true` is a success.
    pub fn find(outcomes: &[bool], thresholds: &ScanThresholds) -> Option<Self> {
        let latest = Score::of(outcomes, LATEST);
        let in_window = |window| {
            let earlier = outcomes.get(window..).filter(|it| it.len() >= MIN_BEFORE)?;
            let recent = Score::of(outcomes, window);
            let before = Score::of(earlier, MAX_BEFORE);
            let has_recovered =
                window > LATEST && before.rate() - latest.rate() < thresholds.decline / 2.0;
            if has_recovered || before.rate() - recent.rate() < thresholds.decline {
                return None;
            }
            let chance = stats::fisher_exact(before.pair(), recent.pair()) * WINDOWS.len() as f64;
            Some(Self { recent, before, chance })
        };
        let falls = WINDOWS
            .into_iter()
            .filter_map(in_window)
            .filter(|it| it.chance <= thresholds.decline_chance);
        falls.min_by(|a, b| a.chance.total_cmp(&b.chance))
    }

    pub fn fall(&self) -> f64 {
        self.before.rate() - self.recent.rate()
    }
}

impl Score {
    fn of(outcomes: &[bool], most: usize) -> Self {
        let successes = outcomes.iter().take(most).filter(|&&it| it).count();
        Self { successes, trials: outcomes.len().min(most) }
    }

    fn pair(self) -> (u64, u64) {
        (self.successes as u64, self.trials as u64)
    }

    pub fn rate(self) -> f64 {
        self.successes as f64 / self.trials.max(1) as f64
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stats::Interval { low, high } = stats::wilson_interval(self.rate(), self.trials);
        let [rate, low, high] = [self.rate(), low, high].map(text::percent);
        write!(f, "{} of {} ({rate}; 95% interval {low} to {high})", self.successes, self.trials)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::hash;

    const AGENTS: usize = 200;

    /// Simulates agents that have `runs` at one success rate and then `more` at another. Counts the
    /// agents that a scan after any of the later runs would report.
    fn flagged((runs, rate): (usize, f64), (more, later_rate): (usize, f64)) -> usize {
        let thresholds = ScanThresholds::default();
        let is_flagged = |agent: &usize| {
            let outcome = |run: usize| {
                let dice =
                    u64::from_str_radix(&hash::of(&[&format!("{agent} {run}")]), 16).unwrap();
                (dice as f64 / u64::MAX as f64) < if run < runs { rate } else { later_rate }
            };
            let outcomes: Vec<_> = (0..runs + more).rev().map(outcome).collect();
            (0..more).any(|unseen| Decline::find(&outcomes[unseen..], &thresholds).is_some())
        };
        (0..AGENTS).filter(is_flagged).count()
    }

    // The counts are those in docs/performance.md.
    #[test]
    fn a_steady_agent_is_seldom_flagged_however_often_it_is_looked_at() {
        assert_eq!([0.5, 0.7, 0.9].map(|rate| flagged((0, rate), (500, rate))), [6, 5, 8]);
    }

    #[test]
    fn a_real_fall_is_found() {
        let falls = [(20, 0.3), (40, 0.5), (80, 0.7)];
        assert_eq!(falls.map(|fall| flagged((200, 0.9), fall)), [197, 193, 146]);
    }
}
