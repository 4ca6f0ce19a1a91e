//! Decides when mining is due, for the background process and for a scheduler that asks often. Each
//! clone keeps its own count.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::base::{Result, files, text};
use crate::store::cache::Cache;
use crate::store::project::Project;

const FILE: &str = "last-mined.json";

/// Mining in the background is also due once one in this many of the archive's runs is new since
/// the last mining. A small archive is then mined every few conversations, while that is quick and
/// a few runs can show a new lesson.
const YOUNG_ARCHIVE_SHARE: u64 = 5;

#[derive(Serialize, Deserialize)]
struct LastMining {
    at: Timestamp,
    runs: u64,
    /// Whether mining in the background found more suggestions than may wait for review at once.
    #[serde(default)]
    has_more: bool,
}

/// Whether mining is due, with the time of the last mining and the number of runs since then.
#[derive(Debug, Serialize)]
pub struct Due {
    pub last_mined: Option<Timestamp>,
    pub new_runs: u64,
    pub due: bool,
    #[serde(skip)]
    runs: u64,
    #[serde(skip)]
    due_runs: u64,
    #[serde(skip)]
    due_hours: u32,
    #[serde(skip)]
    has_more: bool,
}

impl Due {
    pub fn now(project: &Project) -> Result<Self> {
        let due_runs = project.config.gepa.due_runs;
        let due_hours = project.config.gepa.due_hours;
        let runs = Cache::open(project)?.total()?.runs;
        // A record that cannot be read counts as no earlier mining.
        let last: Option<LastMining> =
            files::read_json(&project.repo.local_dir().join(FILE)).ok().flatten();
        let new_runs = last.as_ref().map_or(runs, |last| last.runs.abs_diff(runs));
        // A clock that was set back must not postpone mining for ever.
        let is_old = |last: &LastMining| {
            Timestamp::now().duration_since(last.at).abs()
                >= SignedDuration::from_hours(due_hours.into())
        };
        let due = new_runs > 0 && (new_runs >= due_runs || last.as_ref().is_none_or(is_old));
        let has_more = last.as_ref().is_some_and(|last| last.has_more);
        let last_mined = last.map(|last| last.at);
        Ok(Self { last_mined, new_runs, due, runs, due_runs, due_hours, has_more })
    }

    /// Tells whether penta's background process should mine the archive for new rules now. It does
    /// so sooner than `gepa run --if-due` would.
    pub fn is_due_in_background(&self, project: &Project) -> bool {
        let has_grown = self.new_runs > 0 && self.new_runs * YOUNG_ARCHIVE_SHARE >= self.runs;
        let can_show_a_pattern = self.runs >= project.config.gepa.min_tasks as u64;
        can_show_a_pattern && (self.due || has_grown || self.has_more)
    }

    /// Says why mining is not due, or returns `None` if it is due.
    pub fn why_not(&self) -> Option<String> {
        let new = text::count(self.new_runs, "new run");
        let hours = text::count(self.due_hours, "hour");
        (!self.due).then(|| {
            format!("it is not due, with {new}: it needs {} new runs, or one new run and {hours} since the last mining", self.due_runs)
        })
    }

    /// Records that mining has just run. `has_more` says that it found more suggestions than may
    /// wait for review, so that it runs again in the background as soon as fewer are waiting.
    pub fn reset(&self, project: &Project, has_more: bool) -> Result<()> {
        let last = LastMining { at: Timestamp::now(), runs: self.runs, has_more };
        files::replace_json(&project.repo.local_dir().join(FILE), &last)
    }
}
