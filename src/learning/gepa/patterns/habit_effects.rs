//! Finds habits that go with success, with failure, or with a cheaper success.
//!
//! These are associations. Each is found on two thirds of the tasks, comparing like with like, and
//! has to hold on the other third.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::advice::{Audience, examples};
use super::{Advice, Findings, Habit, Lesson, Numbering, Relation, Requirement};
use crate::base::stats::{self, Design, Effect, Observation};
use crate::base::trace::quote;
use crate::knowledge::skill::{Evidence, HeldOut, Kind, Measure, SuggestionId};
use crate::learning::gepa::material::{FILE_EDIT, Sample};
use crate::store::config::Gepa;

/// The most runs of one kind of task on which agents' habits are tested. More would cost time and
/// change no verdict.
const MAX_RUNS: usize = 8000;
/// The most lessons about habits that one kind of task yields for each measure, such as success or
/// tokens.
const MAX_LESSONS: usize = 4;
/// The z-score at which a habit's effect counts as confirmed on the tasks that were not used to
/// find it: a one-sided test at 5%.
const CONFIRMING_Z: f64 = 1.645;
/// The most that a habit which saves calls, tokens or time may lower the rate of success, and still
/// be advised.
const MAX_LOSS: f64 = 0.05;

/// The runs of one kind of task, prepared for testing habits on them.
struct Study<'a> {
    samples: Vec<&'a Sample>,
    tasks: Vec<usize>,
    /// The number of each run's comparison group. Runs are in one group if they have the same
    /// agent, and agree on every habit that has already become a lesson.
    strata: Vec<usize>,
    /// Whether each task has at least two runs on average, so that runs of the same task can be
    /// compared.
    has_repeats: bool,
    settings: &'a Gepa,
}

/// A habit, with its effect on success or cost in the two thirds of the tasks that are used to find
/// habits.
struct Test<'h> {
    habit: &'h Habit,
    found: Effect,
}

/// Adds the lessons about habits in the runs of one kind of task to `findings`.
pub fn find(samples: &[&Sample], settings: &Gepa, findings: &mut Findings) {
    let mut samples: Vec<_> = samples.iter().copied().filter(|it| it.success.is_some()).collect();
    samples.sort_by_key(|it| (it.label.task_hash, &it.label.id));
    samples.truncate(MAX_RUNS);
    let habits = Habit::all(&samples, settings.min_tasks);
    let mut chosen: Vec<&Habit> = Vec::new();
    for measure in [Measure::Success, Measure::Calls, Measure::Tokens, Measure::Duration] {
        let mut study = Study::new(&samples, settings);
        let tests: Vec<_> =
            habits.par_iter().filter_map(|habit| study.test(habit, measure)).collect();
        let threshold = stats::benjamini_hochberg(
            tests.iter().map(Test::chance),
            settings.false_discovery_rate,
        );
        let mut passing = Vec::new();
        for test in tests {
            let requirement = study.failed_requirement(&test, measure, threshold);
            findings.habits.add(requirement);
            passing.extend(requirement.is_none().then_some(test));
        }
        // Habits that go together make one lesson. So after each lesson, the remaining habits must
        // still pass when the chosen habit is held equal.
        for _ in 0..MAX_LESSONS {
            passing.retain(|it| chosen.iter().all(|habit| habit.subject != it.habit.subject));
            let Some(best) = passing.iter().max_by_key(|it| it.rank()).map(|it| it.habit) else {
                break;
            };
            chosen.push(best);
            findings.lessons.extend(Study::new(&samples, settings).lesson(best, measure));
            study.hold_equal(best);
            passing = passing.iter().filter_map(|it| study.test(it.habit, measure)).collect();
            passing.retain(|it| study.failed_requirement(it, measure, threshold).is_none());
        }
    }
}

impl Test<'_> {
    fn chance(&self) -> f64 {
        stats::z_test(self.found.z)
    }

    /// Ranks a habit by the strength of its evidence. Between two ways to say the same thing, the
    /// way that says what to do ranks above the way that says what to avoid.
    fn rank(&self) -> (i64, bool, &Relation) {
        ((self.found.z.abs() * 20.0) as i64, self.found.estimate > 0.0, &self.habit.relation)
    }
}

impl<'a> Study<'a> {
    fn new(samples: &[&'a Sample], settings: &'a Gepa) -> Self {
        let mut task_numbers = Numbering::new();
        let mut agents = Numbering::new();
        let tasks: Vec<_> = samples.iter().map(|it| task_numbers.of(it.label.task_hash)).collect();
        let distinct = tasks.last().map_or(0, |last| last + 1);
        Self {
            strata: samples.iter().map(|it| agents.of(&it.label.agent)).collect(),
            has_repeats: samples.len() >= 2 * distinct,
            samples: samples.to_vec(),
            tasks,
            settings,
        }
    }

    fn hold_equal(&mut self, habit: &Habit) {
        let mut strata = Numbering::new();
        for (stratum, sample) in self.strata.iter_mut().zip(&self.samples) {
            *stratum = strata.of((*stratum, habit.is_in(sample)));
        }
    }

    /// Collects, from each run, its value for `measure` and whether it has the habit. `held_out`
    /// selects the held-out tasks or the others, and `None` selects all tasks.
    fn observe(&self, habit: &Habit, measure: Measure, held_out: Option<bool>) -> Vec<Observation> {
        let observe = |((sample, &task), &stratum): ((&&Sample, &usize), &usize)| {
            let is_held_out = task % 3 == 2;
            if held_out.is_some_and(|wanted| wanted != is_held_out) {
                return None;
            }
            Some(Observation {
                task,
                stratum,
                value: value(sample, measure)?,
                exposed: habit.is_in(sample)?,
            })
        };
        self.samples.iter().zip(&self.tasks).zip(&self.strata).filter_map(observe).collect()
    }

    fn test<'h>(&self, habit: &'h Habit, measure: Measure) -> Option<Test<'h>> {
        if measure != Measure::Success
            && !matches!(habit.relation, Relation::Used | Relation::OptionOf(_))
        {
            return None;
        }
        let seen = self.observe(habit, measure, Some(false));
        let design = Design::of(&seen);
        // If all attempts at a task agree on a habit, the habit is a trait of the task.
        let is_testable = design == Design::SameTaskAndAgent || !self.has_repeats;
        let is_supported = [true, false]
            .iter()
            .all(|&side| Observation::tasks_on(&seen, side) >= self.settings.min_tasks);
        if !is_testable || !is_supported {
            return None;
        }
        Some(Test { habit, found: Effect::of(&seen, design)? })
    }

    /// Returns the first requirement that a tested habit fails, if it fails any.
    fn failed_requirement(
        &self,
        test: &Test<'_>,
        measure: Measure,
        threshold: f64,
    ) -> Option<Requirement> {
        let Test { habit, found } = test;
        let effect =
            |measure, held_out| Effect::of(&self.observe(habit, measure, held_out), found.design);
        let keeps_success =
            || effect(Measure::Success, None).is_some_and(|it| it.estimate >= -MAX_LOSS);
        // Across tasks, the cheap runs may simply have the easy tasks, unless the habit replaces
        // another command.
        let is_comparable =
            || found.design == Design::SameTaskAndAgent || self.replaced_by(habit).is_some();
        if !is_large(habit, found, measure) {
            Some(Requirement::Size)
        } else if found.raw * found.estimate <= 0.0
            || (measure != Measure::Success && !(keeps_success() && is_comparable()))
        {
            Some(Requirement::Comparison)
        } else if test.chance() > threshold {
            Some(Requirement::Chance)
        } else if !effect(measure, Some(true))
            .is_some_and(|it| it.z * found.z.signum() >= CONFIRMING_Z)
        {
            Some(Requirement::Confirmation)
        } else if !effect(measure, None).is_some_and(|it| is_large(habit, &it, measure)) {
            Some(Requirement::Size)
        } else {
            None
        }
    }

    /// Finds the command that a habit replaces: successful runs without the habit spend their calls
    /// on that command, and those with the habit do not.
    fn replaced_by(&self, habit: &Habit) -> Option<&'a str> {
        // Index 0 counts the runs without the habit, and index 1 those with it.
        let mut runs = [0.0; 2];
        let mut users: BTreeMap<&str, ([f64; 2], u32)> = BTreeMap::new();
        for sample in self.samples.iter().filter(|it| it.success == Some(true)) {
            let Some(side) = habit.is_in(sample).map(usize::from) else { continue };
            runs[side] += 1.0;
            for it in sample.uses.iter().filter(|it| *it.name != *FILE_EDIT) {
                let (sides, calls) = users.entry(&it.name).or_default();
                sides[side] += 1.0;
                *calls += it.times;
            }
        }
        users.retain(|_, (sides, _)| sides[0] >= 0.6 * runs[0] && sides[1] <= 0.35 * runs[1]);
        users.into_iter().max_by_key(|(_, (_, calls))| *calls).map(|(name, _)| name)
    }

    fn lesson(&self, habit: &Habit, measure: Measure) -> Option<Lesson> {
        let all = self.observe(habit, measure, None);
        let held_out = self.observe(habit, measure, Some(true));
        let design = Design::of(&self.observe(habit, measure, Some(false)));
        let effect = Effect::of(&all, design)?;
        let quoted = Habit { subject: quote::action(&habit.subject)?, ..habit.clone() };
        let (kind, advice) = match measure {
            Measure::Success if effect.estimate > 0.0 => (Kind::Tools, Advice::Adopt(quoted)),
            Measure::Success => (Kind::Pitfall, Advice::Avoid(quoted)),
            _ => (
                Kind::Path,
                Advice::Prefer { habit: quoted, over: self.replaced_by(habit).map(quote::command) },
            ),
        };
        let runs = |has: bool, succeeded: Option<bool>| {
            let side = self.samples.iter().filter(move |it| habit.is_in(it) == Some(has));
            side.filter(move |it| succeeded.is_none() || it.success == succeeded)
                .map(|it| &*it.label)
        };
        let audience = Audience::of(runs(true, None).chain(runs(false, None)));
        let tasks = Observation::tasks_on(&all, true);
        let least_effect = effect.interval.low.abs().min(effect.interval.high.abs()).min(1.0);
        let evidence = Evidence {
            command: habit
                .anchor()
                .filter(|it| *it != FILE_EDIT)
                .map(quote::command)
                .unwrap_or_default(),
            action: quote::command(&habit.subject),
            tried: runs(true, None).count(),
            worked: runs(true, Some(true)).count(),
            others_tried: runs(false, None).count(),
            others_worked: runs(false, Some(true)).count(),
            measure: Some(measure),
            effect: Some(effect),
            chance: Some(stats::z_test(effect.z)),
            held_out: Effect::of(&held_out, design)
                .and_then(|it| HeldOut::new(Observation::tasks_on(&held_out, true), it.estimate)),
            score: least_effect
                * (tasks as f64).ln_1p()
                * if kind == Kind::Path { 0.5 } else { 1.0 },
            supporting: examples(runs(true, Some(kind != Kind::Pitfall))),
            contrary: examples(runs(true, Some(kind == Kind::Pitfall))),
            tasks,
            ..Evidence::default()
        };
        let id = SuggestionId::of(&["habit", audience.key(), &habit.subject]);
        Some(Lesson {
            id,
            former_ids: Vec::new(),
            kind,
            audience,
            advice,
            evidence: evidence.rounded(),
        })
    }
}

/// Returns a run's value for a measure. Only successful runs have a cost, and it is a logarithm, so
/// that a difference between costs is a ratio.
fn value(sample: &Sample, measure: Measure) -> Option<f64> {
    let cost = match measure {
        Measure::Success => return sample.success.map(f64::from),
        Measure::Calls => Some(sample.calls.into()),
        Measure::Tokens => sample.tokens,
        Measure::Duration => sample.duration_ms,
    };
    cost.filter(|&cost| cost > 0 && sample.success == Some(true)).map(|cost| (cost as f64).ln())
}

/// Tells whether a habit's effect is large enough for a rule. An effect that was measured across
/// different tasks has to be twice as large.
fn is_large(habit: &Habit, effect: &Effect, measure: Measure) -> bool {
    let strictness = if effect.design == Design::SameTaskAndAgent { 1.0 } else { 2.0 };
    let is_choice = matches!(habit.relation, Relation::Used | Relation::OptionOf(_));
    match measure {
        Measure::Success if effect.estimate > 0.0 => {
            effect.estimate >= 0.125 * strictness && !habit.follows_from_success()
        }
        // An agent that is lost reads more, but reading is not why it is lost.
        Measure::Success => {
            effect.estimate <= -0.15 * strictness
                && is_choice
                && !habit.reads
                && !habit.follows_from_failure()
        }
        _ => effect.estimate <= 0.75_f64.ln() * strictness,
    }
}
