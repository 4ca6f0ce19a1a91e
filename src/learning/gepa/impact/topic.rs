//! Measures an adopted rule that is for a topic, by where the topic came up before and since.

use std::collections::{HashMap, HashSet};

use super::advice::{self, Advice};
use super::comparison::{Comparison, Measure};
use super::exposure::Adopted;
use super::tally::{Measured, RunFacts};
use crate::base::stats::Observation;
use crate::base::trace::action::Action;
use crate::knowledge::skill::{Kind, Occasion};
use crate::learning::topics::history::PastRun;
use crate::learning::topics::{History, Moment, Occurrence, Subject, Topic};
use crate::store::journal::RunState;

/// How many calls a run took to get past a topic, or `None` if it never did.
type Recovery = Option<usize>;

/// Measures the effect of an adopted rule by where its `topics` came up before and after its
/// adoption. `topics` is empty if the runs on this machine do not show the rule's topic.
pub fn measure(
    adopted: &Adopted<'_>,
    topics: &[&Topic],
    history: &History,
    runs: &[RunState],
) -> Measured {
    let is_failure = adopted.suggestion.kind == Kind::Recovery;
    let is_reactive =
        is_failure && (adopted.has_error_trigger() || advice::is_reactive(&adopted.rule.text));
    let advice = Advice::of(&adopted.rule.text);
    let work = Work::of(adopted, topics, history);
    let troubles = troubles_by_run(topics);
    let positions: HashMap<_, _> =
        runs.iter().enumerate().map(|(at, run)| (&run.record.id, at)).collect();
    let (mut facts, mut recovered) = (Vec::new(), Vec::new());
    for (at, run) in history.runs.iter().enumerate() {
        let Some(&position) = positions.get(&run.id) else { continue };
        let Some(exposure) = adopted.exposures[position] else { continue };
        let record = &runs[position].record;
        let troubles = troubles.get(&at).map_or(&[][..], Vec::as_slice);
        let came_up = !troubles.is_empty();
        let given_with =
            record.given.as_ref().and_then(|it| it.calls.get(adopted.rule.id.as_str()));
        let has_fired = given_with.is_some();
        let did_work = came_up || has_fired || work.is_done_in(run);
        let applied = match is_reactive {
            true => came_up || (has_fired && adopted.has_error_trigger()),
            false => did_work,
        };
        let followed = if is_reactive {
            was_followed(&advice, run, troubles, given_with.copied())
        } else {
            Some(!came_up)
        };
        let calls = troubles.iter().map(|it| it.wasted_calls).sum::<usize>();
        recovered.push(troubles.last().map(|it| it.resolved_by.map(|_| calls)));
        let wasted = topics.iter().filter_map(|it| it.wasted_by_run.get(&at));
        facts.push(RunFacts {
            did_work,
            came_up,
            applied,
            followed,
            wasted_calls: wasted.clone().map(|it| it.calls).sum(),
            wasted_tokens: Some(wasted.map(|it| it.cost.tokens).fold(0, u64::saturating_add)),
            ..RunFacts::new(record, run.conversation, exposure)
        });
    }

    let compare = |measure, value: fn(&RunFacts, Option<Recovery>) -> Option<f64>| {
        let observe = |(run, &recovered): (&RunFacts, &Option<Recovery>)| {
            let (task, exposed) = (run.conversation, run.exposure.had_rule());
            Some(Observation { task, stratum: 0, exposed, value: value(run, recovered)? })
        };
        Comparison::new(measure, &Vec::from_iter(facts.iter().zip(&recovered).filter_map(observe)))
    };
    let mut measures = Vec::new();
    if !adopted.only_follows_error() {
        measures.push(compare(Measure::Recurrence, |run, _| {
            run.did_work.then_some(f64::from(run.came_up))
        }));
    }
    if is_reactive {
        measures
            .push(compare(Measure::Recovery, |_, recovered| Some(f64::from(recovered?.is_some()))));
        measures.push(compare(Measure::CallsToRecover, |_, recovered| Some(recovered?? as f64)));
    }
    Measured { facts, measures, together_with: Vec::new(), is_reactive, has_cost: true }
}

/// Lists, for each run and in order, the occurrences of some topics that a rule should prevent or
/// shorten. For a topic about a project command, only the uses that the agent first had to search
/// for count.
fn troubles_by_run<'t>(topics: &[&'t Topic]) -> HashMap<usize, Vec<&'t Occurrence>> {
    let mut by_run = HashMap::<_, Vec<_>>::new();
    for topic in topics {
        let is_command = matches!(topic.subject, Subject::Command(_));
        for occurrence in topic.occurrences.iter().filter(|it| !is_command || it.wasted_calls > 0) {
            by_run.entry(occurrence.run).or_default().push(occurrence);
        }
    }
    by_run.values_mut().for_each(|all| all.sort_by_key(|it| it.moment));
    by_run
}

/// Tells whether an agent followed a rule's advice right after the failed call at which it was
/// given the rule. If the run's record does not name that call, the topic's first failure in the
/// run is used.
fn was_followed(
    advice: &Advice<'_>,
    run: &PastRun,
    troubles: &[&Occurrence],
    given_with: Option<usize>,
) -> Option<bool> {
    let mut failures = troubles.iter().filter_map(|it| Some((call_of(it)?, it.resolved_by)));
    let (failed, resolved) = failures.find(|&(at, _)| Some(at) >= given_with)?;
    let again = failures.map(|(at, _)| at).find(|&at| run.calls[at].turn > run.calls[failed].turn);
    advice.was_followed(&run.calls, failed, again, resolved)
}

fn call_of(occurrence: &Occurrence) -> Option<usize> {
    match occurrence.moment {
        Moment::Call(at) => Some(at),
        Moment::Message(_) => None,
    }
}

/// How to recognise the runs that did the kind of work in which a rule's topic can come up.
enum Work<'a> {
    /// A run is relevant to the rule if one of its shell lines contains this text of the rule's
    /// trigger.
    Triggered(&'a str),
    /// A run is relevant to the rule if it calls one of these commands or tools.
    Commands(HashSet<String>),
    /// A run is relevant to the rule if a user typed a message in it, and so could have repeated
    /// the instruction that the rule gives.
    Talk,
    /// Any run that makes a tool call is relevant to the rule. This is the fallback when the
    /// commands of the rule's topic are not known.
    AnyCall,
}

impl<'a> Work<'a> {
    fn of(adopted: &'a Adopted<'_>, topics: &[&Topic], history: &History) -> Self {
        if let Some(trigger) = &adopted.rule.trigger
            && trigger.occasion == Occasion::Command
        {
            return Self::Triggered(&trigger.text);
        }
        if adopted.suggestion.kind == Kind::Path {
            return Self::Talk;
        }
        let occurrences = topics.iter().flat_map(|it| &it.occurrences);
        let calls = occurrences.filter_map(|it| history.runs[it.run].calls.get(call_of(it)?));
        let on_record = adopted.suggestion.topic.iter().flat_map(|it| &it.command);
        // A run that follows the rule may use the advised command in place of the one that failed.
        let advised = Advice::of(&adopted.rule.text);
        let named = on_record.map(String::as_str).chain(advised.to_use().iter().copied());
        let mut commands: HashSet<_> = calls.map(|it| it.action.head.clone()).collect();
        if commands.is_empty() && adopted.suggestion.topic.iter().all(|it| it.command.is_none()) {
            return Self::AnyCall;
        }
        commands.extend(named.map(|line| Action::shell("", line).head));
        commands.remove("");
        Self::Commands(commands)
    }

    fn is_done_in(&self, run: &PastRun) -> bool {
        let mut calls = run.calls.iter();
        match self {
            Self::Triggered(text) => {
                calls.any(|it| it.shell_line.as_ref().is_some_and(|line| line.contains(text)))
            }
            Self::Commands(commands) => calls.any(|it| commands.contains(&it.action.head)),
            Self::Talk => !run.messages.is_empty(),
            Self::AnyCall => !run.calls.is_empty(),
        }
    }
}
