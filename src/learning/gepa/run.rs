//! Writes the best of what mining finds to `.gepa/pending`, for `penta gepa run`.

use serde::Serialize;

use super::funnel::Funnel;
use super::mine::{MiningResult, mine};
use super::polish::polish;
use super::schedule;
use super::suggestions::{SuggestionFile, Suggestions};
use super::topic_drafts::Effort;
use crate::base::Result;
use crate::base::model::Purpose;
use crate::store::project::Project;
use crate::store::trust;

/// The result of `penta gepa run`.
#[derive(Debug, Default, Serialize)]
pub struct Mined {
    pub suggestions: Vec<SuggestionFile>,
    /// Whether mining ran. It is false if `--if-due` found that it was too soon.
    pub ran: bool,
    #[serde(flatten)]
    pub funnel: Funnel,
}

/// Mines the archive, and writes the best new suggestions to `.gepa/pending`.
pub fn run(project: &Project, limit: Option<usize>, if_due: bool, polishes: bool) -> Result<Mined> {
    let models = if polishes { Some(trust::models(project)?) } else { None };
    if let Some(models) = &models {
        models.require(Purpose::Reflect)?;
    }
    let due = schedule::Due::now(project)?;
    if let Some(reason) = due.why_not().filter(|_| if_due) {
        return Ok(Mined {
            funnel: Funnel { reason: Some(reason), ..Funnel::default() },
            ..Mined::default()
        });
    }
    let limit = limit.unwrap_or(project.config.gepa.limit);
    let effort = Effort { to_write: limit, models: models.as_ref() };
    let MiningResult { mut funnel, mut drafts, .. } =
        mine(project, &Suggestions::open(project)?, effort)?;
    funnel.held_back = drafts.len().saturating_sub(limit);
    drafts.truncate(drafts.len() - funnel.held_back);
    if drafts.is_empty() && funnel.held_back > 0 {
        funnel.reason = Some("the limit is 0".into());
    }
    if let Some(models) = &models {
        let mined = drafts
            .iter_mut()
            .map(|it| &mut it.suggestion)
            .filter(|it| it.retires.is_none() && it.topic.is_none());
        mined.for_each(|suggestion| polish(project, models, suggestion));
    }
    let suggestions = drafts.iter().map(|draft| draft.file(project)).collect::<Result<_>>()?;
    project.or_warn(due.reset(project, false));
    Ok(Mined { suggestions, ran: true, funnel })
}
