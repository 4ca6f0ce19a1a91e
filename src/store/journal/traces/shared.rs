//! Reads and writes the store in which a team shares its full traces.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::TraceName;
use super::bucket::Bucket;
use crate::base::trace::Run;
use crate::base::{Context, Error, Result, files};
use crate::store::config::{self, Store};
use crate::store::project::Project;
use crate::store::trust::Grant;

/// The store in which a team shares full traces: a folder that everyone can reach, or a bucket.
pub enum SharedTraces {
    Folder(PathBuf),
    Bucket(Box<Bucket>),
}

impl SharedTraces {
    /// Opens the trace store that the settings name, if any. If this clone does not trust that
    /// store, it warns and returns `None`.
    pub fn open(project: &Project) -> Result<Option<Self>> {
        let Some(store) = &project.config.traces.store else { return Ok(None) };
        if !Grant::share_traces(store).is_allowed(project)? {
            let warning =
                Error::new(format!("{store} is not trusted in this clone, so no trace is shared"));
            project.warn(
                warning.in_file(config::PATH).hint("run `penta trust`, or in CI pass --trust"),
            );
            return Ok(None);
        }
        Ok(Some(match store {
            Store::Folder(folder) => Self::Folder(project.repo.root().join(folder)),
            Store::Bucket(bucket) => Self::Bucket(Box::new(Bucket::new(bucket)?)),
        }))
    }

    /// Lists the traces in the shared store, ignoring any other files in it.
    pub fn list(&self) -> Result<BTreeSet<TraceName>> {
        let files = match self {
            Self::Bucket(bucket) => bucket.list()?,
            Self::Folder(folder) => {
                let entries = files::absent_as_none(fs::read_dir(folder))
                    .could_not(format_args!("list {}", folder.display()))?;
                entries
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter_map(|entry| entry.file_name().into_string().ok())
                    .collect()
            }
        };
        Ok(files.iter().filter_map(|file| TraceName::parse(file)).collect())
    }

    pub fn load(&self, name: &TraceName) -> Result<Option<Run>> {
        let packed = match self {
            Self::Bucket(bucket) => bucket.get(&name.to_string())?,
            Self::Folder(folder) => files::read(&folder.join(name.to_string()))?,
        };
        packed.map(|packed| name.unpack(&packed)).transpose()
    }

    pub fn put(&self, name: &TraceName, packed: &[u8]) -> Result<()> {
        match self {
            Self::Bucket(bucket) => bucket.put(&name.to_string(), packed),
            Self::Folder(folder) => files::replace(&folder.join(name.to_string()), packed),
        }
    }

    pub fn remove(&self, name: &TraceName) -> Result<()> {
        match self {
            Self::Bucket(bucket) => bucket.remove(&name.to_string()),
            Self::Folder(folder) => files::remove(&folder.join(name.to_string())).map(drop),
        }
    }
}
