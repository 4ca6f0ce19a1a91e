//! Steps as files: making them, putting them in the journal, and reading them back.

use std::path::PathBuf;

use jiff::Timestamp;

use super::step::{Entry, Step};
use crate::document::Document;
use crate::journal::Series::Tasks;
use crate::journal::{Journal, StepFile, Writer};
use crate::kit::{Result, files, hash};
use crate::project::Project;

/// A step that follows `number` others. Its text is redacted, and kept local if the settings say so.
pub fn draft(
    project: &Project,
    number: usize,
    at: Timestamp,
    step: Step,
    text: &str,
) -> Result<StepFile> {
    let (by, text) = (project.person(), project.redactor().text(text).to_string());
    let mut entry = Entry { number, at, by, step, text, text_withheld: false };
    let whole = StepFile::new(number, &entry, &entry.text)?;
    if project.config.library.journal_text || entry.text.is_empty() {
        return Ok(whole);
    }
    if let Step::Added(opening) = &mut entry.step {
        opening.title.clear();
    }
    let bare = StepFile::new(number, &Entry { text_withheld: true, ..entry }, "")?;
    files::replace_private(&local_copy(project, &bare.text), whole.text.as_bytes())?;
    Ok(bare)
}

/// Steps, each with its task's id. One that the journal has already changes nothing.
pub fn record(
    project: &Project,
    steps: impl IntoIterator<Item = (String, StepFile)>,
    message: &str,
) -> Result<()> {
    let mut writer = Writer::new(&project.repo)?;
    steps.into_iter().try_for_each(|(id, step)| writer.add(Tasks.record(&id, step)))?;
    writer.lock()?.commit(message).map(drop)
}

/// In order.
pub fn entries(project: &Project, journal: &Journal<'_>, id: &str) -> Result<Vec<Entry>> {
    let read = |file: &Document| Ok(Entry { text: file.body().trim().into(), ..file.data()? });
    let whole = |file: Result<Document>| {
        let file = file?;
        let entry: Entry = read(&file)?;
        let copy = entry.text_withheld.then(|| files::read(&local_copy(project, file.text())));
        match copy.transpose()?.flatten() {
            Some(copy) => read(&Document::parse(file.path(), copy)?),
            None => Ok(entry),
        }
    };
    let mut entries = journal.steps(Tasks, id)?.map(whole).collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| (entry.number, entry.at));
    Ok(entries)
}

/// What this clone alone keeps about tasks.
pub fn folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("tasks")
}

fn local_copy(project: &Project, bare: &str) -> PathBuf {
    folder(project).join(hash::of(&[bare]))
}
