//! Works out where the project was checked out, so that a working folder can be given relative to
//! the repository. A history spans many machines and worktrees, and does not record their roots.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;
use rayon::prelude::*;

use crate::base::trace::action::{self, Effect};
use crate::base::trace::shell;
use crate::base::word_list::has;
use crate::learning::topics::History;
use crate::learning::topics::history::PastCall;

/// The folders in which the project was checked out.
pub struct Roots {
    /// For each absolute folder, how many tool calls suggest that it is the root of a checkout of
    /// the project.
    votes: HashMap<String, usize, RandomState>,
    /// The relative folders that agents changed into.
    subfolders: HashSet<String, RandomState>,
}

/// The clues in agents' shell calls about the folders in which the project was checked out.
#[derive(Default)]
struct Seen {
    /// The absolute folder of each git command that names one.
    git_folders: Vec<String>,
    /// The relative folders that agents changed into.
    subfolders: HashSet<String, RandomState>,
    /// The paths that git was given, or printed.
    known_to_git: HashSet<String, RandomState>,
}

impl Seen {
    fn with_call(mut self, call: &PastCall) -> Self {
        let is_telling = |line: &&str| line.contains("git ") || line.contains("cd ");
        let Some(line) = call.shell_line.as_deref().filter(is_telling) else { return self };
        let mut folder = stated_folder(call);
        for command in shell::split(&with_slashes(line)) {
            match &command.words[..] {
                [cd, target] if cd == "cd" => {
                    let target = target.trim_start_matches("./").trim_end_matches('/');
                    if folder.is_none() && !is_absolute(target) {
                        self.subfolders.insert(target.to_owned());
                    }
                    folder = Some(target.to_owned());
                }
                [git, action, rest @ ..]
                    if git == "git" && has("add commit diff log push status", action) =>
                {
                    let words =
                        rest.iter().map(String::as_str).chain(call.output.split_whitespace());
                    self.known_to_git
                        .extend(words.filter(|it| it.contains('/')).map(str::to_owned));
                    self.git_folders.extend(folder.clone().filter(|it| is_absolute(it)));
                }
                _ => {}
            }
        }
        self
    }

    fn joined(mut self, other: Self) -> Self {
        self.git_folders.extend(other.git_folders);
        self.subfolders.extend(other.subfolders);
        self.known_to_git.extend(other.known_to_git);
        self
    }
}

impl Roots {
    /// Finds the project's root folders. A folder counts if git was run in it. `/a` counts too if
    /// an agent edited `/a/src/b.rs`, and git knew that file as `src/b.rs`.
    pub fn of(history: &History) -> Self {
        let calls = || history.runs.par_iter().flat_map_iter(|run| &run.calls);
        let seen = calls().fold(Seen::default, Seen::with_call).reduce(Seen::default, Seen::joined);
        let root_of = |path: String| {
            let mut splits = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
            let (root, _) = splits.find(|(_, rest)| seen.known_to_git.contains(*rest))?;
            Some(root.to_owned())
        };
        let edits = calls().filter(|call| call.action.effect == Effect::EditsFiles);
        let edited = edits.flat_map_iter(paths_in).filter(|path| is_absolute(path));
        let of_edits: Vec<_> = edited.filter_map(root_of).collect();
        let mut votes = HashMap::default();
        for root in seen.git_folders.into_iter().chain(of_edits) {
            *votes.entry(root).or_default() += 1;
        }
        Self { votes, subfolders: seen.subfolders }
    }

    /// Returns an absolute path relative to the root of the checkout that holds it, or `None` if it
    /// is in no known checkout.
    pub fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        if !is_absolute(path) {
            return None;
        }
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        let candidates = ends.filter_map(|end| {
            let rest = path[end..].trim_start_matches('/');
            Some((*self.votes.get(&path[..end])?, rest))
        });
        let (_, rest) = candidates.max_by_key(|&(votes, rest)| (votes, rest.len()))?;
        // A worktree may lie inside the main checkout, as `.worktrees/NAME` does.
        let in_worktree = rest.split_once("worktrees/").map(|(_, named)| named);
        Some(in_worktree.map_or(rest, |named| named.split_once('/').map_or("", |(_, it)| it)))
    }

    /// Returns the folder, relative to the repository's root, that a `cd` from `current` to
    /// `target` leads to. Returns `None` if that folder is outside the project, or cannot be
    /// determined.
    pub fn change(&self, current: Option<&str>, target: &str) -> Option<String> {
        if target.contains("--show-toplevel") {
            return Some(String::new());
        }
        if is_absolute(target) {
            let target = target.trim_end_matches('/');
            let mut endings = target.match_indices('/').map(|(at, _)| &target[at + 1..]);
            let known = self.inside(target).or(endings.find(|it| self.subfolders.contains(*it)));
            let is_temporary = target.split('/').any(|part| has("tmp Temp", part));
            return known.or((!is_temporary).then_some("")).map(str::to_owned);
        }
        let mut parts: Vec<_> = current?.split('/').filter(|part| !part.is_empty()).collect();
        for part in target.split('/') {
            match part {
                "" | "." => {}
                // Above the root, the shell was still in a subfolder that an earlier call chose.
                ".." => _ = parts.pop(),
                _ if part.contains(['$', '%', '*']) || part == "-" => return None,
                _ => parts.push(part),
            }
        }
        Some(parts.join("/"))
    }
}

/// Returns the working folder that a call gives as an argument of its own.
pub fn stated_folder(call: &PastCall) -> Option<String> {
    let folder = action::given_folder(call.input())?;
    Some(folder.replace('\\', "/").trim_end_matches('/').to_owned())
}

/// Lists the paths and file patterns among the named arguments of a call.
pub fn paths_in(call: &PastCall) -> impl Iterator<Item = String> {
    let fields = call.input().as_object().into_iter().flatten();
    let is_path = |key: &str| ["path", "Path", "file", "glob"].iter().any(|it| key.contains(it));
    let paths = fields.filter(move |(key, _)| is_path(key));
    paths.filter_map(|(_, value)| Some(value.as_str()?.replace('\\', "/")))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || path.starts_with("$HOME") || path.get(1..3) == Some(":/")
}

/// Turns the backslashes in a shell line's Windows paths into slashes, since the line is split by
/// the rules of a POSIX shell.
pub fn with_slashes(line: &str) -> Cow<'_, str> {
    if !line.contains('\\') {
        return line.into();
    }
    let is_in_name = |c: char| c.is_alphanumeric() || ".:_".contains(c);
    let mut pieces = line.split('\\');
    let mut changed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_in_path = changed.ends_with(is_in_name) && piece.starts_with(is_in_name);
        changed.push(if is_in_path { '/' } else { '\\' });
        changed.push_str(piece);
    }
    changed.into()
}
