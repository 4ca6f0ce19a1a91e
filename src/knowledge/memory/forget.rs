//! Removes a note from the work tree.

use serde::Serialize;

use super::{Note, NoteStatus, NoteStatuses};
use crate::base::document::Document;
use crate::base::{Error, Result, files};
use crate::store::project::Project;

/// The result of `penta memory forget`.
#[derive(Debug, Serialize)]
pub struct Forgotten {
    /// The whole removed note, so that it can be added again even if it was never committed.
    #[serde(flatten)]
    pub note: Note,
    /// The ids of the notes that the removed note superseded, and that are now in force again.
    pub revived: Vec<String>,
}

/// Removes the note with an id, or with the start of an id. A tenant cannot remove a shared note.
pub fn forget(project: &Project, id: &str) -> Result<Forgotten> {
    let _lock = super::lock(project)?;
    let files = project.files()?;
    let mut notes = super::notes(project, &files)?;
    let note = Note::find(&notes, id)?.clone();
    if note.scope.tenant != project.tenant {
        let error = Error::refusal("this note is shared, so one user cannot forget it");
        return Err(error.at(&note.path, note.line).hint(format!(
            "run this without a user, or add a note with `--supersedes {}`, which holds for you alone",
            note.id
        )));
    }
    let on_disk = project.repo.file(&note.path)?;
    if !on_disk.exists() {
        let error = Error::new("this file is outside the sparse checkout").in_file(&note.path);
        return Err(error.hint("run `git sparse-checkout add .memory` first"));
    }
    if note.has_own_file() {
        // If the note's file is a symlink, only the link is removed.
        files::remove(&project.repo.root().join(&note.path))?;
    } else if let Some(file) = Document::read(&files, &note.path)?
        && let Some(passage) = note.passage_in(&file)
    {
        project.repo.write_file(&note.path, file.without(&passage)?.text())?;
    }
    notes.retain(|other| *other != note);
    let statuses = NoteStatuses::new(&files, &notes);
    let replaced = notes.iter().filter(|old| note.superseded_ids().any(|id| id == old.id));
    let revived =
        replaced.filter(|old| statuses.of(old) == NoteStatus::InForce).map(|old| old.id.clone());
    Ok(Forgotten { revived: revived.collect(), note })
}
