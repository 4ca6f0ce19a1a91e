//! Pitfalls after an error: what agents keep trying, and what does not clear it.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{Audience, examples};
use super::errors::Group;
use super::recovery::MIN_RETRY_RATE;
use super::standing::{Standing, usual};
use super::{Advice, Findings, Lesson, remedy};
use crate::base::stats;
use crate::base::trace::action;
use crate::knowledge::skill::{Evidence, HeldOut, Kind, SuggestionId};
use crate::learning::gepa::material::{Episode, Response, Sample};
use crate::learning::gepa::wording::quote;
use crate::store::config::Gepa;

/// What works no more often than this is futile.
const MAX_RATE: f64 = 0.1;
/// A response is a belief about an error if it is tried in this share of the error's tasks.
const MIN_SHARE: f64 = 0.25;
/// With this many errors, repeating is futile as such.
const MANY_ERRORS: usize = 3;
/// Stopping a waste is worth less than a cure.
const WEIGHT: f64 = 0.25;

struct Attempts<'a> {
    groups: Vec<&'a Group<'a>>,
    response: &'a Response,
    tried: Vec<&'a Episode>,
}

/// `cured` are the groups with a recovery lesson, which itself says not to repeat the call.
pub fn find(
    groups: &[Group<'_>],
    cured: &BTreeSet<usize>,
    samples: &[Sample],
    settings: &Gepa,
    findings: &mut Findings,
) {
    let routine = Routine::of(samples);
    let (mut candidates, mut repeated) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (at, group) in groups.iter().enumerate().filter(|(_, it)| it.runs >= settings.min_runs) {
        let tasks = Standing::of(&group.episodes).tasks as f64;
        for (response, tried) in group.by_response() {
            let tried_on = Standing::of(&tried).tasks;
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
        errors.sort_by_cached_key(|(_, tried)| std::cmp::Reverse(Standing::of(tried).tasks));
        let passes = |tried: &Vec<&Episode>| {
            Standing::of(tried).tasks_worked >= settings.min_tasks
                && Standing::of(tried).rate >= MIN_RETRY_RATE
        };
        // If some errors do pass by themselves, the rule must name those that do not.
        let tasks = Standing::of(errors.iter().flat_map(|(_, tried)| tried)).tasks as f64;
        let matters =
            |at, tried| cured.contains(at) || Standing::of(tried).tasks as f64 > MAX_RATE * tasks;
        if errors.len() < MANY_ERRORS
            || errors.iter().any(|(at, tried)| passes(tried) && matters(at, tried))
        {
            errors.retain(|(at, tried)| {
                !cured.contains(at)
                    && !passes(tried)
                    && Standing::of(tried).tasks >= settings.min_tasks
            });
            errors.truncate(MANY_ERRORS - 1);
        }
        let unsaid =
            errors.iter().filter(|(at, _)| !cured.contains(at)).flat_map(|(_, tried)| tried);
        if Standing::of(unsaid).tasks >= settings.min_tasks.max(1) {
            let (groups, tried): (_, Vec<_>) =
                errors.into_iter().map(|(at, tried)| (&groups[at], tried)).unzip();
            candidates.push(Attempts {
                groups,
                response: &Response::Repeat,
                tried: tried.concat(),
            });
        }
    }
    let bar = stats::discovery_bar(
        candidates.iter().map(Attempts::chance),
        settings.false_discovery_rate / 2.0,
    );
    findings
        .lessons
        .extend(candidates.iter().filter(|it| it.chance() <= bar).filter_map(Attempts::lesson));
}

impl Attempts<'_> {
    fn chance(&self) -> f64 {
        let (worked, tasks) = Standing::of(&self.tried).votes();
        stats::chance_of_so_few(worked, tasks)
    }

    fn lesson(&self) -> Option<Lesson> {
        let (all, first) = (Standing::of(&self.tried), self.groups.first()?);
        let held_out = Standing::of(self.tried.iter().filter(|it| it.run.lot % 3 == 0));
        if all.rate > MAX_RATE || held_out.rate > 2.0 * MAX_RATE {
            return None;
        }
        let everything = self.groups.iter().flat_map(|group| &group.episodes);
        let others: Vec<_> =
            everything.filter(|it| !it.responses.contains(self.response)).collect();
        let is_general = self.groups.len() >= MANY_ERRORS;
        let command = usual(&self.tried, |it| Some(it.failed.name())).filter(|_| !is_general);
        let (command, errors) = (
            quote::command(command.unwrap_or(first.tool)),
            self.groups.iter().map(|it| it.quoted()),
        );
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

/// For each command, the tasks in which it was used when nothing was wrong.
struct Routine<'a>(BTreeMap<&'a str, BTreeSet<u64>>);

impl<'a> Routine<'a> {
    fn of(samples: &'a [Sample]) -> Self {
        let mut commands: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (sample, it) in
            samples.iter().flat_map(|sample| sample.uses.iter().map(move |it| (sample, it)))
        {
            commands.entry(&*it.name).or_default().insert(sample.label.lot);
        }
        Self(commands)
    }

    /// Looking around, or what is done anyway, is no attempt at a cure.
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
