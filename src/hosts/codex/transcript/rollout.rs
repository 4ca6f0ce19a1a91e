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

/// The opening of the tool result that marks the end of the history which a forked sub-agent copied
/// from its parent, in versions of Codex that do not number rows.
const FORK_NOTICE: &str = "You are the newly spawned agent";
/// The gap between two rows' times that is taken for the end of a fork's copied history, if nothing
/// else marks the end. Codex writes all copied rows at once, and gives them the time of the fork.
const PAUSE: SignedDuration = SignedDuration::from_secs(1);

pub struct Rollout {
    own: Thread,
    /// The ancestors of a forked Codex session whose copied rows have yet to be read. The oldest
    /// ancestor is last in the list, and its rows come first in the file.
    ancestors: Vec<Thread>,
    line: usize,
    last_time: Option<Timestamp>,
    /// Whether only header rows of the Codex transcript have been read so far, so that history
    /// copied from a parent can still follow.
    is_at_start: bool,
    /// Whether the ids of the turns that a fork has copied contain their start times. Those times
    /// show the end of the copied history more reliably than a gap between rows does.
    has_timed_turns: bool,
    has_copy: bool,
}

impl Rollout {
    /// Starts to read the transcript of the Codex session that the header `meta` describes. `first`
    /// is the transcript's first row.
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

    /// Tells whether a header row belongs to the Codex transcript that is being read, either as its
    /// own header or as part of the history that it copied from a parent.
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

    /// Tells whether the first row after a forked session's header was copied from the parent,
    /// although the parent's header was not. The transcript of a sub-agent that inherits only the
    /// last few turns starts in that way.
    fn opens_copy_without_header(&self, entry: &Entry) -> bool {
        let meta = &self.own.meta;
        let by_ordinal = entry.ordinal.zip(meta.subagent_history_start_ordinal);
        let by_time = turn_start(entry).zip(meta.created());
        self.ancestors.is_empty()
            && meta.forked_from_id.is_some()
            && (by_ordinal.is_some_and(|(ordinal, start)| ordinal < start)
                || by_time.is_some_and(|(turn, fork)| turn < fork))
    }

    /// Tells whether a row of a forked session's transcript comes after the last row that was
    /// copied from the session's oldest ancestor.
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

    /// Ends the history that a fork copied from its oldest remaining ancestor, and sends that
    /// history to `sink` as a partial run of the ancestor.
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

/// Returns the original start time of the turn that a Codex row starts. That time can be read even
/// from a copy of the row in a forked session.
fn turn_start(entry: &Entry) -> Option<Timestamp> {
    let Body::Event(Event::TaskStarted { turn_id }) = &entry.body else { return None };
    super::rows::time_in_id(turn_id)
}
