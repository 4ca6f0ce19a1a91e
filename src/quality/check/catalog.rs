//! Lists the files that `penta check` knows, works out what kind of file each is (its role), and
//! selects the ones to check.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use regex::Regex;

use super::staged::Staged;
use super::subject::{Content, Role, Subject};
use crate::base::git::Snapshot;
use crate::base::{Error, Result, text};
use crate::hosts;
use crate::hosts::agent_files::FileKind;
use crate::hosts::loaded::{self, is_markdown};
use crate::knowledge::case;
use crate::knowledge::memory::{self, AgentFile};
use crate::knowledge::skill::SuggestionState;
use crate::knowledge::template;
use crate::knowledge::wiki;
use crate::quality::gate;
use crate::store::config::{self, Config};
use crate::store::project::Project;

const FILES: [(&str, Role); 2] =
    [(config::PATH, Role::Config), (gate::ALLOWLIST.0, Role::Allowlist)];

/// Lists the folders that `penta check` reads whatever the settings say, each with the kind of file
/// that it holds.
fn fixed_folders<'a>() -> Vec<(&'a str, Role)> {
    let mut folders = vec![
        (template::FOLDER, Role::Template),
        (case::FOLDER, Role::Case),
        (gate::ROLES_FOLDER, Role::Reviewer),
        (memory::FOLDER, Role::Memory),
        (".gepa", Role::Suggestion(SuggestionState::Pending)),
    ];
    folders.extend(hosts::definition_folders().map(|folder| (folder.path, Role::Definition)));
    folders.push((wiki::FOLDER, Role::Wiki));
    folders
}

/// The folders whose files `penta check` reads, such as those of memory and skills. With these, a
/// path alone tells what kind of file it is.
pub struct Places<'a> {
    config: &'a Config,
    list: Vec<Place<'a>>,
}

struct Place<'a> {
    folder: &'a str,
    /// The folder's path after following symlinks, or `None` if a symlink leads out of the
    /// repository.
    real: Option<String>,
    holds: Role,
}

/// Every file that `penta check` knows, and the selection of them that is being checked.
pub struct Catalog<'a> {
    files: &'a Snapshot<'a>,
    pub places: Places<'a>,
    /// Every known file, by path. A file that is not selected is read only if a rule asks for it.
    known: BTreeMap<String, (Role, OnceCell<Option<Subject>>)>,
    /// The paths that are being checked, including the paths that the index deletes.
    touched: BTreeMap<String, Role>,
    /// The files that are being checked and that exist, sorted by path.
    pub selected: Vec<Subject>,
    /// The files or folders that the user named on the command line.
    named: &'a [String],
    /// The next commit's changes, if the check runs with `--staged`.
    pub staged: Option<&'a Staged>,
    patterns: Arc<[Regex]>,
}

impl<'a> Places<'a> {
    pub fn of(files: &Snapshot<'_>, config: &'a Config) -> Self {
        let skills = config.skills.folders().into_iter().map(|folder| (folder, Role::Skill));
        let place = |(folder, holds)| Place { folder, real: files.resolve(folder).ok(), holds };
        let mut list: Vec<_> = fixed_folders().into_iter().chain(skills).map(place).collect();
        // penta's own folders come first, and then a skill is a skill wherever it lies.
        list.sort_by_key(|place| matches!(place.holds, Role::Wiki | Role::Definition));
        Self { config, list }
    }

    /// Returns the kind of file, such as a skill or a note, that a path is by its name and folder,
    /// or `None` if `penta check` does not know it.
    pub fn role(&self, path: &str) -> Option<Role> {
        let file = FILES.into_iter().find(|(file, _)| *file == path);
        file.or_else(|| self.locate(path)).map(|(_, role)| role)
    }

    /// Returns which of the folders that `penta check` reads holds a file, if any does. The folder
    /// is spelled as in the settings, even if it is a symlink.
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
            // The memory index is generated, so any fault in it is also in the note that it came
            // from.
            Role::Memory => (path != memory::INDEX).then(|| memory_role(path)),
            Role::Suggestion(_) => {
                SuggestionState::of(path).map(|(state, _)| Role::Suggestion(state))
            }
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
                // The folder is listed as a file. Reading it fails, and that error says why it is
                // left out.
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

    /// Returns the path of the `SKILL.md` behind `path`, if `path` is a symlink to a skill's
    /// folder. Listing a folder does not follow such symlinks.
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

/// Tells apart an agent's file, a note in an agent's folder, and any other file in `.memory`.
fn memory_role(path: &str) -> Role {
    let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    let mut note = || folders.find_map(|folder| AgentFile::owner(&format!("{folder}.md")));
    AgentFile::owner(path)
        .map(Role::Agent)
        .or_else(|| note().map(Role::Note))
        .unwrap_or(Role::Memory)
}

/// Returns the part of `path` that is inside `folder`. An empty `folder` means the repository's
/// root.
fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

impl<'a> Catalog<'a> {
    /// Lists the files that `penta check` knows, without yet selecting any to be checked. The files
    /// that hosts load, such as `AGENTS.md`, are looked for among the paths in `candidates`.
    pub fn list(
        files: &'a Snapshot<'a>,
        config: &'a Config,
        candidates: &BTreeSet<String>,
    ) -> Result<Self> {
        let places = Places::of(files, config);
        let own = places.list(files)?;
        let docs = candidates.iter().filter(|path| is_markdown(path) && config.docs.matches(path));
        let mut known: BTreeMap<_, _> = docs.map(|path| (path.clone(), Role::Docs)).collect();
        known.extend(skill_resources(&own, candidates));
        // If a file has several roles, the role with more rules wins, so that role is added last.
        known.extend(loaded::find(files, candidates).into_iter().map(|(path, kind)| match kind {
            FileKind::Instructions | FileKind::Definition => (path, Role::Instructions),
            FileKind::Skill => (path, Role::SkillResource),
        }));
        known.extend(own);
        let known = known.into_iter().map(|(path, role)| (path, (role, OnceCell::new()))).collect();
        Ok(Self {
            files,
            places,
            known,
            touched: BTreeMap::new(),
            selected: Vec::new(),
            named: &[],
            staged: None,
            patterns: config.redact.patterns.as_slice().into(),
        })
    }

    /// Selects the known files at or below `paths`, or every known file if `paths` is empty. When
    /// paths are named, a staged check selects only those that the commit changes.
    pub fn select(
        self,
        project: &Project,
        paths: &'a [String],
        staged: Option<&'a Staged>,
    ) -> Result<Self> {
        let mut wanted = self.roles();
        for path in staged.iter().flat_map(|staged| &staged.paths) {
            wanted.extend(self.places.role(path).map(|role| (path.clone(), role)));
        }
        let mut wanted = named(project, self.files, paths, wanted)?;
        if let Some(staged) = staged.filter(|_| !paths.is_empty()) {
            wanted.retain(|path, _| staged.paths.contains(path));
        }
        Ok(Self { named: paths, staged, ..self }.read(wanted))
    }

    /// Selects the given paths, leaving out any that is not a known file.
    pub fn select_known(self, paths: &BTreeSet<&str>) -> Self {
        let mut wanted = self.roles();
        wanted.retain(|path, _| paths.contains(path.as_str()));
        self.read(wanted)
    }

    fn roles(&self) -> BTreeMap<String, Role> {
        self.known.iter().map(|(path, (role, _))| (path.clone(), role.clone())).collect()
    }

    fn read(self, touched: BTreeMap<String, Role>) -> Self {
        // Git's objects are read on one thread, and the files are then parsed in parallel.
        let contents: Vec<_> = touched
            .iter()
            .filter_map(|(path, role)| Some((path, role, self.content(path)?)))
            .collect();
        let patterns = &self.patterns;
        let selected = (contents.into_par_iter())
            .map(|(path, role, content)| Subject::new(path, role, content, patterns))
            .collect();
        Self { touched, selected, ..self }
    }

    fn content(&self, path: &str) -> Option<Content> {
        Some(match self.files.read(path).transpose()? {
            Ok(bytes) => Content::Bytes(bytes),
            Err(error) if self.files.resolve(path).is_err() => Content::Outside(error),
            Err(error) => Content::Unreadable(error),
        })
    }

    /// Returns a known file, and reads it first if it is not among the selected files.
    pub fn get(&self, path: &str) -> Option<&Subject> {
        if let Ok(at) = self.selected.binary_search_by(|subject| subject.path.as_str().cmp(path)) {
            return self.selected.get(at);
        }
        let (role, subject) = self.known.get(path)?;
        let read = || Some(Subject::new(path, role, self.content(path)?, &self.patterns));
        subject.get_or_init(read).as_ref()
    }

    /// Lists the paths of the known files that exist, selected or not.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        // The settings and the allowlist are known even when they do not exist. So is a host's file
        // that git still tracks after it was deleted.
        let may_be_absent =
            |role: &Role| role.is_free_form() || matches!(role, Role::Config | Role::Allowlist);
        let present = self.known.iter().filter(move |(path, (role, _))| {
            !may_be_absent(role) || self.files.exists(path) == Ok(true)
        });
        present.map(|(path, _)| path.as_str())
    }

    pub fn knows(&self, path: &str) -> bool {
        self.known.contains_key(path)
    }

    /// Tells whether a path is among those that the user asked to check. The path need not exist.
    pub fn is_in_scope(&self, path: &str) -> bool {
        let holds_it = |named: &String| named == path || below(named, path).is_some();
        self.named.is_empty() || self.named.iter().any(holds_it)
    }

    /// Returns a sort key that decides which file gets the diagnostic when several are at fault
    /// together, such as two files with one id. The file with the highest key gets it: a staged
    /// file ranks first, and then any other file that is being checked.
    pub fn involvement(&self, path: &str) -> (bool, bool) {
        (self.touches(path), self.staged.is_some_and(|staged| staged.paths.contains(path)))
    }

    /// Lists every known file whose role is `wanted`, whether it is selected or not.
    pub fn every(&self, wanted: impl Fn(&Role) -> bool) -> impl Iterator<Item = &Subject> {
        let known = self.known.iter().filter(move |(_, (role, _))| wanted(role));
        known.filter_map(|(path, _)| self.get(path))
    }

    /// Tells whether a path is being checked, which includes a path that the index deletes.
    pub fn touches(&self, path: &str) -> bool {
        self.touched.contains_key(path)
    }

    /// Tells whether any path that is being checked is a kind of file that `wanted` accepts.
    pub fn touches_any(&self, wanted: impl Fn(&Role) -> bool) -> bool {
        self.touched.values().any(wanted)
    }
}

/// Lists the Markdown files in the folders of skills, which agents read as the skill directs.
fn skill_resources(
    known: &BTreeMap<String, Role>,
    candidates: &BTreeSet<String>,
) -> BTreeMap<String, Role> {
    let skills = known.iter().filter(|(_, role)| **role == Role::Skill);
    let folders = skills.filter_map(|(path, _)| path.strip_suffix("/SKILL.md"));
    let inside = folders.flat_map(|folder| {
        let from_folder = candidates.range(format!("{folder}/")..);
        from_folder.take_while(move |path| below(folder, path).is_some())
    });
    inside
        .filter(|path| is_markdown(path))
        .map(|path| (path.clone(), Role::SkillResource))
        .collect()
}

/// Keeps the known files at or below `paths`. A path that holds no known file gives a warning. It
/// is an error if the path does not exist, or if no path holds a known file.
fn named(
    project: &Project,
    files: &Snapshot<'_>,
    paths: &[String],
    known: BTreeMap<String, Role>,
) -> Result<BTreeMap<String, Role>> {
    if paths.is_empty() {
        return Ok(known);
    }
    let mut named = BTreeMap::new();
    let mut unknown = Vec::new();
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
    for warning in unknown {
        project.warn(warning);
    }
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
    let folders: Vec<_> =
        fixed_folders().iter().map(|(folder, _)| text::code(folder, 40)).collect();
    Error::new("penta knows no file here, so it was not checked").in_file(path).hint(format!(
        "it checks Markdown in {}, what `skills` and `docs` match in {}, and hosts' instruction \
         files such as `AGENTS.md` unless git ignores them",
        folders.join(", "),
        config::PATH
    ))
}
