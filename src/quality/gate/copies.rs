//! Keeps a copy of a gate's deliverable on this machine, for as long as the gate needs it.
//!
//! Copies are not redacted, since repairs are made from them. Each gate has a folder of its own, so
//! one gate's copies can be removed without reading any other gate.

use std::path::{Path, PathBuf};

use super::deliverable::Deliverable;
use super::log;
use super::machine::Gate;
use crate::base::{Error, Result, files, hash};
use crate::store::project::Project;

/// Saves a copy of a deliverable for a gate, and returns its hash. The caller must hold the gate's
/// lock.
pub fn keep(project: &Project, gate: &Gate, deliverable: &Deliverable) -> Result<String> {
    let content = deliverable.hash();
    files::replace_json(&folder_of(project, gate).join(&content), deliverable)?;
    Ok(content)
}

/// Reads the current version of a gate's deliverable, after any repairs.
pub fn current(project: &Project, gate: &Gate) -> Result<Deliverable> {
    load(project, gate, gate.content())
}

/// Reads the version of a gate's deliverable that has this hash.
pub fn load(project: &Project, gate: &Gate, content: &str) -> Result<Deliverable> {
    // Version 0.1.0 kept copies beside the lock files, where they stay until they are pruned.
    let folders = [folder_of(project, gate), log::folder(project)];
    for folder in folders.iter().filter(|_| hash::is_hash(content)) {
        if let Some(deliverable) = read(&folder.join(content))? {
            return Ok(deliverable);
        }
    }
    Err(Error::new("this gate's deliverable is not on this machine")
        .hint("go on with it in the clone where it was run"))
}

/// Reads the copy of a deliverable in a file. Returns `None` unless the file holds a deliverable
/// and is named by its hash.
pub fn read(file: &Path) -> Result<Option<Deliverable>> {
    let found = files::read(file)?.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    Ok(found.filter(|it: &Deliverable| file.ends_with(it.hash())))
}

/// Returns the folder that holds a folder of copies for each gate, named by the gate's id.
pub fn root(project: &Project) -> PathBuf {
    log::folder(project).join("copies")
}

/// Returns the folder for one gate's copies. The gate's id is sanitised first, because it comes
/// from the journal, which anyone may have written.
pub fn folder_of(project: &Project, gate: &Gate) -> PathBuf {
    root(project).join(gate.id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}
