//! Works out what the next commit changes, and which files those changes can affect.

use std::collections::BTreeSet;

use super::subject::Subject;
use crate::base::git::{Mode, Snapshot};
use crate::hosts::loaded::{self, is_markdown};
use crate::store::config;

/// The changes that are staged for the next commit.
pub struct Staged {
    /// The paths that the commit adds, changes or removes, and the symlinks that lead to those
    /// paths.
    pub paths: BTreeSet<String>,
    /// The paths in the index or in the commit that could be files that a host loads.
    pub candidates: BTreeSet<String>,
    removes_a_file: bool,
    changes_a_symlink: bool,
    changes_markdown: bool,
}

impl Staged {
    /// Summarises the next commit from the two snapshots that [`Snapshot::of_staged`] returns.
    pub fn of(changes: &Snapshot<'_>, documents: &Snapshot<'_>) -> Self {
        let mut paths: BTreeSet<_> = changes.listed().map(|(path, _)| path.to_owned()).collect();
        let is_symlink = |mode| mode == Some(Mode::Symlink);
        let symlinks = documents.listed().filter(|(_, mode)| is_symlink(*mode));
        let lead_to_a_change: Vec<_> = symlinks
            .filter(|(link, _)| documents.resolve(link).is_ok_and(|real| paths.contains(&real)))
            .map(|(link, _)| link.to_owned())
            .collect();
        paths.extend(lead_to_a_change);
        Self {
            candidates: documents.listed().map(|(path, _)| path.to_owned()).collect(),
            removes_a_file: changes.listed().any(|(_, mode)| mode.is_none()),
            changes_a_symlink: changes.listed().any(|(_, mode)| is_symlink(mode)),
            changes_markdown: paths.iter().any(|path| is_markdown(path)),
            paths,
        }
    }

    /// Tells whether the commit only adds or edits files that are not Markdown, and that no host
    /// loads. It needs neither HEAD nor the settings, so an ordinary commit stays quick.
    pub fn is_only_source(&self, documents: &Snapshot<'_>) -> bool {
        !self.can_break_links()
            && !self.changes_markdown
            && !loaded::loads_any(documents, &self.candidates, &self.paths)
    }

    /// Tells whether the staged changes can break a link, because they remove a file or change a
    /// symlink.
    pub fn can_break_links(&self) -> bool {
        self.removes_a_file || self.changes_a_symlink
    }

    /// Tells whether the staged changes can cause a new diagnostic in a file, from those rules of
    /// `penta check` that read one file at a time.
    pub fn affects(&self, subject: &Subject) -> bool {
        let may_be_newly_loaded = subject.role.is_free_form();
        self.paths.contains(&subject.path)
            || self.paths.contains(config::PATH)
            || self.changes_a_symlink
            || (self.changes_markdown && may_be_newly_loaded)
    }
}
