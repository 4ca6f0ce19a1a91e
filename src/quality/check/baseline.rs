//! Finds the commit against which `penta check` measures a change.

use crate::base::git::{Oid, Repo, Snapshot};
use crate::base::{Error, Result};
use crate::store::config::Config;
use crate::store::review::Base;

/// Which change `penta check` looks at: the uncommitted edits, the staged edits, or everything
/// since a base commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// The work tree is compared with HEAD. Only this kind of check also verifies the stages of
    /// agents whose stage has not changed.
    Uncommitted,
    /// The index is compared with HEAD, as the pre-commit hook does.
    Staged,
    /// The work tree is compared with the named branch or commit, into which it is to be merged.
    Since(String),
}

/// The state of the repository before the change that is being checked.
pub struct Baseline<'r> {
    /// The files before the change. The change is held to the settings in these files.
    pub files: Snapshot<'r>,
    pub commit: Option<Oid>,
    /// The merge base of the checked change and the branch that it is to be merged into. It is set
    /// only for [`Change::Since`], and only if this clone has enough history.
    fork: Option<Oid>,
    pub change: Change,
}

impl<'r> Baseline<'r> {
    pub fn of(repo: &'r Repo, change: &Change) -> Result<Self> {
        let head = repo.resolve("HEAD")?;
        let (commit, fork) = match change {
            Change::Uncommitted | Change::Staged => (head, None),
            Change::Since(name) => {
                let base = repo.resolve(name)?.ok_or_else(|| {
                    Error::new(format!("there is no commit `{name}` to compare with"))
                        .hint("fetch it first; CI checkouts often hold only one branch")
                })?;
                let fork = match head {
                    Some(head) => repo.merge_base(base, head)?,
                    None => None,
                };
                (Some(base), fork)
            }
        };
        Ok(Self { files: Snapshot::of_commit(repo, commit)?, commit, fork, change: change.clone() })
    }

    /// Reads the files as they were when the checked change began, without the commits that its
    /// base branch has gained since.
    pub fn start<'a>(&self, repo: &'a Repo) -> Result<Snapshot<'a>> {
        Snapshot::of_commit(repo, self.fork.or(self.commit))
    }

    /// Lists the commits whose content `penta check` does not blame on the change that it checks.
    /// With `--base` that is the merge base. Otherwise it is the default branch, from which a merge
    /// may bring in content.
    pub fn inherited(&self, repo: &Repo, config: &Config) -> Result<Vec<Oid>> {
        if let Change::Since(_) = self.change {
            return Ok(self.fork.into_iter().collect());
        }
        match Base::look_up(repo, config)? {
            Some(base) => base.every_copy(repo),
            None => Ok(Vec::new()),
        }
    }
}
