//! Gates, tasks and findings go forward in steps: a folder for each, and a numbered file for each step.

use std::path::PathBuf;

use serde::Serialize;

use super::step_text::StepText;
use super::{Journal, Record, place};
use crate::base::document::{Document, Fields, to_fields};
use crate::base::git::{Folder, Oid, Repo};
use crate::base::{Result, files, hash, text};
use crate::store::project::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Series {
    #[serde(rename = "gate")]
    Gates,
    #[serde(rename = "task")]
    Tasks,
    #[serde(rename = "finding")]
    Findings,
}

/// One gate, task or finding.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Member {
    #[serde(rename = "kind")]
    pub series: Series,
    pub id: String,
}

/// One step as a file. Its name sorts by its number, and is the same in every clone.
#[derive(Clone)]
pub struct StepFile {
    pub name: String,
    pub text: String,
}

impl StepFile {
    fn new(number: usize, step: &StepText) -> Result<Self> {
        let text = step.render()?;
        Ok(Self { name: format!("{number:04}.{}.md", hash::of(&[&text])), text })
    }

    /// Takes a step that was made elsewhere. Returns `None` if the name is not a step's.
    pub fn named(name: &str, text: &str) -> Option<Self> {
        let (number, hash) = name.strip_suffix(".md")?.split_once('.')?;
        let is_step = number.parse::<usize>().is_ok() && hash::is_hash(hash);
        is_step.then(|| Self { name: name.into(), text: text.into() })
    }
}

impl Series {
    pub const ALL: [Self; 3] = [Self::Tasks, Self::Gates, Self::Findings];

    /// Makes the file of a new step. With `library.journal_text` off, the file has no free text,
    /// and the whole step is kept on this machine.
    pub fn draft(
        self,
        project: &Project,
        id: &str,
        number: usize,
        data: &impl Serialize,
        body: &str,
    ) -> Result<StepFile> {
        let whole = StepText::new(to_fields(data)?, body);
        if project.config.library.journal_text {
            return StepFile::new(number, &whole);
        }
        let bare = whole.without_text();
        let file = StepFile::new(number, &bare)?;
        if bare != whole {
            let path = format!("{}/{}", self.folder(id), file.name);
            keep_local_copy(&project.repo, &path, &whole)?;
        }
        Ok(file)
    }

    pub fn record(self, id: &str, step: StepFile) -> Record {
        Record { path: format!("{}/{}", self.folder(id), step.name), text: step.text }
    }

    /// Returns the word for one member in a message.
    pub fn noun(self) -> &'static str {
        self.root().trim_end_matches('s')
    }

    pub(super) fn root(self) -> &'static str {
        match self {
            Self::Gates => "gates",
            Self::Tasks => "tasks",
            Self::Findings => "findings",
        }
    }

    pub(super) fn folder(self, id: &str) -> String {
        format!("{}/{}/{id}", self.root(), text::head(id, 2))
    }
}

impl Member {
    /// Finds the member that a path in the journal belongs to.
    pub fn at(path: &str) -> Option<Self> {
        let mut parts = path.split('/');
        let root = parts.next()?;
        let series = Series::ALL.into_iter().find(|series| series.root() == root)?;
        Some(Self { series, id: parts.nth(1)?.to_owned() })
    }

    pub fn folder(&self) -> String {
        self.series.folder(&self.id)
    }
}

impl Journal<'_> {
    /// The ids that start with `prefix`, each with a version that changes when it gains a step.
    pub fn members(&self, series: Series, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let (shards, mut found) = (self.repo.folder_at(self.tree, series.root())?, Vec::new());
        for (_, shard) in shards.iter().filter(|it| it.0.starts_with(text::head(prefix, 2))) {
            let members = self.repo.folder(Some(shard.oid))?;
            let members = members.iter().filter(|(id, _)| id.starts_with(prefix));
            found.extend(members.map(|(id, folder)| (id.clone(), folder.oid)));
        }
        Ok(found)
    }

    /// Empty if there is no such member.
    pub fn step_files(&self, series: Series, id: &str) -> Result<Folder> {
        self.repo.folder_at(self.tree, &series.folder(id))
    }

    /// Lists a member's steps in order, with the text that this machine keeps of them. Each is read
    /// only when it is asked for.
    pub fn steps(
        &self,
        series: Series,
        id: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Document>>> {
        let folder = series.folder(id);
        let files = self.step_files(series, id)?;
        let files: Vec<_> =
            files.iter().map(|(name, it)| (format!("{folder}/{name}"), it.oid)).collect();
        Ok(files.into_iter().map(|(path, blob)| {
            let shared = Document::parse(&place(&path), self.repo.blob(blob)?)?;
            Ok(local_copy(self.repo, &path, &shared)?.unwrap_or(shared))
        }))
    }
}

/// Keeps a whole step on this machine, for the journal file at `path`, which lacks its text.
pub(super) fn keep_local_copy(repo: &Repo, path: &str, whole: &StepText) -> Result<()> {
    files::replace_private(&copy_path(repo, path), whole.render()?.as_bytes())
}

/// Reads the whole step that this machine keeps for a journal file, if it keeps one.
pub(super) fn local_copy(repo: &Repo, path: &str, shared: &Document) -> Result<Option<Document>> {
    let step = StepText::of(shared)?;
    if step.is_withheld()
        && let Some(copy) = files::read(&copy_path(repo, path))?
    {
        return Document::parse(shared.path(), copy).map(Some);
    }
    let Some((series, older)) = copy_path_of_0_1(repo, path, shared) else { return Ok(None) };
    let copy = match series {
        // A gate's copy is JSON, and lacks the step's time.
        Series::Gates => files::read_json::<Fields>(&older).ok().flatten().map(|mut fields| {
            fields.insert("at".into(), step.field("at").into());
            Document::render(&fields, "").map(String::into_bytes)
        }),
        _ => files::read(&older)?.map(Ok),
    };
    copy.map(|copy| Document::parse(shared.path(), copy?)).transpose()
}

pub(super) fn remove_local_copy(repo: &Repo, path: &str, shared: &Document) -> Result<()> {
    let older = copy_path_of_0_1(repo, path, shared).map(|(_, path)| path);
    older.into_iter().chain([copy_path(repo, path)]).try_for_each(|it| files::remove(&it).map(drop))
}

fn copy_path(repo: &Repo, path: &str) -> PathBuf {
    repo.local_dir().join("withheld").join(hash::of(&[path]))
}

/// Returns where version 0.1.0 kept the withheld text of a task's or a gate's step.
fn copy_path_of_0_1(repo: &Repo, path: &str, shared: &Document) -> Option<(Series, PathBuf)> {
    let Member { series, id } = Member::at(path)?;
    let name = match series {
        Series::Tasks => hash::of(&[shared.text()]),
        Series::Gates => hash::of(&[&id, shared.strict_fields().ok()?.get("at")?.as_str()?]),
        Series::Findings => return None,
    };
    Some((series, repo.local_dir().join(series.root()).join(name)))
}
