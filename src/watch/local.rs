//! What this clone remembers between ticks. It is one file, which idle ticks do not make longer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::finding::Findings;
use super::step::{Decision, Ruling, Sighting};
use crate::git::{Oid, Repo};
use crate::kit::{Result, files};
use crate::project::Project;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Local {
    pub last_tick: Option<Timestamp>,
    /// What the scanners last saw here. The journal is not told of a change in wording alone.
    pub seen: BTreeMap<String, Seen>,
    /// The last tip of each waiting action's branch that has been in this clone.
    pub branches: BTreeMap<String, Oid>,
    pub period: Option<Period>,
}

#[derive(Serialize, Deserialize)]
pub struct Seen {
    pub sighting: Sighting,
    pub ruling: Ruling,
}

/// The time since the last daily report, or else since the first tick.
#[derive(Clone, Serialize, Deserialize)]
pub struct Period {
    pub since: Timestamp,
    /// The journal's tip then.
    pub journal: Option<Oid>,
    /// The day of that report.
    pub reported: Option<Date>,
    pub ticks: u64,
    /// Those that acted on nothing.
    pub idle_ticks: u64,
}

/// The open findings as the last tick left them.
#[derive(Debug, Serialize)]
pub struct Glance {
    pub open: usize,
    pub last_tick: Timestamp,
}

impl Local {
    /// A damaged file is a warning, and counts as none.
    pub fn load(project: &Project) -> Self {
        project.or_warn(files::read_json(&path(&project.repo))).flatten().unwrap_or_default()
    }

    /// The caller holds the ledger.
    pub fn save(&self, repo: &Repo) -> Result<()> {
        files::replace_json(&path(repo), self)
    }

    /// Puts the last tick's words in place of those that were recorded.
    pub fn reword(&self, findings: &mut Findings) {
        for finding in findings.values_mut().filter(|finding| finding.is_open()) {
            let Some(Seen { sighting, ruling }) = self.seen.get(&finding.id) else { continue };
            finding.sighting = sighting.clone();
            if finding.ruling.decision == ruling.decision {
                finding.ruling = ruling.clone();
            }
        }
    }
}

impl Period {
    pub fn starting(since: Timestamp, journal: Option<Oid>, reported: Option<Date>) -> Self {
        Self { since, journal, reported, ticks: 0, idle_ticks: 0 }
    }
}

/// `None` before the first tick. It does not read the journal.
pub fn glance(project: &Project) -> Option<Glance> {
    let local = Local::load(project);
    let open = local.seen.values().filter(|it| it.ruling.decision != Decision::Drop).count();
    Some(Glance { open, last_tick: local.last_tick? })
}

pub fn folder(repo: &Repo) -> PathBuf {
    repo.local_dir().join("watch")
}

fn path(repo: &Repo) -> PathBuf {
    folder(repo).join("state.json")
}
