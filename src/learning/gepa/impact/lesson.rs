//! Measures an adopted rule that is not for a topic, such as a mined lesson, on the runs' samples.

use std::collections::HashMap;

use super::comparison::{Comparison, Measure};
use super::exposure::{Adopted, Exposure};
use super::tally::{Measured, RunFacts};
use crate::base::hash;
use crate::base::stats::Observation;
use crate::base::trace::quote;
use crate::base::trace::signature::MASK;
use crate::knowledge::skill::{Evidence, Kind, Suggestion};
use crate::learning::gepa::material::{Sample, SeenError};
use crate::learning::gepa::patterns::Numbering;
use crate::store::journal::{RunRecord, RunState};

/// The effects of two adopted rules cannot be told apart if at least this share of runs were given
/// both or neither.
const MIN_OVERLAP: f64 = 0.9;

/// Measures the effect of one adopted rule that comes from a mined lesson, allowing for the other
/// rules in `all`. `samples` has one entry for each of `runs`.
pub fn measure(
    adopted: &Adopted<'_>,
    all: &[Adopted<'_>],
    runs: &[RunState],
    samples: &[Sample],
) -> Measured {
    // Other rules are held equal, so that each rule is judged by what changed when it alone
    // arrived. That is impossible for a rule that reached nearly the same runs.
    let others = all.iter().filter(|other| other.rule.id != adopted.rule.id);
    let (together, apart): (Vec<_>, Vec<_>) =
        others.partition(|other| reached_same_runs(adopted, other));
    let (mut tasks, mut strata) = (Numbering::new(), Numbering::new());
    let mut conversations = Numbering::new();
    let mut scope = Scope::of(adopted.suggestion);
    let has_errors = !scope.errors.is_empty();
    let mut seen: [Vec<Observation>; 4] = Default::default();
    let mut facts = Vec::new();
    for (at, (run, sample)) in runs.iter().zip(samples).enumerate() {
        let Some(exposure) = adopted.exposures[at] else { continue };
        let met = scope.errors_in(sample);
        let came_up = has_errors && !met.is_empty();
        let did_work = came_up || scope.has_command_in(sample);
        let applied = if has_errors { came_up } else { did_work };
        let conversation = conversations.of(conversation_of(&run.record));
        facts.push(RunFacts {
            did_work,
            came_up,
            applied,
            wasted_calls: met.iter().filter(|_| came_up).map(|it| it.wasted_calls).sum(),
            followed: applied.then(|| was_followed(adopted, sample, &met)).flatten(),
            ..RunFacts::new(&run.record, conversation, exposure)
        });
        // A rule with an error trigger is only ever given to runs that met the error, so only such
        // runs can be compared.
        if !did_work || (adopted.only_follows_error() && !applied) {
            continue;
        }
        let others: Vec<_> = apart.iter().map(|other| was_in_force(other, at)).collect();
        let task = tasks.of(sample.label.task_hash);
        let stratum = strata.of((&sample.label.agent, others));
        let exposed = exposure.had_rule();
        for (seen, value) in seen.iter_mut().zip(values(sample, &met)) {
            seen.extend(value.map(|value| Observation { task, stratum, exposed, value }));
        }
    }
    let mut measures: Vec<_> =
        Measure::ALL.into_iter().zip(&seen).map(|(it, seen)| Comparison::new(it, seen)).collect();
    measures.retain(|it| it.measure != Measure::Recurrence || !adopted.only_follows_error());
    Measured {
        facts: facts.into_iter().rev().collect(),
        measures,
        together_with: together.iter().map(|other| other.rule.id.clone()).collect(),
        is_reactive: has_errors,
        has_cost: has_errors,
    }
}

/// Tells whether an adopted rule was available to a run. A rule with a trigger counts as available
/// even if the trigger did not fire.
fn was_in_force(adopted: &Adopted<'_>, run: usize) -> bool {
    let has_trigger = adopted.rule.trigger.is_some();
    adopted.exposures[run].is_some_and(|it: Exposure| it.had_rule() || (has_trigger && it.is_since))
}

fn reached_same_runs(ours: &Adopted<'_>, theirs: &Adopted<'_>) -> bool {
    let all = 0..ours.exposures.len();
    let our_runs = all.clone().filter(|&at| ours.exposures[at].is_some());
    let same = our_runs.clone().filter(|&at| was_in_force(ours, at) == was_in_force(theirs, at));
    all.clone().any(|at| was_in_force(theirs, at))
        && same.count() as f64 >= MIN_OVERLAP * our_runs.count() as f64
}

/// Returns a key that a run shares with its sub-agents. A record may have only the hash of its
/// conversation's id.
fn conversation_of(run: &RunRecord) -> String {
    let id = run.conversation_id.as_deref().or(run.source_id.as_deref());
    let id = id.unwrap_or(run.id.as_str());
    if hash::is_hash(id) { id.to_owned() } else { hash::of(&[id]) }
}

/// Returns a run's value for each measure of a rule's effect, in the order of [`Measure::ALL`].
/// `met` has the errors in the run that the rule is about.
fn values(sample: &Sample, met: &[&SeenError]) -> [Option<f64>; 4] {
    let calls = met.iter().find_map(|it| it.calls_to_recover);
    [
        Some(f64::from(!met.is_empty())),
        met.first().map(|_| f64::from(calls.is_some())),
        calls.map(|it| it as f64),
        sample.success.map(f64::from),
    ]
}

/// Tells whether a run did as a mined rule says, or returns `None` if its calls do not show that.
fn was_followed(adopted: &Adopted<'_>, sample: &Sample, met: &[&SeenError]) -> Option<bool> {
    let evidence = adopted.suggestion.evidence.as_ref()?;
    let Evidence { action, .. } = evidence;
    // A person who reworded the rule may have changed its advice too.
    if adopted.rule.text != adopted.suggestion.rule && !adopted.rule.text.contains(action) {
        return None;
    }
    let took_action = if evidence.errors().next().is_some() {
        let first = sample.episodes.iter().find(|it| met.iter().any(|met| met.line == it.line))?;
        first.responses.iter().any(|it| quote::command(it.subject()) == *action)
    } else if action.is_empty() || action.contains(MASK) {
        return None;
    } else {
        let mut names = sample.uses.iter().flat_map(|it| it.flags.iter().chain([&it.name]));
        names.any(|it| **it == **action)
    };
    Some(took_action != (adopted.suggestion.kind == Kind::Pitfall))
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

    /// Lists the rule's errors that a run met. Any error counts for a rule that names none.
    fn errors_in(&mut self, sample: &'a Sample) -> Vec<&'a SeenError> {
        let Self { errors, matches_by_line, .. } = self;
        let is_rule_error = |error: &&'a SeenError| {
            let is_named =
                |it: &&String| quote::fits(it, &error.signature) || quote::fits(it, &error.line);
            let fits = || errors.is_empty() || errors.iter().any(is_named);
            *matches_by_line.entry(&error.line).or_insert_with(fits)
        };
        sample.errors.iter().filter(is_rule_error).collect()
    }

    /// Tells whether a run used one of the rule's commands. Any run does if the rule names none.
    fn has_command_in(&self, sample: &Sample) -> bool {
        let is_named = |name: &str| self.commands.contains(&name);
        self.commands.is_empty()
            || sample.uses.iter().any(|it| is_named(&it.name) || is_named(&it.tool))
    }
}
