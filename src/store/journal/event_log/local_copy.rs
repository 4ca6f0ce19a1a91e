//! Keeps the free text of a gate's, task's or finding's step on this machine when the settings
//! withhold it from the journal.

use std::path::PathBuf;

use super::layout::{LogId, LogKind};
use crate::base::document::{Document, Fields};
use crate::base::git::Repo;
use crate::base::{Result, files, hash};
use crate::store::journal::step_text::StepText;

/// Saves on this machine a step of a gate, task or finding with all its text. `path` is the journal
/// file that holds the same step without the text.
pub fn save(repo: &Repo, path: &str, whole: &StepText) -> Result<()> {
    files::replace_private(&copy_path(repo, path), whole.render()?.as_bytes())
}

/// Reads this machine's copy, with all its text, of a step whose text is withheld from the journal
/// file `shared`. Returns `None` if there is no such copy.
pub fn read(repo: &Repo, path: &str, shared: &Document) -> Result<Option<Document>> {
    let step = StepText::of(shared)?;
    if step.is_withheld()
        && let Some(copy) = files::read(&copy_path(repo, path))?
    {
        return Document::parse(shared.path(), copy).map(Some);
    }
    let Some((kind, older)) = copy_path_of_0_1(repo, path, shared) else { return Ok(None) };
    if kind == LogKind::Gates {
        // Version 0.1.0 stored a gate's copy as JSON, and without the step's time.
        let Ok(Some(mut fields)) = files::read_json::<Fields>(&older) else { return Ok(None) };
        fields.insert("at".into(), step.field("at").into());
        return Document::parse(shared.path(), Document::render(&fields, "")?).map(Some);
    }
    let Some(copy) = files::read(&older)? else { return Ok(None) };
    Document::parse(shared.path(), copy).map(Some)
}

/// Deletes this machine's copy of the step whose text is withheld from the journal file `shared`.
pub fn remove(repo: &Repo, path: &str, shared: &Document) -> Result<()> {
    if let Some((_, older)) = copy_path_of_0_1(repo, path, shared) {
        files::remove(&older)?;
    }
    files::remove(&copy_path(repo, path))?;
    Ok(())
}

fn copy_path(repo: &Repo, path: &str) -> PathBuf {
    repo.local_dir().join("withheld").join(hash::of(&[path]))
}

/// Returns where version 0.1.0 kept the withheld text of a task's or a gate's step.
fn copy_path_of_0_1(repo: &Repo, path: &str, shared: &Document) -> Option<(LogKind, PathBuf)> {
    let log = LogId::at(path)?;
    let name = match log.kind {
        LogKind::Tasks => hash::of(&[shared.text()]),
        LogKind::Gates => hash::of(&[&log.id, shared.strict_fields().ok()?.get("at")?.as_str()?]),
        LogKind::Findings => return None,
    };
    Some((log.kind, repo.local_dir().join(log.kind.root()).join(name)))
}
