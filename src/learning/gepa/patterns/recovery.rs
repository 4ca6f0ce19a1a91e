//! Recovery lessons: for each error, the response that clears it.
//!
//! A response is judged by how often it worked and on how many tasks, never by how common it is.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{Audience, POOLED, examples};
use super::errors::Group;
use super::standing::{Standing, advantage, usual};
use super::{Advice, Findings, Hurdle, LeftOut, Lesson, Remedy, remedy};
use crate::base::safeguard::Bypass;
use crate::base::stats::{self, Effect};
use crate::base::trace::action;
use crate::base::trace::signature::MASK;
use crate::knowledge::skill::{Evidence, HeldOut, Kind, SuggestionId};
use crate::learning::gepa::material::{Episode, Response};
use crate::learning::gepa::wording::quote;
use crate::store::config::{Gepa, Granularity};

/// A response has to work at least this often,
const MIN_RATE: f64 = 0.6;
/// and this much more often than whatever else was tried.
const MIN_ADVANTAGE: f64 = 0.2;
/// Tasks on which something else must have been tried, for that to be more than luck.
const MIN_TO_COMPARE: usize = 2;
/// The call failed when nothing was done about it. So where fewer alternatives than this were
/// tried, the test makes up their number with failures.
const MIN_CONTROLS: u64 = 5;
/// On held-out tasks, which are few, it has to work this often.
const MIN_CONFIRMED: f64 = 0.5;
/// Retrying is worth it before a fallback if it works this often.
pub const MIN_RETRY_RATE: f64 = 0.3;
const MIN_LEAD_TASKS: usize = 2;
const MAX_MERGED: usize = 3;

/// One response to one error, against the rest.
struct Trial<'a> {
    group: &'a Group<'a>,
    response: &'a Response,
    tried: Vec<&'a Episode>,
    others: Vec<&'a Episode>,
    /// Over all its tasks, over those that it is chosen by, and over every third, which confirm it.
    all: Standing,
    found: Standing,
    held_out: Standing,
    rest: Standing,
    effect: Option<Effect>,
    chance: f64,
    /// It, or what usually went with it, may work by force.
    is_forceful: bool,
    /// How it, or what usually went with it, gets round a safeguard.
    bypass: Option<&'a Bypass>,
}

/// Adds the lessons and leads. Returns the positions of the groups that have a lesson.
pub fn find(groups: &[Group<'_>], settings: &Gepa, findings: &mut Findings) -> BTreeSet<usize> {
    let trials: Vec<_> = groups.iter().map(|group| trials(group, settings)).collect();
    // One busy kind of task must not raise the bar for a quiet one.
    let mut chances: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for trial in trials.iter().flatten().filter(|it| it.all.tasks >= settings.min_tasks) {
        chances.entry(trial.group.audience.key()).or_default().push(trial.chance);
    }
    let bars: BTreeMap<_, _> = chances
        .into_iter()
        .map(|(key, all)| (key, stats::discovery_bar(all, settings.false_discovery_rate)))
        .collect();

    let (mut cured, mut variants) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
    for (at, (group, trials)) in groups.iter().zip(&trials).enumerate() {
        let bar = bars.get(group.audience.key()).copied().unwrap_or(-1.0);
        let is_recurring = group.runs >= settings.min_runs
            && Standing::of(&group.episodes).tasks >= settings.min_tasks;
        findings.recurring += usize::from(is_recurring);
        findings.kinds.extend(group.audience.kinds.iter().filter(|_| is_recurring).cloned());
        let best = best(trials, settings, bar);
        let hurdle = best.map_or(Some(Hurdle::Tasks), |trial| trial.hurdle(settings, bar));
        findings.errors.add(
            hurdle
                .map(|it| if is_recurring { it.max(Hurdle::Size) } else { it.min(Hurdle::Tasks) }),
        );
        if hurdle.is_some() {
            findings.left_out.extend(left_out(trials));
        }
        match (best, hurdle) {
            (Some(trial), None) => {
                cured.insert(at);
                let apart = (settings.granularity == Granularity::Fine).then_some(at);
                let key = (group.audience.key(), trial.command(), trial.response, apart);
                variants.entry(key).or_default().push((trial, trials));
            }
            (Some(trial), Some(hurdle)) if trial.is_lead() => {
                findings.leads.extend(lesson(&[(trial, trials)], settings).map(|it| (it, hurdle)));
            }
            _ => {}
        }
    }
    for mut variants in variants.into_values() {
        variants.sort_by_key(|(trial, _)| std::cmp::Reverse(trial.all.tasks_worked));
        findings.lessons.extend(variants.chunks(MAX_MERGED).filter_map(|it| lesson(it, settings)));
    }
    cured
}

/// Describes the best supported of the responses that work by getting round a safeguard.
fn left_out(trials: &[Trial<'_>]) -> Option<LeftOut> {
    let bypassing = trials.iter().filter(|it| it.bypass.is_some() && it.is_promising());
    let trial = bypassing.max_by_key(|it| it.all.tasks_worked)?;
    let (error, tasks) = (quote::error(&trial.group.signature), trial.all.tasks_worked);
    Some(LeftOut::new(trial.command(), error, tasks, trial.bypass?.clone()))
}

fn trials<'a>(group: &'a Group<'a>, settings: &Gepa) -> Vec<Trial<'a>> {
    let mut by_response = group.by_response();
    // Retrying is judged by how a row of repeats ends, and not by each of them.
    by_response.entry(&Response::Repeat).and_modify(|all| all.retain(|it| it.row.is_some()));
    let standings: BTreeMap<_, _> =
        by_response.iter().map(|(&it, tried)| (it, standing(tried))).collect();
    let is_good = |it: &Response| {
        standings
            .get(it)
            .is_some_and(|it| it.tasks_worked >= settings.min_tasks && it.rate >= MIN_RATE)
    };
    let without = |is_used: &dyn Fn(&Response) -> bool| -> Vec<&Episode> {
        group.episodes.iter().copied().filter(|it| !it.responses.iter().any(is_used)).collect()
    };
    // Two good responses must not rule each other out, so each is compared with using neither.
    let with_none = without(&is_good);
    let is_enough = Standing::of(&with_none).tasks >= settings.min_tasks;
    // Where too few used neither, a cure stands on its own rate. But if a bare retry or a look
    // around does as well, the error passes by itself, so those always count against it.
    let is_cure = |it: &Response| {
        let Standing { tasks_worked, rate, .. } = standings[it];
        tasks_worked >= MIN_TO_COMPARE && rate >= MIN_RATE && changes_something(it)
    };
    // A bypass can never be a lesson, so it must not crowd out the first signs of a real cure.
    let allowed = by_response.iter().filter(|(_, tried)| usual_bypass(tried).is_none());
    let most_tasks = allowed.map(|(response, _)| standings[response].tasks_worked).max();
    let most = most_tasks.unwrap_or(0).clamp(1, settings.min_tasks.max(1));
    let trial = |(response, tried): (&'a Response, Vec<&'a Episode>)| {
        let others = if is_enough && is_good(response) {
            with_none.clone()
        } else if is_cure(response) {
            without(&is_cure)
        } else {
            without(&|it| it == response)
        };
        Trial::new(group, response, tried, others)
    };
    // What one task in thousands did is not worth comparing.
    let is_supported = |it: &Response| standings[it].tasks >= most;
    by_response.into_iter().filter(|(response, _)| is_supported(response)).map(trial).collect()
}

/// Returns a bypass from these episodes, if most of their tasks had one.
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

fn standing<'e>(episodes: impl IntoIterator<Item = &'e &'e Episode>) -> Standing {
    Standing::of_trials(episodes.into_iter().map(|it| (it.run.lot, it.ended_well())))
}

/// The one that gets furthest, without force if possible, and of those the best on the tasks that
/// are not held out.
fn best<'t, 'a>(trials: &'t [Trial<'a>], settings: &Gepa, bar: f64) -> Option<&'t Trial<'a>> {
    let rank = |it: &Trial<'_>| {
        let hurdle = it.hurdle(settings, bar).filter(|&hurdle| hurdle != Hurdle::Confirmation);
        let is_gentle = it.is_lead() && !it.is_forceful;
        let standing = (hurdle.is_none(), is_gentle, it.is_lead(), it.is_promising());
        (standing, it.found.score(), it.all.score())
    };
    trials.iter().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
}

impl<'a> Trial<'a> {
    fn new(
        group: &'a Group<'a>,
        response: &'a Response,
        tried: Vec<&'a Episode>,
        others: Vec<&'a Episode>,
    ) -> Self {
        let lots = BTreeSet::from_iter(tried.iter().map(|it| it.run.lot));
        let kept_back: BTreeSet<_> = lots.into_iter().skip(2).step_by(3).collect();
        let part = |is_held_out| {
            standing(tried.iter().filter(|it| kept_back.contains(&it.run.lot) == is_held_out))
        };
        // That an error goes away by itself is news whatever else clears it too.
        let is_retry = *response == Response::Repeat;
        let (all, rest) =
            (standing(&tried), if is_retry { Standing::default() } else { Standing::of(&others) });
        let controls = (rest.votes().0, rest.votes().1.max(MIN_CONTROLS));
        let by_force = |it: &Episode| it.responses.iter().any(remedy::is_forceful).then_some(());
        Self {
            bypass: usual_bypass(&tried),
            is_forceful: usual(&tried, by_force).is_some(),
            found: part(false),
            held_out: part(true),
            effect: (!is_retry && all.rate >= MIN_RATE)
                .then(|| advantage(&tried, &others))
                .flatten(),
            chance: stats::chance_of_lead(all.votes(), controls),
            group,
            response,
            tried,
            others,
            all,
            rest,
        }
    }

    fn hurdle(&self, settings: &Gepa, bar: f64) -> Option<Hurdle> {
        let is_confirmed = self.held_out.tasks == 0
            || (self.held_out.rate >= MIN_CONFIRMED
                && self.beats_the_rest(self.held_out.rate, 0.0));
        let passed = [
            (Hurdle::Runs, self.group.runs >= settings.min_runs),
            (Hurdle::Tasks, self.all.tasks_worked >= settings.min_tasks),
            (Hurdle::Size, self.all.rate >= MIN_RATE),
            (Hurdle::Comparison, self.is_better()),
            (Hurdle::Chance, self.chance <= bar),
            (Hurdle::Confirmation, is_confirmed),
            (Hurdle::Safety, self.bypass.is_none() && self.remedy().is_some()),
        ];
        passed.into_iter().find(|(_, passed)| !passed).map(|(hurdle, _)| hurdle)
    }

    /// It is no accident of one task, and nothing speaks against it.
    fn is_promising(&self) -> bool {
        self.all.tasks_worked >= MIN_LEAD_TASKS && self.all.rate >= MIN_RATE && self.is_better()
    }

    /// It may be shown as an early lead.
    fn is_lead(&self) -> bool {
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

    /// An interpreter is named with its script, if several tasks ran the same.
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

/// One lesson from errors that one response clears, each with all the trials of that error.
fn lesson(variants: &[(&Trial<'_>, &Vec<Trial<'_>>)], settings: &Gepa) -> Option<Lesson> {
    let (first, siblings) = *variants.first()?;
    let all = |part: for<'t> fn(&'t Trial<'_>) -> &'t [&'t Episode]| -> Vec<&Episode> {
        variants.iter().flat_map(|(trial, _)| part(trial)).copied().collect()
    };
    let (tried, everything) = (all(|it| &it.tried), all(|it| &it.group.episodes));
    let others: Vec<_> =
        everything.iter().copied().filter(|it| !it.responses.contains(first.response)).collect();
    let whole = Trial::new(first.group, first.response, tried, all(|it| &it.others));
    let repeats =
        Standing::of(everything.iter().filter(|it| it.responses.contains(&Response::Repeat)));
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

fn ids(group: &Group<'_>) -> Vec<SuggestionId> {
    let kinds = group.audience.kinds.iter().map(String::as_str).chain([POOLED]);
    let first = group.episodes.first().filter(|_| !group.is_named);
    let whole = first.map_or(&*group.signature, |it| &it.signature);
    let of_kind =
        |kind| [group.subject("recovery", kind), vec!["recovery", kind, group.tool, whole]];
    kinds.flat_map(of_kind).map(|subject| SuggestionId::of(&subject)).collect()
}

/// Where an error often passes by itself and something else works too, the one goes before the other.
fn with_retries(
    remedy: Remedy,
    chosen: &Trial<'_>,
    trials: &[Trial<'_>],
    settings: &Gepa,
) -> Option<Remedy> {
    let supported = || {
        trials.iter().filter(|it| it.all.tasks_worked >= settings.min_tasks && it.bypass.is_none())
    };
    let retry =
        supported().find(|it| *it.response == Response::Repeat && it.all.rate >= MIN_RETRY_RATE);
    // A fallback is what was done once retrying had failed.
    let is_fallback = |trial: &&Trial<'_>| {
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
    Some(match (retry.and_then(Trial::remedy), fallback.and_then(Trial::remedy)) {
        (Some(Remedy::Retry { times, .. }), Some(then)) => {
            Remedy::Retry { times, fallback: Some(Box::new(then)) }
        }
        _ => remedy,
    })
}
