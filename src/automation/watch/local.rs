//! Keeps what the watcher remembers in this clone between ticks. It is one file, which idle ticks
//! do not make longer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::finding::{Action, Findings, State};
use super::step::{ActionKind, Assessment, Decision, FindingDetails};
use crate::base::git::{Oid, Repo};
use crate::base::{Result, files};
use crate::store::project::Project;

/// The watcher's state in this clone, which is never shared.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LocalState {
    pub last_tick: Option<Timestamp>,
    /// What the scanners last saw in this clone, by finding id. A change in a finding's wording
    /// alone is kept here, and not in the journal.
    pub seen: BTreeMap<String, Seen>,
    /// The last tip seen in this clone of each of the watcher's undecided review branches, by
    /// branch name.
    pub branches: BTreeMap<String, Oid>,
    pub period: Option<Period>,
}

/// A finding as this clone's last tick saw it, with the decision that was made on it.
#[derive(Serialize, Deserialize)]
pub struct Seen {
    #[serde(rename = "sighting")]
    pub details: FindingDetails,
    #[serde(rename = "ruling")]
    pub assessment: Assessment,
}

/// The time that the next daily report covers: since the last report, or else since the first tick.
#[derive(Clone, Serialize, Deserialize)]
pub struct Period {
    pub since: Timestamp,
    /// The journal's tip when the report's period started, or `None` if there was no journal yet.
    pub journal: Option<Oid>,
    /// The date of the watcher's last daily report, or `None` if it has written none yet.
    pub reported: Option<Date>,
    pub ticks: u64,
    /// How many ticks since the last daily report opened no branch and queued no task.
    pub idle_ticks: u64,
}

/// How many findings the watcher's last tick left open, and when that tick ran.
#[derive(Debug, Serialize)]
pub struct LastTick {
    pub open: usize,
    pub last_tick: Timestamp,
}

impl LocalState {
    /// Reads the watcher's state for this clone. A damaged file gives a warning and an empty state.
    pub fn load(project: &Project) -> Self {
        project.or_warn(files::read_json(&path(&project.repo))).flatten().unwrap_or_default()
    }

    /// Writes the watcher's state for this clone. The caller must hold the lock on the findings.
    pub fn save(&self, repo: &Repo) -> Result<()> {
        files::replace_json(&path(repo), self)
    }

    /// Counts a finished tick, and remembers the tips of the branches that it opened.
    pub fn count_tick<'a>(&mut self, now: Timestamp, taken: impl Iterator<Item = &'a Action>) {
        let mut is_idle = true;
        for action in taken.filter(|action| action.outcome.is_none()) {
            is_idle = false;
            if let ActionKind::Branch { branch, commit, .. } = &action.kind {
                self.branches.insert(branch.clone(), *commit);
            }
        }
        if let Some(period) = &mut self.period {
            period.ticks += 1;
            period.idle_ticks += u64::from(is_idle);
        }
        self.last_tick = Some(now);
    }

    /// Updates recorded findings with what this clone's last tick saw: their current wording, and
    /// that they are open here even if a clone at a newer commit has closed them.
    pub fn overlay(&self, findings: &mut Findings) {
        for (id, seen) in &self.seen {
            let Some(finding) = findings.get_mut(id) else { continue };
            if !finding.is_open() || finding.assessment.decision == seen.assessment.decision {
                finding.assessment = seen.assessment.clone();
            }
            finding.state = State::Open;
            finding.closed = None;
            finding.details = seen.details.clone();
        }
    }
}

impl Period {
    pub fn starting(since: Timestamp, journal: Option<Oid>, reported: Option<Date>) -> Self {
        Self { since, journal, reported, ticks: 0, idle_ticks: 0 }
    }
}

/// Summarises the watcher's last tick without reading the journal. Returns `None` before the first
/// tick.
pub fn last_tick(project: &Project) -> Option<LastTick> {
    let local = LocalState::load(project);
    let open = local.seen.values().filter(|it| it.assessment.decision != Decision::Drop).count();
    Some(LastTick { open, last_tick: local.last_tick? })
}

/// Returns the folder below `.git/penta` that holds the watcher's local files.
pub fn folder(repo: &Repo) -> PathBuf {
    repo.local_dir().join("watch")
}

fn path(repo: &Repo) -> PathBuf {
    folder(repo).join("state.json")
}
