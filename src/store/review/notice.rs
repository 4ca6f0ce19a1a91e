//! Names the review branches that wait, quickly enough for a hook.
//!
//! Telling whether a fetched branch is still open takes several git commands. So the background
//! process records which ones are, and a hook only checks that they are still there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Base, teammates};
use crate::base::git::Repo;
use crate::base::{Result, files};

/// Names the local review branches, and the teammates' that were last recorded as open.
pub fn waiting_branches(repo: &Repo) -> Result<BTreeSet<String>> {
    let open = read(repo);
    let mut names = BTreeSet::new();
    for (full_name, _) in repo.refs(&["refs/heads/penta/", "refs/remotes/*/penta/**"])? {
        let local = full_name.strip_prefix("refs/heads/");
        let fetched = || full_name.splitn(4, '/').last().filter(|name| open.contains(*name));
        names.extend(local.or_else(fetched).map(str::to_owned));
    }
    Ok(names)
}

/// Saves the names of the teammates' review branches that await review now, so that a hook can list
/// them quickly.
pub fn update(repo: &Repo, base: &Base) -> Result<()> {
    let fetched = teammates::with_local(repo, base)?.into_iter().filter(|it| it.remote.is_some());
    let open: BTreeSet<_> = fetched.map(|branch| branch.name).collect();
    if open == read(repo) { Ok(()) } else { files::replace_json(&path(repo), &open) }
}

/// Removes a review branch from the saved list of teammates' open branches, once it has been
/// accepted or dropped in this clone.
pub(super) fn forget(repo: &Repo, name: &str) -> Result<()> {
    let mut open = read(repo);
    if open.remove(name) { files::replace_json(&path(repo), &open) } else { Ok(()) }
}

/// Reads the saved names of the teammates' open review branches. A damaged file counts as empty,
/// until the next update replaces it.
fn read(repo: &Repo) -> BTreeSet<String> {
    files::read_json(&path(repo)).ok().flatten().unwrap_or_default()
}

fn path(repo: &Repo) -> PathBuf {
    repo.local_dir().join("teammates-branches.json")
}
