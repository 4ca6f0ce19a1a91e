//! Tells a session's own rows from those that Claude Code copied into its transcript when the
//! session was forked, branched or resumed.
//!
//! A copied row keeps its `uuid` and its time. Depending on the version and the command, it also
//! keeps its session's id, or names that session in `forkedFrom` or `requestSessionId`, or says
//! nothing. A copy that says nothing is recognised because another session has claimed the row.
//!
//! Copies still count twice in three cases: two clones each import another transcript with the same
//! unmarked rows before they sync; the other session was archived by penta 0.1.0 and has not been
//! imported again; or a fork of a fork is imported first, and the transcript between them is
//! absent.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use foldhash::fast::RandomState;
use jiff::Timestamp;

use super::super::NAME;
use super::rows::{Entry, Kind, Line};
use crate::base::Result;
use crate::base::trace::{AgentId, Header, Incoming, Steps};
use crate::hosts::common::transcript::claims::RowId;
use crate::hosts::common::transcript::input::{Input, Row};
use crate::hosts::common::transcript::{Sink, warn_of_bad_row};

/// How many rows of a transcript after a prompt are searched for the model's response to that
/// prompt.
const LOOK_AHEAD: usize = 200;

/// The session to which a transcript's row is attributed. A forked session repeats the rows of its
/// original, and those must be counted only once.
enum CountsFor {
    /// The transcript row is attributed to the session whose id the row holds.
    ItsSession,
    /// The transcript row was copied from the session with this id, and is attributed to that
    /// session.
    Original(String),
    /// The transcript row is ignored, because it has been counted already, earlier in this
    /// transcript or for another session.
    Nobody,
}

/// What has been learned so far, while reading one transcript, about the rows that Claude Code
/// copied into it from other sessions.
#[derive(Default)]
pub struct Copies {
    /// The session that the transcript's file is named after, if it is named after one.
    file_session: Option<String>,
    /// The first timestamp in the transcript. In a forked session, this may be the time of the
    /// fork.
    opened: Option<Timestamp>,
    /// Whether a message of the main conversation has been read.
    has_conversation: bool,
    /// The session that the last message of the main conversation was copied from, if it is known.
    original: Option<String>,
    /// The id of the session that the transcript's first copied message came from. It is the hash
    /// of that id if the origin is known only from penta's record of which session owns each row.
    pub first_original: Option<String>,
    /// Whether the last model response in the transcript was made in this session and not copied
    /// from another. No copied prompt is expected after such a response.
    has_own_response: bool,
    /// The ids of the transcript rows that are ignored if they appear again.
    seen: HashSet<String, RandomState>,
    /// The sessions that hold messages copied from another session, each with the time of the
    /// latest such message.
    forks: BTreeMap<String, Option<Timestamp>>,
}

impl Copies {
    pub fn in_file(path: Option<&Path>) -> Self {
        let name = path.and_then(|path| path.file_name()?.to_str()?.split('.').next());
        Self { file_session: name.filter(|it| is_uuid(it)).map(str::to_owned), ..Self::default() }
    }

    /// Calls `read` on each row that has not been counted yet. A copied row is first given back to
    /// the session that it was copied from. A row that cannot be read gives a warning.
    pub fn each_row(
        &mut self,
        input: &mut Input<'_>,
        sink: &mut dyn Sink,
        mut read: impl FnMut(Line<'_>, &Row, &mut dyn Sink),
    ) -> Result<()> {
        while let Some(row) = input.next_row()? {
            let entry = Entry::of(&row);
            let counts_for = match &entry {
                Some(entry) => self.counts_for(entry, &row, input, sink)?,
                None => CountsFor::ItsSession,
            };
            match (counts_for, Line::of(entry, &row)) {
                (CountsFor::Nobody, _) => {}
                (_, Err(error)) => warn_of_bad_row(error, sink),
                (CountsFor::ItsSession, Ok(line)) => read(line, &row, sink),
                (CountsFor::Original(session), Ok(mut line)) => {
                    line.copied_from(&session);
                    read(line, &row, sink);
                }
            }
        }
        Ok(())
    }

    /// Decides which session a transcript's row is attributed to, since the row may be a copy from
    /// another session. `rest` holds the rows that follow it.
    fn counts_for(
        &mut self,
        fields: &Entry<'_>,
        row: &Row,
        rest: &mut Input<'_>,
        sink: &mut dyn Sink,
    ) -> Result<CountsFor> {
        self.opened = self.opened.or(fields.timestamp);
        let (Some(session), Some(uuid)) = (&fields.session_id, fields.uuid.as_deref()) else {
            return Ok(CountsFor::ItsSession);
        };
        // A sub-agent's own file has no main conversation, and is not copied.
        if fields.is_sidechain && !self.has_conversation {
            return Ok(CountsFor::ItsSession);
        }
        let is_main_message = fields.is_message() && !fields.is_sidechain;
        if !fields.is_message() && !fields.holds_a_step() {
            return Ok(CountsFor::ItsSession);
        }
        if self.seen.contains(uuid) {
            return Ok(CountsFor::Nobody);
        }
        if is_main_message {
            self.original = self.original_of(fields, row, rest)?.filter(|it| it != session);
        }
        let is_foreign = self.file_session.as_ref().is_some_and(|own| own != session);
        let original = self.original.clone().or_else(|| is_foreign.then(|| session.clone()));

        // Hand-made ids such as "1" repeat from one session to the next, so only a UUID is trusted.
        let is_unique = is_uuid(uuid);
        if is_unique || self.original.is_some() {
            self.seen.insert(uuid.to_owned());
        }
        let row_id = fields.timestamp.filter(|_| is_unique).map(|time| RowId {
            session: self.original.as_ref().unwrap_or(session),
            id: uuid,
            time,
        });
        let taken = row_id.filter(|row| self.is_taken(row, sink));
        let is_taken = taken.is_some();
        if is_main_message && self.first_original.is_none() {
            let owner = || sink.row_claims()?.owner(&taken?);
            self.first_original = original.clone().or_else(owner);
        }
        let counts_for = match original {
            _ if is_taken => CountsFor::Nobody,
            Some(original) => CountsFor::Original(original),
            None => CountsFor::ItsSession,
        };
        if is_main_message {
            if !is_foreign && !matches!(counts_for, CountsFor::ItsSession) {
                let latest = self.forks.entry(session.clone()).or_default();
                *latest = fields.timestamp.max(*latest);
            }
            self.has_conversation = true;
        }
        Ok(counts_for)
    }

    /// Tells whether any message of the transcript was copied from another session.
    pub fn has_any(&self) -> bool {
        !self.forks.is_empty()
    }

    /// Reports each session that holds copied messages to `sink` as a fork. Call this after the
    /// runs of those sessions have been sent to `sink`.
    pub fn finish(self, sink: &mut dyn Sink) {
        for (session, last_copy) in self.forks {
            let mut header = Header::new(NAME, AgentId::main());
            header.id = Some(session);
            header.origin.conversation = true;
            header.started = last_copy;
            header.duration_ms = Some(0);
            sink.fork(Incoming { header, steps: Steps::default() });
        }
    }

    /// Returns the session that a message of the main conversation was copied from, if the
    /// transcript says. With `requestSessionId` only the responses say, so a tool's result goes with
    /// the response before it, and a prompt with the response after it.
    fn original_of(
        &mut self,
        fields: &Entry<'_>,
        row: &Row,
        rest: &mut Input<'_>,
    ) -> Result<Option<String>> {
        if let Some(session) = fields.forked_from.session_id.clone() {
            return Ok(Some(session));
        }
        if is_response(fields) {
            let requested_in = &fields.request_session_id;
            self.has_own_response = requested_in.is_none() || *requested_in == fields.session_id;
            return Ok(requested_in.clone());
        }
        if self.has_own_response {
            return Ok(None);
        }
        if row.text().contains(r#""tool_result""#) {
            return Ok(self.original.clone());
        }
        let is_before_fork = fields.timestamp.is_some_and(|time| Some(time) < self.opened);
        let answered_in = session_of_next_response(rest)?;
        Ok(answered_in.or_else(|| self.original.clone().filter(|_| is_before_fork)))
    }

    /// Tells whether a transcript row already belongs to another session, and otherwise records it
    /// as this session's. A copied row that names its source session is not recorded, since that
    /// session may itself have copied the row.
    fn is_taken(&self, row: &RowId<'_>, sink: &mut dyn Sink) -> bool {
        let Some(claims) = sink.row_claims() else { return false };
        let is_taken = match self.original {
            Some(_) => claims.is_taken(row),
            None => claims.claim(row).map(|is_ours| !is_ours),
        };
        is_taken.unwrap_or_else(|error| {
            sink.warn(error.hint("history that was copied from that session may count twice"));
            false
        })
    }
}

/// Tells whether a row is a model's response in the main conversation.
fn is_response(entry: &Entry<'_>) -> bool {
    entry.kind == Kind::Assistant && !entry.is_sidechain && !entry.message.is_synthetic()
}

/// Returns the `requestSessionId` of the next response among the coming rows, if it has one.
fn session_of_next_response(rest: &mut Input<'_>) -> Result<Option<String>> {
    for ahead in 0..LOOK_AHEAD {
        let Some(row) = rest.peek(ahead)? else { break };
        if row.text().contains(r#""assistant""#)
            && let Some(fields) = Entry::of(row)
            && is_response(&fields)
        {
            return Ok(fields.request_session_id);
        }
    }
    Ok(None)
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}
