//! Tells whether the work tree is still as it was when a role's command ran in it.

use std::path::Path;
use std::time::Duration;

use crate::base::git::{Oid, Repo, Snapshot, Stamp, stamp_of};

/// The state of HEAD and of all files in a work tree at one moment. Git-ignored files and the files
/// of submodules count too, since a command can read them.
pub struct TreeState {
    files: Vec<(String, Stamp)>,
    head: Option<Oid>,
}

/// Returns the work tree's stamp: a short hash that changes when HEAD or any file in the work tree
/// does.
pub fn tree_stamp(repo: &Repo) -> String {
    stamp_or_unique(TreeState::read(repo).as_ref())
}

/// Returns the stamp of a work tree's state. A state that could not be read gets a random stamp,
/// which matches no other.
pub fn stamp_or_unique(tree: Option<&TreeState>) -> String {
    let stamp = tree.map_or_else(|| fastrand::i64(..), |it| stamp_of((&it.files, it.head)));
    format!("{stamp:x}")
}

impl TreeState {
    /// Reads the current state of the work tree. Returns `None` if the files cannot be listed, or
    /// are still being written.
    pub fn read(repo: &Repo) -> Option<Self> {
        let settled = || {
            let mut files = Snapshot::of_work_tree(repo).ok()?.stamps("").ok()?;
            files.sort();
            // A symlink that leads nowhere has no stamp, and nothing to read either.
            let is_there = |path: &str| repo.root().join(path.trim_start_matches('/')).exists();
            let is_unsettled = files.iter().any(|(path, stamp)| stamp.is_none() && is_there(path));
            (!is_unsettled).then_some(Self { files, head: repo.resolve("HEAD").ok()? })
        };
        // A file that was only just written has no stamp yet, so the tree is looked at once more.
        settled().or_else(|| {
            std::thread::sleep(Duration::from_millis(30));
            settled()
        })
    }

    /// Returns a hash of the work tree's current state if only git-ignored files have changed since
    /// this state was read. Those files are taken to be the output of a command that has just run.
    pub fn stamp_with_output(&self, repo: &Repo) -> Option<String> {
        let now =
            Self::read(repo).filter(|now| now.head == self.head && now.files != self.files)?;
        let unignored = repo.unignored_files().ok()?;
        // Git lists a submodule or a nested repository in place of its files.
        let is_unignored = |(path, _): &&(String, Stamp)| {
            let places = Path::new(path.trim_start_matches('/')).ancestors();
            let mut places = places.filter_map(Path::to_str);
            places.any(|it| unignored.contains(it) || unignored.contains(&format!("{it}/")))
        };
        let sources_before = self.files.iter().filter(is_unignored);
        let are_same = sources_before.eq(now.files.iter().filter(is_unignored));
        are_same.then(|| stamp_or_unique(Some(&now)))
    }
}
