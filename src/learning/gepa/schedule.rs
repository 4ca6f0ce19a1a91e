//! When mining is due, for a scheduler that asks often. Each clone keeps its own count.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::base::{Result, files, text};
use crate::store::cache::Cache;
use crate::store::project::Project;

const FILE: &str = "last-mined.json";

#[derive(Serialize, Deserialize)]
struct Last {
    at: Timestamp,
    runs: u64,
}

#[derive(Debug, Serialize)]
pub struct Due {
    pub last_mined: Option<Timestamp>,
    pub new_runs: u64,
    pub due: bool,
    #[serde(skip)]
    runs: u64,
    #[serde(skip)]
    limits: (u64, u32),
}

impl Due {
    pub fn now(project: &Project) -> Result<Self> {
        let (due_runs, due_hours) = (project.config.gepa.due_runs, project.config.gepa.due_hours);
        let runs = Cache::open(project)?.total()?.runs;
        // With a record that cannot be read, it is as if there had been no mining.
        let last: Option<Last> =
            files::read_json(&project.repo.local_dir().join(FILE)).ok().flatten();
        let new_runs = last.as_ref().map_or(runs, |last| last.runs.abs_diff(runs));
        // A clock that was set back must not put it off for good.
        let is_old = |last: &Last| {
            Timestamp::now().duration_since(last.at).abs()
                >= SignedDuration::from_hours(due_hours.into())
        };
        let due = new_runs > 0 && (new_runs >= due_runs || last.as_ref().is_none_or(is_old));
        Ok(Self {
            last_mined: last.map(|last| last.at),
            new_runs,
            due,
            runs,
            limits: (due_runs, due_hours),
        })
    }

    pub fn why_not(&self) -> Option<String> {
        let (new, hours) =
            (text::count(self.new_runs, "new run"), text::count(self.limits.1, "hour"));
        (!self.due).then(|| {
            format!("it is not due, with {new}: it takes {}, or one and {hours}", self.limits.0)
        })
    }

    pub fn reset(&self, project: &Project) -> Result<()> {
        let last = Last { at: Timestamp::now(), runs: self.runs };
        files::replace_json(&project.repo.local_dir().join(FILE), &last)
    }
}
