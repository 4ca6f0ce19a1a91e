//! Finds the default branch, which review branches start from and land on.

use crate::base::git::{Oid, Remote, Repo, Snapshot};
use crate::base::{Error, Result};
use crate::store::config::Config;
use crate::store::project::Project;

/// The repository's default branch, both locally and as last fetched.
#[derive(Debug, Clone)]
pub struct Base {
    pub name: String,
    /// The tip of the local default branch, or `None` if only the remote's exists, as in some CI
    /// checkouts.
    pub local: Option<Oid>,
    /// The tip of the remote's default branch as last fetched, or `None` if there is no such
    /// branch.
    pub remote: Option<Oid>,
    /// The commit that review branches are built on.
    pub tip: Oid,
}

/// Returns the ref of the local branch with the given name.
pub fn full_name(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

impl Base {
    /// Finds the default branch, or fails with advice if the repository has none.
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

    /// Finds the branch that `review.base` names, or else the repository's default branch.
    pub fn look_up(repo: &Repo, config: &Config) -> Result<Option<Self>> {
        let branch = repo.default_branch(config.review.base.as_deref())?;
        Ok(branch.and_then(|it| {
            let tip = it.local.or(it.remote)?;
            Some(Self { name: it.name, local: it.local, remote: it.remote, tip })
        }))
    }

    /// Chooses the remote's default branch as the commit that review branches are built on, if it
    /// has every commit of the local one.
    pub fn latest(self, repo: &Repo) -> Result<Self> {
        match self.remote {
            Some(tip) if repo.is_ancestor(self.tip, tip)? => Ok(Self { tip, ..self }),
            _ => Ok(self),
        }
    }

    /// Returns a warning if the remote's default branch, as last fetched, has moved past the local
    /// one.
    pub fn staleness(&self, repo: &Repo) -> Result<Option<Error>> {
        let name = &self.name;
        Ok((self.clone().latest(repo)?.tip != self.tip).then(|| {
            Error::new(format!("{name} is behind the remote's, so penta may miss what was merged"))
                .hint(format!("run `git pull` on {name}"))
        }))
    }

    pub fn warn_if_stale(&self, project: &Project) -> Result<()> {
        if let Some(warning) = self.staleness(&project.repo)? {
            project.warn(warning);
        }
        Ok(())
    }

    /// Fetches a remote's default branch and review branches, and returns that default branch.
    pub fn fetched_from(project: &Project, remote: &Remote) -> Result<Self> {
        let repo = &project.repo;
        let base = Self::find(project)?;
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

    /// Lists the default branch's tips: in this clone, on every remote, and in the last fetch,
    /// which may have been from a URL.
    pub fn every_copy(&self, repo: &Repo) -> Result<Vec<Oid>> {
        let on_remotes =
            repo.refs(&[&format!("refs/remotes/*/{}", self.name)])?.into_iter().map(|(_, tip)| tip);
        Ok(self.local.into_iter().chain(on_remotes).chain(repo.last_fetched(&self.name)?).collect())
    }

    /// Returns the files of the commit that review branches are built on.
    pub fn files<'r>(&self, repo: &'r Repo) -> Result<Snapshot<'r>> {
        Snapshot::of_commit(repo, Some(self.tip))
    }
}
