//! Talking to a remote, with the user's own credentials, transports and hooks.

use super::{Oid, Repo};
use crate::kit::{Error, Result, files};

#[derive(Debug, Clone)]
pub struct Remote {
    pub name: String,
    /// Where a push goes: one address, or several.
    pub urls: Vec<String>,
}

impl Repo {
    /// The remote called `name`; by default `origin`, or else the only one. `None` if there is none.
    pub fn remote(&self, name: Option<&str>) -> Result<Option<Remote>> {
        let list = self.git().arg("remote").text()?;
        let known: Vec<_> = list.lines().collect();
        let name = match (name, &known[..]) {
            (None, []) => return Ok(None),
            (None, [only]) => only,
            (name, _) => name.unwrap_or("origin"),
        };
        if !known.contains(&name) {
            return Err(Error::new(format!("there is no remote `{name}`"))
                .hint("name one that `git remote` lists"));
        }
        let urls = self.git().args(["remote", "get-url", "--push", "--all", "--", name]).text()?;
        Ok(Some(Remote { name: name.to_owned(), urls: urls.lines().map(str::to_owned).collect() }))
    }

    /// What a ref holds on the remote right now.
    pub fn remote_tip(&self, remote: &Remote, name: &str) -> Result<Option<Oid>> {
        let list = self.git().args(["ls-remote", "--", &remote.name, name]).text()?;
        let found = list
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .find(|(_, listed)| *listed == name);
        found.map(|(id, _)| id.parse()).transpose()
    }

    /// Fetches one ref with all its objects, also in a partial clone, and touches no other ref.
    pub fn fetch(&self, remote: &Remote, name: &str, into: &str) -> Result<()> {
        self.git()
            .args(["-c", "core.logAllRefUpdates=false"])
            .args(["fetch", "--quiet", "--no-tags", "--no-filter", "--no-prune", "--refmap="])
            .args(["--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"])
            .args(["--", &remote.name, &format!("+{name}:{into}")])
            .run()
    }

    /// Brings up to date, and prunes, the remote-tracking branches with these names or globs.
    pub fn fetch_branches(&self, remote: &Remote, names: &[&str]) -> Result<()> {
        self.git()
            .args(["-c", "fetch.pruneTags=false", "fetch", "--quiet", "--no-tags", "--prune"])
            .args(["--no-write-fetch-head", "--no-recurse-submodules", "--", &remote.name])
            .args(
                names
                    .iter()
                    .map(|name| format!("+refs/heads/{name}:refs/remotes/{}/{name}", remote.name)),
            )
            .run()
    }

    /// A branch's tip, if the last fetch or pull brought a branch of that name.
    pub fn last_fetched(&self, branch: &str) -> Result<Option<Oid>> {
        let list = files::read(&self.git_dir.join("FETCH_HEAD"))?.unwrap_or_default();
        let (list, label) = (String::from_utf8_lossy(&list), format!("\tbranch '{branch}' of "));
        let id = list
            .lines()
            .find(|line| line.contains(&label))
            .and_then(|line| line.split('\t').next()?.parse().ok());
        Ok(id.filter(|&id| self.has_commit(id)))
    }

    /// Sets a ref on the remote, provided that it is still at `old` there.
    pub fn push(&self, remote: &Remote, name: &str, old: Option<Oid>, new: Oid) -> Result<()> {
        self.git()
            .args(["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"])
            .arg(format!("--force-with-lease={name}:{}", old.map(String::from).unwrap_or_default()))
            .args(["--", &remote.name, &format!("{new}:{name}")])
            .run()
    }
}
