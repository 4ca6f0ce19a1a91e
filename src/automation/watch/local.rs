//! What this clone remembers between ticks. It is one file, which idle ticks do not make longer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::finding::{Action, Findings, State};
use super::step::{Decision, Deed, Ruling, Sighting};
use crate::base::git::{Oid, Repo};
use crate::base::{Result, files};
use crate::store::project::Project;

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

    pub fn count_tick<'a>(&mut self, now: Timestamp, taken: impl Iterator<Item = &'a Action>) {
        let mut is_idle = true;
        for action in taken.filter(|action| action.outcome.is_none()) {
            is_idle = false;
            if let Deed::Branch { branch, commit, .. } = &action.deed {
                self.branches.insert(branch.clone(), *commit);
            }
        }
        if let Some(period) = &mut self.period {
            period.ticks += 1;
            period.idle_ticks += u64::from(is_idle);
        }
        self.last_tick = Some(now);
    }

    /// Lays what the last tick saw over what was recorded: its words, and that it is open here
    /// though a clone at a newer commit has closed it.
    pub fn overlay(&self, findings: &mut Findings) {
        for (id, Seen { sighting, ruling }) in &self.seen {
            let Some(finding) = findings.get_mut(id) else { continue };
            if !finding.is_open() || finding.ruling.decision == ruling.decision {
                finding.ruling = ruling.clone();
            }
            (finding.state, finding.closed, finding.sighting) =
                (State::Open, None, sighting.clone());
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
