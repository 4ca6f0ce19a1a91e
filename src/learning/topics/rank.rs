//! Orders topics by what a rule could save, and sinks those that have stopped coming up.

use std::collections::{BTreeSet, HashSet};

use foldhash::fast::RandomState;
use jiff::SignedDuration;
use rayon::prelude::*;

use super::history::PastRun;
use super::{History, Moment, Subject, Topic};

/// A topic can have stopped only if the same work went on without it in this many conversations.
const MIN_QUIET_CONVERSATIONS: usize = 10;
/// A topic can have stopped only if the same work went on without it for this long, since one busy
/// week on another part of a project shows little.
const MIN_QUIET_TIME: SignedDuration = SignedDuration::from_hours(14 * 24);
/// A topic counts as having stopped only if, at the rate at which it used to come up, the
/// probability of its current absence is below this value.
const MAX_CHANCE_OF_PAUSE: f64 = 0.01;
/// The share of its score that a topic keeps once it has stopped.
const WEIGHT_ONCE_STOPPED: f64 = 0.6;

/// Sorts topics so that the strong ones, which are worth acting on, come first, and then by score.
/// A topic that has stopped coming up is no longer strong.
pub fn sort(topics: &mut [Topic], history: &History) {
    topics.par_iter_mut().for_each(|topic| {
        topic.stopped = has_stopped(topic, history);
        if topic.stopped {
            topic.strong = false;
            topic.score *= WEIGHT_ONCE_STOPPED;
        }
    });
    topics.sort_by(|a, b| {
        b.strong.cmp(&a.strong).then(b.score.total_cmp(&a.score)).then_with(|| a.id.cmp(&b.id))
    });
}

/// Tells whether the work in which a topic used to come up has gone on for long without it.
fn has_stopped(topic: &Topic, history: &History) -> bool {
    let Some(last) = topic.occurrences.iter().map(|it| it.run).max() else { return false };
    let (until, since) = history.runs.split_at(last + 1);
    let (Some(last_seen), Some(newest)) = (topic.last_seen, since.last().and_then(|it| it.started))
    else {
        return false;
    };
    if newest.duration_since(last_seen) < MIN_QUIET_TIME {
        return false;
    }

    let failed_commands = failed_commands(topic, history);
    let does_same_work = |run: &&PastRun| match topic.subject {
        Subject::Failure(_) => {
            run.calls.iter().any(|it| failed_commands.contains(&*it.action.head))
        }
        Subject::Instruction(_) => !run.messages.is_empty(),
        Subject::Command(_) => run.calls.iter().any(|it| it.shell_line.is_some()),
    };
    let conversations = |runs: &[PastRun]| {
        runs.iter().filter(does_same_work).map(|it| it.conversation).collect::<BTreeSet<_>>().len()
    };
    let quiet = conversations(since);
    // One is added so that a topic which came up every time still has a chance of pausing.
    let rate = topic.sessions as f64 / (conversations(until).max(topic.sessions) + 1) as f64;
    quiet >= MIN_QUIET_CONVERSATIONS && (1.0 - rate).powf(quiet as f64) < MAX_CHANCE_OF_PAUSE
}

/// Names the commands and tools of the calls in which a topic came up.
fn failed_commands<'h>(topic: &Topic, history: &'h History) -> HashSet<&'h str, RandomState> {
    let commands = topic.occurrences.iter().filter_map(|it| match it.moment {
        Moment::Call(at) => Some(history.runs[it.run].calls[at].action.head.as_str()),
        Moment::Message(_) => None,
    });
    commands.collect()
}
