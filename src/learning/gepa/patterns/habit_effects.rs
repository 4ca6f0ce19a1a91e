//! Habits that go with success, with failure, or with a cheaper success. These are associations:
//! each is found on two thirds of the tasks, like for like, and has to hold on the other third.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::advice::{Audience, examples};
use super::{Advice, Findings, Habit, Hurdle, Lesson, Numbering, Relation};
use crate::base::stats::{self, Design, Effect, Observation};
use crate::knowledge::skill::{Evidence, HeldOut, Kind, Measure, SuggestionId};
use crate::learning::gepa::material::{FILE_EDIT, Sample};
use crate::learning::gepa::wording::quote;
use crate::store::config::Gepa;

/// More runs of one kind would cost time and change no verdict.
const MOST_RUNS: usize = 8000;
const MOST_LESSONS: usize = 4;
/// On held-out tasks: one-sided, a chance of 5%.
const CONFIRMING_Z: f64 = 1.645;
/// A cheaper way may cost no more success than this.
const MAX_LOSS: f64 = 0.05;

struct Study<'a> {
    samples: Vec<&'a Sample>,
    tasks: Vec<usize>,
    /// The agent, and which of the habits that were already chosen the run has.
    strata: Vec<usize>,
    /// Most tasks were attempted more than once.
    has_repeats: bool,
    settings: &'a Gepa,
}

struct Test<'h> {
    habit: &'h Habit,
    found: Effect,
}

pub fn find(samples: &[&Sample], settings: &Gepa, findings: &mut Findings) {
    let mut samples: Vec<_> = samples.iter().copied().filter(|it| it.success.is_some()).collect();
    samples.sort_by_key(|it| (it.label.lot, &it.label.id));
    samples.truncate(MOST_RUNS);
    let habits = Habit::all(&samples, settings.min_tasks);
    let mut told: Vec<&Habit> = Vec::new();
    for measure in [Measure::Success, Measure::Calls, Measure::Tokens, Measure::Duration] {
        let mut study = Study::new(&samples, settings);
        let tests: Vec<_> =
            habits.par_iter().filter_map(|habit| study.test(habit, measure)).collect();
        let bar =
            stats::discovery_bar(tests.iter().map(Test::chance), settings.false_discovery_rate);
        let mut standing = Vec::new();
        for test in tests {
            let hurdle = study.hurdle(&test, measure, bar);
            findings.habits.add(hurdle);
            standing.extend(hurdle.is_none().then_some(test));
        }
        // Habits that go together are one lesson, so after each the rest must hold with it held equal.
        for _ in 0..MOST_LESSONS {
            standing.retain(|it| told.iter().all(|habit| habit.subject != it.habit.subject));
            let Some(best) = standing.iter().max_by_key(|it| it.rank()).map(|it| it.habit) else {
                break;
            };
            told.push(best);
            findings.lessons.extend(Study::new(&samples, settings).lesson(best, measure));
            study.hold_equal(best);
            standing = standing.iter().filter_map(|it| study.test(it.habit, measure)).collect();
            standing.retain(|it| study.hurdle(it, measure, bar).is_none());
        }
    }
}

impl Test<'_> {
    fn chance(&self) -> f64 {
        stats::chance_of(self.found.z)
    }

    /// Of two ways to say one thing, the one that says what to do.
    fn rank(&self) -> (i64, bool, &Relation) {
        ((self.found.z.abs() * 20.0) as i64, self.found.estimate > 0.0, &self.habit.relation)
    }
}

impl<'a> Study<'a> {
    fn new(samples: &[&'a Sample], settings: &'a Gepa) -> Self {
        let (mut lots, mut agents) = (Numbering::new(), Numbering::new());
        let tasks: Vec<_> = samples.iter().map(|it| lots.of(it.label.lot)).collect();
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

    /// `held_out` picks one part of the tasks, or with `None` all.
    fn observe(&self, habit: &Habit, measure: Measure, held_out: Option<bool>) -> Vec<Observation> {
        let observe = |((sample, &task), &stratum): ((&&Sample, &usize), &usize)| {
            held_out.is_none_or(|it| it == (task % 3 == 2)).then_some(())?;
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
        // If attempts at one task always agree on it, it is a trait of the task.
        let is_testable = design == Design::SameTaskAndAgent || !self.has_repeats;
        let is_supported = [true, false]
            .iter()
            .all(|&side| Observation::tasks_on(&seen, side) >= self.settings.min_tasks);
        Some(Test {
            habit,
            found: (is_testable && is_supported).then(|| Effect::of(&seen, design))??,
        })
    }

    fn hurdle(&self, test: &Test<'_>, measure: Measure, bar: f64) -> Option<Hurdle> {
        let Test { habit, found } = test;
        let effect =
            |measure, held_out| Effect::of(&self.observe(habit, measure, held_out), found.design);
        let is_as_good =
            || effect(Measure::Success, None).is_some_and(|it| it.estimate >= -MAX_LOSS);
        // Across tasks, the cheap ones may simply be the easy ones, unless it replaces something.
        let is_a_way =
            || found.design == Design::SameTaskAndAgent || self.replaced_by(habit).is_some();
        if !is_large(habit, found, measure) {
            Some(Hurdle::Size)
        } else if found.raw * found.estimate <= 0.0
            || (measure != Measure::Success && !(is_as_good() && is_a_way()))
        {
            Some(Hurdle::Comparison)
        } else if test.chance() > bar {
            Some(Hurdle::Chance)
        } else if !effect(measure, Some(true))
            .is_some_and(|it| it.z * found.z.signum() >= CONFIRMING_Z)
        {
            Some(Hurdle::Confirmation)
        } else if !effect(measure, None).is_some_and(|it| is_large(habit, &it, measure)) {
            Some(Hurdle::Size)
        } else {
            None
        }
    }

    /// The command that successes without the habit spend their calls on, and those with it do not.
    fn replaced_by(&self, habit: &Habit) -> Option<&'a str> {
        let (mut runs, mut users) = ([0.0; 2], BTreeMap::<&str, ([f64; 2], u32)>::new());
        for sample in self.samples.iter().filter(|it| it.success == Some(true)) {
            let Some(side) = habit.is_in(sample).map(usize::from) else { continue };
            runs[side] += 1.0;
            for it in sample.uses.iter().filter(|it| *it.name != *FILE_EDIT) {
                let (sides, calls) = users.entry(&it.name).or_default();
                (sides[side], *calls) = (sides[side] + 1.0, *calls + it.times);
            }
        }
        users.retain(|_, (sides, _)| sides[0] >= 0.6 * runs[0] && sides[1] <= 0.35 * runs[1]);
        users.into_iter().max_by_key(|(_, (_, calls))| *calls).map(|(name, _)| name)
    }

    fn lesson(&self, habit: &Habit, measure: Measure) -> Option<Lesson> {
        let (all, held_out) =
            (self.observe(habit, measure, None), self.observe(habit, measure, Some(true)));
        let design = Design::of(&self.observe(habit, measure, Some(false)));
        let effect = Effect::of(&all, design)?;
        let said = Habit { subject: quote::action(&habit.subject)?, ..habit.clone() };
        let (kind, advice) = match measure {
            Measure::Success if effect.estimate > 0.0 => (Kind::Tools, Advice::Adopt(said)),
            Measure::Success => (Kind::Pitfall, Advice::Avoid(said)),
            _ => (
                Kind::Path,
                Advice::Prefer { habit: said, over: self.replaced_by(habit).map(quote::command) },
            ),
        };
        let runs = |has: bool, succeeded: Option<bool>| {
            let side = self.samples.iter().filter(move |it| habit.is_in(it) == Some(has));
            side.filter(move |it| succeeded.is_none() || it.success == succeeded)
                .map(|it| &*it.label)
        };
        let (audience, tasks) = (
            Audience::of(runs(true, None).chain(runs(false, None))),
            Observation::tasks_on(&all, true),
        );
        let surely = effect.interval.low.abs().min(effect.interval.high.abs()).min(1.0);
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
            chance: Some(stats::chance_of(effect.z)),
            held_out: Effect::of(&held_out, design)
                .and_then(|it| HeldOut::new(Observation::tasks_on(&held_out, true), it.estimate)),
            score: surely * (tasks as f64).ln_1p() * if kind == Kind::Path { 0.5 } else { 1.0 },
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

/// Costs are those of successes, as logarithms, so that a difference is a ratio.
fn value(sample: &Sample, measure: Measure) -> Option<f64> {
    let cost = match measure {
        Measure::Success => return sample.success.map(f64::from),
        Measure::Calls => Some(sample.calls.into()),
        Measure::Tokens => sample.tokens,
        Measure::Duration => sample.duration_ms,
    };
    cost.filter(|&cost| cost > 0 && sample.success == Some(true)).map(|cost| (cost as f64).ln())
}

/// Whether an effect is worth a rule. Across different tasks it has to be larger.
fn is_large(habit: &Habit, effect: &Effect, measure: Measure) -> bool {
    let strictness = if effect.design == Design::SameTaskAndAgent { 1.0 } else { 2.0 };
    let is_choice = matches!(habit.relation, Relation::Used | Relation::OptionOf(_));
    match measure {
        Measure::Success if effect.estimate > 0.0 => {
            effect.estimate >= 0.125 * strictness && !habit.follows_from_success()
        }
        // An agent that is lost looks around more, and is not lost because it looks.
        Measure::Success => {
            effect.estimate <= -0.15 * strictness
                && is_choice
                && !habit.reads
                && !habit.follows_from_failure()
        }
        _ => effect.estimate <= 0.75_f64.ln() * strictness,
    }
}
