//! Opens the search index for one tenant. This file filters out every other tenant's notes, so its
//! callers need not.

use std::collections::BTreeMap;

use super::entry::{self, Entry, Page};
use super::kind::Kind;
use super::project_files;
use super::stopgap::{self, FirstNotes};
use crate::base::git::{Snapshot, Stamp, stamp_of};
use crate::base::relevance::Query;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::{self, Note, NoteStatuses, Scope};
use crate::knowledge::skill::{self, Skills};
use crate::knowledge::wiki;
use crate::store::cache::texts::{Collection, Match, Sources, Text, Texts};
use crate::store::config::Module;
use crate::store::project::Project;

/// The indexed notes and pages that the current tenant may see.
pub struct Knowledge<'a> {
    texts: &'a Texts<Entry>,
    files: &'a Snapshot<'a>,
    collections: Vec<(Kind, Collection)>,
    /// The notes that are loaded whatever the query: those that are pinned, expire, cite a file or
    /// supersede another.
    pub flagged: Vec<Note>,
    /// The function that reads a page from its file, if the index is not ready and so has no pages.
    read_page: Option<&'a ReadFile<'a>>,
}

type ReadFile<'a> = dyn Fn(&str) -> Result<Vec<Text<Entry>>> + 'a;

/// The two search indexes of a work tree: one for agents' contexts, and one for `penta search`.
/// They are separate so that a hook neither lists the repository's files nor waits while its
/// documents are indexed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Index {
    /// The index of what can go into an agent's context: memory, the wiki and skills.
    Context,
    /// The index for `penta search`. It adds instruction files, agent definitions and documents,
    /// and lacks the skills that come with penta.
    Search,
}

impl Knowledge<'_> {
    /// Brings the index of memory, the wiki and skills up to date with the work tree, and calls
    /// `work` with it. `work` is called again if the index turns out to be damaged. A file that
    /// cannot be read gives a warning. A hook does not wait for a large update, and gets
    /// [partial](Self::is_partial) knowledge instead.
    pub fn with<R>(
        project: &Project,
        files: &Snapshot<'_>,
        work: impl Fn(&Knowledge<'_>) -> Result<R>,
    ) -> Result<R> {
        Index::Context.with(project, files, work)
    }

    /// Brings the index for `penta search` up to date, and calls `work` with it. Unlike the index
    /// of [`Self::with`], it also covers instruction files, agent definitions and documents.
    pub(super) fn for_search<R>(
        project: &Project,
        files: &Snapshot<'_>,
        work: impl Fn(&Knowledge<'_>) -> Result<R>,
    ) -> Result<R> {
        Index::Search.with(project, files, work)
    }
}

/// Brings the search index that contexts are built from up to date, however long that takes.
pub fn finish_index(project: &Project) -> Result<()> {
    Knowledge::with(project, &project.files()?, |_| Ok(()))
}

impl Index {
    fn with<R>(
        self,
        project: &Project,
        files: &Snapshot<'_>,
        work: impl Fn(&Knowledge<'_>) -> Result<R>,
    ) -> Result<R> {
        let config = &project.config;
        let redactor = project.redactor();
        let skills = Skills::find(files, config)?.paths;
        let mut stamps: Vec<_> = skills.iter().map(|it| (it.clone(), files.stamp(it))).collect();
        for (module, folder) in [(Module::Wiki, wiki::FOLDER), (Module::Memory, memory::FOLDER)] {
            let found = config.is_on(module).then(|| project.or_warn(files.stamps(folder)));
            let found = found.flatten().into_iter().flatten();
            let is_new = |path: &String| {
                module == Module::Memory || (wiki::is_page(path) && !skills.contains(path))
            };
            stamps.extend(found.filter(|(path, _)| is_new(path)));
        }
        let mut others = BTreeMap::new();
        if self == Self::Search {
            others = project_files::find(files, config)?;
            leave_out_indexed(&mut others, files, &stamps);
            stamps.retain(|(path, _)| !(skills.contains(path) && is_pentas_own(files, path)));
            // A file is indexed again when it changes its kind, as a document does once it is
            // imported.
            let stamp = |path, kind: Kind| Some(stamp_of((files.stamp(path)?, kind.collection())));
            stamps.extend(others.iter().map(|(path, kind)| (path.clone(), stamp(path, *kind))));
        }
        let read = |path: &str| {
            let kind = match others.get(path) {
                Some(kind) => *kind,
                None if skills.iter().any(|skill| skill == path) => Kind::Skill,
                None if path.starts_with(memory::FOLDER) => Kind::Memory,
                None => Kind::Wiki,
            };
            entry::read(files, &redactor, path, kind)
        };
        let patterns: Vec<_> = config.redact.patterns.iter().map(|it| it.as_str()).collect();
        let settings = stamp_of((env!("CARGO_PKG_VERSION"), patterns));
        let index = if self == Self::Search { "texts" } else { "context" };
        let sources = Sources { index, files: stamps, settings, read: &read };
        let on_index = |texts: &Texts<Entry>| {
            if self == Self::Context {
                stopgap::mark_caught_up(&project.repo);
            }
            work(&Knowledge::new(project, files, texts)?)
        };
        if !project.is_in_hook {
            return Texts::with(&project.repo, &sources, on_index);
        }
        let wait = stopgap::time_to_wait(&project.repo);
        let answer = Texts::if_quick(&project.repo, &sources, wait, on_index)?;
        answer.map_or_else(|| without_index(project, files, &sources, &work), Ok)
    }
}

/// Calls `work` with notes that are read straight from their files, because the search index is not
/// ready, and leaves the index to be finished in the background. In a large memory, only some of
/// the notes are read.
fn without_index<R>(
    project: &Project,
    files: &Snapshot<'_>,
    all: &Sources<'_, Entry>,
    work: impl Fn(&Knowledge<'_>) -> Result<R>,
) -> Result<R> {
    project.or_warn(stopgap::mark_behind(&project.repo));
    let is_open_memory = |path: &str| {
        path.starts_with(memory::FOLDER) && Scope::is_open(path, project.tenant.as_ref())
    };
    let mut memories: Vec<_> =
        all.files.iter().filter(|it| is_open_memory(&it.0)).cloned().collect();
    memories.sort();
    let redactor = project.redactor();
    let notes = FirstNotes::new(files, &redactor);
    let read_notes = |path: &str| notes.read(path);
    let read_page = |path: &str| {
        let is_indexed = all.files.iter().any(|(known, _)| known == path);
        if is_indexed { (all.read)(path) } else { Ok(Vec::new()) }
    };
    let sources =
        Sources { index: all.index, files: memories, settings: all.settings, read: &read_notes };
    Texts::in_memory(&sources, |texts| {
        work(&Knowledge { read_page: Some(&read_page), ..Knowledge::new(project, files, texts)? })
    })
}

/// Removes from `others` the skills, wiki pages and notes that are already `indexed`, so that a
/// search finds no file twice. Files are compared by their real paths, since their folders may be
/// symlinks.
fn leave_out_indexed(
    others: &mut BTreeMap<String, Kind>,
    files: &Snapshot<'_>,
    indexed: &[(String, Stamp)],
) {
    if let Ok(folder) = files.resolve(memory::FOLDER) {
        others.retain(|path, _| !path.starts_with(&format!("{folder}/")));
    }
    for (path, _) in indexed.iter().filter(|(path, _)| !path.starts_with(memory::FOLDER)) {
        if let Ok(real) = files.resolve(path) {
            others.remove(&real);
        }
    }
}

/// Tells whether a skill is one that comes with penta, in any version. A user's own skill of the
/// same name does not speak of penta's commands.
fn is_pentas_own(files: &Snapshot<'_>, path: &str) -> bool {
    let names_penta = |bytes: Vec<u8>| text::decode(&bytes).contains("penta ");
    skill::is_bundled(path) && files.read(path).ok().flatten().is_some_and(names_penta)
}

impl<'a> Knowledge<'a> {
    fn new(project: &Project, files: &'a Snapshot<'a>, texts: &'a Texts<Entry>) -> Result<Self> {
        let is_open = |path: &str| Scope::is_open(path, project.tenant.as_ref());
        let faults = texts.faults()?.into_iter().filter(|(path, _)| is_open(path));
        for (_, fault) in faults {
            project.warn(fault);
        }
        let with_kind =
            |collection: Collection| (Kind::of_collection(&collection.name), collection);
        let collections =
            texts.collections()?.into_iter().filter(|collection| is_open(&collection.name));
        let flagged = notes(texts.flagged()?).filter(|note| is_open(&note.path)).collect();
        let collections = collections.map(with_kind).collect();
        Ok(Self { texts, files, collections, flagged, read_page: None })
    }

    /// Tells whether the notes were read without the search index, because it was not ready. A
    /// search then finds no wiki page or skill. A large memory also lacks some notes, though none
    /// that is pinned or supersedes another.
    pub fn is_partial(&self) -> bool {
        self.read_page.is_some()
    }

    /// Returns a [`NoteStatuses`], which tells for any indexed note whether it is in force,
    /// expired, superseded or stale.
    pub fn note_statuses(&self) -> NoteStatuses<'_> {
        NoteStatuses::new(self.files, &self.flagged)
    }

    /// Ranks the indexed entries of the `wanted` kinds by how well they match a query.
    pub fn rank(&self, query: &Query, wanted: impl Fn(Kind) -> bool) -> Result<Vec<Match>> {
        let collections = self.collections.iter().filter(|(kind, _)| wanted(*kind));
        self.texts
            .rank(query, &collections.map(|(_, collection)| collection.clone()).collect::<Vec<_>>())
    }

    pub fn get(&self, found: &Match) -> Result<Entry> {
        self.texts.get(found)?.ok_or_else(|| Error::new("the search index is damaged"))
    }

    pub fn page(&self, path: &str) -> Result<Option<Page>> {
        let entries = match self.read_page {
            Some(read) => read(path).unwrap_or_default().into_iter().map(|it| it.data).collect(),
            None => self.texts.named(path)?,
        };
        Ok(entries.into_iter().find_map(|entry| match entry {
            Entry::Page(page) => Some(page),
            Entry::Note(_) => None,
        }))
    }

    /// Lists each memory that has any notes, with how many it has, whether in force or not.
    pub fn memories(&self) -> impl Iterator<Item = (Scope, usize)> {
        self.collections
            .iter()
            .filter_map(|(_, collection)| Some((Scope::of(&collection.name)?, collection.texts)))
    }

    /// Passes one memory's notes to `visit` until it returns false. The hand-written passages of
    /// the memory file come first, and then the other notes from the newest.
    pub fn browse(&self, scope: &Scope, mut visit: impl FnMut(&Note) -> bool) -> Result<()> {
        let mut collections =
            self.collections.iter().filter(|(_, collection)| collection.name == scope.file());
        collections.try_for_each(|(_, collection)| {
            self.texts.browse(collection, |entry| match &entry {
                Entry::Note(note) => visit(note),
                Entry::Page(_) => true,
            })
        })
    }

    /// Lists the notes that another note names as superseded.
    pub fn replaced(&self) -> Result<Vec<Note>> {
        let mut replaced = Vec::new();
        for id in self.flagged.iter().flat_map(Note::superseded_ids) {
            let is_open = |note: &Note| {
                self.collections.iter().any(|(_, collection)| collection.name == note.scope.file())
            };
            replaced.extend(notes(self.texts.named(id)?).filter(is_open));
        }
        Ok(replaced)
    }
}

fn notes(entries: Vec<Entry>) -> impl Iterator<Item = Note> {
    entries.into_iter().filter_map(|entry| match entry {
        Entry::Note(note) => Some(note),
        Entry::Page(_) => None,
    })
}
