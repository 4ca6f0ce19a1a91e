//! Holds a project's runs in the form that topics are found in: their calls, and what people said.
//!
//! `call` holds one call, `conversations` works out which runs belong together, `messages` which
//! messages are a person's, and `shortening` how much of each text is kept. `unredacted` prepares a
//! run that was never archived. `newest` collects runs within a budget of memory.

mod call;
pub mod conversations;
mod messages;
mod newest;
mod shortening;
mod unredacted;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

pub use call::{PastCall, Status};
pub use newest::{Newest, RECENT_RUNS};
pub use shortening::shorten;

use crate::base::trace::{self, AgentId, Run, RunId};
use conversations::Links;
use shortening::Limits;

/// The most calls that are kept of one run. A run with more is stuck in a loop, or was left to work
/// for days.
const MAX_CALLS: usize = 20_000;
/// How many calls after a failure are compared with the failed call. A later call belongs to other
/// work.
pub const CALLS_AFTER_FAILURE: usize = 25;

/// A project's past runs, in the shortened form in which they are searched for topics.
#[derive(Debug, Default)]
pub struct History {
    /// The runs, oldest first.
    pub runs: Vec<PastRun>,
    /// How many conversations the runs belong to.
    pub conversations: usize,
}

/// One run, without the agent's own remarks and with its long texts shortened.
#[derive(Debug)]
pub struct PastRun {
    pub id: RunId,
    pub agent: AgentId,
    /// The number of the run's conversation, counted from the oldest. A sub-agent has the number of
    /// its parent, a fork that of its original, and all attempts at one stated task have one number.
    pub conversation: usize,
    links: Links,
    pub started: Option<Timestamp>,
    pub calls: Vec<PastCall>,
    /// What people typed in the run. A parent agent's messages to a sub-agent are not among them.
    pub messages: Vec<Message>,
}

/// Something that a person typed.
#[derive(Debug)]
pub struct Message {
    pub text: String,
    /// How many calls the run had made before the message.
    pub calls_before: usize,
    /// Whether the person was correcting the agent, as with the reason for a refusal.
    pub is_correction: bool,
}

impl History {
    /// Numbers the conversations of runs that are given oldest first.
    fn new(mut runs: Vec<PastRun>) -> Self {
        let numbers = conversations::number(&runs.iter().map(|it| &it.links).collect::<Vec<_>>());
        runs.iter_mut().zip(&numbers).for_each(|(run, &number)| run.conversation = number);
        Self { runs, conversations: numbers.iter().max().map_or(0, |last| last + 1) }
    }

    /// Splits a set of past runs into separate sets, one for each value that `key` returns.
    pub fn split_by<K: Ord>(self, key: impl Fn(&PastRun) -> K) -> BTreeMap<K, Self> {
        let mut by_key = BTreeMap::<K, Vec<PastRun>>::new();
        for run in self.runs {
            by_key.entry(key(&run)).or_default().push(run);
        }
        by_key.into_iter().map(|(key, runs)| (key, Self::new(runs))).collect()
    }

    /// Returns the time from the first run that has a date to the last.
    pub fn span(&self) -> Option<SignedDuration> {
        let first = self.runs.get(self.runs.partition_point(|it| it.started.is_none()))?;
        Some(self.runs.last()?.started?.duration_since(first.started?))
    }
}

impl PastRun {
    /// Converts a run to the shortened form in which it is searched for topics: its tool calls and
    /// its users' messages.
    pub fn new(id: RunId, Run { header, mut steps }: Run) -> Self {
        let mut calls = trace::calls(&steps);
        calls.truncate(MAX_CALLS);
        let messages = messages::typed(&header, &steps, &calls);
        let limits = Limits::for_calls(&calls);
        let places: Vec<_> = calls.iter().map(call::Place::of).collect();
        Self {
            links: Links::of(&header),
            conversation: 0,
            id,
            agent: header.agent,
            started: header.started,
            messages,
            calls: places.iter().map(|it| PastCall::take(it, &mut steps, limits)).collect(),
        }
    }

    /// Estimates how many bytes of memory the run takes.
    fn memory_size(&self) -> usize {
        let messages = self.messages.iter().map(|it| size_of::<Message>() + it.text.len());
        size_of::<Self>()
            + self.calls.iter().map(PastCall::memory_size).chain(messages).sum::<usize>()
    }
}
