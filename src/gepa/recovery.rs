//! Recovery lessons: for each error, the response that clears it.
//!
//! A response is judged by how often it worked and on how many tasks, never by how common it is.
//! Each task has one vote, however often an agent went round in circles on it.

use std::collections::{BTreeMap, BTreeSet};

use super::episode::Episode;
use crate::kit::stats;
use crate::trace::action::{Action, Effect, Style};
use crate::trace::signature;

/// A response has to work at least this often,
const MIN_RATE: f64 = 0.6;
/// at least this often by the lower end of its 95% interval,
const MIN_SURE_RATE: f64 = 0.35;
/// and this much more often than whatever else was tried.
const MIN_ADVANTAGE: f64 = 0.2;
/// Tasks on which something else must have been tried, for that to be more than luck.
const MIN_TO_COMPARE: usize = 2;

/// Something that an agent did about an error. Of equally good ones, the later variant is chosen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// Made this call first.
    Step(Callee),
    /// Retried without this option.
    Without(String),
    /// Retried with this option.
    With(String),
    /// Retried with this command before it on the same line.
    After(String),
    /// Gave the same work to this instead.
    Instead(Callee),
}

/// What a call calls, whatever its arguments.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callee {
    tool: String,
    pub head: String,
}

pub struct Lesson<'a> {
    pub tool: String,
    pub signature: String,
    pub response: Response,
    /// The episodes with this response, and the rest.
    pub tried: Vec<&'a Episode<'a>>,
    pub others: Vec<&'a Episode<'a>>,
    pub standing: Standing,
}

/// How a set of episodes went, counted by task.
#[derive(Debug, Clone, Copy)]
pub struct Standing {
    tasks: usize,
    pub tasks_worked: usize,
    pub rate: f64,
}

pub struct Findings<'a> {
    /// Errors that were met on enough tasks to learn from.
    pub recurring: usize,
    pub lessons: Vec<Lesson<'a>>,
}

pub fn lessons<'a>(episodes: &'a [Episode<'a>], min_tasks: usize) -> Findings<'a> {
    let mut errors = by_error(episodes, min_tasks);
    errors.retain(|_, episodes| Standing::of(episodes).tasks >= min_tasks);
    let recurring = errors.len();
    let best = |((tool, signature), episodes): ((&str, String), Vec<_>)| {
        best_lesson(tool, &signature, &episodes, min_tasks)
    };
    Findings { recurring, lessons: errors.into_iter().filter_map(best).collect() }
}

type ByError<'a> = BTreeMap<(&'a str, String), Vec<&'a Episode<'a>>>;

fn by_error<'a>(episodes: &'a [Episode<'a>], min_tasks: usize) -> ByError<'a> {
    let (mut errors, mut signatures) = (ByError::new(), BTreeMap::new());
    for episode in episodes {
        let signature =
            signatures.entry(&episode.line).or_insert_with(|| signature::of(&episode.line));
        errors.entry((&episode.failed.tool, signature.clone())).or_default().push(episode);
    }
    let rare = errors.iter().filter(|(_, episodes)| Standing::of(episodes).tasks < min_tasks);
    let joint =
        signature::generalise(rare.map(|((_, signature), _)| signature.as_str()), min_tasks);
    let mut joined = ByError::new();
    for ((tool, signature), episodes) in errors {
        joined
            .entry((tool, joint.get(&signature).cloned().unwrap_or(signature)))
            .or_default()
            .extend(episodes);
    }
    joined
}

fn best_lesson<'a>(
    tool: &str,
    signature: &str,
    episodes: &[&'a Episode<'a>],
    min_tasks: usize,
) -> Option<Lesson<'a>> {
    let mut by_response: BTreeMap<Response, Vec<&Episode<'_>>> = BTreeMap::new();
    for &episode in episodes {
        for response in responses(episode) {
            by_response.entry(response).or_default().push(episode);
        }
    }
    let sure_enough = MIN_SURE_RATE.min(Standing::best_sure_rate(min_tasks));
    by_response.retain(|_, tried| {
        let standing = Standing::of(tried);
        standing.tasks_worked >= min_tasks
            && standing.rate >= MIN_RATE
            && standing.sure_rate() >= sure_enough
    });
    let without = |is_used: &dyn Fn(&Response) -> bool| -> Vec<_> {
        episodes.iter().copied().filter(|episode| !responses(episode).iter().any(is_used)).collect()
    };
    // Two good responses must not rule each other out, so each is compared with using neither.
    let with_none = Standing::of(&without(&|response| by_response.contains_key(response)));
    let lesson = |(response, tried): (&Response, &Vec<_>)| {
        let (standing, others) = (Standing::of(tried), without(&|other| other == response));
        let rest = if with_none.tasks >= min_tasks { with_none } else { Standing::of(&others) };
        (rest.tasks < MIN_TO_COMPARE || standing.rate - rest.rate >= MIN_ADVANTAGE).then(|| {
            Lesson {
                tool: tool.into(),
                signature: signature.into(),
                response: response.clone(),
                tried: tried.clone(),
                others,
                standing,
            }
        })
    };
    by_response
        .iter()
        .filter_map(lesson)
        .max_by(|a, b| a.standing.score().total_cmp(&b.standing.score()))
}

fn responses(episode: &Episode<'_>) -> BTreeSet<Response> {
    let Episode { failed, attempt, steps, .. } = episode;
    if !attempt.is_retry_of(failed) {
        return [Response::Instead(Callee::of(attempt))].into();
    }
    // A structured argument whose value changed is still there.
    let is_option = |flag: &&String| failed.style != Style::Structured || !flag.contains(": ");
    let added = attempt.flags.difference(&failed.flags).cloned().map(Response::With);
    let dropped =
        failed.flags.difference(&attempt.flags).filter(is_option).cloned().map(Response::Without);
    // Making the very thing that was looked for silences the error and answers nothing.
    let conjures =
        |step: &Action| failed.effect == Effect::Reads && matches!(&*step.head, "mkdir" | "touch");
    let steps = steps
        .iter()
        .filter(|step| !step.is_retry_of(failed) && !conjures(step))
        .map(|step| Response::Step(Callee::of(step)));
    let leads = attempt.lead.difference(&failed.lead).cloned().map(Response::After);
    added.chain(leads).chain(dropped).chain(steps).collect()
}

impl Callee {
    pub fn of(action: &Action) -> Self {
        Self { tool: action.tool.clone(), head: action.head.clone() }
    }
}

impl Standing {
    pub fn of(episodes: &[&Episode<'_>]) -> Self {
        let mut by_task: BTreeMap<&str, (f64, f64)> = BTreeMap::new();
        for episode in episodes {
            let (worked, tried) = by_task.entry(&episode.run.task_key).or_default();
            (*worked, *tried) = (*worked + f64::from(episode.worked), *tried + 1.0);
        }
        let votes: f64 = by_task.values().map(|(worked, tried)| worked / tried).sum();
        Self {
            tasks: by_task.len(),
            tasks_worked: by_task.values().filter(|(worked, _)| *worked > 0.0).count(),
            rate: votes / by_task.len().max(1) as f64,
        }
    }

    fn sure_rate(&self) -> f64 {
        stats::sure_rate(self.rate, self.tasks)
    }

    /// The most that can be asked of so few tasks.
    fn best_sure_rate(tasks: usize) -> f64 {
        Self { tasks, tasks_worked: tasks, rate: 1.0 }.sure_rate()
    }

    /// Grows with how surely a response works, and slowly with how widely.
    pub fn score(&self) -> f64 {
        self.sure_rate() * (self.tasks_worked as f64).ln_1p()
    }
}
