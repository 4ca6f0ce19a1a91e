//! Whether the journal bears out a recorded stage. Nothing here depends on today's date.
//!
//! Whoever can push can invent runs, so this catches mistakes and not fraud.

use super::Merit;
use crate::cache::Cache;
use crate::config::Thresholds;
use crate::journal::Journal;
use crate::kit::Result;
use crate::memory::{AgentFile, Stage};
use crate::project::Project;
use crate::trace::AgentId;

/// Where a stage is not supported now, the text says what is lacking.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Supported,
    /// It was earned at the journal commit that its evidence names.
    FallenBelow(String),
    /// Its evidence names a journal commit that this clone does not have.
    Unverifiable(String),
    NeverEarned(String),
}

/// Judges a stage on evidence alone: an override is for the caller to weigh. The journal as it is
/// now is held to `thresholds`, and as it was, to `thresholds_then`.
pub fn verify(
    project: &Project,
    agent: &AgentId,
    file: &AgentFile,
    adopted: u64,
    thresholds: Thresholds,
    thresholds_then: Thresholds,
) -> Result<Verdict> {
    if file.stage <= Stage::Transient {
        return Ok(Verdict::Supported);
    }
    if agent.is_main() {
        return Ok(Verdict::NeverEarned("the main conversation is never promoted".into()));
    }
    let merit = |cache: Cache<'_>, thresholds| {
        Result::<_>::Ok(Merit::new(
            cache.tallies()?.remove(agent).unwrap_or_default(),
            adopted,
            thresholds,
        ))
    };
    let now = merit(Cache::open(project)?, thresholds)?;
    let lacking = now.shortfall(file.stage);
    Ok(match file.evidence.as_ref().and_then(|evidence| evidence.journal.parse().ok()) {
        _ if now.earned() >= file.stage => Verdict::Supported,
        None => Verdict::NeverEarned(lacking),
        Some(commit) if !project.repo.has_commit(commit) => Verdict::Unverifiable(lacking),
        Some(commit) => {
            let then = merit(
                Cache::of(project, Journal::at(&project.repo, Some(commit))?),
                thresholds_then,
            )?;
            if then.earned() >= file.stage {
                Verdict::FallenBelow(lacking)
            } else {
                Verdict::NeverEarned(lacking)
            }
        }
    })
}
