//! The event log, in which gates, tasks and findings are stored as the steps that happened to them.
//!
//! A type implements [`Replay`] to say how its state follows from its steps. An [`EventLog`] then
//! numbers, appends, reads and replays those steps. [`layout`] says where the step files are in the
//! journal, and [`local_copy`] keeps the text that the settings withhold from it.

mod layout;
pub(super) mod local_copy;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use layout::step_number;
pub use layout::{LogId, LogKind, StepFile};

use super::step_text::StepText;
use super::{Journal, Record, Writer, place};
use crate::base::document::{Document, to_fields};
use crate::base::git::{Folder, Oid};
use crate::base::{Error, Result};
use crate::store::project::Project;

/// A gate, task or finding, whose whole state follows from its steps in the journal.
pub trait Replay: Sized {
    /// Whether this type is a gate, a task or a finding, which decides the journal folder that
    /// holds its steps.
    const KIND: LogKind;
    /// Whether a step that cannot be read is skipped with a warning. By default it is an error,
    /// because the missing step could be a denial or a cancellation.
    const SKIPS_DAMAGED_STEPS: bool = false;

    /// The content of one journal file that records a step of this gate, task or finding.
    type Entry: LogEntry;

    /// Builds the initial state of a gate, task or finding from the step that creates it. Returns
    /// `None` for any other kind of step.
    fn start(id: &str, entry: Self::Entry) -> Option<Self>;

    /// Updates a gate, task or finding with one more step. Clones append without seeing each
    /// other's steps, so an implementation has to accept a step that is repeated, or that makes no
    /// sense in the present state.
    fn apply(&mut self, entry: Self::Entry);

    /// Builds the state of a gate, task or finding from the first step that creates it and all the
    /// steps after that. Returns `None` if no step creates it.
    fn replay(id: &str, entries: impl IntoIterator<Item = Self::Entry>) -> Option<Self> {
        let mut entries = entries.into_iter();
        let mut state = entries.find_map(|entry| Self::start(id, entry))?;
        entries.for_each(|entry| state.apply(entry));
        Some(state)
    }
}

/// The content of a step file, which is stored as Markdown with the serialized fields as its front
/// matter. An entry that has only front matter needs none of these methods.
pub trait LogEntry: Serialize + DeserializeOwned {
    /// Returns the text to store as the body of the step file.
    fn body(&self) -> &str {
        ""
    }

    /// Receives the body of the step file that the entry was read from.
    fn set_body(&mut self, _body: &str) {}

    /// Receives the step's number in its gate's, task's or finding's log, just before the step is
    /// written to the journal.
    fn set_number(&mut self, _number: usize) {}

    /// Reorders the steps of a gate, task or finding before its state is rebuilt from them. They
    /// arrive sorted by number, and then by file name.
    fn sort(_entries: &mut [Self]) {}
}

/// A log entry that holds only a step and the time at which it was taken.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TimedStep<S> {
    pub at: Timestamp,
    #[serde(flatten)]
    pub step: S,
}

impl<S: Serialize + DeserializeOwned> LogEntry for TimedStep<S> {}

/// Reads and appends the steps of all gates, all tasks or all findings.
///
/// It reads the journal as it was when the log was opened. A new step is numbered by how many steps
/// its writer could see, so two steps with one number were written without knowing of each other.
pub struct EventLog<'p, T: Replay> {
    project: &'p Project,
    journal: Journal<'p>,
    /// The number that the next step will get, for each gate, task or finding that this log has
    /// already numbered a step for.
    next_numbers: BTreeMap<String, usize>,
    /// The steps that the next commit writes, each with the id that it belongs to.
    pending: Vec<(String, Pending<T::Entry>)>,
}

/// A step that has been added to an event log, and is not yet committed.
enum Pending<E> {
    Entry(E),
    File(StepFile),
}

impl<'p, T: Replay> EventLog<'p, T> {
    pub fn open(project: &'p Project) -> Result<Self> {
        Ok(Self::at(project, Journal::open(&project.repo)?))
    }

    /// Opens the event log in a given version of the journal.
    pub fn at(project: &'p Project, journal: Journal<'p>) -> Self {
        Self { project, journal, next_numbers: BTreeMap::new(), pending: Vec::new() }
    }

    /// Lists the ids of the log's gates, tasks or findings that start with `prefix`, each with a
    /// version that changes when its steps do.
    pub fn ids(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        self.journal.log_ids(T::KIND, prefix)
    }

    /// Tells whether the journal has any step of the gate, task or finding with this id.
    pub fn contains(&self, id: &str) -> Result<bool> {
        Ok(!self.step_files(id)?.is_empty())
    }

    /// Lists the names and blobs of the step files that the journal has for one gate, task or
    /// finding.
    pub fn step_files(&self, id: &str) -> Result<Folder> {
        self.journal.step_files(T::KIND, id)
    }

    /// Replays the steps of one gate, task or finding, and returns its state.
    pub fn read(&self, id: &str) -> Result<T> {
        let mut entries = Vec::new();
        for entry in self.entries(id)? {
            match entry {
                Ok(entry) => entries.push(entry),
                Err(error) if T::SKIPS_DAMAGED_STEPS => self.project.warn(error),
                Err(error) => return Err(error),
            }
        }
        T::Entry::sort(&mut entries);
        T::replay(id, entries)
            .ok_or_else(|| Error::new(format!("{} {id} has lost its first step", T::KIND.noun())))
    }

    /// Replays every gate, task or finding in the log, in the order of their ids. Any that cannot
    /// be read is left out with a warning.
    pub fn read_all(&self) -> Result<Vec<T>> {
        let ids = self.ids("")?;
        Ok(ids.iter().filter_map(|(id, _)| self.project.or_warn(self.read(id))).collect())
    }

    /// Reads only the highest-numbered step of a gate, task or finding, which is much cheaper than
    /// a replay.
    pub fn last_entry(&self, id: &str) -> Result<Option<T::Entry>> {
        self.entries(id)?.next_back().transpose()
    }

    /// Tells whether two clones appended steps to a gate, task or finding without seeing each
    /// other's.
    pub fn has_concurrent_steps(&self, id: &str) -> Result<bool> {
        let files = self.step_files(id)?;
        let numbers: BTreeSet<_> = files.keys().map(|name| step_number(name)).collect();
        Ok(numbers.len() < files.len())
    }

    /// Returns the number that the next step of a gate, task or finding will get when it is drafted
    /// or committed.
    pub fn next_number(&mut self, id: &str) -> Result<usize> {
        if let Some(&number) = self.next_numbers.get(id) {
            return Ok(number);
        }
        let number = self.step_files(id)?.len();
        self.next_numbers.insert(id.to_owned(), number);
        Ok(number)
    }

    /// Adds the step that creates a gate, task or finding to the next commit. It gets the number 0
    /// even if the journal has other steps for the id, so that it is replayed before them.
    pub fn add_first(&mut self, id: &str, entry: T::Entry) {
        self.next_numbers.insert(id.to_owned(), 0);
        self.add(id, entry);
    }

    /// Adds a step of a gate, task or finding to the next journal commit. Nothing is stored before
    /// then.
    pub fn add(&mut self, id: &str, entry: T::Entry) {
        self.pending.push((id.to_owned(), Pending::Entry(entry)));
    }

    /// Adds a step file from [`Self::draft`], or from another clone, to the next commit.
    pub fn add_file(&mut self, id: &str, file: StepFile) {
        self.pending.push((id.to_owned(), Pending::File(file)));
    }

    /// Numbers a step and renders its file, without adding it to the journal. With
    /// `library.journal_text` off, the file has no free text and the whole step is saved locally.
    pub fn draft(&mut self, id: &str, mut entry: T::Entry) -> Result<StepFile> {
        let number = self.next_number(id)?;
        self.next_numbers.insert(id.to_owned(), number + 1);
        entry.set_number(number);

        let whole = StepText::new(to_fields(&entry)?, entry.body());
        if self.project.config.library.journal_text {
            return StepFile::new(number, &whole);
        }
        let without_text = whole.without_text();
        let file = StepFile::new(number, &without_text)?;
        if without_text != whole {
            local_copy::save(&self.project.repo, &T::KIND.path(id, &file.name), &whole)?;
        }
        Ok(file)
    }

    /// Writes the added steps to the journal as one commit. Returns whether the journal changed,
    /// which it does not if no step was added or it already had them all.
    pub fn commit(&mut self, message: &str) -> Result<bool> {
        if self.pending.is_empty() {
            return Ok(false);
        }
        let project = self.project;
        let mut writer = Writer::new(&project.repo)?;
        for (id, step) in std::mem::take(&mut self.pending) {
            let file = match step {
                Pending::Entry(entry) => self.draft(&id, entry)?,
                Pending::File(file) => file,
            };
            writer.add(Record { path: T::KIND.path(&id, &file.name), text: file.text })?;
        }
        Ok(writer.lock()?.commit(message)?.is_some())
    }

    fn entries(&self, id: &str) -> Result<impl DoubleEndedIterator<Item = Result<T::Entry>>> {
        let parse = |file: Result<Document>| -> Result<T::Entry> {
            let file = file?;
            let mut entry: T::Entry = file.data()?;
            entry.set_body(file.body());
            Ok(entry)
        };
        Ok(self.journal.steps(T::KIND, id)?.map(parse))
    }
}

impl Journal<'_> {
    /// Lists the step files of a gate, task or finding in order, with any text that only this
    /// machine keeps. A file is read only when the iterator reaches it.
    pub fn steps(
        &self,
        kind: LogKind,
        id: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Document>>> {
        let folder = self.step_files(kind, id)?;
        let mut files: Vec<_> = folder.iter().collect();
        // File names sort by number only up to 9999.
        files.sort_by_key(|(name, _)| step_number(name));
        let blobs: Vec<_> =
            files.into_iter().map(|(name, file)| (kind.path(id, name), file.oid)).collect();
        Ok(blobs.into_iter().map(|(path, blob)| {
            let shared = Document::parse(&place(&path), self.repo.blob(blob)?)?;
            Ok(local_copy::read(self.repo, &path, &shared)?.unwrap_or(shared))
        }))
    }
}
