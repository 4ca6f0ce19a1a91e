//! Gives mined rules as plain texts, for `penta gepa evolve` and for the memory of a promoted agent.

use super::known::Known;
use super::mine::{mine, why_left_out};
use super::suggestions::{Suggestions, pending};
use super::topic_drafts::Effort;
use super::{material, patterns, topic_explanation, topic_rules, wording};
use crate::base::{Result, text};
use crate::knowledge::skill::Suggestion;
use crate::store::journal::RunState;
use crate::store::project::Project;

/// Lists the rules that could be added to the skill at `target`: the pending suggestions, then what
/// mining would suggest from lessons and from topics. Rules that would carry a caution
/// for their reviewer are left out.
pub fn lessons_for(project: &Project, target: &str) -> Result<Vec<String>> {
    let mined = mine(project, &Suggestions::open(project)?, Effort::default())?.drafts.into_iter();
    let all =
        pending(project)?.into_iter().map(|it| it.suggestion).chain(mined.map(|it| it.suggestion));
    let is_plain = |it: &Suggestion| {
        let needs_caution = it.evidence.iter().flat_map(wording::cautions).next().is_some()
            || !topic_explanation::cautions(it).is_empty();
        it.target == target && it.retires.is_none() && it.evolution.is_none() && !needs_caution
    };
    Ok(all
        .filter(is_plain)
        .take(project.config.gepa.max_rules.max(10))
        .map(|it| text::line(&it.rule, usize::MAX))
        .collect())
}

/// Describes how one agent recovered from its errors in the given runs, as one rule for each
/// recovery, best first. Rules that were rejected, would carry a caution for their reviewer, or get
/// round a safeguard are left out.
pub fn recoveries(project: &Project, runs: &[RunState]) -> Result<Vec<String>> {
    let suggestions = Suggestions::open(project)?;
    let settings = &project.config.gepa;
    let mut lessons = patterns::recoveries(&material::read(project, runs), settings);
    let known = Known::new(project, &suggestions);
    lessons.retain(|it| wording::cautions(&it.evidence).next().is_none() && !known.is_rejected(it));
    let rejected = known.on_file.iter().filter(|(_, it)| suggestions.is_rejected(&it.id));
    for (_, suggestion) in rejected {
        lessons.retain(|it| !topic_rules::covers(suggestion, &it.evidence));
    }
    lessons.retain(|it| why_left_out(it, settings).is_none());
    Ok(lessons.iter().map(|it| wording::rule(&it.advice, settings.language)).collect())
}
