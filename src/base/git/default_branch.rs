//! Finding the repository's default branch.

use super::{Oid, Repo};
use crate::base::Result;

const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// A branch that exists here, on a remote, or both.
pub struct DefaultBranch {
    pub name: String,
    /// The tip of the local branch. A CI checkout may have only the remote's.
    pub local: Option<Oid>,
    /// The tip of the remote's branch, as last fetched.
    pub remote: Option<Oid>,
}

/// A local or remote-tracking branch, by its full name.
struct Listed {
    name: String,
    tip: Oid,
    /// The ref that it points at, if it is a symbolic ref. Otherwise this is empty.
    target: String,
}

impl Repo {
    /// Finds the `configured` branch. With none, it finds the remote's default branch, else one
    /// with a usual name, else the only branch there is.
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

    /// Hooks need this list, so it takes a single git process.
    fn list_branches(&self) -> Result<Vec<Listed>> {
        let git = self.git().args(["for-each-ref", "--format=%(refname) %(objectname) %(symref)"]);
        let list = git.args(["refs/heads", "refs/remotes"]).text()?;
        let parse = |line: &str| {
            let mut fields = line.split(' ');
            let mut next = || fields.next().unwrap_or_default().to_owned();
            Ok(Listed { name: next(), tip: next().parse()?, target: next() })
        };
        list.lines().map(parse).collect()
    }
}

fn find(branches: &[Listed], name: &str) -> Option<DefaultBranch> {
    let tip_of = |full_name: String| Some(branches.iter().find(|it| it.name == full_name)?.tip);
    let is_on_any_remote = |branch: &&Listed| {
        let remote_and_name = branch.name.strip_prefix("refs/remotes/");
        remote_and_name.and_then(|it| it.split_once('/')).is_some_and(|(_, it)| it == name)
    };
    let local = tip_of(format!("refs/heads/{name}"));
    let remote = tip_of(format!("refs/remotes/origin/{name}"))
        .or_else(|| Some(branches.iter().find(is_on_any_remote)?.tip));
    local.or(remote).map(|_| DefaultBranch { name: name.to_owned(), local, remote })
}
