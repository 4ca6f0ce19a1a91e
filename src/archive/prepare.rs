//! Does all the work on an imported run that needs no other run of the import: redacting it, and
//! making its record and its compressed trace. Any thread can do this work, and it writes nothing.

use regex::Regex;

use super::{identity, rereading};
use crate::base::git::Encoder;
use crate::base::redact::Redactor;
use crate::base::trace::{Given, Incoming, RunId};
use crate::base::{Error, Result, text};
use crate::store::config::Library;
use crate::store::journal::traces::{PackedTrace, Traces};
use crate::store::journal::{
    ArchivedRun, EncodedRecord, History, Journal, RunRecord, SessionKey, SharedJournal,
};
use crate::store::project::Project;

/// The settings that are needed to redact runs and convert them to their stored form. Unlike a
/// [`Project`], this can be shared between threads.
pub struct Preparer<'p> {
    patterns: &'p [Regex],
    settings: &'p Library,
    /// Whether an `[agent: NAME]` tag in a run's task, or an alias in the settings, may assign the
    /// run to another agent. They may not if the user has named the agent for the import.
    renames: bool,
    journal: SharedJournal,
    traces: Traces,
    pub encoder: Encoder,
}

/// The result of redacting one run and converting it to its stored form.
pub struct PreparedRun {
    /// The session that the run is the main conversation of, if it is one.
    pub session: Option<SessionKey>,
    /// The run in its stored form, or the reason why it cannot be stored.
    pub revision: Result<Revision>,
}

/// A revision of a run that is ready to be stored, if the journal needs it.
pub struct Revision {
    pub run: ArchivedRun,
    /// What the journal held about the run when the import began.
    pub history: History,
    /// The run's journal file, unless the journal's current revision is the same.
    pub file: Option<EncodedRecord>,
    /// The run's compressed trace, unless this machine has it already.
    pub trace: Option<PackedTrace>,
    /// The warnings about any size limits that the run reached.
    pub warnings: Vec<Error>,
}

impl<'p> Preparer<'p> {
    pub fn new(project: &'p Project, journal: &Journal<'_>, renames: bool) -> Result<Self> {
        Ok(Self {
            patterns: &project.config.redact.patterns,
            settings: &project.config.library,
            renames,
            journal: journal.shared()?,
            traces: Traces::of(&project.repo),
            encoder: project.repo.encoder(),
        })
    }

    /// Redacts a run and converts it to its stored form. A problem with this run alone is part of
    /// the result, so a returned error has to end the whole import.
    pub fn prepare(&self, mut run: Incoming) -> Result<PreparedRun> {
        let session = SessionKey::of_run(&run.header);
        let id = match run.id() {
            Ok(id) => id,
            Err(error) => return Ok(PreparedRun { session, revision: Err(error) }),
        };
        let history = self.journal.history(&id)?;
        let header = &mut run.header;
        if rereading::is_from_transcript(header) {
            let is_sub_agent = !header.origin.conversation && header.id.is_some();
            if let Some(old) = history.winner().filter(|_| is_sub_agent) {
                rereading::keep_what_hooks_reported(header, &old.data);
            }
            header.origin.reader = rereading::READER;
        }
        let revision = match self.redact(id, run) {
            Ok((run, warnings)) => Ok(self.encode(run, history, warnings)?),
            Err(error) => Err(error),
        };
        Ok(PreparedRun { session, revision })
    }

    /// Redacts a run and converts it to its stored form. Also returns warnings about any size
    /// limits that the run reached.
    fn redact(&self, id: RunId, mut run: Incoming) -> Result<(ArchivedRun, Vec<Error>)> {
        run.header.origin.id = Some(id.clone());
        // The id may depend on the agent, so it is computed before any renaming. A new alias then
        // updates a run instead of duplicating it.
        if self.renames {
            run.header.agent = identity::agent_of(&run.header, self.settings);
        }
        // The context that the run was given is kept out of the trace, so that the trace is the
        // same whether a hook or an import read the run.
        let given = run.header.given.take().as_ref().map(Given::bounded);
        let mut redactor = Redactor::new(self.patterns);
        redactor.learn(run.header.task.as_deref().unwrap_or_default());
        let mut learned = redactor.learn_steps(run.steps)?;
        let mut cuts = Vec::new();
        let header = redactor.header(run.header, &mut cuts)?;
        let steps = redactor.steps(&mut learned, &mut cuts)?;
        let mut archived = ArchivedRun::new(id, header, steps, self.settings)?;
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

    /// Completes a run's record from its earlier revisions, and compresses the record and the trace
    /// where they may have to be written.
    fn encode(
        &self,
        mut run: ArchivedRun,
        history: History,
        warnings: Vec<Error>,
    ) -> Result<Revision> {
        // Only hooks know what a run was given, and they may have told of it in several revisions.
        let known = history.revisions.iter().filter_map(|it| it.data.given.clone());
        run.record.given = known.chain(run.record.given.take()).reduce(Given::joined);
        run.record.supersedes = superseded_by(&run.record, &history);

        let is_current = history.winner().is_some_and(|it| it.data.is_same_reading(&run.record));
        let file = if is_current { None } else { Some(run.to_record()?.encode(self.encoder)?) };
        let trace = self.traces.take_packed(&mut run)?;
        Ok(Revision { run, history, file, trace, warnings })
    }
}

/// Lists the hashes of the earlier revisions that a record replaces. penta 0.1.0 does not compare
/// revisions by [`RunRecord::authority`], so without this list it would prefer a longer one.
fn superseded_by(record: &RunRecord, history: &History) -> Vec<String> {
    let (authority, progress) = (record.authority(), record.progress());
    let replaced = history.revisions.iter().filter(|known| {
        let is_longer = known.data.authority() < authority && known.data.progress() > progress;
        is_longer || known.data.progress() == progress
    });
    replaced.map(|known| known.hash.clone()).collect()
}
