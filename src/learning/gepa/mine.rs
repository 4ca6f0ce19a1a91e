//! The third stage, and the three together: from the journal's records to new files in `.gepa/pending`.

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::desk::{Desk, EVIDENCE_HEADING, Filed};
use super::known::{Known, Unreached};
use super::material::{self, Sample, Selection};
use super::patterns::{self, Findings, Hurdle, LeftOut, Lesson, Sieve};
use super::polish::polish;
use super::{impact, schedule, wording};
use crate::base::document::Document;
use crate::base::model::Purpose;
use crate::base::safeguard;
use crate::base::{Result, text};
use crate::knowledge::skill::{Evidence, Shelf, Skills, Suggestion};
use crate::store::config::Gepa;
use crate::store::journal::RunState;
use crate::store::project::Project;
use crate::store::trust;

/// How the runs narrowed down to suggestions.
#[derive(Debug, Default, Serialize)]
pub struct Funnel {
    #[serde(flatten)]
    pub selection: Selection,
    /// Runs of kinds of task that have enough of them, alone or pooled.
    pub runs_mined: usize,
    pub recurring_errors: usize,
    pub errors: Sieve,
    pub habits: Sieve,
    pub lessons: usize,
    /// Lessons and leads that get round a safeguard. They are not counted in `lessons`.
    pub left_out: Vec<LeftOut>,
    /// Lessons that are pending, applied or rejected, or that their skill already says.
    pub known: usize,
    /// Adopted rules that more agents need.
    pub unreached: Vec<Unreached>,
    /// Lessons whose skill is full of stronger rules or pending ones.
    pub no_room: usize,
    /// New lessons beyond the limit.
    pub held_back: usize,
    /// Why there is no suggestion, if there is none.
    pub reason: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Mined {
    pub suggestions: Vec<Filed>,
    /// False if `--if-due` found it too soon, and nothing was looked at.
    pub ran: bool,
    #[serde(flatten)]
    pub funnel: Funnel,
}

/// A suggestion that has not been written yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    pub suggestion: Suggestion,
    pub explanation: String,
}

/// Everything that the three stages give. Making it changes nothing.
pub struct Harvest {
    pub funnel: Funnel,
    /// Best first.
    pub drafts: Vec<Draft>,
    pub leads: Vec<(Draft, Hurdle)>,
    pub runs: Vec<RunState>,
    pub samples: Vec<Sample>,
}

pub fn run(project: &Project, limit: Option<usize>, if_due: bool, polishes: bool) -> Result<Mined> {
    let models = polishes.then(|| trust::models(project)).transpose()?;
    models.iter().try_for_each(|models| models.demand(Purpose::Reflect))?;
    let due = schedule::Due::now(project)?;
    if let Some(reason) = due.why_not().filter(|_| if_due) {
        return Ok(Mined {
            funnel: Funnel { reason: Some(reason), ..Funnel::default() },
            ..Mined::default()
        });
    }
    let Harvest { mut funnel, mut drafts, .. } = harvest(project)?;
    funnel.held_back = drafts.len().saturating_sub(limit.unwrap_or(project.config.gepa.limit));
    drafts.truncate(drafts.len() - funnel.held_back);
    if drafts.is_empty() && funnel.held_back > 0 {
        funnel.reason = Some("the limit is 0".into());
    }
    if let Some(models) = &models {
        let mined =
            drafts.iter_mut().map(|it| &mut it.suggestion).filter(|it| it.retires.is_none());
        mined.for_each(|suggestion| polish(project, models, suggestion));
    }
    let suggestions = drafts.iter().map(|draft| draft.file(project)).collect::<Result<_>>()?;
    project.or_warn(due.reset(project));
    Ok(Mined { suggestions, ran: true, funnel })
}

pub fn harvest(project: &Project) -> Result<Harvest> {
    let (selection, runs) = material::select(project)?;
    let samples = material::read(project, &runs);
    let settings = &project.config.gepa;
    let Findings { mut lessons, mut leads, mut left_out, errors, recurring, habits, kinds } =
        patterns::extract(&samples, settings);
    let mut is_kept = |lesson: &Lesson| {
        let Some(found) = why_left_out(lesson, settings) else { return true };
        left_out.push(found);
        false
    };
    lessons.retain(&mut is_kept);
    leads.retain(|(lead, _)| is_kept(lead));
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

    let desk = Desk::open(project)?;
    let (known, skills) =
        (Known::new(project, &desk), Skills::find(desk.reviewed_files(), &project.config)?);
    let if_new = |lesson: &Lesson| -> Result<Option<Suggestion>> {
        let (agents, rule) = (
            Vec::from_iter(lesson.audience.agents.clone()),
            wording::rule(&lesson.advice, project.config.gepa.language),
        );
        let target = skills.target(lesson.audience.kind(), &agents)?;
        let is_new = !known.includes(lesson, &rule, &target);
        let blank = Suggestion::new(lesson.id.clone(), lesson.kind, rule, target, agents);
        Ok(is_new.then(|| Suggestion { evidence: Some(lesson.evidence.clone()), ..blank }))
    };
    let impacts = impact::of_adopted(project, &desk, &known.shelved, &runs, &samples)?;
    let mut budget = Budget::new(&project.config, desk.reviewed_files(), &known.shelved, &impacts);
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
    let retirements = budget
        .retirements()
        .into_iter()
        .filter(|(it, _)| !desk.holds(it.id.as_str()) && !desk.is_turned_down(&it.id));
    drafts.splice(
        0..0,
        retirements.map(|(suggestion, explanation)| Draft { suggestion, explanation }),
    );

    let mut early = Vec::new();
    for (mut lead, hurdle) in leads {
        lead.evidence.early = true;
        early.extend(if_new(&lead)?.map(|it| (it.into(), hurdle)));
    }
    funnel.reason = drafts.is_empty().then(|| funnel.why_none(project));
    Ok(Harvest { funnel, drafts, leads: early, runs, samples })
}

/// Judges a lesson by its finished wording, as any other rule is judged.
fn why_left_out(lesson: &Lesson, settings: &Gepa) -> Option<LeftOut> {
    let bypass = safeguard::in_rule(&wording::rule(&lesson.advice, settings.language))?;
    let Evidence { command, error, tasks, .. } = lesson.evidence.clone();
    Some(LeftOut::new(command, error, tasks, bypass))
}

/// The rules for a skill that are pending, or that mining would suggest or has as leads, best first.
/// Those that need a caution are left out.
pub fn lessons_for(project: &Project, target: &str) -> Result<Vec<String>> {
    let Harvest { drafts, leads, .. } = harvest(project)?;
    let mined = drafts.into_iter().chain(leads.into_iter().map(|(draft, _)| draft));
    let all = super::pending(project)?
        .into_iter()
        .map(|it| it.suggestion)
        .chain(mined.map(|it| it.suggestion));
    let is_plain = |it: &Suggestion| {
        let needs_caution = it.evidence.iter().flat_map(wording::cautions).next().is_some();
        it.target == target && it.retires.is_none() && it.evolution.is_none() && !needs_caution
    };
    Ok(all
        .filter(is_plain)
        .take(project.config.gepa.max_rules.max(10))
        .map(|it| text::line(&it.rule, usize::MAX))
        .collect())
}

/// How one agent got over its errors in these runs, best first. What was turned down as a
/// suggestion, needs a caution or gets round a safeguard is left out.
pub fn recoveries(project: &Project, runs: &[RunState]) -> Result<Vec<String>> {
    let (desk, settings) = (Desk::open(project)?, &project.config.gepa);
    let mut lessons = patterns::recoveries(&material::read(project, runs), settings);
    let known = Known::new(project, &desk);
    lessons
        .retain(|it| wording::cautions(&it.evidence).next().is_none() && !known.is_turned_down(it));
    lessons.retain(|it| why_left_out(it, settings).is_none());
    Ok(lessons.iter().map(|it| wording::rule(&it.advice, settings.language)).collect())
}

impl From<Suggestion> for Draft {
    fn from(suggestion: Suggestion) -> Self {
        Self {
            explanation: suggestion.evidence.as_ref().map(wording::explain).unwrap_or_default(),
            suggestion,
        }
    }
}

impl Draft {
    pub fn file_unless_decided(&self, project: &Project) -> Result<Option<Filed>> {
        let (desk, id) = (Desk::open(project)?, &self.suggestion.id);
        (!desk.is_turned_down(id) && !desk.is_adopted(id)).then(|| self.file(project)).transpose()
    }

    pub fn file(&self, project: &Project) -> Result<Filed> {
        let filed = self.as_pending()?;
        project.repo.write_file(&filed.path, filed.file.text())?;
        Ok(filed)
    }

    pub(super) fn as_pending(&self) -> Result<Filed> {
        let text = Document::render(
            &self.suggestion,
            &format!("{EVIDENCE_HEADING}\n\n{}\n", self.explanation.trim_end()),
        )?;
        let path = Shelf::Pending.path(&self.suggestion.id);
        Filed::new(Shelf::Pending, Document::parse(&path, text)?)
    }
}

impl Funnel {
    fn why_none(&self, project: &Project) -> String {
        let (settings, selection) = (&project.config.gepa, &self.selection);
        let (min_runs, tasks) =
            (settings.min_runs, text::count(settings.min_tasks, "distinct task"));
        let most_runs = selection.kinds.values().copied().max().unwrap_or(0);
        match self {
            _ if selection.runs == 0 => "there are no runs yet; `penta library import` brings some in".into(),
            _ if most_runs == 0 && selection.runs_without_text > 0 => {
                "the records hold no text (`library.journal_text` is off), so errors and responses cannot be told apart".into()
            }
            _ if most_runs == 0 => "every run belongs to a tenant, and `gepa.mine_tenants` is off".into(),
            Self { runs_mined: 0, .. } => format!("a kind of task needs {min_runs} runs (`gepa.min_runs`), and the largest has {most_runs}"),
            Self { no_room: 1.., .. } => {
                "the skills are full of stronger rules or pending ones (`gepa.max_rules`, `check.budgets.skill`)".into()
            }
            Self { lessons: 1.., .. } => "every lesson found is already pending, applied or rejected".into(),
            _ if !self.left_out.is_empty() => "what worked gets round a safeguard".into(),
            Self { recurring_errors: 0, .. } => format!("no error was met and retried on {tasks} (`gepa.min_tasks`)"),
            _ => match self.errors.stopped.keys().next_back() {
                Some(Hurdle::Comparison) => "no response to an error did better than the others".into(),
                Some(Hurdle::Chance) => "the best response to an error could still be luck (`gepa.false_discovery_rate`)".into(),
                Some(Hurdle::Confirmation) => "the best response to an error did not hold on held-out tasks".into(),
                Some(Hurdle::Safety) => "the best response to an error is not safe to put in a skill".into(),
                _ => format!("no response cleared its error reliably on {tasks} (`gepa.min_tasks`)"),
            },
        }
    }
}
