//! Finds what would make git refuse to fast-forward a branch, without changing anything.

use std::collections::BTreeSet;

use crate::base::Result;
use crate::base::git::Repo;
use crate::base::git::command::Git;

/// The unfinished work that keeps a branch from being fast-forwarded.
#[derive(Default)]
pub struct Obstacles {
    /// The name of a git operation that is under way on the branch, such as "merge".
    pub operation: Option<&'static str>,
    /// The files that a fast-forward may not overwrite, since their content is not committed.
    pub uncommitted: BTreeSet<String>,
}

impl Repo {
    /// Finds the obstacles to a fast-forward of `branch`, a full ref name, that changes `paths`.
    pub fn obstacles_to_fast_forward(
        &self,
        branch: &str,
        paths: &BTreeSet<&str>,
    ) -> Result<Obstacles> {
        if paths.is_empty() {
            return Ok(Obstacles::default());
        }
        let Some(folder) = self.checkout_of(branch)? else {
            let operation = self.is_being_rebased(branch).then_some("rebase");
            return Ok(Obstacles { operation, ..Obstacles::default() });
        };
        let git = || Git::in_other_work_tree(&folder);
        let mut obstacles = Obstacles::default();
        for (head, operation) in [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick")] {
            if git().args(["rev-parse", "--verify", "--quiet", head]).text_if_yes()?.is_some() {
                obstacles.operation = Some(operation);
            }
        }
        let status = git()
            .args(["--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "-z"])
            .args(["--no-renames", "--untracked-files=all", "--ignored", "--"])
            .args(paths)
            .text()?;
        // Git writes a file again that was only deleted from the work tree.
        let rows = status.split('\0').filter(|row| !row.starts_with(" D"));
        obstacles.uncommitted.extend(rows.filter_map(|row| row.get(3..)).map(str::to_owned));
        Ok(obstacles)
    }
}
