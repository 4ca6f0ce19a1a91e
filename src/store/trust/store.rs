//! Reads and writes the files in which a clone keeps its grants, the permissions that `penta trust`
//! gives.
//!
//! The file `trust` has the id of each grant on a line, and alone decides what is allowed.
//! `trust.json` describes each id. A grant without a description is still valid.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::files::{self, Lock};
use crate::base::{Result, hash};
use crate::store::project::Project;

pub(super) struct Store {
    pub ids: BTreeSet<String>,
    pub descriptions: BTreeMap<String, Description>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Description {
    pub purpose: String,
    /// The command or address that the user has trusted, with any password removed.
    pub target: String,
    pub given: Timestamp,
}

impl Store {
    pub fn read(project: &Project) -> Result<Self> {
        let bytes = files::read(&path(project))?.unwrap_or_default();
        let lines = String::from_utf8_lossy(&bytes);
        let ids = lines.lines().filter(|it| hash::is_hash(it)).map(str::to_owned).collect();
        let descriptions = project.or_warn(files::read_json(&path(project).with_extension("json")));
        Ok(Self { ids, descriptions: descriptions.flatten().unwrap_or_default() })
    }

    /// Changes the stored grants under a lock, so that no other process can bring a revoked grant
    /// back.
    pub fn update<T>(project: &Project, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let path = path(project);
        let _lock = Lock::take(&path.with_extension("lock"))?;
        let mut store = Self::read(project)?;
        let result = change(&mut store)?;
        store.descriptions.retain(|id, _| store.ids.contains(id));
        files::replace_json(&path.with_extension("json"), &store.descriptions)?;
        let lines: String = store.ids.iter().map(|id| format!("{id}\n")).collect();
        files::replace_private(&path, lines.as_bytes())?;
        Ok(result)
    }

    /// Returns whether a grant's id is stored without a description, which is how the first release
    /// stored grants.
    pub fn has_bare(&self, id: &str) -> bool {
        self.ids.contains(id) && !self.descriptions.contains_key(id)
    }
}

fn path(project: &Project) -> PathBuf {
    project.repo.local_dir().join("trust")
}
