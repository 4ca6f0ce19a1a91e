//! Steps as files: making them, putting them in the journal, and reading them back.

use std::path::PathBuf;

use jiff::Timestamp;

use super::step::{Entry, Step};
use crate::base::Result;
use crate::base::document::Document;
use crate::store::journal::Series::Tasks;
use crate::store::journal::{Journal, StepFile, Writer};
use crate::store::project::Project;

/// Makes the step that follows `number` others. Its text is redacted, and kept local if the
/// settings say so.
pub fn draft(
    project: &Project,
    id: &str,
    number: usize,
    at: Timestamp,
    step: Step,
    text: &str,
) -> Result<StepFile> {
    let (by, text) = (project.person(), project.redactor().text(text).to_string());
    let entry = Entry { number, at, by, step, text, text_withheld: false };
    Tasks.draft(project, id, number, &entry, &entry.text)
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

/// Reads a task's steps, in order.
pub fn entries(journal: &Journal<'_>, id: &str) -> Result<Vec<Entry>> {
    let read = |file: Document| Ok(Entry { text: file.body().trim().into(), ..file.data()? });
    let steps = journal.steps(Tasks, id)?.map(|file| read(file?));
    let mut entries = steps.collect::<Result<Vec<Entry>>>()?;
    entries.sort_by_key(|entry| (entry.number, entry.at));
    Ok(entries)
}

/// What this clone alone keeps about tasks.
pub fn folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("tasks")
}
