//! Reads and updates the claims, which are the refs that decide which worker gets a task. They are
//! on the remote once the journal is shared there, and in this clone until then.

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

/// The name of the file in a task's claim that says until when the worker's lease has been renewed.
/// Every other file in the claim is a step of the task.
pub const RENEWAL: &str = "lease.md";

/// The repository in which the claims of tasks are stored.
#[derive(Clone)]
pub struct ClaimStore {
    /// The remote that the queue is shared on. With no remote, claims are refs in this clone.
    pub remote: Option<Remote>,
}

/// The content of the file that says until when a worker has extended its lease on a task.
#[derive(Serialize, Deserialize)]
pub struct Renewal {
    pub until: Timestamp,
}

impl ClaimStore {
    /// Looks up the commit that a task's claim is at now.
    pub fn tip(&self, repo: &Repo, id: &str) -> Result<Option<Oid>> {
        let name = claim_ref(id);
        Ok(self.list(repo, &[&name])?.remove(&name))
    }

    /// Extends the lease in a task's claim. Returns the claim's new tip, or `None` if the claim is
    /// no longer at `old`.
    pub fn renew(&self, repo: &Repo, id: &str, old: Oid, until: Timestamp) -> Result<Option<Oid>> {
        let mut pack = Pack::new(repo)?;
        let file = Entry::file(pack.blob(Document::render(&Renewal { until }, "")?.as_bytes())?);
        let tree = pack.tree(repo.tree_of(Some(old))?, &[(RENEWAL.into(), Some(file))].into())?;
        let new = repo.commit_unsigned(&mut pack, tree, &[old], "Renew the lease")?;
        pack.store()?;
        let claim = Move { name: &claim_ref(id), old: Some(old), new };
        Ok(self.swap(repo, claim, None)?.then_some(new))
    }

    /// Lists the refs in the claim store that match the given names or patterns, with their tips.
    pub fn list(&self, repo: &Repo, names: &[&str]) -> Result<BTreeMap<String, Oid>> {
        match &self.remote {
            Some(remote) => repo.remote_refs(remote, names),
            None => Ok(repo.refs(names)?.into_iter().collect()),
        }
    }

    /// Fetches those of the given refs whose commits this clone lacks.
    pub fn fetch(&self, repo: &Repo, refs: &[(&str, Oid)]) -> Result<()> {
        let missing: Vec<_> =
            refs.iter().filter(|(_, tip)| !repo.has_commit(*tip)).map(|(name, _)| *name).collect();
        match &self.remote {
            Some(remote) if !missing.is_empty() => repo.fetch_objects(remote, &missing),
            _ => Ok(()),
        }
    }

    /// Deletes the claim refs of tasks, each only if it is still at the given commit.
    pub fn delete(&self, repo: &Repo, claims: &[(&str, Oid)]) -> Result<()> {
        match &self.remote {
            Some(remote) if !claims.is_empty() => repo.delete_remote_refs(remote, claims),
            _ => claims.iter().try_for_each(|&(name, tip)| repo.delete_ref(name, tip)),
        }
    }

    /// Moves a claim by compare-and-swap, and in the same atomic update a task's branch if one is
    /// given. Returns false if someone else has moved the claim.
    pub fn swap(&self, repo: &Repo, claim: Move<'_>, branch: Option<Move<'_>>) -> Result<bool> {
        let attempt = || match (&self.remote, branch) {
            (Some(remote), Some(branch)) => repo.push_atomically(remote, &[claim, branch]),
            (Some(remote), None) => repo.push_without_hook(remote, claim),
            (None, _) => {
                let _lock = Lock::take(&repo.local_dir().join("claims.lock"))?;
                repo.move_refs(&Vec::from_iter(branch.into_iter().chain([claim])), "penta: task")
            }
        };
        let mut result = attempt();
        for pause_ms in [100, 1000] {
            if result.is_ok() {
                break;
            }
            // A push can report failure after it took effect, or fail because another worker's
            // push has the ref locked for a moment.
            let current = self.list(repo, &[claim.name])?.remove(claim.name);
            if current != claim.old {
                return Ok(current == Some(claim.new));
            }
            std::thread::sleep(Duration::from_millis(pause_ms));
            result = attempt();
        }
        result?;
        Ok(true)
    }
}

pub fn claim_ref(id: &str) -> String {
    format!("{CLAIMS}{id}")
}

pub fn branch_ref(id: &str) -> String {
    format!("refs/heads/{}", history::branch_name(id))
}
