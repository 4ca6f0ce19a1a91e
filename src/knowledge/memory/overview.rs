//! Looking at memory: one in full, all four layers in brief, and the generated index.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::{AgentFile, FOLDER, Fate, Fates, IGNORE_FILE, INDEX, Note, Scope, Stage};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::RunRecord;
use crate::store::project::Project;

const RECENT_RUNS: usize = 10;
const MAX_INDEX_LINE: usize = 100;

#[derive(Debug, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub note: Note,
    #[serde(flatten)]
    pub fate: Fate,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub agent: Option<AgentId>,
    pub stage: Option<Stage>,
    pub notes: Vec<Judged>,
    /// Superseded and expired notes that are not listed.
    pub hidden: usize,
    /// The agent's execution log, newest first.
    pub recent_runs: Vec<RunRecord>,
}

#[derive(Debug, Serialize)]
pub struct Status {
    /// Layers 1 and 2.
    pub memories: Vec<Summary>,
    /// Layer 3.
    pub runs: u64,
    pub last_recorded: Option<Timestamp>,
    /// Layer 4.
    pub index: IndexState,
    pub stale: Vec<Judged>,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub scope: Scope,
    pub path: String,
    pub notes: usize,
    pub in_force: usize,
    /// Of the memory file and its notes' files together.
    pub bytes: usize,
    pub updated: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum IndexState {
    Missing,
    OutOfDate,
    Current,
}

#[derive(Debug, Serialize)]
pub struct Indexed {
    pub path: &'static str,
    pub notes: usize,
}

/// The project's memory or one agent's, with the tenant's own beside it.
pub fn show(project: &Project, agent: Option<AgentId>, all: bool) -> Result<Shown> {
    let files = project.files()?;
    let mut notes = judged(project, &files)?;
    notes.retain(|it| it.note.scope.agent == agent);
    let known = notes.len();
    notes.retain(|it| all || !it.fate.has_lapsed());
    let hidden = known - notes.len();
    let Some(id) = &agent else {
        return Ok(Shown { agent, stage: None, notes, hidden, recent_runs: Vec::new() });
    };
    let (cache, tenants) = (Cache::open(project)?, Tenants::SharedAnd(project.tenant.clone()));
    if known == 0 && !cache.tallies()?.contains_key(id) && !files.exists(&AgentFile::path(id))? {
        return Err(Error::new(format!("there is no agent {}", text::code(id.as_str(), 80)))
            .hint("`penta cluster list` shows the agents, and `project` names the shared memory"));
    }
    let filter =
        Filter { agent: agent.clone(), tenants, limit: Some(RECENT_RUNS), ..Filter::default() };
    Ok(Shown {
        stage: project.or_warn(AgentFile::read(&files, id)).map(|file| file.stage),
        recent_runs: cache.runs(&filter)?.into_iter().map(|run| run.record).collect(),
        agent,
        notes,
        hidden,
    })
}

pub fn status(project: &Project) -> Result<Status> {
    let (files, cache) = (project.files()?, Cache::open(project)?);
    let (notes, updates) =
        (judged(project, &files)?, project.repo.last_updates(&files.resolve(FOLDER)?)?);
    let mut memories = by_scope(&notes);
    memories.entry(Scope::default()).or_default();
    let summary = |(scope, notes): (Scope, Vec<&Judged>)| {
        let path = scope.file();
        let paths: BTreeSet<_> = notes.iter().map(|it| &it.note.path).chain([&path]).collect();
        let size = |path: &&String| Some(files.read(path).ok()??.len());
        Summary {
            notes: notes.len(),
            in_force: notes.iter().filter(|it| it.fate == Fate::InForce).count(),
            bytes: paths.iter().filter_map(size).sum(),
            updated: paths
                .iter()
                .filter_map(|it| updates.get(&files.resolve(it).ok()?))
                .max()
                .copied(),
            scope,
            path,
        }
    };
    Ok(Status {
        memories: memories.into_iter().map(summary).collect(),
        runs: cache.tallies()?.values().map(|tally| tally.runs).sum(),
        last_recorded: cache
            .journal
            .tip
            .map(|tip| project.repo.commit(tip))
            .transpose()?
            .map(|it| it.time),
        index: match files.read(INDEX)? {
            None => IndexState::Missing,
            Some(old) if old == index_text(&notes).as_bytes() => IndexState::Current,
            Some(_) => IndexState::OutOfDate,
        },
        stale: notes.into_iter().filter(|it| matches!(it.fate, Fate::Stale { .. })).collect(),
    })
}

/// Writes the index, and the file that keeps it out of git if that is missing.
pub fn index(project: &Project) -> Result<Indexed> {
    let files = project.files()?;
    let notes = judged(project, &files)?;
    if !files.exists(IGNORE_FILE.0)? {
        project.repo.write_file(IGNORE_FILE.0, IGNORE_FILE.1)?;
    }
    project.repo.write_file(INDEX, &index_text(&notes))?;
    Ok(Indexed { path: INDEX, notes: notes.iter().filter(|it| is_indexed(it)).count() })
}

/// Everyone who uses this work tree reads the one index, so it holds nothing of any tenant's.
fn is_indexed(it: &Judged) -> bool {
    it.fate == Fate::InForce && it.note.scope.tenant.is_none()
}

fn index_text(notes: &[Judged]) -> String {
    let mut page =
        "# Memory index\n\nMade by `penta memory index`. Edit the notes, not this file.\n"
            .to_owned();
    for (scope, notes) in by_scope(notes.iter().filter(|it| is_indexed(it))) {
        let title = scope.agent.map_or("Project".into(), |it| text::code(it.as_str(), 200));
        page += &format!("\n## {title}\n\n");
        for Judged { note, .. } in notes {
            let link = note.path[FOLDER.len() + 1..].split('/').map(text::escape);
            let link = link.collect::<Vec<_>>().join("/");
            let pin = if note.about.pinned { " (pinned)" } else { "" };
            let tags: String =
                note.about.tags.iter().map(|it| format!(" {}", text::code(it, 40))).collect();
            let opening = text::line(&note.text, MAX_INDEX_LINE).replace('<', "&lt;");
            page += &format!("- [{}]({link}){pin}{tags}: {opening}\n", text::code(&note.id, 80));
        }
    }
    page
}

fn judged(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Judged>> {
    let mut notes = super::notes(project, files)?;
    notes.sort_by_key(|note| (note.scope.clone(), note.about.date));
    let fates = Fates::new(files, &notes);
    Ok(notes.iter().map(|note| Judged { fate: fates.of(note), note: note.clone() }).collect())
}

fn by_scope<'n>(notes: impl IntoIterator<Item = &'n Judged>) -> BTreeMap<Scope, Vec<&'n Judged>> {
    let mut scopes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for it in notes {
        scopes.entry(it.note.scope.clone()).or_default().push(it);
    }
    scopes
}
