//! Fetches from and pushes to a remote, with the user's own credentials, transports and hooks.

use std::collections::BTreeMap;

use super::command::Git;
use super::pack::retry_after_repack;
use super::{Move, Oid, Repo};
use crate::base::{Error, Result, files};

#[derive(Debug, Clone)]
pub struct Remote {
    pub name: String,
    /// The URLs that a push to this remote goes to. Git allows more than one.
    pub urls: Vec<String>,
}

impl Repo {
    /// Finds the remote called `name`. Without a name, it finds the only remote, or else `origin`,
    /// and returns `None` if the repository has no remotes.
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

    /// Asks a remote which commit one of its refs points at now.
    pub fn remote_tip(&self, remote: &Remote, name: &str) -> Result<Option<Oid>> {
        Ok(self.remote_refs(remote, &[name])?.remove(name))
    }

    /// Asks a remote for its refs that have these names or match these globs.
    pub fn remote_refs(&self, remote: &Remote, names: &[&str]) -> Result<BTreeMap<String, Oid>> {
        let list = self.git().args(["ls-remote", "--", &remote.name]).args(names).text()?;
        let rows = list.lines().filter_map(|line| line.split_once('\t'));
        rows.map(|(id, name)| Ok((name.to_owned(), id.parse()?))).collect()
    }

    /// Fetches one ref with all its objects, also in a partial clone, and sets only the ref `into`.
    pub fn fetch(&self, remote: &Remote, name: &str, into: &str) -> Result<()> {
        let refspec = format!("+{name}:{into}");
        retry_after_repack(|| self.unfiltered_fetch().args(["--", &remote.name, &refspec]).run())
    }

    /// Fetches the objects of these refs from a remote, without moving any local ref.
    pub fn fetch_objects(&self, remote: &Remote, names: &[&str]) -> Result<()> {
        let git = || self.unfiltered_fetch().args(["--stdin", "--", &remote.name]);
        retry_after_repack(|| git().input(names.join("\n") + "\n").run())
    }

    /// Starts a fetch that gets every object, also in a partial clone.
    fn unfiltered_fetch(&self) -> Git {
        self.quiet_fetch().arg("--no-filter")
    }

    /// Starts a fetch that touches no ref but those that it is given.
    fn quiet_fetch(&self) -> Git {
        self.git()
            .args(["-c", "core.logAllRefUpdates=false"])
            .args(["fetch", "--quiet", "--no-tags", "--no-prune", "--refmap="])
            .args(["--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"])
    }

    /// Returns the current tips of a remote's `HEAD` and of its branches with these names. A tip
    /// that this clone lacks is fetched into `refs/penta/default`, so none of the user's branches
    /// moves.
    pub fn fetch_default_branch(&self, remote: &Remote, names: &[&str]) -> Result<Vec<Oid>> {
        let branches = names.iter().map(|name| format!("refs/heads/{name}"));
        let wanted: Vec<_> = branches.chain(["HEAD".to_owned()]).collect();
        let listed =
            self.remote_refs(remote, &Vec::from_iter(wanted.iter().map(String::as_str)))?;
        let mut tips = Vec::new();
        for (name, mut tip) in listed.into_iter().filter(|(name, _)| wanted.contains(name)) {
            if !self.has_commit(tip) {
                let into = format!("refs/penta/default/{}/{name}", remote.name);
                let fetch = || {
                    let git = self.quiet_fetch().args(self.is_shallow().then_some("--depth=1"));
                    git.args(["--", &remote.name, &format!("+{name}:{into}")]).run()
                };
                self.clearing_stale_lock(&into, || retry_after_repack(fetch))?;
                // The branch may have moved since it was listed.
                tip = self.resolve(&into)?.unwrap_or(tip);
            }
            if !tips.contains(&tip) {
                tips.push(tip);
            }
        }
        Ok(tips)
    }

    /// Updates and prunes the remote-tracking branches that have these names or match these globs.
    pub fn fetch_branches(&self, remote: &Remote, names: &[&str]) -> Result<()> {
        let refspec = |name| format!("+refs/heads/{name}:refs/remotes/{}/{name}", remote.name);
        retry_after_repack(|| {
            self.git()
                .args(["-c", "fetch.pruneTags=false", "fetch", "--quiet", "--no-tags", "--prune"])
                .args(["--no-write-fetch-head", "--no-recurse-submodules", "--", &remote.name])
                .args(names.iter().map(refspec))
                .run()
        })
    }

    /// Returns the tip of a remote branch as recorded in `FETCH_HEAD`, if the last fetch or pull
    /// included that branch.
    pub fn last_fetched(&self, branch: &str) -> Result<Option<Oid>> {
        let list = files::read(&self.git_dir.join("FETCH_HEAD"))?.unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let label = format!("\tbranch '{branch}' of ");
        let id = list
            .lines()
            .find(|line| line.contains(&label))
            .and_then(|line| line.split('\t').next()?.parse().ok());
        Ok(id.filter(|&id| self.has_commit(id)))
    }

    /// Sets a ref on the remote, provided that it is still at `old` there.
    pub fn push(&self, remote: &Remote, name: &str, old: Option<Oid>, new: Oid) -> Result<()> {
        self.push_with(remote, &[Move { name, old, new }], &[])
    }

    /// Moves several refs on a remote atomically: all of them move, or none does.
    pub fn push_atomically(&self, remote: &Remote, moves: &[Move<'_>]) -> Result<()> {
        self.push_with(remote, moves, &["--atomic"])
    }

    /// Pushes a ref without running the pre-push hook. Use it only for refs that hold no code,
    /// since code is what that hook is meant to check.
    pub fn push_without_hook(&self, remote: &Remote, change: Move<'_>) -> Result<()> {
        self.push_with(remote, &[change], &["--no-verify"])
    }

    /// Deletes refs on a remote, each provided that it is still at the given commit. The pre-push
    /// hook is skipped, so use it only for refs that hold no code.
    pub fn delete_remote_refs(&self, remote: &Remote, refs: &[(&str, Oid)]) -> Result<()> {
        self.git()
            .args(["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--no-verify"])
            .args(refs.iter().map(|(name, old)| format!("--force-with-lease={name}:{old}")))
            .args(["--", &remote.name])
            .args(refs.iter().map(|(name, _)| format!(":{name}")))
            .run()
    }

    fn push_with(&self, remote: &Remote, moves: &[Move<'_>], options: &[&str]) -> Result<()> {
        let lease = |Move { name, old, .. }: &Move<'_>| {
            format!("--force-with-lease={name}:{}", old.map(String::from).unwrap_or_default())
        };
        self.git()
            .args(["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"])
            .args(options)
            .args(moves.iter().map(lease))
            .args(["--", &remote.name])
            .args(moves.iter().map(|it| format!("{}:{}", it.new, it.name)))
            .run()
    }
}
