//! Loads the archive's records once, for all sections of the review desk.

use jiff::Timestamp;

use crate::base::Result;
use crate::learning::gepa;
use crate::store::cache::{Cache, Filter, Tenants, Totals};
use crate::store::journal::RunState;
use crate::store::project::Project;

pub struct Records {
    /// The runs that topics are found in and rules are measured on, newest first.
    pub minable: Vec<RunState>,
    others: Vec<RunState>,
    /// The totals of the runs that [`Self::counted`] lists.
    pub totals: Totals,
    since: Option<Timestamp>,
}

impl Records {
    pub fn load(project: &Project, since: Option<Timestamp>) -> Result<Self> {
        let all = Cache::open(project)?.runs(&Filter::default())?;
        let totals = Totals::of(all.iter().filter(|it| is_since(it, since)).map(|it| &it.record));
        let (_, minable, others) = gepa::split_minable(project, all);
        Ok(Self { minable, others, totals, since })
    }

    /// Lists the runs that `penta library stats` counts, in no particular order. They include every
    /// tenant's.
    pub fn counted(&self) -> Vec<&RunState> {
        let all = self.minable.iter().chain(&self.others);
        all.filter(|it| is_since(it, self.since)).collect()
    }

    /// Lists the runs that `penta library list` lists, in no particular order. For a tenant, they
    /// are only its own.
    pub fn listed(&self, project: &Project) -> Vec<&RunState> {
        let (tenants, mut runs) = (Tenants::listed_for(project), self.counted());
        runs.retain(|run| tenants.admits(run.record.user.as_deref()));
        runs
    }
}

/// Tells whether a run started at or after a time, to the millisecond as [`Cache::since`] does.
fn is_since(run: &RunState, since: Option<Timestamp>) -> bool {
    run.record.started.map(Timestamp::as_millisecond) >= since.map(Timestamp::as_millisecond)
}
