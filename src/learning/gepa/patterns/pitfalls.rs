//! Finds pitfalls: responses to an error that agents keep trying, and that do not clear it.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{Audience, examples};
use super::errors::Group;
use super::recovery::MIN_RETRY_RATE;
use super::tally::{Tally, usual};
use super::{Advice, Findings, Lesson, remedy};
use crate::base::stats;
use crate::base::trace::action;
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::knowledge::skill::{Evidence, HeldOut, Kind, SuggestionId};
use crate::learning::gepa::material::{Episode, Sample};
use crate::store::config::Gepa;

/// The highest rate of success at which a response to an error counts as futile.
const MAX_RATE: f64 = 0.1;
/// The share of an error's tasks in which a response must be tried to be worth a warning.
const MIN_SHARE: f64 = 0.25;
/// If repeating a tool's failed call does not help for this many different errors, the lesson
/// becomes general: never repeat that tool's failed calls unchanged.
const MANY_ERRORS: usize = 3;
/// The factor that lowers the ranking score of a lesson about what not to try, since stopping
/// wasted calls is worth less than a fix.
const WEIGHT: f64 = 0.25;

/// The times that agents tried one particular response, such as repeating the call, against one
/// error or several.
struct Attempts<'a> {
    groups: Vec<&'a Group<'a>>,
    response: &'a Response,
    tried: Vec<&'a Episode>,
}

/// Adds to `findings` the lessons about responses that do not clear an error. `cured` has the
/// positions in `groups` of the errors that have a lesson with a fix, which already says not to
/// repeat the call.
pub fn find(
    groups: &[Group<'_>],
    cured: &BTreeSet<usize>,
    samples: &[Sample],
    settings: &Gepa,
    findings: &mut Findings,
) {
    let routine = Routine::of(samples);
    let mut candidates = Vec::new();
    let mut repeated: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, group) in groups.iter().enumerate().filter(|(_, it)| it.runs >= settings.min_runs) {
        let tasks = Tally::of(&group.episodes).tasks as f64;
        for (response, tried) in group.by_response() {
            let tried_on = Tally::of(&tried).tasks;
            if *response == Response::Repeat {
                repeated.entry((group.audience.key(), group.tool)).or_default().push((at, tried));
            } else if tried_on >= settings.min_tasks
                && tried_on as f64 >= MIN_SHARE * tasks
                && !routine.includes(response, tried_on)
            {
                candidates.push(Attempts { groups: vec![group], response, tried });
            }
        }
    }
    for mut errors in repeated.into_values() {
        errors.sort_by_cached_key(|(_, tried)| std::cmp::Reverse(Tally::of(tried).tasks));
        let clears_by_retry = |tried: &Vec<&Episode>| {
            Tally::of(tried).tasks_worked >= settings.min_tasks
                && Tally::of(tried).rate >= MIN_RETRY_RATE
        };
        // If some errors do go away by themselves, the rule must name those that do not.
        let tasks = Tally::of(errors.iter().flat_map(|(_, tried)| tried)).tasks as f64;
        let matters =
            |at, tried| cured.contains(at) || Tally::of(tried).tasks as f64 > MAX_RATE * tasks;
        if errors.len() < MANY_ERRORS
            || errors.iter().any(|(at, tried)| clears_by_retry(tried) && matters(at, tried))
        {
            errors.retain(|(at, tried)| {
                !cured.contains(at)
                    && !clears_by_retry(tried)
                    && Tally::of(tried).tasks >= settings.min_tasks
            });
            errors.truncate(MANY_ERRORS - 1);
        }
        let uncovered =
            errors.iter().filter(|(at, _)| !cured.contains(at)).flat_map(|(_, tried)| tried);
        if Tally::of(uncovered).tasks >= settings.min_tasks.max(1) {
            let (groups, tried): (_, Vec<_>) =
                errors.into_iter().map(|(at, tried)| (&groups[at], tried)).unzip();
            candidates.push(Attempts {
                groups,
                response: &Response::Repeat,
                tried: tried.concat(),
            });
        }
    }
    let threshold = stats::benjamini_hochberg(
        candidates.iter().map(Attempts::chance),
        settings.false_discovery_rate / 2.0,
    );
    findings.lessons.extend(
        candidates.iter().filter(|it| it.chance() <= threshold).filter_map(Attempts::lesson),
    );
}

impl Attempts<'_> {
    fn chance(&self) -> f64 {
        let (worked, tasks) = Tally::of(&self.tried).votes();
        stats::sign_test(worked, tasks)
    }

    fn lesson(&self) -> Option<Lesson> {
        let all = Tally::of(&self.tried);
        let first = self.groups.first()?;
        let held_out = Tally::of(self.tried.iter().filter(|it| it.run.task_hash % 3 == 0));
        if all.rate > MAX_RATE || held_out.rate > 2.0 * MAX_RATE {
            return None;
        }
        let everything = self.groups.iter().flat_map(|group| &group.episodes);
        let others: Vec<_> =
            everything.filter(|it| !it.responses.contains(self.response)).collect();
        let is_general = self.groups.len() >= MANY_ERRORS;
        let command = usual(&self.tried, |it| Some(it.failed.name())).filter(|_| !is_general);
        let command = quote::command(command.unwrap_or(first.tool));
        let errors = self.groups.iter().map(|it| it.quoted());
        let advice = match self.response {
            Response::Repeat if is_general => {
                Advice::NeverRepeat { tool: command.clone(), example: first.quoted() }
            }
            Response::Repeat => {
                Advice::Refrain { command: command.clone(), errors: errors.collect(), remedy: None }
            }
            other => Advice::Refrain {
                command: command.clone(),
                errors: errors.collect(),
                remedy: Some(remedy::of(other, &self.tried, &[])?),
            },
        };
        let id = match self.response {
            Response::Repeat => SuggestionId::of(&["repeat", first.audience.key(), first.tool]),
            other => SuggestionId::of(
                &[first.subject("pitfall", first.audience.key()), vec![other.subject()]].concat(),
            ),
        };
        let runs = |worked| {
            examples(self.tried.iter().filter(|it| it.worked == worked).map(|it| &*it.run))
        };
        let evidence = Evidence {
            error: quote::error(&first.signature),
            variants: self.groups[1..]
                .iter()
                .take(MANY_ERRORS)
                .map(|it| quote::error(&it.signature))
                .collect(),
            action: quote::command(self.response.subject()),
            command,
            tried: self.tried.len(),
            worked: self.tried.iter().filter(|it| it.worked).count(),
            tasks: all.tasks,
            others_tried: others.len(),
            others_worked: others.iter().filter(|it| it.worked).count(),
            interval: Some(all.interval()),
            chance: Some(self.chance()),
            held_out: HeldOut::new(held_out.tasks, held_out.rate),
            score: WEIGHT * (1.0 - all.interval().high) * (all.tasks as f64).ln_1p(),
            supporting: runs(false),
            contrary: runs(true),
            ..Evidence::default()
        };
        let audience = Audience::of(self.tried.iter().map(|it| &*it.run));
        Some(Lesson {
            id,
            former_ids: Vec::new(),
            kind: Kind::Pitfall,
            audience,
            advice,
            evidence: evidence.rounded(),
        })
    }
}

/// The tasks in which each command was used other than in response to an error.
struct Routine<'a>(BTreeMap<&'a str, BTreeSet<u64>>);

impl<'a> Routine<'a> {
    fn of(samples: &'a [Sample]) -> Self {
        let mut commands: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for sample in samples {
            for used in &sample.uses {
                commands.entry(&*used.name).or_default().insert(sample.label.task_hash);
            }
        }
        Self(commands)
    }

    /// Tells whether something that agents did after an error is routine, and so was not meant as a
    /// fix: it only reads, only drops an option, or is what agents run anyway.
    fn includes(&self, response: &Response, tried_on: usize) -> bool {
        let is_usual = |name| self.0.get(name).is_some_and(|tasks| 2 * tasks.len() > tried_on);
        match response {
            Response::Step(it) | Response::Instead(it) => {
                action::only_reads(it.name()) || is_usual(it.name())
            }
            other => matches!(other, Response::Without(_)),
        }
    }
}
