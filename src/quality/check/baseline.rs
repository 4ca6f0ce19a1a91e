//! What a change is measured against.

use crate::base::git::{Oid, Repo, Snapshot};
use crate::base::{Error, Result};
use crate::store::config::Config;
use crate::store::review::Base;

/// The change that is being checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// The work tree against HEAD. Unlike the others, this also audits what has not changed.
    Uncommitted,
    /// The index against HEAD.
    Staged,
    /// The work tree against the branch or commit that it is to be merged into.
    Since(String),
}

pub struct Baseline<'r> {
    /// The files before the change. Its settings are the bar that the change is held to.
    pub files: Snapshot<'r>,
    pub commit: Option<Oid>,
    /// With [`Change::Since`]: where the change left the base, if this clone has enough history.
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
                (Some(base), head.map(|head| repo.merge_base(base, head)).transpose()?.flatten())
            }
        };
        Ok(Self { files: Snapshot::of_commit(repo, commit)?, commit, fork, change: change.clone() })
    }

    /// Reads the files that the change started from, without what its base has gained since.
    pub fn start<'a>(&self, repo: &'a Repo) -> Result<Snapshot<'a>> {
        Snapshot::of_commit(repo, self.fork.or(self.commit))
    }

    /// Other commits whose content is not this change's doing: where it left its base, or the
    /// default branch, from which a merge may be bringing things in.
    pub fn inherited(&self, repo: &Repo, config: &Config) -> Result<Vec<Oid>> {
        Ok(match self.change {
            Change::Since(_) => self.fork.into_iter().collect(),
            _ => {
                Base::look_up(repo, config)?.map_or(Ok(Vec::new()), |base| base.every_copy(repo))?
            }
        })
    }
}
