//! Finds the files that hosts give to agents without penta: instruction files, rules, commands,
//! agent definitions, and the files that these import.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::agent_files::{AgentFile, FileKind, InstructionFiles};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::text;

/// The endings of the files that hosts load by their path. An imported file may have any ending.
pub static ENDINGS: LazyLock<Vec<&str>> =
    LazyLock::new(|| [super::markdown_endings(), &[".toml"]].concat());

/// The paths that hosts load agents' files from, each with the kind of file. An entry may stand
/// below any folder of the repository, and a folder's entry ends in `/`.
static HOST_PATHS: LazyLock<Vec<AgentFile>> = LazyLock::new(|| super::all_agent_files().collect());

/// Finds the files among `candidates` that hosts load, and adds the files that those import.
pub fn find(files: &Snapshot<'_>, candidates: &BTreeSet<String>) -> BTreeMap<String, FileKind> {
    find_wanted(files, candidates, |_| true)
}

/// Tells whether a host loads any of `paths`, which are among `candidates`.
pub fn loads_any(
    files: &Snapshot<'_>,
    candidates: &BTreeSet<String>,
    paths: &BTreeSet<String>,
) -> bool {
    !find_wanted(files, candidates, |path| paths.contains(path)).is_empty()
}

/// Lists the real paths of the instruction files that a host loads at the start, in the
/// repository's root. The files in `planned` count as if they were there.
pub fn at_start(
    files: &Snapshot<'_>,
    host: &InstructionFiles,
    planned: &[&str],
) -> BTreeSet<String> {
    let is_there = |path: &str| planned.contains(&path) || files.exists(path) == Ok(true);
    let chosen = host.choices.iter().copied().find(|group| group.iter().any(|it| is_there(it)));
    let present = chosen.unwrap_or_default().iter().filter(|it| is_there(it));
    let mut unread = Vec::from_iter(present.filter_map(|it| files.resolve(it).ok()));
    let mut loaded = BTreeSet::new();
    while let Some(path) = unread.pop() {
        if loaded.insert(path.clone()) && host.follows_imports {
            unread.extend(imported_by(files, &path, is_there));
        }
    }
    loaded
}

fn find_wanted(
    files: &Snapshot<'_>,
    candidates: &BTreeSet<String>,
    is_wanted: impl Fn(&str) -> bool,
) -> BTreeMap<String, FileKind> {
    let linked_folders = linked_folders(files);
    let mut found = BTreeMap::new();
    let mut importers = Vec::new();
    let mut add = |path: &String, kind| {
        if is_wanted(path) {
            found.insert(path.clone(), kind);
        }
    };
    for path in candidates.iter().filter(|path| has_ending(path, &ENDINGS)) {
        let behind_link = || linked_folders.iter().find(|(_, real)| path.starts_with(real));
        match kind_of(path).or_else(|| behind_link().map(|(kind, _)| *kind)) {
            Some(FileKind::Instructions) => {
                // `CLAUDE.md` is often a symlink to `AGENTS.md`, and the two count as one.
                let real = files.resolve(path).ok();
                let real = real.filter(|real| can_be_committed(files, candidates, real));
                importers.push(real.unwrap_or_else(|| path.clone()));
            }
            Some(kind) => add(path, kind),
            None => {}
        }
    }
    let mut visited = BTreeSet::new();
    while let Some(path) = importers.pop() {
        if visited.insert(path.clone()) {
            importers
                .extend(imported_by(files, &path, |it| can_be_committed(files, candidates, it)));
            add(&path, FileKind::Instructions);
        }
    }
    found
}

/// Tells whether a file's name marks it as Markdown.
pub fn is_markdown(path: &str) -> bool {
    has_ending(path, super::markdown_endings())
}

/// Tells whether a path has one of some endings, in any letter case.
fn has_ending(path: &str, endings: &[&str]) -> bool {
    let ends_with = |ending: &&str| {
        let end = path.get(path.len().saturating_sub(ending.len())..);
        end.is_some_and(|end| end.eq_ignore_ascii_case(ending))
    };
    endings.iter().any(ends_with)
}

fn kind_of(path: &str) -> Option<FileKind> {
    let path = path.to_ascii_lowercase();
    let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    // Each entry is a file's name or opens with a hidden folder, so few ends need comparing.
    let mut ends =
        starts.map(|at| &path[at..]).filter(|it| it.starts_with('.') || !it.contains('/'));
    ends.find_map(|end| {
        let is_match =
            |entry: &str| end.starts_with(entry) && (end == entry || entry.ends_with('/'));
        HOST_PATHS.iter().find(|(_, entry)| is_match(entry)).map(|(kind, _)| *kind)
    })
}

/// Lists the hosts' folders at the repository's root that are symlinks, each as the kind of file
/// that it holds and the folder that it leads to.
fn linked_folders(files: &Snapshot<'_>) -> Vec<(FileKind, String)> {
    let linked = |(kind, end): &(FileKind, &str)| {
        let folder = end.strip_suffix('/')?;
        let real = files.resolve(folder).ok().filter(|real| real != folder)?;
        Some((*kind, format!("{real}/")))
    };
    HOST_PATHS.iter().filter_map(linked).collect()
}

/// Tells whether a file could be committed. A file that git ignores, such as an imported `.env`, is
/// never pushed, so it is left out.
fn can_be_committed(files: &Snapshot<'_>, candidates: &BTreeSet<String>, path: &str) -> bool {
    candidates.contains(path) || matches!(files.entry(path), Ok(Some(it)) if it.mode.is_file())
}

/// Lists the files that a Markdown file imports with `@path`, outside code. `is_there` tells which
/// files count.
fn imported_by(files: &Snapshot<'_>, path: &str, is_there: impl Fn(&str) -> bool) -> Vec<String> {
    // A file that cannot be read is reported by whoever reads it next.
    let Some(Ok(Some(bytes))) = is_markdown(path).then(|| files.read(path)) else {
        return Vec::new();
    };
    if !bytes.contains(&b'@') {
        return Vec::new();
    }
    let text = text::decode(&bytes).into_owned();
    let Ok(file) = Document::parse_prose(path, text.into()) else { return Vec::new() };
    // An import is relative to the instruction file's folder, but in rules and commands it is
    // relative to the project's folder. Every parent folder is therefore tried.
    let folders: Vec<_> =
        path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]).collect();
    let locate = |name: &str| {
        let mut places = folders.iter().filter_map(|it| files.resolve(&format!("{it}{name}")).ok());
        places.find(|place| is_there(place))
    };
    let import = |(at, name): (usize, String)| {
        let without_punctuation = name.trim_end_matches(|c: char| !c.is_alphanumeric());
        let target = locate(&name).or_else(|| locate(without_punctuation))?;
        (!file.is_in_code(at)).then_some(target)
    };
    mentions(file.text()).filter_map(import).collect()
}

/// Lists each `@name` that opens a word, with its offset. A backslash lets a name hold a space.
fn mentions(text: &str) -> impl Iterator<Item = (usize, String)> {
    let opens_word = |at: &usize| !text[..*at].ends_with(|c: char| c.is_ascii_alphanumeric());
    text.match_indices('@').map(|(at, _)| at).filter(opens_word).map(|at| {
        let rest = &text[at + 1..];
        let mut previous = '@';
        let ends_name = |c: char| {
            let is_escaped = std::mem::replace(&mut previous, c) == '\\';
            (c.is_whitespace() && !is_escaped) || "#@]<，。；：、）".contains(c)
        };
        (at, rest[..rest.find(ends_name).unwrap_or(rest.len())].replace("\\ ", " "))
    })
}
