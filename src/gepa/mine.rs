//! One round of mining: from the journal's records to new files in `.gepa/pending`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::desk::{Desk, Filed};
use super::{episode, recovery, wording};
use crate::cache::{Cache, Filter};
use crate::document::Document;
use crate::journal::RunState;
use crate::kit::{Result, text};
use crate::project::Project;
use crate::skill::{Kind, Shelf, Skills, Suggestion, SuggestionId};

/// The new suggestions, and how the material narrowed down to them.
#[derive(Debug, Default, Serialize)]
pub struct Mined {
    pub suggestions: Vec<Filed>,
    pub runs: usize,
    /// Runs of tenants, which are not mined into shared skills unless the settings allow it.
    pub tenant_runs: usize,
    /// Runs whose records hold no text to mine.
    pub runs_without_text: usize,
    /// Runs of kinds of task that have enough of them.
    pub runs_mined: usize,
    pub recurring_errors: usize,
    pub lessons: usize,
    /// Lessons that are pending, applied or rejected, or that their skill already says.
    pub known: usize,
    /// New lessons beyond the limit.
    pub held_back: usize,
    /// Why there is no suggestion, if there is none.
    pub reason: Option<String>,
}

pub fn run(project: &Project, limit: Option<usize>) -> Result<Mined> {
    let settings = &project.config.gepa;
    let mut mined = Mined::default();
    let mut kinds: BTreeMap<String, Vec<RunState>> = BTreeMap::new();
    for run in Cache::open(project)?.runs(&Filter::default())? {
        mined.runs += 1;
        match &run.record {
            record if record.user.is_some() && !settings.mine_tenants => mined.tenant_runs += 1,
            record if record.text_withheld => mined.runs_without_text += 1,
            record => kinds.entry(record.kind.clone()).or_default().push(run),
        }
    }
    let most_runs = kinds.values().map(Vec::len).max().unwrap_or(0);

    let desk = Desk::open(project)?;
    let skills = Skills::find(desk.reviewed_files(), &project.config)?;
    let mut found = Vec::new();
    for (kind, runs) in kinds.into_iter().filter(|(_, runs)| runs.len() >= settings.min_runs) {
        found.extend(mine_kind(project, &kind, runs, &skills, &mut mined)?);
    }
    mined.lessons = found.len();
    found.retain(|suggestion| !desk.knows(suggestion));
    mined.known = mined.lessons - found.len();
    found.sort_by(|a, b| b.score().total_cmp(&a.score()));
    mined.held_back = found.len().saturating_sub(limit.unwrap_or(settings.limit));
    found.truncate(found.len() - mined.held_back);

    for suggestion in found {
        let evidence = suggestion.evidence.as_ref().map(wording::explain).unwrap_or_default();
        let text = Document::render(&suggestion, &format!("# Evidence\n\n{evidence}"))?;
        let path = Shelf::Pending.path(&suggestion.id);
        project.repo.write_file(&path, &text)?;
        mined.suggestions.push(Filed::new(Shelf::Pending, Document::parse(&path, text)?)?);
    }
    mined.reason = mined.suggestions.is_empty().then(|| why_none(&mined, most_runs, project));
    Ok(mined)
}

/// How one agent got over its errors in these runs, best first. What was turned down as a
/// suggestion, or may override a safeguard, is left out.
pub fn recoveries(project: &Project, runs: &[RunState]) -> Result<Vec<String>> {
    let desk = Desk::open(project)?;
    let skills = Skills::find(desk.reviewed_files(), &project.config)?;
    let (mut found, mut kinds) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for run in runs.iter().filter(|run| !run.record.text_withheld) {
        kinds.entry(&run.record.kind).or_default().push(run.clone());
    }
    for (kind, runs) in kinds {
        found.extend(mine_kind(project, kind, runs, &skills, &mut Mined::default())?);
    }
    found.retain(|it| {
        !desk.is_turned_down(&it.id) && !it.evidence.as_ref().is_some_and(|it| it.forceful)
    });
    found.sort_by(|a, b| b.score().total_cmp(&a.score()));
    Ok(found.into_iter().map(|it| it.rule).collect())
}

fn mine_kind(
    project: &Project,
    kind: &str,
    runs: Vec<RunState>,
    skills: &Skills<'_>,
    mined: &mut Mined,
) -> Result<Vec<Suggestion>> {
    let min_tasks = project.config.gepa.min_tasks;
    mined.runs_mined += runs.len();
    let with_steps =
        |run: RunState| Some((project.or_warn(run.digest(&project.repo))?, run.record));
    let runs = runs.into_iter().filter(|run| run.record.tool_errors > 0).filter_map(with_steps);
    let runs: Vec<_> = runs.map(|(steps, record)| (record, steps)).collect();
    let episodes = episode::find(&runs);
    let findings = recovery::lessons(&episodes, min_tasks);
    mined.recurring_errors += findings.recurring;

    let suggest = |lesson: &recovery::Lesson<'_>| {
        let agents: BTreeSet<_> =
            lesson.tried.iter().chain(&lesson.others).map(|episode| &episode.run.agent).collect();
        let agents: Vec<_> = agents.into_iter().cloned().collect();
        Ok(Suggestion {
            // Not of the response: more data must not bring back a lesson that was rejected.
            id: SuggestionId::of(&["recovery", kind, &lesson.tool, &lesson.signature]),
            kind: Kind::Recovery,
            rule: wording::rule(lesson, min_tasks),
            target: skills.target(kind, &agents)?,
            agents,
            evidence: Some(wording::evidence(lesson)),
            rejected: None,
        })
    };
    findings.lessons.iter().map(suggest).collect()
}

fn why_none(mined: &Mined, most_runs: usize, project: &Project) -> String {
    let (min_runs, tasks) =
        (project.config.gepa.min_runs, text::count(project.config.gepa.min_tasks, "distinct task"));
    match mined {
        Mined { runs: 0, .. } => "there are no runs yet; `penta library import` brings some in".into(),
        Mined { runs_without_text: 1.., .. } if most_runs == 0 => {
            "the records hold no text (`library.journal_text` is off), so errors and responses cannot be told apart".into()
        }
        _ if most_runs == 0 => "every run belongs to a tenant, and `gepa.mine_tenants` is off".into(),
        Mined { runs_mined: 0, .. } => format!("a kind of task needs {min_runs} runs (`gepa.min_runs`), and the largest has {most_runs}"),
        Mined { recurring_errors: 0, .. } => format!("no error was met and retried on {tasks} (`gepa.min_tasks`)"),
        Mined { lessons: 0, .. } => format!("no response cleared its error on {tasks}, reliably and better than the others"),
        Mined { held_back: 1.., .. } => "the limit is 0".into(),
        _ => "every lesson found is already pending, applied or rejected".into(),
    }
}
