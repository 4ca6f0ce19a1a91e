//! The index as one tenant sees it. Nothing of another tenant's gets past this file.

use super::entry::{self, Entry, Kind, Page};
use crate::base::git::{Snapshot, stamp_of};
use crate::base::relevance::Query;
use crate::base::{Error, Result};
use crate::knowledge::memory::{self, Fates, Note, Scope};
use crate::knowledge::skill::Skills;
use crate::knowledge::wiki;
use crate::store::cache::texts::{Match, Shelf, Sources, Texts};
use crate::store::config::Module;
use crate::store::project::Project;

pub struct Knowledge<'a> {
    texts: &'a Texts<Entry>,
    files: &'a Snapshot<'a>,
    shelves: Vec<(Kind, Shelf)>,
    /// The notes that are pinned, expire, cite a file or supersede another.
    pub flagged: Vec<Note>,
}

impl Knowledge<'_> {
    /// Does `work` on an index that has caught up with the work tree. It is done again if the
    /// index proves damaged. A file that cannot be read is a warning.
    pub fn with<R>(
        project: &Project,
        files: &Snapshot<'_>,
        work: impl Fn(&Knowledge<'_>) -> Result<R>,
    ) -> Result<R> {
        let (config, redactor) = (&project.config, project.redactor());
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
        let read = |path: &str| {
            let kind = match path {
                _ if skills.iter().any(|skill| skill == path) => Kind::Skill,
                _ if path.starts_with(memory::FOLDER) => Kind::Memory,
                _ => Kind::Wiki,
            };
            entry::read(files, &redactor, path, kind)
        };
        let patterns: Vec<_> = config.redact.patterns.iter().map(|it| it.as_str()).collect();
        let settings = stamp_of((env!("CARGO_PKG_VERSION"), patterns));
        Texts::with(&project.repo, &Sources { files: stamps, settings, read: &read }, |texts| {
            work(&Knowledge::new(project, files, texts)?)
        })
    }
}

impl<'a> Knowledge<'a> {
    fn new(project: &Project, files: &'a Snapshot<'a>, texts: &'a Texts<Entry>) -> Result<Self> {
        let is_open = |path: &str| Scope::is_open(path, project.tenant.as_ref());
        let faults = texts.faults()?.into_iter().filter(|(path, _)| is_open(path));
        faults.for_each(|(_, fault)| project.warn(fault));
        let with_kind = |shelf: Shelf| match shelf.name.as_str() {
            Kind::WIKI_SHELF => (Kind::Wiki, shelf),
            Kind::SKILL_SHELF => (Kind::Skill, shelf),
            _ => (Kind::Memory, shelf),
        };
        let shelves = texts.shelves()?.into_iter().filter(|shelf| is_open(&shelf.name));
        let flagged = notes(texts.flagged()?).filter(|note| is_open(&note.path)).collect();
        Ok(Self { texts, files, shelves: shelves.map(with_kind).collect(), flagged })
    }

    pub fn fates(&self) -> Fates<'_> {
        Fates::new(self.files, &self.flagged)
    }

    pub fn rank(&self, query: &Query, wanted: impl Fn(Kind) -> bool) -> Result<Vec<Match>> {
        let shelves = self.shelves.iter().filter(|(kind, _)| wanted(*kind));
        self.texts.rank(query, &shelves.map(|(_, shelf)| shelf.clone()).collect::<Vec<_>>())
    }

    pub fn get(&self, found: &Match) -> Result<Entry> {
        self.texts.get(found)?.ok_or_else(|| Error::new("the search index is damaged"))
    }

    pub fn page(&self, path: &str) -> Result<Option<Page>> {
        Ok(self.texts.named(path)?.into_iter().find_map(|entry| match entry {
            Entry::Page(page) => Some(page),
            Entry::Note(_) => None,
        }))
    }

    /// Each memory that holds anything, and how many notes it has, in force or not.
    pub fn memories(&self) -> impl Iterator<Item = (Scope, usize)> {
        self.shelves.iter().filter_map(|(_, shelf)| Some((Scope::of(&shelf.name)?, shelf.texts)))
    }

    /// Shows one memory's notes to `visit` for as long as it returns true: first what is
    /// hand-written in the file, then the newest.
    pub fn browse(&self, scope: &Scope, mut visit: impl FnMut(&Note) -> bool) -> Result<()> {
        let mut shelves = self.shelves.iter().filter(|(_, shelf)| shelf.name == scope.file());
        shelves.try_for_each(|(_, shelf)| {
            self.texts.browse(shelf, |entry| !matches!(&entry, Entry::Note(note) if !visit(note)))
        })
    }

    /// The notes that another note names as superseded.
    pub fn replaced(&self) -> Result<Vec<Note>> {
        let mut replaced = Vec::new();
        for id in self.flagged.iter().flat_map(Note::superseded_ids) {
            let is_open =
                |note: &Note| self.shelves.iter().any(|it| it.1.name == note.scope.file());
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
