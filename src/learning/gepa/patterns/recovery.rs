//! Finds recovery lessons: for each error, the response that clears it.
//!
//! A response is judged by how often it worked and on how many tasks, never by how common it is.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{Audience, POOLED, examples};
use super::errors::Group;
use super::tally::{Tally, advantage, usual};
use super::{Advice, Findings, LeftOut, Lesson, Remedy, Requirement, remedy};
use crate::base::safeguard::Bypass;
use crate::base::stats::{self, Effect};
use crate::base::trace::action;
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::base::trace::signature::MASK;
use crate::knowledge::skill::{Evidence, HeldOut, Kind, SuggestionId};
use crate::learning::gepa::material::Episode;
use crate::store::config::{Gepa, Granularity};

/// The lowest rate of success at which a response to an error can become a lesson.
const MIN_RATE: f64 = 0.6;
/// How far the success rate of one response to an error must be above that of the other responses
/// for it to become a lesson.
const MIN_ADVANTAGE: f64 = 0.2;
/// The fewest tasks on which agents must have tried other responses to an error for a fix to be
/// compared with them.
const MIN_TO_COMPARE: usize = 2;
/// The fewest tasks that the significance test of a fix for an error compares the fix with. If
/// other responses were tried on fewer tasks, failures make up the number, since the call did fail
/// when nothing was done about it.
const MIN_CONTROLS: u64 = 5;
/// The lowest rate of success that confirms a fix for an error on the tasks that were not used to
/// choose it, which are few.
const MIN_CONFIRMED: f64 = 0.5;
/// The lowest rate of success at which a mined rule advises repeating a failed call unchanged
/// before it advises another fix.
pub const MIN_RETRY_RATE: f64 = 0.3;
/// The fewest tasks on which a fix for an error must have worked to be more than a
/// coincidence.
const MIN_PROMISING_TASKS: usize = 2;
/// The most errors that one lesson names.
const MAX_MERGED: usize = 3;

/// The comparison of one response to an error with the other responses to that error.
struct ResponseComparison<'a> {
    group: &'a Group<'a>,
    response: &'a Response,
    tried: Vec<&'a Episode>,
    others: Vec<&'a Episode>,
    /// How often this response cleared the error, over all tasks.
    all: Tally,
    /// How often this response cleared the error, on the tasks that are used to choose the best
    /// response.
    found: Tally,
    /// How often this response cleared the error on every third task. These tasks are used only to
    /// confirm the choice of the best response.
    held_out: Tally,
    /// How often the responses that this one is compared with cleared the same error.
    rest: Tally,
    effect: Option<Effect>,
    chance: f64,
    /// Whether this response to an error, or what usually went with it, may work by force, as
    /// `--force` or `rm` would.
    is_forceful: bool,
    /// How this response to an error, or what usually went with it, gets round a safeguard, or
    /// `None` if it does not.
    bypass: Option<&'a Bypass>,
}

/// Adds to `findings` the lessons about what clears each error.
/// Returns the positions in `groups` of the errors that have a lesson.
pub fn find(groups: &[Group<'_>], settings: &Gepa, findings: &mut Findings) -> BTreeSet<usize> {
    let trials: Vec<_> = groups.iter().map(|group| trials(group, settings)).collect();
    // Each kind of task has its own threshold, so that a busy kind does not make it stricter for a
    // quiet kind.
    let mut chances: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for trial in trials.iter().flatten().filter(|it| it.all.tasks >= settings.min_tasks) {
        chances.entry(trial.group.audience.key()).or_default().push(trial.chance);
    }
    let thresholds: BTreeMap<_, _> = chances
        .into_iter()
        .map(|(key, all)| (key, stats::benjamini_hochberg(all, settings.false_discovery_rate)))
        .collect();

    let mut cured = BTreeSet::new();
    let mut variants: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, (group, trials)) in groups.iter().zip(&trials).enumerate() {
        let threshold = thresholds.get(group.audience.key()).copied().unwrap_or(-1.0);
        let is_recurring = group.runs >= settings.min_runs
            && Tally::of(&group.episodes).tasks >= settings.min_tasks;
        findings.recurring += usize::from(is_recurring);
        findings.kinds.extend(group.audience.kinds.iter().filter(|_| is_recurring).cloned());
        let best = best(trials, settings, threshold);
        let requirement = best.map_or(Some(Requirement::Tasks), |trial| {
            trial.failed_requirement(settings, threshold)
        });
        findings.errors.add(requirement.map(|it| {
            if is_recurring { it.max(Requirement::Size) } else { it.min(Requirement::Tasks) }
        }));
        if requirement.is_some() {
            findings.left_out.extend(left_out(trials));
        }
        if let Some(trial) = best.filter(|_| requirement.is_none()) {
            cured.insert(at);
            let apart = (settings.granularity == Granularity::Fine).then_some(at);
            let key = (group.audience.key(), trial.command(), trial.response, apart);
            variants.entry(key).or_default().push((trial, trials));
        }
    }
    for mut variants in variants.into_values() {
        variants.sort_by_key(|(trial, _)| std::cmp::Reverse(trial.all.tasks_worked));
        findings.lessons.extend(variants.chunks(MAX_MERGED).filter_map(|it| lesson(it, settings)));
    }
    cured
}

/// Among the responses that clear an error by getting round a safeguard, describes the one that
/// worked on the most tasks, so that the user learns why it is not suggested.
fn left_out(trials: &[ResponseComparison<'_>]) -> Option<LeftOut> {
    let bypassing = trials.iter().filter(|it| it.bypass.is_some() && it.is_promising());
    let trial = bypassing.max_by_key(|it| it.all.tasks_worked)?;
    let error = quote::error(&trial.group.signature);
    let tasks = trial.all.tasks_worked;
    Some(LeftOut::new(trial.command(), error, tasks, trial.bypass?.clone()))
}

/// Compares each response that was tried against an error with the alternatives.
fn trials<'a>(group: &'a Group<'a>, settings: &Gepa) -> Vec<ResponseComparison<'a>> {
    let mut by_response = group.by_response();
    // Retrying is judged by how a series of repeats ends, and not by each repeat.
    by_response.entry(&Response::Repeat).and_modify(|all| all.retain(|it| it.repeats.is_some()));
    let tallies: BTreeMap<_, _> =
        by_response.iter().map(|(&it, tried)| (it, tally_final(tried))).collect();
    let is_good = |it: &Response| {
        tallies
            .get(it)
            .is_some_and(|it| it.tasks_worked >= settings.min_tasks && it.rate >= MIN_RATE)
    };
    let without = |is_used: &dyn Fn(&Response) -> bool| -> Vec<&Episode> {
        group.episodes.iter().copied().filter(|it| !it.responses.iter().any(is_used)).collect()
    };
    // Two good responses must not rule each other out, so each is compared with using neither.
    let with_none = without(&is_good);
    let is_enough = Tally::of(&with_none).tasks >= settings.min_tasks;
    // Where too few tasks used neither, a fix is judged by its own rate. But if a plain retry or a
    // command that only reads does as well, the error goes away by itself, so those always count
    // against the fix.
    let is_fix = |it: &Response| {
        let Tally { tasks_worked, rate, .. } = tallies[it];
        tasks_worked >= MIN_TO_COMPARE && rate >= MIN_RATE && changes_something(it)
    };
    // A bypass can never be a lesson, so it must not crowd out the first signs of a real fix.
    let allowed = by_response.iter().filter(|(_, tried)| usual_bypass(tried).is_none());
    let most_tasks = allowed.map(|(response, _)| tallies[response].tasks_worked).max();
    let tasks_needed = most_tasks.unwrap_or(0).clamp(1, settings.min_tasks.max(1));
    let trial = |(response, tried): (&'a Response, Vec<&'a Episode>)| {
        let others = if is_enough && is_good(response) {
            with_none.clone()
        } else if is_fix(response) {
            without(&is_fix)
        } else {
            without(&|it| it == response)
        };
        ResponseComparison::new(group, response, tried, others)
    };
    // A response that only one task in thousands tried is not worth comparing.
    let is_supported = |it: &Response| tallies[it].tasks >= tasks_needed;
    by_response.into_iter().filter(|(response, _)| is_supported(response)).map(trial).collect()
}

/// Returns one way in which agents got round a safeguard after an error, if they did so in most of
/// the tasks in `tried`.
fn usual_bypass<'a>(tried: &[&'a Episode]) -> Option<&'a Bypass> {
    usual(tried, |it| it.bypass.is_some().then_some(()))?;
    tried.iter().find_map(|it| it.bypass.as_deref())
}

fn changes_something(response: &Response) -> bool {
    match response {
        Response::Repeat => false,
        Response::Step(step) => !action::only_reads(step.name()) && step.name() != "sleep",
        _ => true,
    }
}

/// Counts, by task, how often failed work succeeded when it was retried. A series of unchanged
/// repeats is judged by how it ended.
fn tally_final<'e>(episodes: impl IntoIterator<Item = &'e &'e Episode>) -> Tally {
    Tally::of_trials(episodes.into_iter().map(|it| (it.run.task_hash, it.ended_well())))
}

/// Picks the best response to an error. Meeting the requirements counts most, then working without
/// force, and then the score on the tasks that are not held out.
fn best<'t, 'a>(
    trials: &'t [ResponseComparison<'a>],
    settings: &Gepa,
    threshold: f64,
) -> Option<&'t ResponseComparison<'a>> {
    let rank = |it: &ResponseComparison<'_>| {
        let requirement = it
            .failed_requirement(settings, threshold)
            .filter(|&requirement| requirement != Requirement::Confirmation);
        let is_gentle = it.is_advisable() && !it.is_forceful;
        let progress = (requirement.is_none(), is_gentle, it.is_advisable(), it.is_promising());
        (progress, it.found.score(), it.all.score())
    };
    trials.iter().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
}

impl<'a> ResponseComparison<'a> {
    fn new(
        group: &'a Group<'a>,
        response: &'a Response,
        tried: Vec<&'a Episode>,
        others: Vec<&'a Episode>,
    ) -> Self {
        let tasks = BTreeSet::from_iter(tried.iter().map(|it| it.run.task_hash));
        let held_out_tasks: BTreeSet<_> = tasks.into_iter().skip(2).step_by(3).collect();
        let part = |is_held_out| {
            tally_final(
                tried.iter().filter(|it| held_out_tasks.contains(&it.run.task_hash) == is_held_out),
            )
        };
        // That an error goes away by itself is worth knowing whatever else clears it, so a retry is
        // not compared with other responses.
        let is_retry = *response == Response::Repeat;
        let all = tally_final(&tried);
        let rest = if is_retry { Tally::default() } else { Tally::of(&others) };
        let (rest_worked, rest_tried) = rest.votes();
        let controls = (rest_worked, rest_tried.max(MIN_CONTROLS));
        let by_force = |it: &Episode| it.responses.iter().any(Response::is_forceful).then_some(());
        Self {
            bypass: usual_bypass(&tried),
            is_forceful: usual(&tried, by_force).is_some(),
            found: part(false),
            held_out: part(true),
            effect: (!is_retry && all.rate >= MIN_RATE)
                .then(|| advantage(&tried, &others))
                .flatten(),
            chance: stats::fisher_exact(all.votes(), controls),
            group,
            response,
            tried,
            others,
            all,
            rest,
        }
    }

    /// Returns the first requirement for a lesson that this response to an error fails, if it fails
    /// any.
    fn failed_requirement(&self, settings: &Gepa, threshold: f64) -> Option<Requirement> {
        let is_confirmed = self.held_out.tasks == 0
            || (self.held_out.rate >= MIN_CONFIRMED
                && self.beats_the_rest(self.held_out.rate, 0.0));
        let passed = [
            (Requirement::Runs, self.group.runs >= settings.min_runs),
            (Requirement::Tasks, self.all.tasks_worked >= settings.min_tasks),
            (Requirement::Size, self.all.rate >= MIN_RATE),
            (Requirement::Comparison, self.is_better()),
            (Requirement::Chance, self.chance <= threshold),
            (Requirement::Confirmation, is_confirmed),
            (Requirement::Safety, self.bypass.is_none() && self.remedy().is_some()),
        ];
        passed.into_iter().find(|(_, passed)| !passed).map(|(requirement, _)| requirement)
    }

    /// Tells whether a response cleared its error on several tasks, often enough, and more often
    /// than the other responses did.
    fn is_promising(&self) -> bool {
        self.all.tasks_worked >= MIN_PROMISING_TASKS
            && self.all.rate >= MIN_RATE
            && self.is_better()
    }

    /// Tells whether a response to an error is promising, and gets round no safeguard.
    fn is_advisable(&self) -> bool {
        self.is_promising() && self.bypass.is_none()
    }

    fn is_better(&self) -> bool {
        self.beats_the_rest(self.all.rate, MIN_ADVANTAGE)
            && self.effect.is_none_or(|it| it.estimate >= MIN_ADVANTAGE / 2.0)
    }

    fn beats_the_rest(&self, rate: f64, by: f64) -> bool {
        self.rest.tasks < MIN_TO_COMPARE || rate - self.rest.rate >= by
    }

    fn command(&self) -> String {
        quote::command(usual(&self.tried, |it| Some(it.failed.name())).unwrap_or(self.group.tool))
    }

    /// Names the failed command. An interpreter is named with its script, if several tasks ran the
    /// same script.
    fn command_in_full(&self) -> String {
        let named =
            usual(&self.tried, |it| Some(format!("{} {}", it.failed.name(), it.script.as_ref()?)));
        let named = named.filter(|_| self.all.tasks > 1).map(|it| quote::command(&it));
        named.filter(|it| !it.ends_with(MASK)).unwrap_or_else(|| self.command())
    }

    fn remedy(&self) -> Option<Remedy> {
        remedy::of(self.response, &self.tried, &self.others)
    }
}

/// Makes one lesson from errors that the same response clears. Each of `variants` is for one error,
/// and pairs the results of its best response with those of all its responses.
fn lesson(
    variants: &[(&ResponseComparison<'_>, &Vec<ResponseComparison<'_>>)],
    settings: &Gepa,
) -> Option<Lesson> {
    let (first, siblings) = *variants.first()?;
    let all = |part: for<'t> fn(&'t ResponseComparison<'_>) -> &'t [&'t Episode]| -> Vec<&Episode> {
        variants.iter().flat_map(|(trial, _)| part(trial)).copied().collect()
    };
    let tried = all(|it| &it.tried);
    let everything = all(|it| &it.group.episodes);
    let others: Vec<_> =
        everything.iter().copied().filter(|it| !it.responses.contains(first.response)).collect();
    let whole = ResponseComparison::new(first.group, first.response, tried, all(|it| &it.others));
    let repeats =
        Tally::of(everything.iter().filter(|it| it.responses.contains(&Response::Repeat)));
    let remedy = with_retries(whole.remedy()?, first, siblings, settings)?;
    let runs = |did_work| {
        examples(whole.tried.iter().filter(|it| it.ended_well() == did_work).map(|it| &*it.run))
    };
    let mut errors = variants.iter().map(|(trial, _)| quote::error(&trial.group.signature));
    let evidence = Evidence {
        error: errors.next()?,
        variants: errors.collect(),
        command: whole.command(),
        action: quote::command(first.response.subject()),
        tried: whole.tried.len(),
        worked: whole.tried.iter().filter(|it| it.ended_well()).count(),
        tasks: whole.all.tasks_worked,
        others_tried: others.len(),
        others_worked: others.iter().filter(|it| it.worked).count(),
        interval: Some(whole.all.interval()),
        effect: whole.effect,
        chance: Some(whole.chance),
        held_out: HeldOut::new(whole.held_out.tasks, whole.held_out.rate),
        forceful: whole.is_forceful,
        dictated: whole.tried.iter().any(|it| it.is_dictated),
        score: whole.all.score(),
        supporting: runs(true),
        contrary: runs(false),
        ..Evidence::default()
    };
    Some(Lesson {
        id: SuggestionId::of(&first.group.subject("recovery", first.group.audience.key())),
        former_ids: variants.iter().flat_map(|(trial, _)| ids(trial.group)).collect(),
        kind: Kind::Recovery,
        audience: Audience::of(everything.iter().map(|it| &*it.run)),
        advice: Advice::Recover {
            command: whole.command_in_full(),
            errors: variants.iter().map(|(trial, _)| trial.group.quoted()).collect(),
            never_repeat: repeats.tasks >= settings.min_tasks && repeats.rate < 0.05,
            remedy,
        },
        evidence: evidence.rounded(),
    })
}

/// Lists the ids that a lesson about an error may have had before, when fewer runs grouped the
/// error under another kind of task or without its exact name.
fn ids(group: &Group<'_>) -> Vec<SuggestionId> {
    let kinds = group.audience.kinds.iter().map(String::as_str).chain([POOLED]);
    let first = group.episodes.first().filter(|_| !group.is_named);
    let whole = first.map_or(&*group.signature, |it| &it.signature);
    let of_kind =
        |kind| [group.subject("recovery", kind), vec!["recovery", kind, group.tool, whole]];
    kinds.flat_map(of_kind).map(|subject| SuggestionId::of(&subject)).collect()
}

/// Returns the advice to retry a failed call and then apply another fix, if its error often goes
/// away by itself and that fix works too. Otherwise it returns `remedy` unchanged.
fn with_retries(
    remedy: Remedy,
    chosen: &ResponseComparison<'_>,
    trials: &[ResponseComparison<'_>],
    settings: &Gepa,
) -> Option<Remedy> {
    let supported = || {
        trials.iter().filter(|it| it.all.tasks_worked >= settings.min_tasks && it.bypass.is_none())
    };
    let retry =
        supported().find(|it| *it.response == Response::Repeat && it.all.rate >= MIN_RETRY_RATE);
    // A fallback is what was done once retrying had failed.
    let is_fallback = |trial: &&ResponseComparison<'_>| {
        let retried: BTreeSet<_> =
            retry.iter().flat_map(|it| &it.tried).map(|it| &it.run.id).collect();
        let after_retrying = usual(&trial.tried, |it| retried.contains(&it.run.id).then_some(()));
        *trial.response != Response::Repeat
            && trial.all.rate >= MIN_RATE
            && after_retrying.is_some()
    };
    let fallback = match chosen.response {
        Response::Repeat => {
            supported().filter(is_fallback).max_by(|a, b| a.all.score().total_cmp(&b.all.score()))
        }
        _ => Some(chosen).filter(is_fallback),
    };
    Some(
        match (
            retry.and_then(ResponseComparison::remedy),
            fallback.and_then(ResponseComparison::remedy),
        ) {
            (Some(Remedy::Retry { times, .. }), Some(then)) => {
                Remedy::Retry { times, fallback: Some(Box::new(then)) }
            }
            _ => remedy,
        },
    )
}
