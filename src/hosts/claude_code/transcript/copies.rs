//! Tells a session's own rows from those that Claude Code copied into its transcript when the
//! session was forked, branched or resumed.
//!
//! A copied row keeps its `uuid` and its time. Depending on the version and the command, it also
//! keeps its session's id, or names that session in `forkedFrom` or `requestSessionId`, or says
//! nothing. A copy that says nothing is recognised because another session has claimed the row.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::super::NAME;
use crate::base::Result;
use crate::base::trace::{AgentId, Header, Incoming, Steps};
use crate::hosts::common::transcript::claims::RowId;
use crate::hosts::common::transcript::input::{Input, Row};
use crate::hosts::common::transcript::{Sink, content, warn_of_bad_row};

/// How many rows after a prompt are searched for the response to it.
const LOOK_AHEAD: usize = 200;

/// The session that a row of a transcript counts for.
enum CountsFor {
    /// The row counts for the session that it names.
    ItsSession,
    /// The row was copied from the session with this id, and counts for that session.
    Original(String),
    /// The row has been counted already, earlier in this transcript or for another session.
    Nobody,
}

/// The fields of a row that tell where it came from.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Provenance {
    #[serde(rename = "type")]
    kind: String,
    uuid: Option<String>,
    session_id: Option<String>,
    #[serde(default, deserialize_with = "content::time")]
    timestamp: Option<Timestamp>,
    #[serde(default)]
    is_sidechain: bool,
    forked_from: Option<Fork>,
    /// The session in which a copied response was requested.
    request_session_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fork {
    session_id: Option<String>,
}

/// What the rows of one transcript have shown so far about its copied history.
#[derive(Default)]
pub struct Copies {
    /// The session that the transcript's file is named after, if it is named after one.
    file_session: Option<String>,
    /// The first time in the transcript, which in a fork may be the time of forking.
    opened: Option<Timestamp>,
    /// Whether a message of the main conversation has been read.
    has_conversation: bool,
    /// The session that the last message of the main conversation was copied from, if it is known.
    original: Option<String>,
    /// The session that the first copied message came from. If only a claim shows that, this is the
    /// hash of the session's id.
    pub first_original: Option<String>,
    /// Whether the last response was the session's own, after which no copied prompt is expected.
    has_own_response: bool,
    /// The ids of the rows that are ignored if they come again.
    seen: HashSet<String>,
    /// The sessions that have copied messages, each with the time of the latest.
    forks: BTreeMap<String, Option<Timestamp>>,
}

impl Copies {
    pub fn in_file(path: Option<&Path>) -> Self {
        let name = path.and_then(|path| path.file_name()?.to_str()?.split('.').next());
        Self { file_session: name.filter(|it| is_uuid(it)).map(str::to_owned), ..Self::default() }
    }

    /// Calls `read` on each row that has not been counted yet, with the session that the row was
    /// copied from if it is a copy. A row that cannot be read gives a warning.
    pub fn each_row(
        &mut self,
        input: &mut Input<'_>,
        sink: &mut dyn Sink,
        mut read: impl FnMut(&Row, Option<&str>, &mut dyn Sink) -> Result<()>,
    ) -> Result<()> {
        while let Some(row) = input.next_row()? {
            let result = match self.counts_for(&row, input, sink)? {
                CountsFor::ItsSession => read(&row, None, sink),
                CountsFor::Original(session) => read(&row, Some(&session), sink),
                CountsFor::Nobody => Ok(()),
            };
            if let Err(error) = result {
                warn_of_bad_row(error, sink);
            }
        }
        Ok(())
    }

    /// Decides which session a row counts for. `rest` holds the rows that follow it.
    fn counts_for(
        &mut self,
        row: &Row,
        rest: &mut Input<'_>,
        sink: &mut dyn Sink,
    ) -> Result<CountsFor> {
        // The reader of the conversation reports a row that cannot be parsed.
        let Ok(fields) = row.parse::<Provenance>() else { return Ok(CountsFor::ItsSession) };
        self.opened = self.opened.or(fields.timestamp);
        let (Some(session), Some(uuid)) = (&fields.session_id, &fields.uuid) else {
            return Ok(CountsFor::ItsSession);
        };
        // A sub-agent's own file has no main conversation, and is not copied.
        if fields.is_sidechain && !self.has_conversation {
            return Ok(CountsFor::ItsSession);
        }
        let is_message = matches!(fields.kind.as_str(), "user" | "assistant");
        let is_main_message = is_message && !fields.is_sidechain;
        if !is_message && !holds_a_step(row) {
            return Ok(CountsFor::ItsSession);
        }
        if self.seen.contains(uuid) {
            return Ok(CountsFor::Nobody);
        }
        if is_main_message {
            self.original = self.original_of(&fields, row, rest)?.filter(|it| it != session);
        }
        let is_foreign = self.file_session.as_ref().is_some_and(|own| own != session);
        let original = self.original.clone().or_else(|| is_foreign.then(|| session.clone()));

        // Hand-made ids such as "1" repeat from one session to the next, so only a UUID is trusted.
        let is_unique = is_uuid(uuid);
        if is_unique || self.original.is_some() {
            self.seen.insert(uuid.clone());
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

    /// Tells whether any message of the transcript was a copy.
    pub fn has_any(&self) -> bool {
        !self.forks.is_empty()
    }

    /// Tells the sink which sessions had copied messages. Call it after their runs have been sent.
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
        fields: &Provenance,
        row: &Row,
        rest: &mut Input<'_>,
    ) -> Result<Option<String>> {
        if let Some(session) = fields.forked_from.as_ref().and_then(|it| it.session_id.clone()) {
            return Ok(Some(session));
        }
        if fields.is_response(row) {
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

    /// Tells whether a row counts for another session already, and otherwise claims it. A copy that
    /// names its original claims nothing, since that session may itself have copied the row.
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

impl Provenance {
    /// Tells whether a row is a model's response in the main conversation, and not a message that
    /// Claude Code wrote in the model's place.
    fn is_response(&self, row: &Row) -> bool {
        self.kind == "assistant"
            && !self.is_sidechain
            && !row.text().contains(r#""model":"<synthetic>""#)
    }
}

/// Returns the `requestSessionId` of the next response among the coming rows, if it has one.
fn session_of_next_response(rest: &mut Input<'_>) -> Result<Option<String>> {
    for ahead in 0..LOOK_AHEAD {
        let Some(row) = rest.peek(ahead)? else { break };
        if row.text().contains(r#""assistant""#)
            && let Ok(fields) = row.parse::<Provenance>()
            && fields.is_response(row)
        {
            return Ok(fields.request_session_id);
        }
    }
    Ok(None)
}

/// Tells whether a row that is no message holds a sub-agent's step or a queued prompt.
fn holds_a_step(row: &Row) -> bool {
    [r#""agent_progress""#, r#""skill_progress""#, r#""queued_command""#]
        .iter()
        .any(|kind| row.text().contains(kind))
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}
