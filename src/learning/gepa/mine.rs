//! Runs mining from the journal's records to the drafts of new suggestions.

use super::budget::Budget;
use super::draft::Draft;
use super::funnel::Funnel;
use super::known::Known;
use super::material::{self, Sample};
use super::patterns::{self, Findings, LeftOut, Lesson};
use super::suggestions::Suggestions;
use super::{impact, wording};
use crate::base::{Result, safeguard};
use crate::knowledge::skill::{Evidence, Skills, Suggestion};
use crate::learning::topics::Topics;
use crate::store::config::Gepa;
use crate::store::journal::RunState;
use crate::store::project::Project;

/// Everything that mining finds, before any of it is written.
pub struct MiningResult {
    pub funnel: Funnel,
    /// The new suggestions, best first.
    pub drafts: Vec<Draft>,
    pub topics: Topics,
    pub runs: Vec<RunState>,
    pub samples: Vec<Sample>,
}

/// Selects runs, finds their lessons, and drafts a suggestion for each new lesson. It writes no
/// suggestion.
pub fn mine(project: &Project) -> Result<MiningResult> {
    let (selection, runs) = material::select(project)?;
    let samples = material::read(project, &runs);
    let settings = &project.config.gepa;
    let Findings { mut lessons, mut left_out, errors, recurring, habits, kinds } =
        patterns::extract(&samples, settings);
    lessons.retain(|lesson| {
        let Some(found) = why_left_out(lesson, settings) else { return true };
        left_out.push(found);
        false
    });
    let topics = Topics::of(project, &runs)?;
    let mut funnel = Funnel {
        runs_mined: kinds.iter().filter_map(|kind| selection.kinds.get(kind)).sum(),
        recurring_errors: recurring,
        lessons: lessons.len(),
        left_out,
        selection,
        errors,
        habits,
        ..Funnel::default()
    };

    let suggestions = Suggestions::open(project)?;
    let known = Known::new(project, &suggestions);
    let skills = Skills::find(suggestions.reviewed_files(), &project.config)?;
    let if_new = |lesson: &Lesson| -> Result<Option<Suggestion>> {
        let agents = Vec::from_iter(lesson.audience.agents.clone());
        let rule = wording::rule(&lesson.advice, project.config.gepa.language);
        let target = skills.target(lesson.audience.kind(), &agents)?;
        let is_new = !known.includes(lesson, &rule, &target);
        let blank = Suggestion::new(lesson.id.clone(), lesson.kind, rule, target, agents);
        Ok(is_new.then(|| Suggestion { evidence: Some(lesson.evidence.clone()), ..blank }))
    };
    let impacts = impact::of_adopted(project, &suggestions, &known.on_file, &runs, &samples)?;
    let mut budget =
        Budget::new(&project.config, suggestions.reviewed_files(), &known.on_file, &impacts);
    let mut drafts: Vec<Draft> = Vec::new();
    for lesson in &lessons {
        let new = if_new(lesson)?.filter(|new| drafts.iter().all(|it| it.suggestion.id != new.id));
        match new.map(|new| budget.fit(new)) {
            Some(Some(suggestion)) => drafts.push(suggestion.into()),
            Some(None) => funnel.no_room += 1,
            None => {
                funnel.known += 1;
                funnel.unreached.extend(known.unreached(lesson));
            }
        }
    }
    let retirements = budget.retirements().into_iter().filter(|(it, _)| {
        !suggestions.contains(it.id.as_str()) && !suggestions.is_rejected(&it.id)
    });
    drafts.splice(
        0..0,
        retirements.map(|(suggestion, explanation)| Draft { suggestion, explanation }),
    );

    funnel.reason = drafts.is_empty().then(|| funnel.why_none(project));
    Ok(MiningResult { funnel, drafts, topics, runs, samples })
}

/// Checks whether a lesson, worded as a rule, gets round a safeguard, and returns how it does.
pub(super) fn why_left_out(lesson: &Lesson, settings: &Gepa) -> Option<LeftOut> {
    let bypass = safeguard::in_rule(&wording::rule(&lesson.advice, settings.language))?;
    let Evidence { command, error, tasks, .. } = lesson.evidence.clone();
    Some(LeftOut::new(command, error, tasks, bypass))
}
