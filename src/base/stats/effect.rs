//! Estimates how much a measure differs between runs with and without something, such as a lesson,
//! while holding other factors equal.
//!
//! The method is a linear regression with a fixed effect for each stratum (a group of runs that
//! share the other factors, such as the agent) and, where tasks were attempted both ways, for each
//! task. Errors are clustered by task, so a task counts once however often it was run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Interval, Z, mean};

/// The fewest tasks that must have runs both with and without the thing being tested, such as a
/// lesson, before runs are compared within each task.
const MIN_PAIRED: usize = 5;
/// The least variation between runs in having the thing being tested, such as a rule, from which
/// its effect is estimated. It is a sum of squared residuals, after the runs' groups and tasks are
/// accounted for. Two pairs of runs, each with one run that had the thing and one that did not,
/// give 1, which is just enough.
const MIN_VARIATION: f64 = 0.99;
const MAX_SWEEPS: usize = 50;

/// One run's value of a measure such as success, and whether the run had the thing whose effect is
/// tested, such as a rule. Its task and its group of comparable runs are numbered from 0.
#[derive(Debug, Clone, Copy)]
pub struct Observation {
    pub task: usize,
    /// The number of the run's stratum, which is a group of runs that are alike in the factors
    /// being controlled for, such as the agent.
    pub stratum: usize,
    pub exposed: bool,
    pub value: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Design {
    SameTaskAndAgent,
    /// Runs of the same agent are compared across different tasks, whose difficulty may differ.
    SameAgent,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Effect {
    pub design: Design,
    /// The estimated mean with the exposure minus the mean without it.
    pub estimate: f64,
    pub interval: Interval,
    /// The plain difference between the two means, with nothing held equal.
    pub raw: f64,
    /// The z statistic of the score test, which is conservative when there are few tasks.
    pub z: f64,
}

impl Observation {
    /// Counts the distinct tasks among the runs that had the thing being tested, or among those
    /// that did not.
    pub fn tasks_on(all: &[Self], exposed: bool) -> usize {
        BTreeSet::from_iter(all.iter().filter(|it| it.exposed == exposed).map(|it| it.task)).len()
    }
}

impl Design {
    /// Chooses how runs are compared: within each task if enough tasks were run both with and
    /// without the thing being tested, and otherwise across tasks.
    pub fn of(all: &[Observation]) -> Self {
        let mut sides = vec![[false; 2]; group_count(all, |it| it.task)];
        all.iter().for_each(|it| sides[it.task][usize::from(it.exposed)] = true);
        let tasks_with = |side: usize| sides.iter().filter(|it| it[side]).count();
        let paired = sides.iter().filter(|it| it[0] && it[1]).count();
        let is_enough = paired >= MIN_PAIRED.max(tasks_with(0).min(tasks_with(1)) / 5);
        if is_enough { Self::SameTaskAndAgent } else { Self::SameAgent }
    }
}

impl Effect {
    /// Estimates how much the thing being tested, such as a lesson, changes a measure. Returns
    /// `None` if too few comparable runs differ in having it, so that its effect cannot be told
    /// from that of the task or the other factors.
    pub fn of(all: &[Observation], design: Design) -> Option<Self> {
        let x = residuals(all, design, |it| f64::from(it.exposed));
        let variation: f64 = x.iter().map(|x| x * x).sum();
        if variation < MIN_VARIATION {
            return None;
        }
        let y = residuals(all, design, |it| it.value);
        // For each task, the sums of xy and of xx.
        let mut sums = vec![(0.0, 0.0); group_count(all, |it| it.task)];
        for (it, (x, y)) in all.iter().zip(x.iter().zip(&y)) {
            let (xy, xx) = &mut sums[it.task];
            *xy += x * y;
            *xx += x * x;
        }
        let score: f64 = sums.iter().map(|(xy, _)| xy).sum();
        let estimate = score / variation;
        let spread = |around: f64| {
            sums.iter().map(|(xy, xx)| (xy - around * xx).powi(2)).sum::<f64>().sqrt()
        };
        let tasks = sums.iter().filter(|(_, xx)| *xx > 1e-9).count().max(2) as f64;
        let margin = Z * spread(estimate) / variation * (tasks / (tasks - 1.0)).sqrt();
        let side = |exposed| mean(all.iter().filter(|it| it.exposed == exposed).map(|it| it.value));
        Some(Self {
            design,
            estimate,
            interval: Interval { low: estimate - margin, high: estimate + margin },
            raw: side(true)? - side(false)?,
            z: if spread(0.0) > 1e-6 { score / spread(0.0) } else { 0.0 },
        })
    }

    pub fn rounded(self) -> Self {
        let short = |value: f64| (value * 1000.0).round() / 1000.0;
        let interval = Interval { low: short(self.interval.low), high: short(self.interval.high) };
        Self {
            estimate: short(self.estimate),
            raw: short(self.raw),
            z: short(self.z),
            interval,
            ..self
        }
    }
}

/// Removes from a value of each run what its group of similar runs explains, and what its task
/// explains if runs are compared within tasks. The means of the groups and of the tasks are
/// subtracted in turn until the values converge.
fn residuals(all: &[Observation], design: Design, of: impl Fn(&Observation) -> f64) -> Vec<f64> {
    let mut values: Vec<_> = all.iter().map(of).collect();
    centre(all, &mut values, |it| it.stratum);
    if design == Design::SameTaskAndAgent {
        for _ in 0..MAX_SWEEPS {
            centre(all, &mut values, |it| it.task);
            if centre(all, &mut values, |it| it.stratum) < 1e-4 {
                break;
            }
        }
    }
    values
}

/// Subtracts from each value the mean of its group, and returns the largest absolute mean.
fn centre(all: &[Observation], values: &mut [f64], group: fn(&Observation) -> usize) -> f64 {
    let mut sums = vec![(0.0, 0.0); group_count(all, group)];
    for (it, value) in all.iter().zip(&*values) {
        let (sum, count) = &mut sums[group(it)];
        *sum += value;
        *count += 1.0;
    }
    let mut largest: f64 = 0.0;
    for (it, value) in all.iter().zip(values) {
        let (sum, count) = sums[group(it)];
        *value -= sum / count;
        largest = largest.max((sum / count).abs());
    }
    largest
}

fn group_count(all: &[Observation], group: fn(&Observation) -> usize) -> usize {
    all.iter().map(group).max().map_or(0, |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_tells_the_agent_apart_is_worth_nothing() {
        // The better agent is mostly the exposed one, and exposure itself adds 0.1.
        let observe = |n: usize| {
            let (task, stratum) = (n / 2, n % 2);
            let exposed = (stratum == 1) != (task % 5 == 0);
            let value = 0.5 * stratum as f64 + 0.01 * task as f64 + 0.1 * f64::from(exposed);
            Observation { task, stratum, exposed, value }
        };
        let all: Vec<_> = (0..60).map(observe).collect();
        let effect = Effect::of(&all, Design::of(&all)).unwrap().rounded();
        assert_eq!(
            (effect.design, effect.estimate, effect.raw),
            (Design::SameTaskAndAgent, 0.1, 0.4)
        );
        let bound: Vec<_> =
            all.iter().map(|&it| Observation { exposed: it.stratum == 1, ..it }).collect();
        assert_eq!(Effect::of(&bound, Design::SameTaskAndAgent), None);
    }
}
