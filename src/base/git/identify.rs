//! Telling this repository from others: by its folders, and by its remote.

use std::path::{Path, PathBuf};

use super::Repo;
use super::command::Git;
use crate::base::Result;

/// A remote's host and path, which are the same over SSH and HTTPS and with any credentials.
#[derive(Debug, Clone)]
pub struct RemoteAddress {
    /// Empty for a remote that is only a path.
    pub host: String,
    /// Such as `:8443`, if it is served on a web port of its own.
    web_port: String,
    path: String,
}

impl RemoteAddress {
    pub fn new(url: &str) -> Self {
        let url = url.trim().trim_end_matches('/').trim_end_matches(".git");
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            // One letter before the colon is a drive.
            None => url
                .split_once(':')
                .filter(|(host, _)| host.len() > 1 && !host.contains('/'))
                .unwrap_or(("", url)),
        };
        let server = authority.rsplit('@').next().unwrap_or_default();
        let (host, port) = server.split_at(server.find(':').unwrap_or(server.len()));
        let web_port = if url.starts_with("http") { port } else { "" };
        Self {
            host: host.to_lowercase(),
            web_port: web_port.into(),
            path: path.trim_matches('/').into(),
        }
    }

    /// Such as `github.com/owner/repo`, unless it is only a path.
    pub fn on_the_web(&self) -> Option<String> {
        (!self.host.is_empty()).then(|| format!("{}{}/{}", self.host, self.web_port, self.path))
    }
}

impl PartialEq for RemoteAddress {
    fn eq(&self, other: &Self) -> bool {
        self.host == other.host && self.path.eq_ignore_ascii_case(&other.path)
    }
}

impl Repo {
    /// The tops of all work trees, deleted ones too, unless something else has taken their place.
    pub fn own_folders(&self) -> Result<Vec<PathBuf>> {
        let listed = self.worktrees()?.into_iter().map(|worktree| worktree.path);
        let others = listed.filter(|it| *it != self.root && (!it.exists() || self.holds(it)));
        Ok(others.chain([self.root.clone()]).collect())
    }

    /// Where `origin` is, since a further remote may be another project's. Without it, all remotes.
    pub fn own_remotes(&self) -> Result<Vec<RemoteAddress>> {
        let list = self.git().args(["remote", "--verbose"]).text()?;
        let remotes: Vec<_> = list.lines().filter_map(|line| line.split_once('\t')).collect();
        let has_origin = remotes.iter().any(|(name, _)| *name == "origin");
        let own = remotes.into_iter().filter(|(name, _)| !has_origin || *name == "origin");
        let urls = own.filter_map(|(_, rest)| rest.rsplit_once(" (").map(|(url, _)| url));
        Ok(urls.map(RemoteAddress::new).collect())
    }

    fn holds(&self, folder: &Path) -> bool {
        let git = Git::apart(folder).args(["rev-parse", "--path-format=absolute"]);
        let theirs = git.arg("--git-common-dir").text().map(PathBuf::from);
        theirs.is_ok_and(|theirs| theirs.canonicalize().ok() == self.common_dir.canonicalize().ok())
    }
}
