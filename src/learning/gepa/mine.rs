//! Runs mining from start to end: from the journal's records to new files in `.gepa/pending`.

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::known::{Known, Unreached};
use super::material::{self, Sample, Selection};
use super::patterns::{self, Findings, LeftOut, Lesson, PatternCounts, Requirement};
use super::polish::polish;
use super::suggestions::{EVIDENCE_HEADING, SuggestionFile, Suggestions};
use super::{impact, schedule, wording};
use crate::base::document::Document;
use crate::base::model::Purpose;
use crate::base::safeguard;
use crate::base::{Result, text};
use crate::knowledge::skill::{Evidence, Skills, Suggestion, SuggestionState};
use crate::store::config::Gepa;
use crate::store::journal::RunState;
use crate::store::project::Project;
use crate::store::trust;

/// The counts at each step of mining, which show how the runs narrowed down to suggestions.
#[derive(Debug, Default, Serialize)]
pub struct Funnel {
    #[serde(flatten)]
    pub selection: Selection,
    /// How many runs were mined: those whose kind of task has enough runs, alone or pooled.
    pub runs_mined: usize,
    pub recurring_errors: usize,
    pub errors: PatternCounts,
    pub habits: PatternCounts,
    pub lessons: usize,
    /// The mined lessons, ready or not, that are not suggested because they get round a safeguard.
    /// They are not counted in `lessons`.
    pub left_out: Vec<LeftOut>,
    /// How many lessons are already pending, applied or rejected, or already in their skill.
    pub known: usize,
    /// The adopted rules that would also help agents who are not given them.
    pub unreached: Vec<Unreached>,
    /// How many lessons were left out because their skill is full of stronger or pending rules.
    pub no_room: usize,
    /// How many new lessons were not written as suggestions, because one `gepa run` writes at most
    /// `--limit` or `gepa.limit` of them.
    pub held_back: usize,
    /// Why mining made no suggestion, if it made none.
    pub reason: Option<String>,
}

/// The result of `penta gepa run`.
#[derive(Debug, Default, Serialize)]
pub struct Mined {
    pub suggestions: Vec<SuggestionFile>,
    /// Whether mining ran. It is false if `--if-due` found that it was too soon.
    pub ran: bool,
    #[serde(flatten)]
    pub funnel: Funnel,
}

/// A suggestion that has not been written to a file yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    pub suggestion: Suggestion,
    pub explanation: String,
}

/// Everything that mining finds, before any of it is written.
pub struct MiningResult {
    pub funnel: Funnel,
    /// The new suggestions, best first.
    pub drafts: Vec<Draft>,
    /// The possible lessons that are not ready, each with the first threshold that it fails.
    pub leads: Vec<(Draft, Requirement)>,
    pub runs: Vec<RunState>,
    pub samples: Vec<Sample>,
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
    let MiningResult { mut funnel, mut drafts, .. } = mine(project)?;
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

/// Selects runs, finds their lessons, and drafts a suggestion for each new lesson. It writes no
/// suggestion.
pub fn mine(project: &Project) -> Result<MiningResult> {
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

    let mut early = Vec::new();
    for (mut lead, stopped_by) in leads {
        lead.evidence.early = true;
        early.extend(if_new(&lead)?.map(|it| (it.into(), stopped_by)));
    }
    funnel.reason = drafts.is_empty().then(|| funnel.why_none(project));
    Ok(MiningResult { funnel, drafts, leads: early, runs, samples })
}

/// Checks whether a lesson, worded as a rule, gets round a safeguard, and returns how it does.
fn why_left_out(lesson: &Lesson, settings: &Gepa) -> Option<LeftOut> {
    let bypass = safeguard::in_rule(&wording::rule(&lesson.advice, settings.language))?;
    let Evidence { command, error, tasks, .. } = lesson.evidence.clone();
    Some(LeftOut::new(command, error, tasks, bypass))
}

/// Lists the rules that could be added to the skill at `target`: the pending suggestions, then what
/// mining would suggest, then possible lessons that still lack evidence. Rules that would carry a
/// caution for their reviewer are left out.
pub fn lessons_for(project: &Project, target: &str) -> Result<Vec<String>> {
    let MiningResult { drafts, leads, .. } = mine(project)?;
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

/// Describes how one agent recovered from its errors in the given runs, as one rule for each
/// recovery, best first. Rules that were rejected, would carry a caution for their reviewer, or get
/// round a safeguard are left out.
pub fn recoveries(project: &Project, runs: &[RunState]) -> Result<Vec<String>> {
    let suggestions = Suggestions::open(project)?;
    let settings = &project.config.gepa;
    let mut lessons = patterns::recoveries(&material::read(project, runs), settings);
    let known = Known::new(project, &suggestions);
    lessons.retain(|it| wording::cautions(&it.evidence).next().is_none() && !known.is_rejected(it));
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
    /// Writes the draft as a pending suggestion, unless it has been applied or rejected.
    pub fn file_unless_decided(&self, project: &Project) -> Result<Option<SuggestionFile>> {
        let suggestions = Suggestions::open(project)?;
        let id = &self.suggestion.id;
        if suggestions.is_rejected(id) || suggestions.is_adopted(id) {
            return Ok(None);
        }
        self.file(project).map(Some)
    }

    /// Writes the draft to `.gepa/pending`.
    pub fn file(&self, project: &Project) -> Result<SuggestionFile> {
        let filed = self.as_pending()?;
        project.repo.write_file(&filed.path, filed.file.text())?;
        Ok(filed)
    }

    pub(super) fn as_pending(&self) -> Result<SuggestionFile> {
        let text = Document::render(
            &self.suggestion,
            &format!("{EVIDENCE_HEADING}\n\n{}\n", self.explanation.trim_end()),
        )?;
        let path = SuggestionState::Pending.path(&self.suggestion.id);
        SuggestionFile::new(SuggestionState::Pending, Document::parse(&path, text)?)
    }
}

impl Funnel {
    fn why_none(&self, project: &Project) -> String {
        let settings = &project.config.gepa;
        let selection = &self.selection;
        let min_runs = settings.min_runs;
        let tasks = text::count(settings.min_tasks, "distinct task");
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
                Some(Requirement::Comparison) => "no response to an error did better than the others".into(),
                Some(Requirement::Chance) => "the best response to an error could still be luck (`gepa.false_discovery_rate`)".into(),
                Some(Requirement::Confirmation) => "the best response to an error did not hold on held-out tasks".into(),
                Some(Requirement::Safety) => "the best response to an error is not safe to put in a skill".into(),
                _ => format!("no response cleared its error reliably on {tasks} (`gepa.min_tasks`)"),
            },
        }
    }
}
