//! Turns imported runs into one journal commit, and decides which revision of each run is kept.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::prepare::{PreparedRun, Preparer, Revision};
use super::{Imported, rereading};
use crate::base::trace::{Incoming, RUN_FORMAT, RunId};
use crate::base::{Error, Result, text};
use crate::store::journal::traces::{PackedTrace, TraceName, Traces};
use crate::store::journal::{History, Journal, RowOwners, RunRecord, SessionKey, Writer};
use crate::store::project::Project;

/// About how many bytes of compressed traces are collected before all cores save them together.
const UNSAVED_LIMIT: u64 = 4 << 20;

/// An import in progress, which collects runs and writes them to the journal in one commit.
pub struct Batch<'p> {
    project: &'p Project,
    pub report: Imported,
    /// The session that owns each transcript row, so that the import counts a row which a fork has
    /// copied only once.
    pub rows: RowOwners<'p>,
    /// The sessions whose main conversations this import has come across.
    pub sessions: HashSet<SessionKey>,
    pub preparer: Arc<Preparer<'p>>,
    /// The journal as it was when the import began.
    pub journal: Journal<'p>,
    writer: Writer<'p>,
    unsaved: Vec<PackedTrace>,
    unsaved_size: u64,
    /// The runs that this import has added or updated so far.
    written: BTreeMap<RunId, Written>,
    /// The records of the revisions that this import replaces, whose traces are deleted after the
    /// commit. It is `None` if old traces are kept.
    outdated: Option<Vec<RunRecord>>,
}

/// What became of one revision of a run in an import.
pub struct Stored {
    pub id: RunId,
    pub effect: Effect,
    /// The name of the full trace of the imported revision of a run, if that is the run's current
    /// trace.
    pub trace: Option<TraceName>,
}

/// The effect that one revision of a run has on an import's commit to the journal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The revision of a run is not counted in the import, because the run was forgotten or the
    /// revision is only a part of a run that is already known.
    LeftOut,
    Unchanged,
    /// The revision of a run is added to the import's commit, or takes an earlier revision out of
    /// that commit.
    Changed,
}

/// A session that has copied history from another.
#[derive(Serialize, Deserialize)]
pub struct Fork {
    run: RunId,
    session: Option<SessionKey>,
}

struct Written {
    is_new: bool,
    completeness: Completeness,
    hash: String,
    trace: String,
}

/// How complete a revision of a run is. The fields are compared in order, and a less complete
/// revision never replaces a more complete one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Completeness {
    authority: (bool, u32),
    progress: (bool, usize),
    has_tokens: bool,
}

fn completeness(record: &RunRecord) -> Completeness {
    Completeness {
        authority: record.authority(),
        progress: record.progress(),
        has_tokens: record.tokens.is_some(),
    }
}

impl<'p> Batch<'p> {
    /// Starts an import. `renames` says whether tags and aliases may assign runs to other agents.
    pub fn new(project: &'p Project, report: Imported, renames: bool) -> Result<Self> {
        let journal = Journal::open(&project.repo)?;
        Ok(Self {
            project,
            report,
            rows: RowOwners::new(journal),
            sessions: HashSet::new(),
            preparer: Arc::new(Preparer::new(project, &journal, renames)?),
            journal,
            writer: Writer::new(&project.repo)?,
            unsaved: Vec::new(),
            unsaved_size: 0,
            written: BTreeMap::new(),
            outdated: None,
        })
    }

    /// Makes the batch delete the trace of each revision that it replaces. A conversation is
    /// archived after every turn, so keeping all its traces would take quadratic space.
    pub fn replacing_traces(self) -> Self {
        Self { outdated: Some(Vec::new()), ..self }
    }

    /// Redacts a run and converts it to its stored form on this thread, and then adds it to the
    /// import.
    pub fn add(&mut self, run: Incoming, path: &str, line: usize) -> Result<()> {
        let prepared = self.preparer.prepare(run)?;
        self.store(prepared, path, line).map(drop)
    }

    /// Adds a prepared run to the import, and tells what became of it. Returns `None` for a run that
    /// has an error, which is then in the report.
    pub fn store(&mut self, run: PreparedRun, path: &str, line: usize) -> Result<Option<Stored>> {
        self.sessions.extend(run.session);
        let mut revision = match run.revision {
            Ok(revision) => revision,
            Err(error) => {
                self.report.errors.push(error.at(path, line));
                return Ok(None);
            }
        };
        self.report.warnings.extend(revision.warnings.drain(..).map(|it| it.at(path, line)));
        let (effect, is_current) = self.record(&mut revision, path, line)?;
        if let Some(trace) = revision.trace.filter(|_| is_current) {
            self.unsaved_size += trace.size;
            self.unsaved.push(trace);
        }
        if self.unsaved_size > UNSAVED_LIMIT {
            self.save_traces()?;
        }
        let trace = TraceName::of(&revision.run.record).filter(|_| is_current);
        Ok(Some(Stored { id: revision.run.record.id, effect, trace }))
    }

    /// Tells whether this import has added or updated a run so far.
    pub fn has_written(&self, id: &RunId) -> bool {
        self.written.contains_key(id)
    }

    /// Tells whether an older version of penta archived a fork's copied history as the fork's own
    /// run, and this import has no real run to replace it with. An empty run then has to replace
    /// it.
    pub fn has_copies_of(&self, fork: &Fork) -> Result<bool> {
        if self.has_run_of(fork) {
            return Ok(false);
        }
        let history = self.journal.history(&fork.run)?;
        Ok(history.winner().is_some_and(|old| old.data.reader < rereading::READER_OF_FORKS))
    }

    /// Lists a forked session as skipped in the import's report, unless it has a run of its own
    /// besides the history that it copied.
    pub fn skip_fork(&mut self, fork: &Fork, path: &str) {
        if !self.has_run_of(fork) {
            self.report.skip(path, "only history copied from another session");
        }
    }

    fn has_run_of(&self, fork: &Fork) -> bool {
        fork.session.is_some_and(|session| self.sessions.contains(&session))
    }

    /// Records in the import's report that something could not be read.
    pub fn fail(&mut self, error: Error) {
        self.report.errors.push(self.redacted(error));
    }

    /// Removes secrets from an error's message, which may quote the input and may end up in a CI
    /// log.
    pub fn redacted(&self, error: Error) -> Error {
        Error { message: text::line(&self.project.redactor().text(&error.message), 400), ..error }
    }

    /// Writes the collected runs to the journal in one commit, and returns the import's report.
    pub fn commit(mut self) -> Result<Imported> {
        self.save_traces()?;
        let Self { project, mut report, journal, mut writer, mut written, outdated, .. } = self;
        self.rows.write(&self.sessions, &mut writer)?;
        let mut locked = writer.lock()?;
        // In the meantime, another import may have added the same runs, or a person may have
        // forgotten one of them.
        if locked.journal.tip != journal.tip {
            for (id, ours) in std::mem::take(&mut written) {
                let history = locked.journal.history(&id)?;
                let is_there =
                    |other: &History| other.revisions.iter().any(|it| it.data.trace == ours.trace);
                if history.tombstones.is_empty()
                    && (!is_there(&history) || is_there(&journal.history(&id)?))
                {
                    written.insert(id, ours);
                } else {
                    locked.writer.withdraw(&id);
                    report.unchanged += 1;
                }
            }
        }
        report.added = written.values().filter(|run| run.is_new).count();
        report.updated = written.len() - report.added;
        report.failed = report.errors.len();
        report.commit = locked.commit(&format!("Record {}", text::count(written.len(), "run")))?;
        if report.commit.is_some() {
            let gone = outdated.iter().flatten().filter(|old| written.contains_key(&old.id));
            for name in gone.filter_map(TraceName::of) {
                project.or_warn(Traces::of(&project.repo).remove(&name));
            }
        }
        Ok(report)
    }

    fn save_traces(&mut self) -> Result<()> {
        self.unsaved_size = 0;
        std::mem::take(&mut self.unsaved).into_par_iter().try_for_each(PackedTrace::save)
    }

    /// Adds a revision of a run to the import's commit, if it says anything that the journal lacks.
    /// Also returns whether its trace will be the run's current one, and so has to be saved.
    fn record(&mut self, new: &mut Revision, path: &str, line: usize) -> Result<(Effect, bool)> {
        let Revision { run, history, file, .. } = new;
        let id = run.record.id.clone();
        let (authority, progress) = (run.record.authority(), run.record.progress());
        if !history.tombstones.is_empty() {
            self.report.skip(path, "a run that was forgotten");
            return Ok((Effect::LeftOut, false));
        }
        let winner = history.winner().map(|it| &it.data);
        let ours = self.written.get(&id);
        let best =
            ours.map(|ours| ours.completeness.authority).or(winner.map(RunRecord::authority));
        // What another run's transcript holds of this run is not counted as a run of the import,
        // once the run's own transcript has been read.
        if run.record.partial && matches!(best, Some((true, _))) {
            return Ok((Effect::LeftOut, false));
        }

        let is_current = winner.is_some_and(|it| it.is_same_reading(&run.record));
        if is_current && ours.is_some_and(|ours| ours.completeness == completeness(&run.record)) {
            // This import has the run twice, and its later copy is what the journal already has.
            self.writer.withdraw(&id);
            self.written.remove(&id);
            self.report.unchanged += 2;
            return Ok((Effect::Changed, false));
        }
        if !adds_information(&run.record, history, ours) {
            // Many transcripts may hold a part of one run, which this import has counted already.
            self.report.unchanged += usize::from(!run.record.partial || ours.is_none());
            let has_same_trace = winner.is_some_and(|winner| winner.trace == run.record.trace);
            return Ok((Effect::Unchanged, has_same_trace));
        }
        if ours.is_some_and(|ours| ours.completeness.authority < authority) {
            self.writer.withdraw(&id);
        }
        let duplicate = ours.filter(|ours| {
            (ours.completeness.authority, ours.completeness.progress) == (authority, progress)
        });
        // A host may keep one session in several forms, which is no mistake. But the ids in a run
        // file are chosen by its author, so a repeated id gets a warning.
        if duplicate.is_some() && run.record.source == RUN_FORMAT {
            let warning = Error::new(
                "an earlier run in this import has the same id, so only this one counts",
            );
            self.report.warnings.push(warning.at(path, line).hint("give each run its own `id`"));
        }
        run.record.supersedes.extend(duplicate.map(|duplicate| duplicate.hash.clone()));
        let file = match file.take() {
            Some(file) if duplicate.is_none() => file,
            _ => run.to_record()?.encode(self.preparer.encoder)?,
        };
        let hash = file.hash.clone();
        let trace = run.record.trace.clone();
        self.writer.add_encoded(file)?;
        if let Some(outdated) = &mut self.outdated {
            outdated.extend(winner.filter(|old| old.trace != trace).cloned());
        }
        self.written.insert(
            id,
            Written {
                is_new: winner.is_none(),
                completeness: completeness(&run.record),
                hash,
                trace,
            },
        );
        Ok((Effect::Changed, true))
    }
}

impl Fork {
    /// Identifies a forked session from the empty run by which a transcript reader has reported it.
    pub fn of(empty: &mut Incoming) -> Result<Self> {
        Ok(Self { run: empty.id()?, session: SessionKey::of_run(&empty.header) })
    }
}

/// Returns whether a run's record adds anything to what the journal has, and to what this import
/// has written so far.
fn adds_information(record: &RunRecord, history: &History, ours: Option<&Written>) -> bool {
    let winner = history.winner().map(|it| &it.data);
    let best = ours.map(|ours| ours.completeness).or(winner.map(completeness));
    let was_seen = history.revisions.iter().any(|known| known.data.is_same_reading(record));
    // A revision that was seen before counts as new again if it changes the outcome or the agent
    // back.
    let changes_back =
        winner.is_some_and(|it| (it.outcome, &it.agent) != (record.outcome, &record.agent));
    let is_cut_off = ours.is_none() && winner.is_some_and(|old| rereading::is_cut_off(record, old));
    (!was_seen || changes_back)
        && !is_cut_off
        && best <= Some(completeness(record))
        && ours.is_none_or(|ours| ours.trace != record.trace)
}
