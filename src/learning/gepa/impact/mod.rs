//! Measures whether an adopted rule helped, by comparing the runs that were given the rule with
//! similar runs that were not. `exposure` works out which runs were given it, and `topic` measures
//! the rules that are for topics.

mod exposure;
mod harm;
mod topic;

use std::collections::HashMap;

use serde::Serialize;

use super::material::{self, Sample, SeenError};
use super::patterns::Numbering;
use super::suggestions::Suggestions;
use super::topic_rules::{Since, TopicRules};
use super::wording::quote;
use crate::base::stats::{Design, Effect, Observation};
use crate::base::{Error, Result, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::learning::topics::Topics;
use crate::store::journal::RunState;
use crate::store::project::Project;
use exposure::{Exposure, exposure};
pub(super) use harm::retirement_id;
pub use harm::{HarmfulRule, harmful_rules};

/// The z-score at which a difference between the runs with an adopted rule and those without it
/// counts as help or harm. It allows a 5% chance of luck, shared among the four variants of
/// [`Measure`].
const DECISIVE_Z: f64 = 2.5;
/// How many tasks are needed, both with a rule and without it, to estimate the rule's effect.
const MIN_TASKS: usize = 5;
/// How many runs must have been given an adopted rule, with none of them meeting its error or using
/// its command, for the rule to count as unused.
const DORMANT_AFTER: usize = 100;
/// The effects of two adopted rules cannot be told apart if at least this share of runs were given
/// both or neither.
const MIN_OVERLAP: f64 = 0.9;
/// About how many runs [`impact_so_far`] reads to measure the adopted rules in a large archive.
const MAX_QUICK_RUNS: usize = 10_000;
/// The fewest runs that [`impact_so_far`] keeps with each rule, and the fewest without it.
const MIN_RUNS_PER_SIDE: usize = 500;

/// The measured effect of one adopted rule.
#[derive(Debug, Serialize)]
pub struct Impact {
    pub id: SuggestionId,
    pub rule: String,
    pub verdict: Verdict,
    pub reason: String,
    /// How many runs were given the rule, whether or not they had a use for it.
    pub given: usize,
    /// Whether many runs were given the rule and none had a use for it.
    pub dormant: bool,
    pub measures: Vec<Comparison>,
    /// Other rules that the same runs were given, and whose effect is in these figures too.
    pub together_with: Vec<SuggestionId>,
    /// How often the rule's topic came up before and since, if it is a topic's rule. Its measures
    /// then count conversations, and not runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<Since>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Helped,
    Harmed,
    TooEarly,
}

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

/// Measures the impact of the adopted rule `id`, or of every adopted rule.
pub fn impact(project: &Project, id: Option<&str>) -> Result<Vec<Impact>> {
    let on_file = Suggestions::open(project)?;
    let wanted = id.map(|id| on_file.find(id)).transpose()?;
    if let Some(filed) = wanted.as_ref().filter(|filed| filed.status != SuggestionState::Applied) {
        return Err(Error::new(format!(
            "{} is not adopted, so no run has had it",
            filed.suggestion.id
        ))
        .hint("`penta gepa history` lists those that are"));
    }
    let (_, runs) = material::select(project)?;
    let suggestions = on_file.list();
    let mut impacts =
        of_adopted(project, &on_file, &suggestions, &runs, &material::read(project, &runs))?;
    impacts.extend(of_topic_rules(project, &on_file, &suggestions, &runs)?);
    impacts.retain(|it| wanted.as_ref().is_none_or(|filed| filed.suggestion.id == it.id));
    Ok(impacts)
}

/// Measures the impact of every adopted rule, at a cost that hardly grows with the archive. In a
/// large archive, only the newest runs with each rule and the newest without it are read. The flag
/// in the result says whether any runs were left out.
pub fn impact_so_far(project: &Project) -> Result<(Vec<Impact>, bool)> {
    let on_file = Suggestions::open(project)?;
    let suggestions = on_file.list();
    let (_, mut runs) = material::select(project)?;
    let of_topics = of_topic_rules(project, &on_file, &suggestions, &runs)?;
    let total = runs.len();
    if total > MAX_QUICK_RUNS {
        let rules = exposures(project, &on_file, &suggestions, &runs)?;
        let per_side = (MAX_QUICK_RUNS / 2 / rules.len().max(1)).max(MIN_RUNS_PER_SIDE);
        let mut is_kept = vec![false; total];
        for (_, exposure) in &rules {
            for side in [true, false] {
                for at in (0..total).filter(|&at| exposure[at] == Some(side)).take(per_side) {
                    is_kept[at] = true;
                }
            }
        }
        runs = runs.into_iter().zip(is_kept).filter_map(|(run, is)| is.then_some(run)).collect();
    }
    let mut impacts =
        of_adopted(project, &on_file, &suggestions, &runs, &material::read(project, &runs))?;
    impacts.extend(of_topics);
    Ok((impacts, runs.len() < total))
}

/// Measures the impact of the adopted rules that are for topics. Topics are only looked for if there
/// is such a rule.
fn of_topic_rules(
    project: &Project,
    on_file: &Suggestions<'_>,
    suggestions: &[(SuggestionState, Suggestion)],
    runs: &[RunState],
) -> Result<Vec<Impact>> {
    let is_wanted = |(state, rule): &&(SuggestionState, Suggestion)| {
        *state == SuggestionState::Applied && rule.topic.is_some()
    };
    let adopted: Vec<_> = suggestions.iter().filter(is_wanted).collect();
    if adopted.is_empty() {
        return Ok(Vec::new());
    }
    let topics = Topics::of(project, runs)?;
    let rules = TopicRules::new(project, on_file, &topics, runs);
    Ok(adopted.into_iter().map(|(_, rule)| topic::assess(&rules, rule)).collect())
}

/// Measures the impact of every adopted rule that is not for a topic, on runs whose samples have
/// been read already.
pub(super) fn of_adopted(
    project: &Project,
    on_file: &Suggestions<'_>,
    suggestions: &[(SuggestionState, Suggestion)],
    runs: &[RunState],
    samples: &[Sample],
) -> Result<Vec<Impact>> {
    let all = exposures(project, on_file, suggestions, runs)?;
    let without_topic = all.iter().filter(|(rule, _)| rule.topic.is_none());
    let impacts: Vec<_> =
        without_topic.map(|(rule, got)| assess(rule, got, &all, samples)).collect();
    harm::save(project, &impacts);
    Ok(impacts)
}

fn exposures<'s>(
    project: &Project,
    on_file: &Suggestions<'_>,
    suggestions: &'s [(SuggestionState, Suggestion)],
    runs: &[RunState],
) -> Result<Vec<(&'s Suggestion, Exposure)>> {
    let rules: Vec<_> =
        suggestions.iter().filter(|(state, _)| *state == SuggestionState::Applied).collect();
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let base = on_file.base.as_ref();
    let notes = memory::notes(project, on_file.reviewed_files())?;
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
    // Other rules are held equal, so that each rule is judged by what changed when it alone
    // arrived. That is impossible for a rule that reached nearly the same runs.
    let agrees = |other: &Exposure| {
        let pairs = got
            .iter()
            .zip(other)
            .filter_map(|(ours, theirs)| Some((*ours)? == theirs.unwrap_or(false)));
        other.contains(&Some(true))
            && pairs.clone().filter(|&same| same).count() as f64
                >= MIN_OVERLAP * pairs.count() as f64
    };
    let (together, apart): (Vec<_>, Vec<_>) =
        all.iter().filter(|(other, _)| other.id != rule.id).partition(|(_, other)| agrees(other));
    let mut tasks = Numbering::new();
    let mut strata = Numbering::new();
    let mut scope = Scope::of(rule);
    let mut seen: [Vec<Observation>; 4] = Default::default();
    for (at, sample) in samples.iter().enumerate() {
        let Some(exposed) = got[at] else { continue };
        let Some(values) = scope.measure(sample) else { continue };
        let others: Vec<_> =
            apart.iter().map(|it: &&(_, Exposure)| it.1[at] == Some(true)).collect();
        let task = tasks.of(sample.label.task_hash);
        let stratum = strata.of((&sample.label.agent, others));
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
        together_with: together.iter().map(|(other, _)| other.id.clone()).collect(),
        verdict,
        reason,
        given,
        measures,
        topic: None,
    }
}

/// Gives a rule's verdict, with the reason. A clear change in success decides. Without that, harm
/// on any measure outweighs help on the others.
fn verdict(measures: &[Comparison]) -> (Verdict, String) {
    let by_success =
        measures.iter().find(|it| it.measure == Measure::Success).and_then(|it| it.better);
    let Some(is_better) = by_success.or(measures.iter().filter_map(|it| it.better).min()) else {
        if measures[0].with.runs == 0 {
            return (Verdict::TooEarly, "no run has both got it and had a use for it yet".into());
        }
        let with = text::count(measures[0].with.runs, "run");
        let without = text::number(measures[0].without.runs);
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

/// The errors and commands that an adopted rule is about, which decide whether a run had a use for
/// the rule.
struct Scope<'a> {
    errors: Vec<&'a String>,
    commands: Vec<&'a str>,
    /// For each error line seen so far, whether the line is one of the rule's errors.
    matches_by_line: HashMap<&'a str, bool>,
}

impl<'a> Scope<'a> {
    fn of(rule: &'a Suggestion) -> Self {
        let evidence = rule.evidence.iter();
        let named = evidence.clone().filter(|it| !it.command.is_empty());
        Self {
            errors: evidence.flat_map(|it| it.errors()).collect(),
            commands: named.flat_map(|it| [it.command.as_str(), &it.action]).collect(),
            matches_by_line: HashMap::new(),
        }
    }

    /// Returns a run's values for [`Measure::ALL`], or `None` if the run had no use for the rule.
    fn measure(&mut self, sample: &'a Sample) -> Option<[Option<f64>; 4]> {
        let mut is_rule_error = |error: &&'a SeenError| {
            let fits = || {
                self.errors.is_empty()
                    || self
                        .errors
                        .iter()
                        .any(|it| quote::fits(it, &error.signature) || quote::fits(it, &error.line))
            };
            *self.matches_by_line.entry(&error.line).or_insert_with(fits)
        };
        let met: Vec<_> = sample.errors.iter().filter(&mut is_rule_error).collect();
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
