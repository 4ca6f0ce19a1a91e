//! Remembers what an import made of each file, so that the next import can pass over the unchanged
//! files and still give the result that reading them would.
//!
//! A file is passed over only if all of this holds:
//!
//! - The program, its options and its settings are the same.
//! - The [`stamps`] of the file and of its side files are the same.
//! - The journal has lost no file, and has gained none about the file's runs.
//! - This machine still has the runs' traces.
//! - The file's copied rows count for the same sessions.
//! - The import has not changed any of the file's runs on reading an earlier file.
//!
//! The file's [`summary`] is then added to the import's report.

mod stamps;
mod summary;

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::batch::{Batch, Effect, Stored};
use super::reading::{Dependencies, Options};
use super::rereading::READER;
use crate::base::Result;
use crate::base::git::{Oid, stamp_of, stamp_of_program};
use crate::base::trace::RunId;
use crate::hosts::history::Source;
use crate::hosts::transcript::side_files::SideFiles;
use crate::store::cache::imports;
use crate::store::journal::traces::Traces;
use crate::store::journal::{Journal, RowQuery};
use crate::store::project::Project;
use stamps::Stamps;
pub use summary::Summary;

/// The most earlier journal commits that an import compares the journal with, to find the files
/// that it can skip. A file that was last imported at any other commit is read again, which is
/// cheaper than more comparisons.
const MAX_COMPARISONS: usize = 32;

/// The cached results of earlier imports for this import's files, and the new results to cache, by
/// which an import skips unchanged files.
pub struct Readings<'p> {
    project: &'p Project,
    /// The journal as it was when the import began.
    journal: Journal<'p>,
    stamps: Stamps,
    /// The transcript files whose import results can be cached, by their index among the import's
    /// sources.
    files: HashMap<usize, File>,
    /// How often each run has come up in this import.
    times_seen: HashMap<RunId, usize>,
    /// The runs that this import has changed.
    changed: HashSet<RunId>,
}

struct File {
    key: i64,
    /// A hash of the transcript file's metadata, together with penta's build, the import's options
    /// and the settings.
    stamp: i64,
    state: State,
}

enum State {
    /// An earlier import has read the file, and the journal was at this commit afterwards.
    Remembered(Reading, Oid),
    /// The transcript file is read by this import, and not skipped. What else its result depends on
    /// is set once it has been read without an error.
    Read(Summary, Option<Dependencies>),
}

/// The cached result of importing one transcript file, with all that is needed to tell whether it
/// is still valid.
#[derive(Serialize, Deserialize)]
struct Reading {
    stamp: i64,
    side_files: Vec<(SideFiles, i64)>,
    rows: Vec<RowQuery>,
    summary: Summary,
}

impl<'p> Readings<'p> {
    /// Hashes the metadata of an import's files, and loads the cached results of earlier imports
    /// that are still valid for them.
    pub fn load(
        project: &'p Project,
        journal: Journal<'p>,
        sources: &[Source],
        options: &Options,
    ) -> Result<Self> {
        let stamps = Stamps::new();
        let setup = stamp_of_setup(project, options);
        let stamp_source = |(index, source): (usize, &Source)| {
            let path = source.path().filter(|path| path.is_file())?;
            // The path as it was given is part of the key, since messages and side files use it.
            let is_named = matches!(source, Source::Named(_));
            let key = stamp_of((std::path::absolute(path).ok()?, path.as_os_str(), is_named));
            let stamp = stamp_of((setup, stamps.of_file(path)?));
            Some((index, File { key, stamp, state: State::Read(Summary::default(), None) }))
        };
        let files: Vec<_> = sources.iter().enumerate().filter_map(stamp_source).collect();
        let keys: Vec<_> = files.iter().map(|(_, file)| file.key).collect();

        let (times_seen, changed) = Default::default();
        let mut readings =
            Self { project, journal, stamps, files: HashMap::new(), times_seen, changed };
        let mut changes = JournalChanges::default();
        let remembered = imports::load::<Reading>(&project.repo, &keys)?;
        for ((index, mut file), remembered) in files.into_iter().zip(remembered) {
            if let Some((tip, reading)) = remembered
                && reading.stamp == file.stamp
                && readings.are_files_the_same(&reading)
                && changes.are_none(&reading.summary.runs, tip, project, &journal)
            {
                file.state = State::Remembered(reading, tip);
            }
            readings.files.insert(index, file);
        }
        Ok(readings)
    }

    /// Tells whether a transcript file has a cached import result, so that it can probably be
    /// skipped. That is only certain once the earlier files have been imported.
    pub fn is_remembered(&self, source: usize) -> bool {
        self.files.get(&source).is_some_and(|file| matches!(file.state, State::Remembered(..)))
    }

    /// Adds a transcript file's cached result to the import, in place of reading the file. Returns
    /// `false` if the file has to be read after all.
    pub fn replay(&mut self, source: usize, name: &str, batch: &mut Batch<'_>) -> Result<bool> {
        let Some(file) = self.files.get_mut(&source) else { return Ok(false) };
        let State::Remembered(Reading { rows, summary, .. }, _) = &file.state else {
            return Ok(false);
        };
        if !(summary.holds_for(batch)? && batch.rows.confirm(rows)) {
            file.state = State::Read(Summary::default(), None);
            return Ok(false);
        }
        summary.replay(name, batch);
        summary.runs.iter().for_each(|id| *self.times_seen.entry(id.clone()).or_default() += 1);
        Ok(true)
    }

    /// Returns the summary that collects the results of a transcript file for the next import, or
    /// `None` if the file is not being read or its result cannot be cached.
    pub fn summary(&mut self, source: usize) -> Option<&mut Summary> {
        match &mut self.files.get_mut(&source)?.state {
            State::Read(summary, _) => Some(summary),
            State::Remembered(..) => None,
        }
    }

    /// Records what the import did with one run of a transcript file, as part of that file's cached
    /// result.
    pub fn add_run(&mut self, source: usize, run: Stored) {
        *self.times_seen.entry(run.id.clone()).or_default() += 1;
        if run.effect == Effect::Changed {
            self.changed.insert(run.id.clone());
        }
        if let Some(summary) = self.summary(source) {
            summary.add_run(run);
        }
    }

    /// Records what else the result of importing a transcript file depends on, such as other files.
    /// Without this, the result is not cached.
    pub fn add_dependencies(&mut self, source: usize, dependencies: Dependencies) {
        if let Some(File { state: State::Read(_, known), .. }) = self.files.get_mut(&source) {
            *known = Some(dependencies);
        }
    }

    /// Keeps a transcript file's result out of the cache, so that the next import reads the file
    /// again.
    pub fn leave_out(&mut self, source: usize) {
        self.files.remove(&source);
    }

    /// Caches the result of each file that was read, for the next import. `commit` is the journal
    /// commit that this import has made.
    pub fn save(mut self, commit: Option<Oid>) -> Result<()> {
        let Some(tip) = self.tip_after(commit)? else { return Ok(()) };
        let mut readings = Vec::new();
        for File { key, stamp, state } in std::mem::take(&mut self.files).into_values() {
            let reading = match state {
                State::Remembered(reading, saved_at) => (saved_at != tip).then_some(reading),
                State::Read(summary, dependencies) => {
                    dependencies.and_then(|it| self.new_reading(stamp, it, summary))
                }
            };
            // If a run came up twice and has changed, only reading it again shows how each of its
            // copies compares with the journal now.
            let is_unsettled =
                |id: &RunId| self.changed.contains(id) && self.times_seen.get(id) > Some(&1);
            let settled = reading.filter(|it| !it.summary.runs.iter().any(is_unsettled));
            readings.extend(settled.map(|reading| (key, reading)));
        }
        imports::save(&self.project.repo, tip, &readings)
    }

    /// Tells whether the other files that a cached import result depends on are unchanged, and its
    /// runs' traces are still on this machine.
    fn are_files_the_same(&mut self, reading: &Reading) -> bool {
        let traces = Traces::of(&self.project.repo);
        let mut side_files = reading.side_files.iter();
        side_files.all(|(files, stamp)| self.stamps.of_side_files(files) == Some(*stamp))
            && reading.summary.traces.iter().all(|name| traces.has(name))
    }

    /// Builds the import result to cache for a transcript file. Returns `None` if other files that
    /// it depends on have just changed.
    fn new_reading(&mut self, stamp: i64, read: Dependencies, summary: Summary) -> Option<Reading> {
        let with_stamp = |files: SideFiles| {
            let stamp = self.stamps.of_side_files_as_read(&files)?;
            Some((files, stamp))
        };
        let side_files = read.side_files.into_iter().map(with_stamp).collect::<Option<_>>()?;
        Some(Reading { stamp, side_files, rows: read.rows, summary })
    }

    /// Returns the journal's commit after this import. Returns `None` if another process wrote to
    /// the journal meanwhile, since the runs were not compared with what it wrote.
    fn tip_after(&self, commit: Option<Oid>) -> Result<Option<Oid>> {
        let (repo, before) = (&self.project.repo, self.journal.tip);
        let is_alone = match commit {
            Some(commit) => repo.commit(commit)?.parents == before.as_slice(),
            None => Journal::open(repo)?.tip == before,
        };
        Ok(commit.or(before).filter(|_| is_alone))
    }
}

/// The runs that have changed in the journal since each of some earlier commits. The value is
/// `None` for a commit that is gone, or that has files which the journal has lost since.
#[derive(Default)]
struct JournalChanges(HashMap<Oid, Option<HashSet<RunId>>>);

impl JournalChanges {
    /// Tells whether it is certain that, since the commit `tip`, the journal has lost no file and
    /// none of `runs` has changed.
    fn are_none(&mut self, runs: &[RunId], tip: Oid, project: &Project, now: &Journal<'_>) -> bool {
        if self.0.len() >= MAX_COMPARISONS && !self.0.contains_key(&tip) {
            return false;
        }
        let compare = || {
            let known = project.repo.has_commit(tip).then_some(tip)?;
            let earlier = Journal::at(&project.repo, Some(known)).ok()?;
            now.runs_changed_since(&earlier).ok()?.map(HashSet::from_iter)
        };
        let changed = self.0.entry(tip).or_insert_with(compare);
        changed.as_ref().is_some_and(|changed| !runs.iter().any(|id| changed.contains(id)))
    }
}

/// Hashes the program's build, the options and the settings that affect the result of an import.
fn stamp_of_setup(project: &Project, Options { agent, user }: &Options) -> i64 {
    let config = &project.config;
    let patterns: Vec<_> = config.redact.patterns.iter().map(regex::Regex::as_str).collect();
    stamp_of((stamp_of_program(), READER, agent, user, &config.library, patterns))
}
