//! Tracks the runs that hooks have reported, until each has been archived for the last time.
//!
//! The files about a run are not redacted until the run is over (see [`redaction`]), so only their
//! owner may read them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

use super::backup::{self, Backup};
use super::ledger::{self, Ledger};
use super::redaction;
use super::session::{self, Session};
use super::spool::Spooled;
use super::tracked::{ABANDONED, Pace, Progress, State, Tracked};
use crate::base::git::Repo;
use crate::base::{Context, Result, files, hash};
use crate::hosts::HookHost;
use crate::hosts::hook::{Event, Reported};
use crate::store::hook_log::state;
use crate::store::project::Project;

const RUNS: &str = "runs";
const LOGS: &str = "logs";

/// All the runs that hooks have reported in this clone and that are not yet archived for the last
/// time, by the paths of their state files.
pub struct Tracker<'p> {
    project: &'p Project,
    runs: BTreeMap<PathBuf, Tracked>,
    /// The runs that are being archived, each with the size of its files before they were read.
    archiving: BTreeMap<PathBuf, u64>,
}

/// Tells whether any run that hooks have reported waits to be archived. A run can become due
/// without a new event, by being idle for long.
pub fn any_due(repo: &Repo, pace: Pace) -> bool {
    let is_due = |path: &PathBuf| {
        state::read::<Tracked>(path).map_or(true, |it| it.is_some_and(|it| it.is_due(pace)))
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
        let runs = files.into_iter().filter_map(read).collect();
        Self { project, runs, archiving: BTreeMap::new() }
    }

    /// Updates the state of the runs that hooks have reported, according to one event that a hook
    /// has saved.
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

    /// Returns the runs that hooks have reported and that are to be archived now. If `pace` allows
    /// it, a long conversation that has grown little is postponed instead.
    pub fn due(&mut self, pace: Pace) -> Vec<Reported> {
        let repo = &self.project.repo;
        self.runs.values_mut().for_each(|tracked| tracked.state = tracked.current_state());
        let mut reports = Vec::new();
        for (path, tracked) in self.runs.iter_mut().filter(|(_, it)| it.is_due(Pace::AtOnce)) {
            let backup = Backup::of(repo, tracked);
            let back_up = || backup.as_ref().is_none_or(|it| it.extend().is_ok());
            if pace == Pace::Amortised && tracked.can_wait() && back_up() {
                tracked.progress.postponed.get_or_insert_with(Timestamp::now);
                continue;
            }
            self.archiving.insert(path.clone(), tracked.bytes());
            let report = Reported { is_over: tracked.is_over(), ..tracked.run.clone() };
            let report = Ledger::complete(&repo.location(), tracked.host, report);
            if let Some(backup) = backup.filter(Backup::is_needed) {
                reports.push(Reported { backup: Some(backup.path), ..report.clone() });
            }
            reports.push(report);
        }
        reports
    }

    /// Records that the runs from [`Self::due`] are archived, redacts those that are over, and
    /// removes the files that are no longer needed.
    pub fn mark_archived(mut self) -> Result<()> {
        let repo = &self.project.repo;
        for (path, archived_bytes) in std::mem::take(&mut self.archiving) {
            let Some(tracked) = self.runs.get_mut(&path) else { continue };
            if let Some(backup) = Backup::of(repo, tracked) {
                files::remove(&backup.path)?;
            }
            if tracked.is_over() {
                let session = Session::of(repo, tracked.host, &tracked.session);
                self.project.or_warn(redaction::redact(self.project, &session, &mut tracked.run));
            }
            tracked.progress = Progress { archived_bytes, postponed: None };
            if tracked.state == State::Due {
                tracked.state = State::Archived;
            }
        }
        for (path, _) in self.runs.extract_if(.., |_, it| it.state == State::DueForTheLastTime) {
            files::remove(&path)?;
        }
        // Logs, sessions and ledgers stay until they are abandoned, since a resumed conversation
        // may need them.
        let leftovers = [LOGS, session::FOLDER, ledger::FOLDER, backup::FOLDER]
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
        let (mut known, progress) =
            self.runs.remove(&path).map(|it| (it.run, it.progress)).unwrap_or_default();
        if !run.log.as_ref().is_some_and(|log| log.exists()) {
            run.log = known.log.take().filter(|log| log.exists()).or(run.log);
        }
        known.update(run);
        self.runs.insert(
            path,
            Tracked { host, session: session.to_owned(), run: known, last_event, state, progress },
        );
    }

    /// Decides which sub-agent a new log of hook payloads belongs to when no known run has the
    /// log's id. It picks the only running sub-agent that has neither a transcript nor a log, if
    /// there is exactly one. This is needed because a host may start a sub-agent under one id and
    /// report its tool calls under another.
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
