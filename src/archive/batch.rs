//! From runs to one journal commit. Runs are prepared a few at a time on all cores, so memory
//! does not follow the size of the import.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Imported, identity};
use crate::base::redact::Redactor;
use crate::base::trace::{Given, Incoming, RUN_FORMAT, RunId};
use crate::base::{Error, Result, text};
use crate::store::config::Library;
use crate::store::journal::traces::{Name, Traces};
use crate::store::journal::{Archived, History, Journal, RunRecord, Writer};
use crate::store::project::Project;

/// About how many bytes of runs wait to be prepared together.
const WAITING_LIMIT: usize = 4 << 20;

pub struct Batch<'p> {
    project: &'p Project,
    pub report: Imported,
    /// Off when the user has named the agent, which beats tags and aliases.
    renames: bool,
    journal: Journal<'p>,
    writer: Writer<'p>,
    waiting: Vec<Waiting>,
    waiting_size: usize,
    /// The runs that this import changes.
    written: BTreeMap<RunId, Written>,
    /// The traces of the revisions that it replaces, if those are to go.
    outdated: Option<Vec<RunRecord>>,
}

struct Waiting {
    run: Incoming,
    path: String,
    line: usize,
}

struct Written {
    is_new: bool,
    worth: Worth,
    hash: String,
    trace: String,
}

/// How far a revision got, and whether it knows its tokens. One worth less never replaces it.
type Worth = ((bool, usize), bool);

fn worth(record: &RunRecord) -> Worth {
    (record.progress(), record.tokens.is_some())
}

impl<'p> Batch<'p> {
    pub fn new(project: &'p Project, report: Imported, renames: bool) -> Result<Self> {
        Ok(Self {
            project,
            report,
            renames,
            journal: Journal::open(&project.repo)?,
            writer: Writer::new(&project.repo)?,
            waiting: Vec::new(),
            waiting_size: 0,
            written: BTreeMap::new(),
            outdated: None,
        })
    }

    /// A conversation is archived after every turn, and its traces would grow with the square of that.
    pub fn replacing_traces(self) -> Self {
        Self { outdated: Some(Vec::new()), ..self }
    }

    pub fn add(&mut self, run: Incoming, path: &str, line: usize) -> Result<()> {
        self.waiting_size += 1024 + run.steps.size();
        self.waiting.push(Waiting { run, path: path.to_owned(), line });
        if self.waiting_size > WAITING_LIMIT { self.flush() } else { Ok(()) }
    }

    /// Notes something that could not be read.
    pub fn fail(&mut self, error: Error) {
        self.report.errors.push(self.redacted(error));
    }

    /// A message may quote the input, and may end up in a CI log.
    pub fn redacted(&self, error: Error) -> Error {
        Error { message: text::line(&self.project.redactor().text(&error.message), 400), ..error }
    }

    pub fn commit(mut self) -> Result<Imported> {
        self.flush()?;
        let Self { project, mut report, journal, writer, mut written, outdated, .. } = self;
        let mut locked = writer.lock()?;
        // Another import may have brought the same runs, or a person forgotten one, meanwhile.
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
            for name in gone.filter_map(Name::of) {
                project.or_warn(Traces::of(&project.repo).remove(&name));
            }
            project.or_warn(project.repo.tidy());
        }
        Ok(report)
    }

    fn flush(&mut self) -> Result<()> {
        let config = &self.project.config;
        let (patterns, settings) = (&config.redact.patterns, &config.library);
        let renames = self.renames;
        self.waiting_size = 0;
        let prepared: Vec<_> = std::mem::take(&mut self.waiting)
            .into_par_iter()
            .map(|Waiting { run, path, line }| {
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

    /// Adds the run if it is news. Returns whether the journal will then stand for this revision.
    fn record(&mut self, run: &mut Archived, path: &str, line: usize) -> Result<bool> {
        let (id, progress) = (run.record.id.clone(), run.record.progress());
        let history = self.journal.history(&id)?;
        if !history.tombstones.is_empty() {
            self.report.skip(path, "a run that was forgotten");
            return Ok(false);
        }
        let (winner, ours) = (history.winner().map(|it| &it.data), self.written.get(&id));

        // Only a hook knows what a run was given, and the first to say so saw it start.
        let known = history.revisions.iter().find_map(|it| it.data.given.clone());
        run.record.given = known.or(run.record.given.take());
        let is_current = winner.is_some_and(|it| it.is_same_reading(&run.record));
        if is_current && ours.is_some_and(|ours| ours.worth == worth(&run.record)) {
            // This import holds the run twice, and ends where the journal already is.
            self.writer.withdraw(&id);
            self.written.remove(&id);
            self.report.unchanged += 2;
            return Ok(false);
        }
        if !is_news(&run.record, &history, ours) {
            self.report.unchanged += 1;
            return Ok(winner.is_some_and(|winner| winner.trace == run.record.trace));
        }
        let twin = ours.filter(|ours| ours.worth.0 == progress);
        // A host can keep one session in several forms, but a run file's ids are its writer's choice.
        if twin.is_some() && run.record.source == RUN_FORMAT {
            let warning = Error::new(
                "an earlier run in this import has the same id, so only this one counts",
            );
            self.report.warnings.push(warning.at(path, line).hint("give each run its own `id`"));
        }
        let as_long = history.revisions.iter().filter(|known| known.data.progress() == progress);
        run.record.supersedes = as_long
            .map(|known| known.hash.clone())
            .chain(twin.map(|twin| twin.hash.clone()))
            .collect();
        let file = run.to_record()?;
        let (hash, trace) = (file.hash(), run.record.trace.clone());
        self.writer.add(file)?;
        if let Some(outdated) = &mut self.outdated {
            outdated.extend(winner.filter(|old| old.trace != trace).cloned());
        }
        self.written.insert(
            id,
            Written { is_new: winner.is_none(), worth: worth(&run.record), hash, trace },
        );
        Ok(true)
    }
}

/// Whether a reading says more than the journal does, and than this import has written so far.
fn is_news(record: &RunRecord, history: &History, ours: Option<&Written>) -> bool {
    let winner = history.winner().map(|it| &it.data);
    let best = ours.map(|ours| ours.worth).or(winner.map(worth));
    let was_seen = history.revisions.iter().any(|known| known.data.is_same_reading(record));
    // One that was corrected is news again if it changes the verdict or the agent back.
    let changes_back =
        winner.is_some_and(|it| (it.outcome, &it.agent) != (record.outcome, &record.agent));
    (!was_seen || changes_back)
        && best <= Some(worth(record))
        && ours.is_none_or(|ours| ours.trace != record.trace)
}

/// Returns the run as it is stored, and warnings about the limits that it met.
fn prepare(
    mut run: Incoming,
    mut redactor: Redactor<'_>,
    settings: &Library,
    renames: bool,
) -> Result<(Archived, Vec<Error>)> {
    let id = run.id()?;
    run.header.origin.id = Some(id.clone());
    // The id may depend on the agent. It comes first, so that a new alias updates a run.
    if renames {
        run.header.agent = identity::agent_of(&run.header, settings);
    }
    // It is kept out of the trace, which is then the same whether a hook or an import read it.
    let given = run.header.given.take().as_ref().map(Given::bounded);
    redactor.learn(run.header.task.as_deref().unwrap_or_default());
    let mut learned = redactor.learn_steps(run.steps)?;
    let mut cuts = Vec::new();
    let header = redactor.header(run.header, &mut cuts)?;
    let steps = redactor.steps(&mut learned, &mut cuts)?;
    let mut archived = Archived::new(id, header, steps, settings)?;
    archived.record.given = given;

    let mut warnings = Vec::new();
    if let Some(largest) = cuts.iter().max() {
        let (steps, bytes) = (text::count(cuts.len(), "step"), text::count(*largest, "byte"));
        warnings.push(Error::new(format!(
            "this run has {steps} cut to the limit of 256 KiB; the largest had {bytes}"
        )));
    }
    if redactor.has_forgotten_values() {
        warnings.push(Error::new(
            "this run has over 1 MiB of secrets, so the later ones are removed only where a rule finds them",
        ));
    }
    Ok((archived, warnings))
}
