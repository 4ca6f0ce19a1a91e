//! Defines what is known of one run that hooks have reported, and when that run is due to be
//! archived.
//!
//! A transcript can only be archived whole: a secret in one step is removed from all the others, and
//! a trace is named by the hash of all its steps. Doing that after every turn would take quadratic
//! time. So a long conversation is postponed until it has grown by a fixed share, which keeps the
//! total linear.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::hosts::HookHost;
use crate::hosts::hook::Reported;
use crate::store::hook_log::state;

/// How long a run may go without a hook event or a change to its transcript before it is archived
/// as it stands.
const IDLE: SignedDuration = SignedDuration::from_mins(30);
/// How long a run may go without a hook event or a change to its transcript before it is archived
/// for the last time and no longer tracked.
pub const ABANDONED: SignedDuration = SignedDuration::from_hours(24);
/// The size in bytes up to which a conversation is archived again after every turn. Reading that
/// many bytes costs about as much as committing the run does.
const SHORT: u64 = 1 << 20;
/// A long conversation is archived again once its new bytes are at least its total size divided by
/// this number.
const READ_PER_NEW_BYTE: u64 = 8;
/// How long archiving may be postponed, however little a conversation has grown.
const MAX_DELAY: SignedDuration = SignedDuration::from_mins(30);

/// Whether all the runs that wait to be archived are archived now, or long conversations may be
/// postponed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Every waiting run is archived now, because the archive is about to be read.
    AtOnce,
    /// Every waiting run is archived now, except a long conversation that has grown little since it
    /// was last archived.
    Amortised,
}

impl Pace {
    /// Chooses whether the archiving that precedes a command may postpone long conversations. A
    /// command that reads runs needs all of them archived first.
    pub fn before(reads_runs: bool) -> Self {
        if reads_runs { Self::AtOnce } else { Self::Amortised }
    }
}

/// One run that hooks have reported, and how far its archiving has got.
#[derive(Serialize, Deserialize)]
pub struct Tracked {
    pub host: HookHost,
    pub session: String,
    pub run: Reported,
    /// The time of the run's latest event.
    #[serde(rename = "heard")]
    pub last_event: Timestamp,
    pub state: State,
    #[serde(default)]
    pub progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// The run is going on, and nothing has to be archived yet.
    AtWork,
    /// The run has paused or stopped, and has to be archived.
    Due,
    /// The run has been archived, but its transcript will be read once more, since hosts write how
    /// a sub-agent ended only after its stop event.
    Archived,
    /// The run has to be archived once more, and is then no longer tracked.
    DueForTheLastTime,
}

/// How much of a run that hooks are tracking has been archived, and since when the rest has been
/// postponed.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// The combined size in bytes of the run's transcript and its log of hook payloads when the run
    /// was last archived.
    pub archived_bytes: u64,
    /// The time at which archiving the run's latest turns was first postponed, if it was. Those
    /// turns still have to be archived even if the run's state changes.
    pub postponed: Option<Timestamp>,
}

impl Tracked {
    /// Returns whether and how a tracked run has to be archived now. A run that has long shown no
    /// activity is due even though no event has ended it.
    pub fn current_state(&self) -> State {
        let changes = self.files().filter_map(|path| state::modified(path));
        match (self.state, state::age(changes.fold(self.last_event, Ord::max))) {
            (_, silence) if silence > ABANDONED => State::DueForTheLastTime,
            (State::AtWork, silence) if silence > IDLE => State::Due,
            (state, _) => state,
        }
    }

    /// Tells whether archiving has to deal with a run now, by archiving or postponing it. A run
    /// that is already postponed needs nothing while it can still wait, unless `pace` asks for all
    /// runs at once.
    pub fn is_due(&self, pace: Pace) -> bool {
        match self.progress.postponed {
            Some(_) => pace == Pace::AtOnce || !self.can_wait(),
            None => matches!(self.current_state(), State::Due | State::DueForTheLastTime),
        }
    }

    /// Tells whether archiving a run may be postponed, because it is a long conversation that is
    /// still going on and has grown little since it was last archived.
    pub fn can_wait(&self) -> bool {
        let Progress { archived_bytes, postponed } = self.progress;
        let goes_on = self.run.agent.is_none() && self.state != State::DueForTheLastTime;
        // A clock that was set back must not postpone a run for ever.
        let is_overdue = postponed.is_some_and(|since| state::age(since).abs() > MAX_DELAY);
        let bytes = self.bytes();
        let has_grown_little =
            bytes.checked_sub(archived_bytes).is_some_and(|new| new < bytes / READ_PER_NEW_BYTE);
        goes_on && !is_overdue && bytes > SHORT && has_grown_little
    }

    /// Tells whether no more events of the run are expected.
    pub fn is_over(&self) -> bool {
        self.run.is_over || self.state == State::DueForTheLastTime
    }

    /// Returns the combined size in bytes of the run's transcript and its log of hook payloads.
    pub fn bytes(&self) -> u64 {
        self.files().filter_map(|path| Some(path.metadata().ok()?.len())).sum()
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.run.transcript, &self.run.log].into_iter().flatten()
    }
}
