//! The default branch, which review branches start from and land on.

use super::branch::full_name;
use crate::config::Config;
use crate::git::{Oid, Remote, Repo, Snapshot};
use crate::kit::{Error, Result};
use crate::project::Project;

const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

#[derive(Debug, Clone)]
pub struct Base {
    pub name: String,
    /// The local branch. A CI checkout may have only the remote's.
    pub local: Option<Oid>,
    /// The remote's branch, as last fetched.
    pub remote: Option<Oid>,
    /// The commit to build on.
    pub tip: Oid,
}

impl Base {
    pub fn find(project: &Project) -> Result<Self> {
        Self::look_up(&project.repo, &project.config)?.ok_or_else(|| {
            match &project.config.review.base {
                Some(name) => {
                    Error::new(format!("there is no branch `{name}` to start a review from"))
                        .hint("create or fetch it, or correct `review.base` in .penta/config.md")
                }
                None => Error::new("there is no default branch to start a review from")
                    .hint("make a first commit or fetch that branch, or set `review.base` in .penta/config.md"),
            }
        })
    }

    /// The configured branch; else the remote's default; else one of the usual names; else the
    /// only branch there is.
    pub fn look_up(repo: &Repo, config: &Config) -> Result<Option<Self>> {
        let refs = repo.refs(&["refs/heads", "refs/remotes"])?;
        let tip_of =
            |name: String| refs.iter().find(|(full, _)| *full == name).map(|(_, tip)| *tip);
        let on_a_remote = |name: &str| {
            let is_it = |full: &str| {
                full.strip_prefix("refs/remotes/")
                    .and_then(|it| it.split_once('/'))
                    .is_some_and(|it| it.1 == name)
            };
            tip_of(format!("refs/remotes/origin/{name}"))
                .or(refs.iter().find(|it| is_it(&it.0)).map(|it| it.1))
        };
        let named = |name: &str| {
            let (local, remote) = (tip_of(full_name(name)), on_a_remote(name));
            Some(Self { name: name.to_owned(), local, remote, tip: local.or(remote)? })
        };
        if let Some(name) = &config.review.base {
            return Ok(named(name));
        }
        let remote_default = repo.symbolic_target("refs/remotes/origin/HEAD")?;
        let remote_default =
            remote_default.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let own: Vec<_> = refs
            .iter()
            .filter_map(|(name, _)| name.strip_prefix("refs/heads/"))
            .filter(|name| !name.starts_with("penta/"))
            .collect();
        let only = own.first().copied().filter(|_| own.len() == 1);
        if let Some(base) = remote_default.into_iter().chain(USUAL_NAMES).find_map(named) {
            return Ok(Some(base));
        }
        // A clone of one branch says nothing about which is the default.
        let is_single =
            repo.setting("remote.origin.fetch")?.is_some_and(|refspec| !refspec.contains('*'));
        let configured = repo.setting("init.defaultBranch")?;
        Ok(only.filter(|_| !is_single).into_iter().chain(configured.as_deref()).find_map(named))
    }

    /// The remote's branch instead, if that has everything the local one does.
    pub fn latest(self, repo: &Repo) -> Result<Self> {
        match self.remote {
            Some(tip) if repo.is_ancestor(self.tip, tip)? => Ok(Self { tip, ..self }),
            _ => Ok(self),
        }
    }

    /// Says so if the remote's branch, as last fetched, has moved past the local one.
    pub fn staleness(&self, repo: &Repo) -> Result<Option<Error>> {
        let name = &self.name;
        Ok((self.clone().latest(repo)?.tip != self.tip).then(|| {
            Error::new(format!("{name} is behind the remote's, so penta may miss what was merged"))
                .hint(format!("run `git pull` on {name}"))
        }))
    }

    pub fn warn_if_stale(&self, project: &Project) -> Result<()> {
        self.staleness(&project.repo).map(|it| it.into_iter().for_each(|it| project.warn(it)))
    }

    /// The branch as it is on a remote right now. The remote's review branches are fetched with it.
    pub fn fetched_from(project: &Project, remote: &Remote) -> Result<Self> {
        let (repo, base) = (&project.repo, Self::find(project)?);
        if repo.remote_tip(remote, &full_name(&base.name))?.is_none() {
            let error = Error::new(format!(
                "{} has no branch {} to propose changes to",
                remote.name, base.name
            ));
            return Err(error.hint("push it first"));
        }
        repo.fetch_branches(remote, &[&base.name, "penta/*"])?;
        let fetched = repo.resolve(&format!("refs/remotes/{}/{}", remote.name, base.name))?;
        Ok(Self { remote: fetched, tip: fetched.unwrap_or(base.tip), ..base })
    }

    /// The branch's tip here, on every remote, and in the last fetch, which may have been from a URL.
    pub fn every_copy(&self, repo: &Repo) -> Result<Vec<Oid>> {
        let on_remotes =
            repo.refs(&[&format!("refs/remotes/*/{}", self.name)])?.into_iter().map(|(_, tip)| tip);
        Ok(self.local.into_iter().chain(on_remotes).chain(repo.last_fetched(&self.name)?).collect())
    }

    pub fn files<'r>(&self, repo: &'r Repo) -> Result<Snapshot<'r>> {
        Snapshot::of_commit(repo, Some(self.tip))
    }
}
