//! Lists the folders and remote addresses by which this repository can be told from others.

use std::path::{Path, PathBuf};

use super::Repo;
use super::command::Git;
use crate::base::Result;

/// A remote's host and path, which are the same over SSH and HTTPS and with any credentials.
#[derive(Debug, Clone)]
pub struct RemoteAddress {
    /// The host name of a git remote's URL, in lower case. It is empty for a remote that is a local
    /// path.
    pub host: String,
    /// The scheme of a git remote's URL, such as `https`. It is `ssh` for `host:path`, and empty
    /// for a local path.
    pub scheme: String,
    /// The host name as the URL spells it, which may be an alias in the SSH settings.
    pub spelled_host: String,
    /// The port with its colon, such as `:8443`. It is empty if the URL names no port.
    pub port: String,
    pub path: String,
}

impl RemoteAddress {
    pub fn new(url: &str) -> Self {
        let url = url.trim().trim_end_matches('/').trim_end_matches(".git");
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            // A single letter before the colon is a Windows drive, not a host.
            None => url
                .split_once(':')
                .filter(|(host, _)| host.len() > 1 && !host.contains('/'))
                .unwrap_or(("", url)),
        };
        let server = authority.rsplit('@').next().unwrap_or_default();
        let (host, port) = server.split_at(server.find(':').unwrap_or(server.len()));
        let implied_scheme = if host.is_empty() { "" } else { "ssh" };
        Self {
            host: host.to_lowercase(),
            scheme: url.split_once("://").map_or(implied_scheme, |(it, _)| it).to_lowercase(),
            spelled_host: host.into(),
            port: port.into(),
            path: path.trim_matches('/').into(),
        }
    }
}

impl PartialEq for RemoteAddress {
    fn eq(&self, other: &Self) -> bool {
        self.host == other.host && self.path.eq_ignore_ascii_case(&other.path)
    }
}

impl Repo {
    /// Lists the root folders of all this repository's work trees. Deleted work trees are included,
    /// unless something else now exists at their path.
    pub fn own_folders(&self) -> Result<Vec<PathBuf>> {
        let listed = self.worktrees()?.into_iter().map(|worktree| worktree.path);
        let others =
            listed.filter(|it| *it != self.root && (!it.exists() || self.contains_folder(it)));
        Ok(others.chain([self.root.clone()]).collect())
    }

    /// Returns the address of `origin`, or of all remotes if there is no `origin`. Other remotes
    /// are normally left out because they may belong to another project.
    pub fn own_remotes(&self) -> Result<Vec<RemoteAddress>> {
        let list = self.git().args(["remote", "--verbose"]).text()?;
        let remotes: Vec<_> = list.lines().filter_map(|line| line.split_once('\t')).collect();
        let has_origin = remotes.iter().any(|(name, _)| *name == "origin");
        let own = remotes.into_iter().filter(|(name, _)| !has_origin || *name == "origin");
        let urls = own.filter_map(|(_, rest)| rest.rsplit_once(" (").map(|(url, _)| url));
        Ok(urls.map(RemoteAddress::new).collect())
    }

    /// Returns whether `folder` is in one of this repository's work trees.
    fn contains_folder(&self, folder: &Path) -> bool {
        let git = Git::in_other_work_tree(folder).args(["rev-parse", "--path-format=absolute"]);
        let theirs = git.arg("--git-common-dir").text().map(PathBuf::from);
        theirs.is_ok_and(|theirs| theirs.canonicalize().ok() == self.common_dir.canonicalize().ok())
    }
}
