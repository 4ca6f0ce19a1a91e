//! Builds the views of memory for `penta memory show`, `status` and `index`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::{AgentFile, FOLDER, IGNORE_FILE, INDEX, Note, NoteStatus, NoteStatuses, Scope, Stage};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::RunRecord;
use crate::store::project::Project;

/// How many of an agent's latest runs `penta memory show` lists.
const RECENT_RUNS: usize = 10;
/// The length to which a note's text is cut in the memory index.
const MAX_INDEX_LINE: usize = 100;

/// A note together with its status, such as in force or expired.
#[derive(Debug, Serialize)]
pub struct NoteWithStatus {
    #[serde(flatten)]
    pub note: Note,
    #[serde(flatten)]
    pub status: NoteStatus,
}

/// One memory in full, as `penta memory show` prints it.
#[derive(Debug, Serialize)]
pub struct Shown {
    pub agent: Option<AgentId>,
    pub stage: Option<Stage>,
    pub notes: Vec<NoteWithStatus>,
    /// How many superseded and expired notes are left out of the list.
    pub hidden: usize,
    /// The agent's latest runs, newest first.
    pub recent_runs: Vec<RunRecord>,
}

/// A summary of project memory, agents' memories, the archived runs and the memory index, as
/// `penta memory status` prints it.
#[derive(Debug, Serialize)]
pub struct Status {
    /// A summary of the project's memory, and of each agent's or tenant's memory that has notes.
    pub memories: Vec<Summary>,
    /// How many runs the journal holds. `penta memory status` lists them as the layer of memory
    /// called the log.
    pub runs: u64,
    pub last_recorded: Option<Timestamp>,
    /// Whether the generated list of notes, `.memory/INDEX.md`, exists and is up to date.
    pub index: IndexState,
    pub stale: Vec<NoteWithStatus>,
}

/// The size and the last update of one memory.
#[derive(Debug, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub scope: Scope,
    pub path: String,
    pub notes: usize,
    pub in_force: usize,
    /// The size of the memory file and of its notes' files together.
    pub bytes: usize,
    pub updated: Option<Timestamp>,
}

/// Whether `.memory/INDEX.md` exists and matches the notes.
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

/// Lists the notes of the project's memory or of one agent's, including the tenant's own notes.
/// Superseded and expired notes are listed only if `all` is set.
pub fn show(project: &Project, agent: Option<AgentId>, all: bool) -> Result<Shown> {
    let files = project.files()?;
    let mut notes = notes_with_status(project, &files)?;
    notes.retain(|it| it.note.scope.agent == agent);
    let known = notes.len();
    notes.retain(|it| all || !it.status.has_lapsed());
    let hidden = known - notes.len();
    let Some(id) = &agent else {
        return Ok(Shown { agent, stage: None, notes, hidden, recent_runs: Vec::new() });
    };
    let cache = Cache::open(project)?;
    let tenants = Tenants::SharedAnd(project.tenant.clone());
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
    let files = project.files()?;
    let cache = Cache::open(project)?;
    let notes = notes_with_status(project, &files)?;
    let updates = project.repo.last_updates(&files.resolve(FOLDER)?)?;
    let mut memories = by_scope(&notes);
    memories.entry(Scope::default()).or_default();
    let summary = |(scope, notes): (Scope, Vec<&NoteWithStatus>)| {
        let path = scope.file();
        let paths: BTreeSet<_> = notes.iter().map(|it| &it.note.path).chain([&path]).collect();
        let size = |path: &&String| Some(files.read(path).ok()??.len());
        Summary {
            notes: notes.len(),
            in_force: notes.iter().filter(|it| it.status == NoteStatus::InForce).count(),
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
    let last_recorded = match cache.journal.tip {
        Some(tip) => Some(project.repo.commit(tip)?.time),
        None => None,
    };
    Ok(Status {
        memories: memories.into_iter().map(summary).collect(),
        runs: cache.tallies()?.values().map(|tally| tally.runs).sum(),
        last_recorded,
        index: match files.read(INDEX)? {
            None => IndexState::Missing,
            Some(old) if old == index_text(&notes).as_bytes() => IndexState::Current,
            Some(_) => IndexState::OutOfDate,
        },
        stale: notes
            .into_iter()
            .filter(|it| matches!(it.status, NoteStatus::Stale { .. }))
            .collect(),
    })
}

/// Writes `.memory/INDEX.md`, and also the `.gitignore` that keeps it out of git if that is
/// missing.
pub fn index(project: &Project) -> Result<Indexed> {
    let files = project.files()?;
    let notes = notes_with_status(project, &files)?;
    let (ignore_path, ignore_text) = IGNORE_FILE;
    if !files.exists(ignore_path)? {
        project.repo.write_file(ignore_path, ignore_text)?;
    }
    project.repo.write_file(INDEX, &index_text(&notes))?;
    Ok(Indexed { path: INDEX, notes: notes.iter().filter(|it| is_indexed(it)).count() })
}

/// Tells whether a note is listed in the index. Everyone who uses the work tree reads the same
/// index, so it holds no tenant's notes.
fn is_indexed(it: &NoteWithStatus) -> bool {
    it.status == NoteStatus::InForce && it.note.scope.tenant.is_none()
}

fn index_text(notes: &[NoteWithStatus]) -> String {
    let mut page =
        "# Memory index\n\nMade by `penta memory index`. Edit the notes, not this file.\n"
            .to_owned();
    for (scope, notes) in by_scope(notes.iter().filter(|it| is_indexed(it))) {
        let title = scope.agent.map_or("Project".into(), |it| text::code(it.as_str(), 200));
        page += &format!("\n## {title}\n\n");
        for NoteWithStatus { note, .. } in notes {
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

fn notes_with_status(project: &Project, files: &Snapshot<'_>) -> Result<Vec<NoteWithStatus>> {
    let mut notes = super::notes(project, files)?;
    notes.sort_by_key(|note| (note.scope.clone(), note.about.date));
    let statuses = NoteStatuses::new(files, &notes);
    Ok(notes
        .iter()
        .map(|note| NoteWithStatus { status: statuses.of(note), note: note.clone() })
        .collect())
}

fn by_scope<'n>(
    notes: impl IntoIterator<Item = &'n NoteWithStatus>,
) -> BTreeMap<Scope, Vec<&'n NoteWithStatus>> {
    let mut scopes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for it in notes {
        scopes.entry(it.note.scope.clone()).or_default().push(it);
    }
    scopes
}
