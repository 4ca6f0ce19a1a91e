//! Finds the repository's default branch.

use super::{Oid, Repo};
use crate::base::Result;

const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// The repository's default branch, which may exist locally, on a remote, or both.
pub struct DefaultBranch {
    pub name: String,
    /// The tip of the local branch. A CI checkout may have no local branch.
    pub local: Option<Oid>,
    /// The tip of the remote's branch, as last fetched.
    pub remote: Option<Oid>,
}

/// A local or remote-tracking branch as `git for-each-ref` lists it, with its full ref name.
struct BranchRef {
    name: String,
    tip: Oid,
    /// The ref that a symbolic ref points at. It is empty for an ordinary branch.
    target: String,
}

impl Repo {
    /// Finds the default branch, which is the `configured` one if a name is given. Otherwise it is
    /// the first that exists of: the remote's default branch, `main`, `master`, `trunk`, the only
    /// local branch, and the branch named by `init.defaultBranch`.
    pub fn default_branch(&self, configured: Option<&str>) -> Result<Option<DefaultBranch>> {
        let branches = self.list_branches()?;
        let named = |name: &str| find(&branches, name);
        if let Some(name) = configured {
            return Ok(named(name));
        }
        let remote_default = branches
            .iter()
            .find(|branch| branch.name == "refs/remotes/origin/HEAD")
            .and_then(|head| head.target.strip_prefix("refs/remotes/origin/"));
        if let Some(branch) = remote_default.into_iter().chain(USUAL_NAMES).find_map(named) {
            return Ok(Some(branch));
        }

        let own: Vec<_> = branches
            .iter()
            .filter_map(|branch| branch.name.strip_prefix("refs/heads/"))
            .filter(|name| !name.starts_with("penta/"))
            .collect();
        // A clone of one branch says nothing about which is the default.
        let is_single_branch_clone =
            self.setting("remote.origin.fetch")?.is_some_and(|refspec| !refspec.contains('*'));
        let only = own.first().copied().filter(|_| own.len() == 1 && !is_single_branch_clone);
        let for_new_repositories = self.setting("init.defaultBranch")?;
        Ok(only.into_iter().chain(for_new_repositories.as_deref()).find_map(named))
    }

    /// Lists all local and remote-tracking branches. Hooks need this list and must be fast, so it
    /// takes a single git process.
    fn list_branches(&self) -> Result<Vec<BranchRef>> {
        let git = self.git().args(["for-each-ref", "--format=%(refname) %(objectname) %(symref)"]);
        let list = git.args(["refs/heads", "refs/remotes"]).text()?;
        let parse = |line: &str| {
            let mut fields = line.split(' ');
            let mut next = || fields.next().unwrap_or_default().to_owned();
            Ok(BranchRef { name: next(), tip: next().parse()?, target: next() })
        };
        list.lines().map(parse).collect()
    }
}

fn find(branches: &[BranchRef], name: &str) -> Option<DefaultBranch> {
    let tip_of = |full_name: String| Some(branches.iter().find(|it| it.name == full_name)?.tip);
    let is_on_any_remote = |branch: &&BranchRef| {
        let remote_and_name = branch.name.strip_prefix("refs/remotes/");
        let remote_and_name = remote_and_name.and_then(|rest| rest.split_once('/'));
        remote_and_name.is_some_and(|(_remote, branch_name)| branch_name == name)
    };
    let local = tip_of(format!("refs/heads/{name}"));
    let remote = tip_of(format!("refs/remotes/origin/{name}"))
        .or_else(|| Some(branches.iter().find(is_on_any_remote)?.tip));
    let exists = local.is_some() || remote.is_some();
    exists.then(|| DefaultBranch { name: name.to_owned(), local, remote })
}
