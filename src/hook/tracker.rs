//! Tracks the runs that hooks have reported, until each has been archived for the last time.
//!
//! The files about a run are not redacted until the run is over (see [`redaction`]), so only their
//! owner may read them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ledger::{self, Ledger};
use super::redaction;
use super::session::{self, Session};
use super::spool::Spooled;
use crate::base::git::Repo;
use crate::base::{Context, Result, files, hash};
use crate::hosts::HookHost;
use crate::hosts::hook::{Event, Reported};
use crate::store::hook_log::state;
use crate::store::project::Project;

const RUNS: &str = "runs";
const LOGS: &str = "logs";
/// How long a run may go without a hook event or a change to its transcript before it is archived
/// as it stands.
const IDLE: SignedDuration = SignedDuration::from_mins(30);
/// How long a run may go without a hook event or a change to its transcript before it is archived
/// for the last time and no longer tracked.
const ABANDONED: SignedDuration = SignedDuration::from_hours(24);

/// One run that hooks have reported, and how far its archiving has got.
#[derive(Serialize, Deserialize)]
pub struct Tracked {
    host: HookHost,
    session: String,
    run: Reported,
    /// The time of the run's latest event.
    #[serde(rename = "heard")]
    last_event: Timestamp,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    /// The run is going on, and nothing has to be archived yet.
    AtWork,
    /// The run has paused or stopped, and has to be archived.
    Due,
    /// The run is archived. It will be read once more, since hosts write how a sub-agent ended only
    /// after its stop event.
    Archived,
    /// The run has to be archived once more, and is then no longer tracked.
    DueForTheLastTime,
}

/// All the tracked runs of a clone, by the paths of their files.
pub struct Tracker<'p> {
    project: &'p Project,
    runs: BTreeMap<PathBuf, Tracked>,
}

impl Tracked {
    /// Returns whether and how a tracked run has to be archived now. A run that has long shown no
    /// activity is due even though no event has ended it.
    fn current_state(&self) -> State {
        let files = [&self.run.transcript, &self.run.log].into_iter().flatten();
        let last = files.filter_map(|path| state::modified(path)).fold(self.last_event, Ord::max);
        match (self.state, state::age(last)) {
            (_, silence) if silence > ABANDONED => State::DueForTheLastTime,
            (State::AtWork, silence) if silence > IDLE => State::Due,
            (state, _) => state,
        }
    }

    fn is_due(&self) -> bool {
        matches!(self.current_state(), State::Due | State::DueForTheLastTime)
    }
}

/// Tells whether any tracked run waits to be archived, which can happen without a new event.
pub fn any_due(repo: &Repo) -> bool {
    let is_due = |path: &PathBuf| {
        state::read::<Tracked>(path).map_or(true, |it| it.is_some_and(|it| it.is_due()))
    };
    state::list(&state::folder(repo, RUNS)).iter().any(is_due)
}

impl<'p> Tracker<'p> {
    pub fn load(project: &'p Project) -> Self {
        let read = |path: PathBuf| {
            let tracked =
                project.or_warn(state::read(&path).inspect_err(|_| drop(files::remove(&path))));
            Some((path, tracked??))
        };
        let files = state::list(&state::folder(&project.repo, RUNS));
        Self { project, runs: files.into_iter().filter_map(read).collect() }
    }

    /// Updates the tracked runs with one spooled event.
    pub fn apply(&mut self, Spooled { host, at, user, event }: Spooled) -> Result<()> {
        let mut track = |session: &str, run: Reported, state| {
            self.track(host, at, session, Reported { user: user.clone(), ..run }, state);
        };
        match event {
            Event::Delegating { .. }
            | Event::Spawned { .. }
            | Event::Prompted { .. }
            | Event::Compacted { .. } => {}
            Event::Worked { id, payload, replaces } => {
                self.assign_new_log(host, &id);
                self.log(host, &id, payload, replaces)?;
            }
            Event::Started { session, run, .. } => {
                track(&session, Reported { started: Some(at), ..run }, State::AtWork)
            }
            Event::Stopped { session, run } => {
                track(&session, Reported { is_over: true, ..run }, State::Due)
            }
            Event::Opened { session, run, resumes } => {
                // A rule that came only when the conversation was resumed missed its earlier work.
                let given = run.given.filter(|_| !resumes);
                track(&session, Reported { started: Some(at), given, ..run }, State::AtWork);
                // Other conversations' runs become due now. If one of those conversations has
                // crashed, its runs would otherwise wait for half an hour.
                self.set_state(State::Due, |it| it.state == State::AtWork && it.session != session);
            }
            Event::Paused { session, run, busy } => {
                track(&session, run, State::Due);
                let is_idle = |id: &String| busy.as_ref().is_some_and(|busy| !busy.contains(id));
                self.set_state(State::DueForTheLastTime, |it| {
                    let is_done = it.run.is_over || it.run.id.as_ref().is_some_and(is_idle);
                    it.session == session && it.run.agent.is_some() && is_done
                });
            }
            Event::Closed { session, run } => {
                track(&session, run, State::Due);
                self.set_state(State::DueForTheLastTime, |it| it.session == session);
                Session::of(&self.project.repo, host, &session).remove();
            }
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        self.runs.iter().try_for_each(|(path, tracked)| state::write(path, tracked))
    }

    /// Returns the runs that have to be archived now.
    pub fn due(&mut self) -> Vec<Reported> {
        self.runs.values_mut().for_each(|tracked| tracked.state = tracked.current_state());
        let due = self.runs.values().filter(|tracked| tracked.is_due());
        let location = self.project.repo.location();
        let report = |it: &Tracked| {
            let is_over = it.run.is_over || it.state == State::DueForTheLastTime;
            Ledger::complete(&location, it.host, Reported { is_over, ..it.run.clone() })
        };
        due.map(report).collect()
    }

    /// Records that the runs from [`Self::due`] are archived, redacts those that are over, and
    /// removes the files that are no longer needed.
    pub fn mark_archived(mut self) -> Result<()> {
        for tracked in self.runs.values_mut() {
            let is_over = tracked.state == State::Due && tracked.run.is_over;
            if is_over || tracked.state == State::DueForTheLastTime {
                let session = Session::of(&self.project.repo, tracked.host, &tracked.session);
                self.project.or_warn(redaction::redact(self.project, &session, &mut tracked.run));
            }
        }
        self.set_state(State::Archived, |it| it.state == State::Due);
        for (path, _) in self.runs.extract_if(.., |_, it| it.state == State::DueForTheLastTime) {
            files::remove(&path)?;
        }
        // Logs, sessions and ledgers stay until they are abandoned, since a resumed conversation
        // may need them.
        let repo = &self.project.repo;
        let leftovers = [LOGS, session::FOLDER, ledger::FOLDER]
            .map(|name| state::list(&state::folder(repo, name)));
        for path in leftovers.concat() {
            let parts = state::list(&path).into_iter().chain([path.clone()]);
            if parts.filter_map(|it| state::modified(&it)).all(|it| state::age(it) > ABANDONED) {
                fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).ok();
            }
        }
        self.save()
    }

    /// Starts to track a reported run, or merges the report into the run if it is already tracked.
    fn track(
        &mut self,
        host: HookHost,
        last_event: Timestamp,
        session: &str,
        mut run: Reported,
        state: State,
    ) {
        // Some hosts do not say which sub-agent has stopped, only what its task was.
        let by_task = |it: &&Tracked| {
            it.session == session && it.run.agent.is_some() && it.run.task == run.task
        };
        let same_task =
            self.runs.values().filter(by_task).min_by_key(|it| (it.run.is_over, it.last_event));
        let named_by_file =
            || Some(run.transcript.as_ref()?.file_stem()?.to_string_lossy().into_owned());
        let id = run.id.clone().or_else(|| same_task?.run.id.clone()).or_else(named_by_file);
        let id = id.unwrap_or_else(|| {
            // The task is redacted first, because the id is shared and a hash of a short secret
            // could be guessed.
            let task = self.project.redactor().text(run.task.as_deref().unwrap_or_default());
            format!("{session}/{}", hash::of(&[task.as_str()]))
        });
        let logs = [named_by_file(), Some(id.clone())]
            .into_iter()
            .flatten()
            .map(|id| self.log_path(host, &id));
        run.log = logs.reduce(|by_file, by_id| if by_file.exists() { by_file } else { by_id });
        let path = state::folder(&self.project.repo, RUNS).join(state::name_for(host, &id));
        run.id = Some(id);
        let mut known = self.runs.remove(&path).map(|tracked| tracked.run).unwrap_or_default();
        if !run.log.as_ref().is_some_and(|log| log.exists()) {
            run.log = known.log.take().filter(|log| log.exists()).or(run.log);
        }
        known.update(run);
        self.runs.insert(
            path,
            Tracked { host, session: session.to_owned(), run: known, last_event, state },
        );
    }

    /// Gives a log that is about to begin, under an id that no tracked run has, to the sub-agent that
    /// must be its author: the only one at work with neither a transcript nor a log. A host may
    /// start a sub-agent under one id, and report its tool calls under another.
    fn assign_new_log(&mut self, host: HookHost, id: &str) {
        let log = self.log_path(host, id);
        let is_known = |it: &Tracked| it.session == id || it.run.id.as_deref() == Some(id);
        if log.exists() || self.runs.values().any(is_known) {
            return;
        }
        let mut possible = self.runs.values_mut().filter(|it| {
            let Reported { agent, transcript, log, .. } = &it.run;
            let has_no_record = transcript.is_none() && !log.as_ref().is_some_and(|it| it.exists());
            it.host.name() == host.name()
                && it.state == State::AtWork
                && agent.is_some()
                && has_no_record
        });
        if let (Some(only), None) = (possible.next(), possible.next()) {
            only.run.log = Some(log);
        }
    }

    fn set_state(&mut self, state: State, chosen: impl Fn(&Tracked) -> bool) {
        self.runs.values_mut().filter(|it| chosen(it)).for_each(|it| it.state = state);
    }

    /// Appends a hook's payload to the file of a run's logged payloads, or replaces that file's
    /// content with it if `replaces` is set.
    fn log(&self, host: HookHost, id: &str, payload: Value, replaces: bool) -> Result<()> {
        let path = self.log_path(host, id);
        let line = format!("{payload}\n");
        if replaces || !path.exists() {
            return files::replace_private(&path, line.as_bytes());
        }
        let append = || File::options().append(true).open(&path)?.write_all(line.as_bytes());
        append().could_not(format_args!("write {}", path.display()))
    }

    fn log_path(&self, host: HookHost, id: &str) -> PathBuf {
        state::folder(&self.project.repo, LOGS).join(state::name_for(host, id))
    }
}
