//! Whether an adopted rule helped: runs that got it, against comparable runs that did not.

mod exposure;

use std::collections::HashMap;

use serde::Serialize;

use super::desk::Desk;
use super::material::{self, Sample, Trouble};
use super::patterns::Numbering;
use super::wording::quote;
use crate::base::stats::{Design, Effect, Observation};
use crate::base::{Error, Result, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{Shelf, Suggestion, SuggestionId};
use crate::store::journal::RunState;
use crate::store::project::Project;
use exposure::{Exposure, exposure};

/// A chance of 5%, shared among the four measures.
const DECISIVE_Z: f64 = 2.5;
const MIN_TASKS: usize = 5;
/// Runs that got a rule and had no use for it, after which it is dormant.
const DORMANT_AFTER: usize = 100;
/// Rules that reached the same runs this often cannot be told apart.
const TOGETHER: f64 = 0.9;
/// About how many runs [`impact_so_far`] reads,
const QUICK_RUNS: usize = 10_000;
/// with at least this many on each side of each rule.
const QUICK_SIDE: usize = 500;

#[derive(Debug, Serialize)]
pub struct Impact {
    pub id: SuggestionId,
    pub rule: String,
    pub verdict: Verdict,
    pub reason: String,
    /// Runs that got it, whether or not they had a use for it.
    pub given: usize,
    pub dormant: bool,
    pub measures: Vec<Comparison>,
    /// Rules that the same runs got, and whose effect is in these figures too.
    pub together_with: Vec<SuggestionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Helped,
    Harmed,
    TooEarly,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub measure: Measure,
    pub with: Side,
    pub without: Side,
    pub effect: Option<Effect>,
    /// Absent while the difference could be luck.
    pub better: Option<bool>,
}

#[derive(Debug, Serialize)]
pub struct Side {
    pub runs: usize,
    pub mean: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The share of runs that met the rule's error, or for a rule about none, any error.
    Recurrence,
    /// Of those, the share that got over it.
    Recovery,
    CallsToRecover,
    Success,
}

/// Of one adopted rule, or of all.
pub fn impact(project: &Project, id: Option<&str>) -> Result<Vec<Impact>> {
    let desk = Desk::open(project)?;
    let wanted = id.map(|id| desk.find(id)).transpose()?;
    if let Some(filed) = wanted.as_ref().filter(|filed| filed.status != Shelf::Applied) {
        return Err(Error::new(format!(
            "{} is not adopted, so no run has had it",
            filed.suggestion.id
        ))
        .hint("`penta gepa history` lists those that are"));
    }
    let (_, runs) = material::select(project)?;
    let mut impacts =
        of_adopted(project, &desk, &desk.suggestions(), &runs, &material::read(project, &runs))?;
    impacts.retain(|it| wanted.as_ref().is_none_or(|filed| filed.suggestion.id == it.id));
    Ok(impacts)
}

/// Of all adopted rules, at a cost that hardly grows with the archive: in a large one, only the
/// newest runs with each rule and the newest without it are read. Says whether any were left out.
pub fn impact_so_far(project: &Project) -> Result<(Vec<Impact>, bool)> {
    let desk = Desk::open(project)?;
    let (shelved, (_, mut runs)) = (desk.suggestions(), material::select(project)?);
    let total = runs.len();
    if total > QUICK_RUNS {
        let rules = exposures(project, &desk, &shelved, &runs)?;
        let each = (QUICK_RUNS / 2 / rules.len().max(1)).max(QUICK_SIDE);
        let mut is_kept = vec![false; total];
        for ((_, got), side) in rules.iter().flat_map(|it| [(it, true), (it, false)]) {
            let newest = (0..total).filter(|&at| got[at] == Some(side)).take(each);
            newest.for_each(|at| is_kept[at] = true);
        }
        runs = runs.into_iter().zip(is_kept).filter_map(|(run, is)| is.then_some(run)).collect();
    }
    let impacts = of_adopted(project, &desk, &shelved, &runs, &material::read(project, &runs))?;
    Ok((impacts, runs.len() < total))
}

pub(super) fn of_adopted(
    project: &Project,
    desk: &Desk<'_>,
    shelved: &[(Shelf, Suggestion)],
    runs: &[RunState],
    samples: &[Sample],
) -> Result<Vec<Impact>> {
    let all = exposures(project, desk, shelved, runs)?;
    Ok(all.iter().map(|(rule, got)| assess(rule, got, &all, samples)).collect())
}

fn exposures<'s>(
    project: &Project,
    desk: &Desk<'_>,
    shelved: &'s [(Shelf, Suggestion)],
    runs: &[RunState],
) -> Result<Vec<(&'s Suggestion, Exposure)>> {
    let rules: Vec<_> = shelved.iter().filter(|it| it.0 == Shelf::Applied).collect();
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let (base, notes) = (desk.base.as_ref(), memory::notes(project, desk.reviewed_files())?);
    let exposed =
        |(_, rule): &'s (_, Suggestion)| Ok((rule, exposure(project, base, rule, &notes, runs)?));
    rules.into_iter().map(exposed).collect()
}

fn assess(
    rule: &Suggestion,
    got: &Exposure,
    all: &[(&Suggestion, Exposure)],
    samples: &[Sample],
) -> Impact {
    // Other rules are held equal, so that each is judged by what changed when it alone arrived.
    let agrees = |other: &Exposure| {
        let pairs = got
            .iter()
            .zip(other)
            .filter_map(|(ours, theirs)| Some((*ours)? == theirs.unwrap_or(false)));
        other.contains(&Some(true))
            && pairs.clone().filter(|&same| same).count() as f64 >= TOGETHER * pairs.count() as f64
    };
    let (together, apart): (Vec<_>, Vec<_>) =
        all.iter().filter(|it| it.0.id != rule.id).partition(|it| agrees(&it.1));
    let (mut tasks, mut strata, mut scope) = (Numbering::new(), Numbering::new(), Scope::of(rule));
    let mut seen: [Vec<Observation>; 4] = Default::default();
    for (at, sample) in samples.iter().enumerate() {
        let Some((exposed, values)) =
            got[at].and_then(|exposed| Some((exposed, scope.measure(sample)?)))
        else {
            continue;
        };
        let others: Vec<_> =
            apart.iter().map(|it: &&(_, Exposure)| it.1[at] == Some(true)).collect();
        let (task, stratum) =
            (tasks.of(sample.label.lot), strata.of((&sample.label.agent, others)));
        for (seen, value) in seen.iter_mut().zip(values) {
            seen.extend(value.map(|value| Observation { task, stratum, exposed, value }));
        }
    }
    let measures: Vec<_> =
        Measure::ALL.into_iter().zip(&seen).map(|(it, seen)| Comparison::new(it, seen)).collect();
    let (verdict, reason) = verdict(&measures);
    let given = got.iter().filter(|&&it| it == Some(true)).count();
    Impact {
        id: rule.id.clone(),
        rule: rule.rule.clone(),
        dormant: given >= DORMANT_AFTER && measures[0].with.runs == 0,
        together_with: together.iter().map(|it| it.0.id.clone()).collect(),
        verdict,
        reason,
        given,
        measures,
    }
}

/// Success decides if it can. Otherwise any harm outweighs any help.
fn verdict(measures: &[Comparison]) -> (Verdict, String) {
    let by_success =
        measures.iter().find(|it| it.measure == Measure::Success).and_then(|it| it.better);
    let Some(is_better) = by_success.or(measures.iter().filter_map(|it| it.better).min()) else {
        if measures[0].with.runs == 0 {
            return (Verdict::TooEarly, "no run has both got it and had a use for it yet".into());
        }
        let (with, without) =
            (text::count(measures[0].with.runs, "run"), text::number(measures[0].without.runs));
        return (
            Verdict::TooEarly,
            format!("no difference beyond luck yet, in {with} with it and {without} without"),
        );
    };
    let changes = measures
        .iter()
        .filter(|it| it.better == Some(is_better))
        .map(|it| it.measure.change(is_better));
    (
        if is_better { Verdict::Helped } else { Verdict::Harmed },
        changes.collect::<Vec<_>>().join(", "),
    )
}

impl Measure {
    const ALL: [Self; 4] = [Self::Recurrence, Self::Recovery, Self::CallsToRecover, Self::Success];

    /// A share cannot change by more than all of it.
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
    fn new(measure: Measure, seen: &[Observation]) -> Self {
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

/// The runs and errors that a rule is about.
struct Scope<'a> {
    errors: Vec<&'a String>,
    commands: Vec<&'a str>,
    /// By line, whether it is one of the errors.
    verdicts: HashMap<&'a str, bool>,
}

impl<'a> Scope<'a> {
    fn of(rule: &'a Suggestion) -> Self {
        let evidence = rule.evidence.iter();
        let named = evidence.clone().filter(|it| !it.command.is_empty());
        Self {
            errors: evidence.flat_map(|it| it.errors()).collect(),
            commands: named.flat_map(|it| [it.command.as_str(), &it.action]).collect(),
            verdicts: HashMap::new(),
        }
    }

    /// The values of [`Measure::ALL`], unless the run had no use for the rule.
    fn measure(&mut self, sample: &'a Sample) -> Option<[Option<f64>; 4]> {
        let mut is_ours = |trouble: &&'a Trouble| {
            let fits = || {
                self.errors.is_empty()
                    || self.errors.iter().any(|it| {
                        quote::fits(it, &trouble.signature) || quote::fits(it, &trouble.line)
                    })
            };
            *self.verdicts.entry(&trouble.line).or_insert_with(fits)
        };
        let met: Vec<_> = sample.troubles.iter().filter(&mut is_ours).collect();
        let is_named = |name: &str| self.commands.contains(&name);
        let is_concerned = self.commands.is_empty()
            || (!self.errors.is_empty() && !met.is_empty())
            || sample.uses.iter().any(|it| is_named(&it.name) || is_named(&it.tool));
        let calls = met.iter().find_map(|it| it.calls_to_recover);
        is_concerned.then(|| {
            let recovered = met.first().map(|_| f64::from(calls.is_some()));
            [
                Some(f64::from(!met.is_empty())),
                recovered,
                calls.map(|it| it as f64),
                sample.success.map(f64::from),
            ]
        })
    }
}
