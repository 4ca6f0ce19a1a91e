//! Works out which runs are one conversation: a run with its sub-agents at any depth, its forks and
//! continuations, and the other attempts at its task.

use std::collections::{HashMap, HashSet};

use crate::base::hash;
use crate::base::trace::{Header, RUN_FORMAT};

/// The first version of the transcript readers that names a run's conversation.
const READER_OF_CONVERSATIONS: u32 = 2;

/// The keys by which a run is grouped with the other runs of its conversation.
#[derive(Debug)]
pub struct Links {
    /// The key, made from this run's id, by which other runs can refer to it as their conversation.
    own: Option<String>,
    /// The keys of the conversation and the task that this run belongs to. Runs that share a key
    /// count as one conversation.
    named: Vec<String>,
}

impl Links {
    pub fn of(header: &Header) -> Self {
        let origin = &header.origin;
        let is_run_format = origin.source == RUN_FORMAT;
        // Hand-made ids repeat from one tenant to the next.
        let user = header.user.as_deref().filter(|_| is_run_format).unwrap_or_default();
        let key = |id: &str| {
            // A reader may know a conversation only by the hash of its id.
            let hashed = if hash::is_hash(id) { id.to_owned() } else { hash::of(&[id]) };
            format!("{} {user} {hashed}", origin.source)
        };
        // Earlier readers showed a sub-agent's parent only in an id of the form `PARENT/CHILD`.
        let is_old_sub_agent =
            !is_run_format && !origin.conversation && origin.reader < READER_OF_CONVERSATIONS;
        let in_id =
            header.id.as_deref().filter(|_| is_old_sub_agent).and_then(|id| id.split_once('/'));
        let conversation = origin.conversation_id.as_deref().or(in_id.map(|(parent, _)| parent));
        let task = header.task_key.as_ref().map(|key| format!("task {key}"));
        Self {
            own: header.id.as_deref().map(key),
            named: conversation.map(key).into_iter().chain(task).collect(),
        }
    }
}

/// Gives each run the number of its conversation. Conversations are numbered from 0, in the order of
/// their first runs.
pub fn number(runs: &[&Links]) -> Vec<usize> {
    // Two runs that only have the same hand-made id are not tied by it.
    let named: HashSet<_> = runs.iter().flat_map(|run| &run.named).collect();
    let mut first_with_key = HashMap::new();
    // Each run points at an earlier run of its conversation, or at itself.
    let mut earlier: Vec<usize> = (0..runs.len()).collect();
    for (at, run) in runs.iter().enumerate() {
        for key in run.own.iter().filter(|key| named.contains(key)).chain(&run.named) {
            let other = first_of(*first_with_key.entry(key).or_insert(at), &mut earlier);
            let own = first_of(at, &mut earlier);
            earlier[own.max(other)] = own.min(other);
        }
    }
    let mut numbers = HashMap::new();
    let number = |at| {
        let next = numbers.len();
        *numbers.entry(first_of(at, &mut earlier)).or_insert(next)
    };
    (0..runs.len()).map(number).collect()
}

/// Finds the first run of a run's conversation in the union-find array `earlier`, and compresses
/// the path to it.
fn first_of(mut run: usize, earlier: &mut [usize]) -> usize {
    while earlier[run] != run {
        earlier[run] = earlier[earlier[run]];
        run = earlier[run];
    }
    run
}
