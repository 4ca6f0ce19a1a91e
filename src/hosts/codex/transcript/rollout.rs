//! Tells a rollout's own rows from those that it has copied.
//!
//! A fork, or a sub-agent that inherits its parent's context, opens with a copy of the parent's
//! rollout, which may itself open with a copy. Each copy becomes a partial run under the id of the
//! thread that it came from, so that it counts once whether or not that thread's file is imported.

use jiff::{SignedDuration, Timestamp};

use super::entry::{Body, Entry};
use super::rows::{Event, Item, Meta};
use super::thread::Thread;
use crate::hosts::common::transcript::Sink;

/// The opening of the tool result that ends a forked sub-agent's copy, in versions of Codex without
/// ordinals.
const FORK_NOTICE: &str = "You are the newly spawned agent";
/// The pause that ends a copy which has no other mark. Codex writes a copy at once, and stamps its
/// rows with the time of the fork.
const PAUSE: SignedDuration = SignedDuration::from_secs(1);

pub struct Rollout {
    own: Thread,
    /// The threads whose copied rows are still to come. The oldest ancestor is last, and its rows
    /// come first.
    ancestors: Vec<Thread>,
    line: usize,
    last_time: Option<Timestamp>,
    /// Whether only headers have been read so far, so that a copy can still begin.
    is_at_start: bool,
    /// Whether the ids of the copied turns tell their times, which is surer than a pause.
    has_timed_turns: bool,
    has_copy: bool,
}

impl Rollout {
    /// Starts the rollout of the thread that `meta` describes. `first` is its first row.
    pub fn new(meta: &Meta, first: &Entry, line: usize) -> Self {
        let mut own = Thread::new(meta.clone(), line);
        own.time(first.time);
        Self {
            own,
            ancestors: Vec::new(),
            line,
            last_time: first.time,
            is_at_start: true,
            has_timed_turns: false,
            has_copy: false,
        }
    }

    /// Tells whether a header belongs to this rollout, as its own or as a part of its copy.
    pub fn holds(&self, meta: &Meta, entry: &Entry) -> bool {
        if self.own.meta.id == meta.id {
            return true;
        }
        match (entry.ordinal, self.own.meta.subagent_history_start_ordinal) {
            (Some(0), _) => false,
            (Some(ordinal), Some(start)) => ordinal < start,
            _ if self.has_thread(meta) => true,
            _ => self.is_at_start && self.oldest().meta.forked_from_id.is_some(),
        }
    }

    pub fn add(&mut self, entry: Entry, sink: &mut dyn Sink) {
        if let Body::Meta(meta) = &entry.body {
            if !self.has_thread(meta) {
                self.start_copy(Meta::clone(meta));
            }
            return;
        }
        if std::mem::take(&mut self.is_at_start) && self.opens_copy_without_header(&entry) {
            self.start_copy(self.own.meta.of_parent());
        }
        if !self.ancestors.is_empty() && is_fork_notice(&entry) {
            return self.end_copy(sink);
        }
        while !self.ancestors.is_empty() && self.is_past_copy(&entry) {
            self.end_copy(sink);
        }
        self.has_timed_turns |= turn_start(&entry).is_some() && self.own.meta.created().is_some();
        self.last_time = self.last_time.max(entry.time);
        match self.ancestors.last_mut() {
            // A copied row's time is that of the fork, and says nothing about the ancestor.
            Some(ancestor) => {
                ancestor.time(turn_start(&entry));
                ancestor.add(entry.body);
            }
            None => {
                self.own.time(entry.time);
                self.own.add(entry.body);
            }
        }
    }

    pub fn finish(mut self, sink: &mut dyn Sink) {
        while !self.ancestors.is_empty() {
            self.end_copy(sink);
        }
        self.own.time(self.last_time);
        match self.has_copy && self.own.is_empty() {
            true => self.own.finish_as_empty_fork(sink),
            false => self.own.finish(sink),
        }
    }

    fn has_thread(&self, meta: &Meta) -> bool {
        self.ancestors.iter().chain([&self.own]).any(|thread| thread.meta.id == meta.id)
    }

    fn oldest(&self) -> &Thread {
        self.ancestors.last().unwrap_or(&self.own)
    }

    fn start_copy(&mut self, meta: Meta) {
        self.ancestors.push(Thread::copied(meta, self.line));
    }

    /// Tells whether a fork's first row after its header is copied, although the parent's header is
    /// not. A sub-agent that inherits only the last few turns opens in that way.
    fn opens_copy_without_header(&self, entry: &Entry) -> bool {
        let meta = &self.own.meta;
        let by_ordinal = entry.ordinal.zip(meta.subagent_history_start_ordinal);
        let by_time = turn_start(entry).zip(meta.created());
        self.ancestors.is_empty()
            && meta.forked_from_id.is_some()
            && (by_ordinal.is_some_and(|(ordinal, start)| ordinal < start)
                || by_time.is_some_and(|(turn, fork)| turn < fork))
    }

    /// Tells whether a row comes after the last row that was copied from the oldest ancestor.
    fn is_past_copy(&self, entry: &Entry) -> bool {
        let heir = self.ancestors.iter().nth_back(1).unwrap_or(&self.own);
        let heir_has_begun = turn_start(entry).zip(heir.meta.created());
        let heir_has_begun = heir_has_begun.is_some_and(|(turn, fork)| turn >= fork);
        if let Some((ordinal, start)) =
            entry.ordinal.zip(self.own.meta.subagent_history_start_ordinal)
        {
            return ordinal >= start || (heir_has_begun && self.ancestors.len() > 1);
        }
        let pause = entry.time.zip(self.last_time).map(|(time, last)| time.duration_since(last));
        heir_has_begun || (!self.has_timed_turns && pause > Some(PAUSE))
    }

    /// Hands the oldest ancestor's copy to the sink.
    fn end_copy(&mut self, sink: &mut dyn Sink) {
        let Some(ancestor) = self.ancestors.pop() else { return };
        self.ancestors.last_mut().unwrap_or(&mut self.own).continue_from(&ancestor);
        if !ancestor.is_empty() && !self.own.meta.is_internal() {
            self.has_copy = true;
            ancestor.finish(sink);
        }
    }
}

fn is_fork_notice(entry: &Entry) -> bool {
    let Body::Item(Item::FunctionCallOutput { output, .. }) = &entry.body else { return false };
    output.texts().next().is_some_and(|text| text.starts_with(FORK_NOTICE))
}

/// Returns when the turn that a row starts really began, which a copy of the row still shows.
fn turn_start(entry: &Entry) -> Option<Timestamp> {
    let Body::Event(Event::TaskStarted { turn_id }) = &entry.body else { return None };
    super::rows::time_in_id(turn_id)
}
