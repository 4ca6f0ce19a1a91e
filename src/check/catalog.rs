//! Which files penta knows, as what, and which of them are being checked.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Change, Role, Scope, Subject};
use crate::case;
use crate::config::{self, Config};
use crate::gate;
use crate::git::Snapshot;
use crate::kit::{Error, Result, text};
use crate::memory::{self, AgentFile};
use crate::project::Project;
use crate::skill::Shelf;
use crate::template;
use crate::wiki;

const FILES: [(&str, Role); 2] =
    [(config::PATH, Role::Config), (gate::ALLOWLIST.0, Role::Allowlist)];
const FOLDERS: [(&str, Role); 8] = [
    (template::FOLDER, Role::Template),
    (case::FOLDER, Role::Case),
    (gate::ROLES_FOLDER, Role::Reviewer),
    (memory::FOLDER, Role::Memory),
    (".gepa", Role::Suggestion(Shelf::Pending)),
    (".claude/agents", Role::Definition),
    (".cursor/agents", Role::Definition),
    (wiki::FOLDER, Role::Wiki),
];

/// The folders that hold known files. With them, a path alone tells a file's role.
pub struct Places<'a> {
    config: &'a Config,
    list: Vec<Place<'a>>,
}

struct Place<'a> {
    folder: &'a str,
    /// Where symlinks lead. `None` is out of the repository.
    real: Option<String>,
    holds: Role,
}

pub struct Catalog<'a> {
    files: &'a Snapshot<'a>,
    pub places: Places<'a>,
    /// Every known file. One that is not selected is read only if a rule asks for it.
    known: BTreeMap<String, (Role, OnceCell<Option<Subject>>)>,
    /// The paths that were asked about, with those that the index deletes.
    touched: BTreeMap<String, Role>,
    /// The files among them, in order.
    pub selected: Vec<Subject>,
}

impl<'a> Places<'a> {
    pub fn of(files: &Snapshot<'_>, config: &'a Config) -> Self {
        let skills = config.skills.folders().into_iter().map(|folder| (folder, Role::Skill));
        let place = |(folder, holds)| Place { folder, real: files.resolve(folder).ok(), holds };
        let mut list: Vec<_> = FOLDERS.into_iter().chain(skills).map(place).collect();
        // penta's own folders come first, and then a skill is a skill wherever it lies.
        list.sort_by_key(|place| matches!(place.holds, Role::Wiki | Role::Definition));
        Self { config, list }
    }

    pub fn role(&self, path: &str) -> Option<Role> {
        let file = FILES.into_iter().find(|(file, _)| *file == path);
        file.or_else(|| self.locate(path)).map(|(_, role)| role)
    }

    /// The folder, as it is configured, that makes a file known.
    pub fn folder_of(&self, path: &str) -> Option<&'a str> {
        self.locate(path).map(|(folder, _)| folder)
    }

    fn locate(&self, path: &str) -> Option<(&'a str, Role)> {
        self.list.iter().filter(|_| path.ends_with(".md")).find_map(|place| {
            let inside = below(place.real.as_deref()?, path)?;
            let configured = format!("{}/{inside}", place.folder);
            Some((place.folder, self.role_in(place, configured.trim_start_matches('/'))?))
        })
    }

    fn role_in(&self, place: &Place<'_>, path: &str) -> Option<Role> {
        match &place.holds {
            // Whatever is wrong in the index is wrong in another file too.
            Role::Memory => (path != memory::INDEX).then(|| memory_role(path)),
            Role::Suggestion(_) => Shelf::of(path).map(|(shelf, _)| Role::Suggestion(shelf)),
            Role::Skill => self.config.skills.matches(path).then_some(Role::Skill),
            Role::Case => case::name_of(path).map(|_| Role::Case),
            Role::Template => template::is_template(path).then_some(Role::Template),
            Role::Definition | Role::Reviewer if path.ends_with("/README.md") => None,
            other => Some(other.clone()),
        }
    }

    fn list(&self, files: &Snapshot<'_>) -> Result<BTreeMap<String, Role>> {
        let mut known = BTreeMap::from(FILES.map(|(path, role)| (path.to_owned(), role)));
        let mut listed = BTreeSet::new();
        for place in &self.list {
            match &place.real {
                // Reading it will fail, and so say why the folder is left out.
                None => known.extend([(place.folder.to_owned(), place.holds.clone())]),
                Some(real) if listed.insert(real) => {
                    known.extend(files.list(real)?.into_iter().filter_map(|path| {
                        match self.role(&path) {
                            Some(role) => Some((path, role)),
                            None => Some((self.linked_skill(files, &path)?, Role::Skill)),
                        }
                    }));
                }
                Some(_) => {}
            }
        }
        Ok(known)
    }

    /// The skill behind `path`, if that is a symlink to a skill's folder. Listing enters none.
    fn linked_skill(&self, files: &Snapshot<'_>, path: &str) -> Option<String> {
        let skill = format!("{path}/SKILL.md");
        if path.ends_with(".md") || self.role(&skill) != Some(Role::Skill) {
            return None;
        }
        match files.resolve(&skill) {
            Ok(real) => (real != skill && files.exists(&real).ok()?).then_some(real),
            Err(_) => Some(skill),
        }
    }
}

fn memory_role(path: &str) -> Role {
    let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    let mut note = || folders.find_map(|folder| AgentFile::owner(&format!("{folder}.md")));
    AgentFile::owner(path)
        .map(Role::Agent)
        .or_else(|| note().map(Role::Note))
        .unwrap_or(Role::Memory)
}

/// What is left of `path` inside `folder`. The root is the empty folder.
fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

impl<'a> Catalog<'a> {
    pub fn load(
        project: &Project,
        files: &'a Snapshot<'a>,
        places: Places<'a>,
        scope: &Scope,
    ) -> Result<Self> {
        let known = places.list(files)?;
        let mut touched = known.clone();
        if scope.change == Change::Staged {
            let staged: BTreeSet<_> = files.staged_paths().collect();
            touched.extend(staged.iter().filter_map(|&it| Some((it.to_owned(), places.role(it)?))));
            touched = named(project, files, &scope.paths, touched)?;
            touched.retain(|path, _| staged.contains(path.as_str()));
        } else {
            touched = named(project, files, &scope.paths, touched)?;
        }
        // Git's objects are read on one thread. All that follows is spread over the others.
        let contents: Vec<_> = (touched.iter())
            .filter_map(|(path, role)| Some((path, role, files.read(path).transpose()?)))
            .collect();
        let config = places.config;
        let selected = (contents.into_par_iter())
            .map(|(path, role, content)| Subject::new(path, role, content, config))
            .collect();
        let known = known.into_iter().map(|(path, role)| (path, (role, OnceCell::new()))).collect();
        Ok(Self { files, places, known, touched, selected })
    }

    pub fn get(&self, path: &str) -> Option<&Subject> {
        if let Ok(at) = self.selected.binary_search_by(|subject| subject.path.as_str().cmp(path)) {
            return self.selected.get(at);
        }
        let (role, subject) = self.known.get(path)?;
        let content = || self.files.read(path).transpose();
        subject
            .get_or_init(|| Some(Subject::new(path, role, content()?, self.places.config)))
            .as_ref()
    }

    /// Every file with such a role, selected or not.
    pub fn every(&self, wanted: impl Fn(&Role) -> bool) -> impl Iterator<Item = &Subject> {
        let known = self.known.iter().filter(move |(_, (role, _))| wanted(role));
        known.filter_map(|(path, _)| self.get(path))
    }

    pub fn touches(&self, path: &str) -> bool {
        self.touched.contains_key(path)
    }

    pub fn touches_any(&self, wanted: impl Fn(&Role) -> bool) -> bool {
        self.touched.values().any(wanted)
    }
}

/// The known files at or below `paths`. A path that holds none is a warning, or an error if it is
/// not there or nothing else was named.
fn named(
    project: &Project,
    files: &Snapshot<'_>,
    paths: &[String],
    known: BTreeMap<String, Role>,
) -> Result<BTreeMap<String, Role>> {
    if paths.is_empty() {
        return Ok(known);
    }
    let (mut named, mut unknown) = (BTreeMap::new(), Vec::new());
    for path in paths {
        let real = files.resolve(path).unwrap_or_else(|_| path.clone());
        let mut held = at_or_below(&known, path).chain(at_or_below(&known, &real)).peekable();
        match held.peek() {
            Some(_) => named.extend(held.map(|(path, role)| (path.clone(), role.clone()))),
            None if files.exists(path)? => unknown.push(not_known(path)),
            None => {
                let error = Error::new("there is no such file or folder").in_file(path);
                return Err(error.hint("check the spelling; with --staged, add it to the index"));
            }
        }
    }
    let error = unknown.pop_if(|_| named.is_empty());
    unknown.into_iter().for_each(|warning| project.warn(warning));
    error.map_or(Ok(named), Err)
}

fn at_or_below<'k>(
    known: &'k BTreeMap<String, Role>,
    path: &str,
) -> impl Iterator<Item = (&'k String, &'k Role)> {
    let inside = if path.is_empty() { String::new() } else { format!("{path}/") };
    let below = known.range(inside.clone()..).take_while(move |(it, _)| it.starts_with(&inside));
    known.get_key_value(path).into_iter().chain(below)
}

fn not_known(path: &str) -> Error {
    let folders: Vec<_> = FOLDERS.iter().map(|(folder, _)| text::code(folder, 40)).collect();
    Error::new("penta knows no file here, so it was not checked").in_file(path).hint(format!(
        "it checks Markdown in {}, and what `skills` matches in {}",
        folders.join(", "),
        config::PATH
    ))
}
