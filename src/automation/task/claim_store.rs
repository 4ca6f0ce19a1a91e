//! Where claims are swapped: on the remote once the journal is shared there, and here until then.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::history;
use crate::base::Result;
use crate::base::document::Document;
use crate::base::files::Lock;
use crate::base::git::{Entry, Move, Oid, Pack, Remote, Repo};
use crate::store::journal::CLAIMS;

/// The one file of a claim that is no step.
pub const RENEWAL: &str = "lease.md";

#[derive(Clone)]
pub struct Venue(pub Option<Remote>);

#[derive(Serialize, Deserialize)]
pub struct Renewal {
    pub until: Timestamp,
}

impl Venue {
    pub fn tip(&self, repo: &Repo, id: &str) -> Result<Option<Oid>> {
        let name = claim_ref(id);
        Ok(self.list(repo, &[&name])?.remove(&name))
    }

    /// The claim's new tip, or `None` if it is no longer at `old`.
    pub fn renew(&self, repo: &Repo, id: &str, old: Oid, until: Timestamp) -> Result<Option<Oid>> {
        let mut pack = Pack::new(repo)?;
        let file = Entry::file(pack.blob(Document::render(&Renewal { until }, "")?.as_bytes())?);
        let tree = pack.tree(repo.tree_of(Some(old))?, &[(RENEWAL.into(), Some(file))].into())?;
        let new = repo.commit_unsigned(&mut pack, tree, &[old], "Renew the lease")?;
        pack.store()?;
        let claim = Move { name: &claim_ref(id), old: Some(old), new };
        Ok(self.swap(repo, claim, None)?.then_some(new))
    }

    pub fn list(&self, repo: &Repo, names: &[&str]) -> Result<BTreeMap<String, Oid>> {
        match &self.0 {
            Some(remote) => repo.remote_refs(remote, names),
            None => Ok(repo.refs(names)?.into_iter().collect()),
        }
    }

    pub fn fetch(&self, repo: &Repo, refs: &[(&str, Oid)]) -> Result<()> {
        let missing: Vec<_> =
            refs.iter().filter(|it| !repo.has_commit(it.1)).map(|it| it.0).collect();
        match &self.0 {
            Some(remote) if !missing.is_empty() => repo.fetch_objects(remote, &missing),
            _ => Ok(()),
        }
    }

    /// Each claim only if it is still at that tip.
    pub fn delete(&self, repo: &Repo, claims: &[(&str, Oid)]) -> Result<()> {
        match &self.0 {
            Some(remote) if !claims.is_empty() => repo.delete_on(remote, claims),
            _ => claims.iter().try_for_each(|&(name, tip)| repo.delete_ref(name, tip)),
        }
    }

    /// Returns false if someone else has moved the claim.
    pub fn swap(&self, repo: &Repo, claim: Move<'_>, branch: Option<Move<'_>>) -> Result<bool> {
        let attempt = || match (&self.0, branch) {
            (Some(remote), Some(branch)) => repo.push_atomically(remote, &[claim, branch]),
            (Some(remote), None) => repo.push_unhooked(remote, claim),
            (None, _) => {
                let _lock = Lock::take(&repo.local_dir().join("claims.lock"))?;
                repo.move_refs(&Vec::from_iter(branch.into_iter().chain([claim])), "penta: task")
            }
        };
        let mut result = attempt();
        for pause in [100, 1000] {
            // A push can fail after it took effect, or while a rival's holds the ref for a moment.
            match result.is_err().then(|| self.list(repo, &[claim.name])).transpose()? {
                None => break,
                Some(now) if now.get(claim.name) != claim.old.as_ref() => {
                    return Ok(now.get(claim.name) == Some(&claim.new));
                }
                Some(_) => std::thread::sleep(Duration::from_millis(pause)),
            }
            result = attempt();
        }
        result.map(|()| true)
    }
}

pub fn claim_ref(id: &str) -> String {
    format!("{CLAIMS}{id}")
}

pub fn branch_ref(id: &str) -> String {
    format!("refs/heads/{}", history::branch_name(id))
}
