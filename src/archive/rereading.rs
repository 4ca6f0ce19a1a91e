//! Decides how a new reading of a transcript relates to the reading that an earlier version of
//! penta archived.

use std::time::Duration;

use crate::base::trace::{AgentId, Header, RUN_FORMAT};
use crate::store::journal::RunRecord;

/// The version of the transcript readers. Raise it when a reader changes what it makes of a
/// transcript, so that the next import replaces the archived runs even if they have more steps.
pub const READER: u32 = 2;
/// The first version of the transcript readers that attributes the history which a forked session
/// has copied to the original session.
pub const READER_OF_FORKS: u32 = 1;

/// Tells whether a run has just been read from a transcript, as opposed to penta's own run format
/// or an export. An exported run keeps the version of the reader that first read it.
pub fn is_from_transcript(header: &Header) -> bool {
    header.origin.id.is_none() && header.origin.source != RUN_FORMAT
}

/// Tells whether a newer reader's revision of a run stops before the archived one does, as happens
/// when the transcript has been cut off. Fewer steps alone do not show that, since a newer reader
/// may leave steps out.
pub fn is_cut_off(new: &RunRecord, old: &RunRecord) -> bool {
    let end = |record: &RunRecord| record.duration_ms.and(record.ended());
    let ends_as_late = end(new).zip(end(old)).is_some_and(|(new, old)| new >= old);
    let is_as_long = new.steps >= old.steps && new.tool_calls >= old.tool_calls;
    new.reader > old.reader && !old.partial && !ends_as_late && !is_as_long
}

/// Copies into a sub-agent's run what a hook told an older reader and the transcript lacks: how the
/// run ended, and the agent's name. Nothing is copied if the run has gone on since.
pub fn keep_what_hooks_reported(header: &mut Header, old: &RunRecord) {
    let duration = Duration::from_millis(header.duration_ms.unwrap_or(0));
    let ended = header.started.and_then(|started| started.checked_add(duration).ok());
    if old.reader >= READER || old.partial || !old.finished || ended > old.ended() {
        return;
    }
    header.origin.ending = header.origin.ending.or(old.ending);
    // Only a run that a hook saw has `given`.
    if header.agent == AgentId::unnamed() && old.given.is_some() {
        header.agent = old.agent.clone();
    }
}
