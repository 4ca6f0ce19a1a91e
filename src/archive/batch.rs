//! Turns imported runs into one journal commit. Runs are redacted a few at a time on all cores, so
//! memory use does not grow with the size of the import.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::{Imported, identity, rereading};
use crate::base::redact::Redactor;
use crate::base::trace::{Given, Incoming, RUN_FORMAT, RunId};
use crate::base::{Error, Result, text};
use crate::store::config::Library;
use crate::store::journal::traces::{TraceName, Traces};
use crate::store::journal::{ArchivedRun, History, Journal, RowOwners, RunRecord, Writer};
use crate::store::project::Project;

/// The approximate number of bytes of runs that are collected before they are redacted together.
const WAITING_LIMIT: usize = 4 << 20;

/// An import in progress, which collects runs and writes them to the journal in one commit.
pub struct Batch<'p> {
    project: &'p Project,
    pub report: Imported,
    /// The session that each row of a transcript counts for.
    pub rows: RowOwners<'p>,
    /// The ids that the conversations of this import have in their transcripts.
    sessions: HashSet<String>,
    /// Whether an `[agent: NAME]` tag in a run's task, or an alias in the settings, may assign the
    /// run to another agent. They may not if the user has named the agent for the import.
    renames: bool,
    journal: Journal<'p>,
    writer: Writer<'p>,
    waiting: Vec<PendingRun>,
    waiting_size: usize,
    /// The runs that this import has added or updated so far.
    written: BTreeMap<RunId, Written>,
    /// The records of the revisions that this import replaces, whose traces are deleted after the
    /// commit. It is `None` if old traces are kept.
    outdated: Option<Vec<RunRecord>>,
}

struct PendingRun {
    run: Incoming,
    path: String,
    line: usize,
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
    pub fn new(project: &'p Project, report: Imported, renames: bool) -> Result<Self> {
        let journal = Journal::open(&project.repo)?;
        Ok(Self {
            project,
            report,
            rows: RowOwners::new(journal),
            sessions: HashSet::new(),
            renames,
            journal,
            writer: Writer::new(&project.repo)?,
            waiting: Vec::new(),
            waiting_size: 0,
            written: BTreeMap::new(),
            outdated: None,
        })
    }

    /// Makes the batch delete the trace of each revision that it replaces. A conversation is
    /// archived after every turn, so keeping all its traces would take quadratic space.
    pub fn replacing_traces(self) -> Self {
        Self { outdated: Some(Vec::new()), ..self }
    }

    pub fn add(&mut self, mut run: Incoming, path: &str, line: usize) -> Result<()> {
        let header = &run.header;
        self.sessions.extend(header.id.clone().filter(|_| header.origin.conversation));
        let is_sub_agent = !header.origin.conversation && header.id.is_some();
        if is_sub_agent
            && rereading::is_from_transcript(header)
            && let Some(old) = self.journal.history(&run.id()?)?.winner()
        {
            rereading::keep_what_hooks_reported(&mut run.header, &old.data);
        }
        self.waiting_size += 1024 + run.steps.size();
        self.waiting.push(PendingRun { run, path: path.to_owned(), line });
        if self.waiting_size > WAITING_LIMIT { self.flush() } else { Ok(()) }
    }

    /// Takes an empty run for a session that has copied history. If the session has no run of its
    /// own, the empty run replaces what an older reader made of the copies, or else is skipped.
    pub fn add_fork(&mut self, mut empty: Incoming, path: &str) -> Result<()> {
        if empty.header.id.as_ref().is_some_and(|id| self.sessions.contains(id)) {
            return Ok(());
        }
        let history = self.journal.history(&empty.id()?)?;
        if history.winner().is_some_and(|old| old.data.reader < rereading::READER_OF_FORKS) {
            return self.add(empty, path, 1);
        }
        self.report.skip(path, "only history copied from another session");
        Ok(())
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
        self.flush()?;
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
            project.or_warn(project.repo.repack_if_needed());
        }
        Ok(report)
    }

    fn flush(&mut self) -> Result<()> {
        let config = &self.project.config;
        let patterns = &config.redact.patterns;
        let settings = &config.library;
        let renames = self.renames;
        self.waiting_size = 0;
        let prepared: Vec<_> = std::mem::take(&mut self.waiting)
            .into_par_iter()
            .map(|PendingRun { run, path, line }| {
                (prepare(run, Redactor::new(patterns), settings, renames), path, line)
            })
            .collect();
        let mut kept = Vec::new();
        for (result, path, line) in prepared {
            let (mut run, warnings) = match result {
                Ok(prepared) => prepared,
                Err(error) => {
                    self.report.errors.push(error.at(path, line));
                    continue;
                }
            };
            self.report.warnings.extend(warnings.into_iter().map(|it| it.at(&path, line)));
            if self.record(&mut run, &path, line)? {
                kept.push(run);
            }
        }
        let traces = Traces::of(&self.project.repo);
        kept.par_iter_mut().try_for_each(|run| traces.save(run))
    }

    /// Adds a revision of a run to the import's commit, if it says anything that the journal lacks.
    /// Returns whether this revision will be the run's current one, in which case its trace should
    /// be saved.
    fn record(&mut self, run: &mut ArchivedRun, path: &str, line: usize) -> Result<bool> {
        let id = run.record.id.clone();
        let (authority, progress) = (run.record.authority(), run.record.progress());
        let history = self.journal.history(&id)?;
        if !history.tombstones.is_empty() {
            self.report.skip(path, "a run that was forgotten");
            return Ok(false);
        }
        let winner = history.winner().map(|it| &it.data);
        let ours = self.written.get(&id);
        let best =
            ours.map(|ours| ours.completeness.authority).or(winner.map(RunRecord::authority));
        // What another run's transcript holds of this run is not counted as a run of the import,
        // once the run's own transcript has been read.
        if run.record.partial && matches!(best, Some((true, _))) {
            return Ok(false);
        }

        // Only hooks know what a run was given, and they may have told of it in several revisions.
        let known = history.revisions.iter().filter_map(|it| it.data.given.clone());
        run.record.given = known.chain(run.record.given.take()).reduce(Given::joined);
        let is_current = winner.is_some_and(|it| it.is_same_reading(&run.record));
        if is_current && ours.is_some_and(|ours| ours.completeness == completeness(&run.record)) {
            // This import has the run twice, and its later copy is what the journal already has.
            self.writer.withdraw(&id);
            self.written.remove(&id);
            self.report.unchanged += 2;
            return Ok(false);
        }
        if !adds_information(&run.record, &history, ours) {
            // Many transcripts may hold a part of one run, which this import has counted already.
            self.report.unchanged += usize::from(!run.record.partial || ours.is_none());
            return Ok(winner.is_some_and(|winner| winner.trace == run.record.trace));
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
        // The first release knows no authority, and learns from `supersedes` which longer
        // revisions lose.
        let replaced = history.revisions.iter().filter(|known| {
            let is_longer = known.data.authority() < authority && known.data.progress() > progress;
            is_longer || known.data.progress() == progress
        });
        run.record.supersedes = replaced
            .map(|known| known.hash.clone())
            .chain(duplicate.map(|duplicate| duplicate.hash.clone()))
            .collect();
        let file = run.to_record()?;
        let hash = file.hash();
        let trace = run.record.trace.clone();
        self.writer.add(file)?;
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
        Ok(true)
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

/// Redacts a run and converts it to its stored form. Also returns warnings about any size limits
/// that the run reached.
fn prepare(
    mut run: Incoming,
    mut redactor: Redactor<'_>,
    settings: &Library,
    renames: bool,
) -> Result<(ArchivedRun, Vec<Error>)> {
    let id = run.id()?;
    if rereading::is_from_transcript(&run.header) {
        run.header.origin.reader = rereading::READER;
    }
    run.header.origin.id = Some(id.clone());
    // The id may depend on the agent, so it is computed before any renaming. A new alias then
    // updates a run instead of duplicating it.
    if renames {
        run.header.agent = identity::agent_of(&run.header, settings);
    }
    // The context that the run was given is kept out of the trace, so that the trace is the same
    // whether a hook or an import read the run.
    let given = run.header.given.take().as_ref().map(Given::bounded);
    redactor.learn(run.header.task.as_deref().unwrap_or_default());
    let mut learned = redactor.learn_steps(run.steps)?;
    let mut cuts = Vec::new();
    let header = redactor.header(run.header, &mut cuts)?;
    let steps = redactor.steps(&mut learned, &mut cuts)?;
    let mut archived = ArchivedRun::new(id, header, steps, settings)?;
    archived.record.given = given;

    let mut warnings = Vec::new();
    if let Some(largest) = cuts.iter().max() {
        let steps = text::count(cuts.len(), "step");
        let bytes = text::count(*largest, "byte");
        warnings.push(Error::new(format!(
            "this run has {steps} cut to the limit of 256 KiB; the largest had {bytes}"
        )));
    }
    if redactor.has_forgotten_values() {
        warnings.push(Error::new(
            "this run has over 1 MiB of secrets, so the later ones are removed only where a redaction pattern matches them",
        ));
    }
    Ok((archived, warnings))
}
