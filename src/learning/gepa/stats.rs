//! What has come of mining so far.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::budget::Usage;
use super::desk::Desk;
use super::schedule::Due;
use crate::base::Result;
use crate::knowledge::skill::{Kind, Shelf, Suggestion};
use crate::store::project::Project;

#[derive(Debug, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub total: Counts,
    /// Of those that were decided, the share that is adopted.
    pub acceptance: Option<f64>,
    pub kinds: BTreeMap<Kind, Counts>,
    /// The skills that hold adopted rules.
    pub skills: Vec<Usage>,
    #[serde(flatten)]
    pub due: Due,
}

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub pending: usize,
    pub applied: usize,
    /// Reverted ones too.
    pub rejected: usize,
}

pub fn stats(project: &Project) -> Result<Stats> {
    let desk = Desk::open(project)?;
    let (shelved, mut total, mut kinds) = (desk.suggestions(), Counts::default(), BTreeMap::new());
    for (shelf, suggestion) in &shelved {
        for counts in [&mut total, kinds.entry(suggestion.kind).or_default()] {
            *match shelf {
                Shelf::Pending if desk.is_turned_down(&suggestion.id) => &mut counts.rejected,
                Shelf::Pending => &mut counts.pending,
                Shelf::Applied => &mut counts.applied,
                Shelf::Rejected => &mut counts.rejected,
            } += 1;
        }
    }
    let adopted: Vec<&Suggestion> =
        shelved.iter().filter(|it| it.0 == Shelf::Applied).map(|it| &it.1).collect();
    let targets: BTreeSet<_> = adopted.iter().map(|it| &it.target).collect();
    let decided = total.applied + total.rejected;
    Ok(Stats {
        acceptance: (decided > 0).then(|| total.applied as f64 / decided as f64),
        skills: targets
            .iter()
            .map(|path| Usage::of(desk.reviewed_files(), path, adopted.iter().copied()))
            .collect(),
        due: Due::now(project)?,
        total,
        kinds,
    })
}
