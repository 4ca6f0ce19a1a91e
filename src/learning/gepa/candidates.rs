//! Reports what mining would suggest, and what else the runs show before they yield any lesson:
//! possible lessons that lack evidence, people's corrections, and set-up faults.

use serde::Serialize;

use super::mine::{Funnel, MiningResult, mine};
use super::patterns::Requirement;
use super::suggestions::SuggestionFile;
use crate::base::Result;
use crate::base::error::by_prefix;
use crate::knowledge::skill::Suggestion;
use crate::learning::topics::{Topic, Topics};
use crate::store::project::Project;

const MAX_LEADS: usize = 10;

/// The output of `penta gepa candidates`: what mining found, with nothing written yet.
#[derive(Debug, Serialize)]
pub struct Candidates {
    #[serde(flatten)]
    pub funnel: Funnel,
    /// The suggestions that `gepa run` would write, best first.
    pub ready: Vec<Suggestion>,
    pub leads: Vec<Lead>,
    pub topics: Vec<Topic>,
}

/// A possible lesson that has not passed all the thresholds yet.
#[derive(Debug, Serialize)]
pub struct Lead {
    #[serde(flatten)]
    pub suggestion: Suggestion,
    pub early: bool,
    /// The first requirement that this possible lesson fails, such as having worked on enough
    /// tasks.
    pub stopped_by: Requirement,
}

/// Mines the archive and reports what it finds, without writing any suggestion.
pub fn candidates(project: &Project) -> Result<Candidates> {
    let MiningResult { funnel, drafts, leads, runs, .. } = mine(project)?;
    let leads = leads.into_iter().take(MAX_LEADS);
    Ok(Candidates {
        funnel,
        ready: drafts.into_iter().map(|draft| draft.suggestion).collect(),
        leads: leads
            .map(|(it, stopped_by)| Lead { suggestion: it.suggestion, early: true, stopped_by })
            .collect(),
        topics: Topics::of(project, &runs)?.all,
    })
}

/// Writes one mined lesson as a pending suggestion, even if the lesson has not passed all the
/// thresholds yet.
pub fn suggest_lead(project: &Project, id: &str) -> Result<SuggestionFile> {
    let MiningResult { drafts, leads, .. } = mine(project)?;
    let all = drafts.into_iter().chain(leads.into_iter().map(|(draft, _)| draft));
    by_prefix(all, |it| it.suggestion.id.as_str(), id, "new lead", "penta gepa candidates")?
        .file(project)
}
