//! Turns the folders in which agents ran commands into folders of the project.
//!
//! A run does not record where its checkout was, and every clone and worktree has another path. So
//! an absolute path is matched with the relative paths that the history's commands name.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::ROOT;
use crate::base::trace::action::Style;
use crate::learning::topics::History;

/// The most segments at the end of an absolute working folder that are compared with the project's
/// relative paths, to tell which of its folders that is.
const MAX_DEPTH: usize = 3;

/// The folders of a project, which are collected when they are first needed.
pub struct Folders<'h> {
    history: &'h History,
    relative: OnceLock<HashSet<&'h str>>,
}

impl<'h> Folders<'h> {
    pub fn new(history: &'h History) -> Self {
        Self { history, relative: OnceLock::new() }
    }

    /// Returns a folder's path from the root of the repository, or [`ROOT`]. Returns `None` for a
    /// folder that is not the project's, or that depends on where the shell was.
    pub fn in_project(&self, folder: &str) -> Option<String> {
        let folder = folder.replace('\\', "/");
        let folder = folder.trim_start_matches("./").trim_end_matches('/');
        if folder.contains("--show-toplevel") || folder.split('/').all(|it| it == "..") {
            return Some(ROOT.into());
        }
        if is_temporary(folder) || folder.contains(['$', '*']) || folder.starts_with(['-', '.']) {
            return None;
        }
        if !is_absolute(folder) {
            return Some(folder.to_owned()).filter(|it| !it.is_empty());
        }
        let known = self.relative.get_or_init(|| self.collect());
        let ends = folder.rmatch_indices('/').take(MAX_DEPTH).map(|(at, _)| &folder[at + 1..]);
        Some(ends.filter(|end| known.contains(end)).last().unwrap_or(ROOT).to_owned())
    }

    /// Lists the folders of the relative paths in the history's shell commands.
    fn collect(&self) -> HashSet<&'h str> {
        let calls = self.history.runs.iter().flat_map(|run| &run.calls);
        let mut known = HashSet::new();
        for action in calls.map(|it| &it.action).filter(|it| it.style == Style::Shell) {
            known.extend(action.folder.as_deref().filter(|it| !is_absolute(it)));
            for path in action.operands.iter().filter(|it| !is_absolute(it)) {
                let path = path.trim_start_matches("./");
                known.extend(path.match_indices('/').take(MAX_DEPTH).map(|(at, _)| &path[..at]));
            }
        }
        known
    }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || path.as_bytes().get(1) == Some(&b':')
}

/// Tells whether a path lies in the system's folder for temporary files.
pub fn is_temporary(path: &str) -> bool {
    let starts =
        ["/tmp", "/private/", "/var/folders", "/var/tmp", "$TMPDIR", "${TMPDIR", "$(mktemp"];
    starts.iter().any(|it| path.starts_with(it))
}
