//! Counts suggestions by kind and state, for `penta gepa stats`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::budget::Usage;
use super::schedule::Due;
use super::suggestions::Suggestions;
use crate::base::Result;
use crate::knowledge::skill::{Kind, Suggestion, SuggestionState};
use crate::store::project::Project;

#[derive(Debug, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub total: Counts,
    /// The share of decided suggestions that were adopted, from 0 to 1, or `None` if none has been
    /// decided.
    pub acceptance: Option<f64>,
    pub kinds: BTreeMap<Kind, Counts>,
    /// The size of each skill that holds adopted rules.
    pub skills: Vec<Usage>,
    #[serde(flatten)]
    pub due: Due,
}

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub pending: usize,
    pub applied: usize,
    /// How many suggestions were rejected, including rules that were adopted and then reverted.
    pub rejected: usize,
}

pub fn stats(project: &Project) -> Result<Stats> {
    let suggestions = Suggestions::open(project)?;
    let on_file = suggestions.list();
    let mut total = Counts::default();
    let mut kinds = BTreeMap::new();
    for (state, suggestion) in &on_file {
        for counts in [&mut total, kinds.entry(suggestion.kind).or_default()] {
            let count = match state {
                SuggestionState::Pending if suggestions.is_rejected(&suggestion.id) => {
                    &mut counts.rejected
                }
                SuggestionState::Pending => &mut counts.pending,
                SuggestionState::Applied => &mut counts.applied,
                SuggestionState::Rejected => &mut counts.rejected,
            };
            *count += 1;
        }
    }
    let adopted: Vec<&Suggestion> = on_file
        .iter()
        .filter(|(state, _)| *state == SuggestionState::Applied)
        .map(|(_, rule)| rule)
        .collect();
    let targets: BTreeSet<_> = adopted.iter().map(|it| &it.target).collect();
    let decided = total.applied + total.rejected;
    Ok(Stats {
        acceptance: (decided > 0).then(|| total.applied as f64 / decided as f64),
        skills: targets
            .iter()
            .map(|path| Usage::of(suggestions.reviewed_files(), path, adopted.iter().copied()))
            .collect(),
        due: Due::now(project)?,
        total,
        kinds,
    })
}
