//! Works out which project a run was made in, from the folder that its agent started in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use regex::Regex;

use crate::base::document::Document;
use crate::base::git::Location;
use crate::base::{Context, Error, Result, text};
use crate::store::config::{self, Config};

/// The name of the project of the runs whose transcripts name no folder.
const UNKNOWN: &str = "(unknown)";

/// The name of each project by its root folder, which is `None` for the unknown project.
pub type Names<'r> = BTreeMap<Option<&'r Path>, String>;

/// A cache of the project that each run's working folder belongs to.
pub struct Projects<'c> {
    config: &'c Config,
    /// The project to which all runs belong, if the history that is read is known to be that of one
    /// repository.
    only: Option<Arc<Place>>,
    by_folder: Mutex<HashMap<Option<String>, Arc<Place>>>,
}

/// The project that a run was made in.
pub struct Place {
    pub root: Option<PathBuf>,
    /// The patterns for redacting secrets in this project's runs, from its own settings and the
    /// current repository's. It is an error if the project's settings cannot be read, and nothing
    /// may then be quoted from its runs.
    pub patterns: Result<Vec<Regex>>,
}

impl<'c> Projects<'c> {
    /// Takes the current repository's settings, and the repository that all runs belong to, if there
    /// is one.
    pub fn new(config: &'c Config, only: Option<Location>) -> Self {
        let place = |only: Location| Place {
            root: Some(only.main_root()),
            patterns: Ok(config.redact.patterns.clone()),
        };
        Self { config, only: only.map(place).map(Arc::new), by_folder: Mutex::default() }
    }

    /// Returns the project of a run that started in `folder`.
    pub fn of(&self, folder: Option<String>) -> Arc<Place> {
        let find = |folder: &Option<String>| {
            let root = folder.as_deref().map(root_of);
            let own = root.as_deref().map_or(Ok(Vec::new()), patterns_in);
            let patterns = own.map(|own| [own, self.config.redact.patterns.clone()].concat());
            Arc::new(Place { root, patterns })
        };
        match &self.only {
            Some(only) => Arc::clone(only),
            None => Arc::clone(self.lock().entry(folder).or_insert_with_key(find)),
        }
    }

    /// Returns a warning for each project whose settings could not be read.
    pub fn faults(&self) -> Vec<Error> {
        let warning = |place: &Arc<Place>| {
            let error = place.patterns.clone().err()?;
            let hint = "correct it; until then, this project's runs are not searched for topics";
            Some((place.root.clone(), error.hint(hint)))
        };
        BTreeMap::from_iter(self.lock().values().filter_map(warning)).into_values().collect()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Option<String>, Arc<Place>>> {
        self.by_folder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns the main work tree of the repository around a folder. A folder that is in no repository
/// is a project of its own.
fn root_of(folder: &str) -> PathBuf {
    // A transcript may have been recorded on Windows.
    let folder = PathBuf::from(folder.replace('\\', "/"));
    let existing = folder.ancestors().find(|it| it.is_absolute() && it.exists());
    match existing.and_then(Location::find) {
        Some(repository) => repository.main_root(),
        None => without_work_tree(&folder).to_owned(),
    }
}

/// Returns the project's folder, given the path of a git worktree that no longer exists. It goes by
/// where tools keep worktrees: in `PROJECT/.worktrees`, `PROJECT/.TOOL/worktrees` or
/// `conductor/workspaces/PROJECT`.
fn without_work_tree(folder: &Path) -> &Path {
    let is_hidden = |it: &Path| it.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
    match folder.ancestors().collect::<Vec<_>>()[..] {
        [_, parent, project, ..] if parent.ends_with(".worktrees") => project,
        [_, parent, tool, project, ..] if parent.ends_with("worktrees") && is_hidden(tool) => {
            project
        }
        [_, project, above, ..] if above.ends_with("conductor/workspaces") => project,
        _ => folder,
    }
}

/// Reads the redaction patterns in a project's settings.
fn patterns_in(root: &Path) -> Result<Vec<Regex>> {
    let file = root.join(config::PATH);
    if !file.is_absolute() || !file.is_file() {
        return Ok(Vec::new());
    }
    let read = || {
        let content = fs::read(&file).could_not("read the settings")?;
        Config::parse(&Document::parse(config::PATH, content)?)
    };
    let (config, _) = read().map_err(|error| Error::new(error.message).in_file(file.display()))?;
    Ok(config.redact.patterns)
}

/// Names each project by as few of the last parts of its path as tell it from the others.
pub fn names<'r>(roots: BTreeSet<Option<&'r Path>>, config: &Config) -> Names<'r> {
    let redactor = config.redactor();
    let redacted = |root: &Path| redactor.text(&root.to_string_lossy()).into_inner();
    let paths = BTreeMap::from_iter(roots.iter().flatten().map(|&root| (root, redacted(root))));
    let mut paths_ending_in = HashMap::<&str, usize>::new();
    for ending in paths.values().flat_map(|path| endings(path)) {
        *paths_ending_in.entry(ending).or_default() += 1;
    }
    let mut times_used = HashMap::<String, usize>::new();
    let name = |root: Option<&'r Path>| {
        let Some(path) = root.map(|root| &paths[root]) else { return (root, UNKNOWN.to_owned()) };
        let own = endings(path).find(|ending| paths_ending_in[ending] == 1);
        let name = text::line(own.unwrap_or(path), usize::MAX);
        // Two paths that differ only in the name of a home folder are equal once they are redacted.
        match *times_used.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
            1 => (root, name),
            times => (root, format!("{name} ({times})")),
        }
    };
    roots.into_iter().map(name).collect()
}

/// Lists the endings of a path that start after a slash, the shortest first.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[at + 1..]).filter(|ending| !ending.is_empty())
}
