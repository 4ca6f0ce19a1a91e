//! A look at the funnel, and at what a young archive has to offer before it has lessons.

use serde::Serialize;

use super::desk::Filed;
use super::hints::{self, Correction, Fault};
use super::mine::{Funnel, Harvest, harvest};
use super::patterns::Hurdle;
use crate::base::Result;
use crate::base::error::by_prefix;
use crate::knowledge::skill::Suggestion;
use crate::store::project::Project;

const MOST_LEADS: usize = 10;

#[derive(Debug, Serialize)]
pub struct Candidates {
    #[serde(flatten)]
    pub funnel: Funnel,
    /// What `gepa run` would write, best first.
    pub ready: Vec<Suggestion>,
    pub leads: Vec<Lead>,
    pub corrections: Vec<Correction>,
    pub setup_faults: Vec<Fault>,
}

#[derive(Debug, Serialize)]
pub struct Lead {
    #[serde(flatten)]
    pub suggestion: Suggestion,
    pub early: bool,
    /// The first threshold that it does not pass.
    pub stopped_by: Hurdle,
}

/// Writes nothing.
pub fn candidates(project: &Project) -> Result<Candidates> {
    let Harvest { funnel, drafts, leads, runs, samples } = harvest(project)?;
    let leads = leads.into_iter().take(MOST_LEADS);
    Ok(Candidates {
        funnel,
        ready: drafts.into_iter().map(|draft| draft.suggestion).collect(),
        leads: leads
            .map(|(it, stopped_by)| Lead { suggestion: it.suggestion, early: true, stopped_by })
            .collect(),
        corrections: hints::corrections(project, &runs)?,
        setup_faults: hints::setup_faults(&samples),
    })
}

/// Writes one lead, or one lesson that is ready, as a pending suggestion.
pub fn take_lead(project: &Project, id: &str) -> Result<Filed> {
    let Harvest { drafts, leads, .. } = harvest(project)?;
    let all = drafts.into_iter().chain(leads.into_iter().map(|(draft, _)| draft));
    by_prefix(all, |it| it.suggestion.id.as_str(), id, "new lead", "penta gepa candidates")?
        .file(project)
}
