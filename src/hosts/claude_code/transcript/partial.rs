//! Builds the runs of sub-agents that have no transcript of their own, from their parent's rows.
//!
//! Such a run is marked as partial. It has the id that the sub-agent's own transcript would give,
//! so that transcript completes the run if it turns up.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::delegations::{Delegation, Delegations};
use super::messages::Sender;
use super::own_files::OwnFiles;
use super::reports::Report;
use super::rows::Progress;
use super::thread::Thread;
use crate::base::trace::Ending;
use crate::hosts::common::transcript::Sink;
use crate::hosts::common::transcript::input::Row;

/// The runs of sub-agents that have no transcript of their own, and are rebuilt from their parent's
/// transcript.
pub struct PartialRuns<'a> {
    parent: Option<PathBuf>,
    own_files: &'a mut OwnFiles,
    runs: Vec<PartialRun>,
    /// The ids of the sub-agents whose own transcripts exist, and are read instead.
    with_own_file: HashSet<String>,
}

struct PartialRun {
    child: String,
    thread: Thread,
    /// The id of the parent's call that gave the sub-agent its current work.
    call: Option<String>,
    /// The best report so far on how the sub-agent's current work ended. Claude Code often reports
    /// the same ending to the parent several times.
    report: Option<Report>,
}

impl<'a> PartialRuns<'a> {
    pub fn of(parent: Option<&Path>, own_files: &'a mut OwnFiles) -> Self {
        let parent = parent.map(Path::to_owned);
        Self { parent, own_files, runs: Vec::new(), with_own_file: HashSet::new() }
    }

    /// Adds the sub-agent's step that a `progress` row repeats.
    pub fn add_step(
        &mut self,
        progress: &Progress<'_>,
        delegations: &Delegations,
        row: &Row,
        sink: &mut dyn Sink,
    ) {
        if let Some(child) = &progress.data.agent_id
            && let Some(run) = self.run_of(child, delegations, row.line)
            && let Some(step) = progress.step()
        {
            run.thread.add(step, row, sink);
        }
    }

    pub fn add_report(&mut self, report: Report, delegations: &Delegations, line: usize) {
        let Some(run) = self.run_of(&report.child, delegations, line) else { return };
        let header = &mut run.thread.transcript.header;
        header.model = header.model.take().or(report.model.clone());
        let detail = |it: &Report| (!it.answer.is_empty(), it.last_request.is_some(), it.tokens);
        let is_better = run.report.as_ref().is_none_or(|known| detail(known) < detail(&report));
        if report.ending.is_some() && is_better {
            run.report = Some(report);
        }
    }

    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.runs.iter().map(|run| &run.thread)
    }

    /// Sends the sub-agents' runs that were rebuilt from their parent's transcript to `sink`,
    /// except those of sub-agents for which `has_rows` is true.
    pub fn finish(
        self,
        has_rows: impl Fn(&str) -> bool,
        delegations: &Delegations,
        sink: &mut dyn Sink,
    ) {
        for mut run in self.runs.into_iter().filter(|run| !has_rows(&run.child)) {
            run.close_work();
            if delegations.latest(&run.child).is_some_and(|it| it.has_failed) {
                run.thread.transcript.ended(Ending::Interrupted);
            }
            run.thread.finish(delegations, sink);
        }
    }

    /// Returns a sub-agent's run, with the parent's latest request added to it. Returns `None` if
    /// the sub-agent has a transcript of its own.
    fn run_of(
        &mut self,
        child: &str,
        delegations: &Delegations,
        line: usize,
    ) -> Option<&mut PartialRun> {
        let delegation =
            delegations.latest(child).filter(|_| !self.with_own_file.contains(child))?;
        if !self.runs.iter().any(|run| run.child == child) {
            // The run's id needs the session's, and a follow-up alone does not tell the task.
            let session = delegation.session.as_deref().filter(|_| !delegation.is_follow_up)?;
            if self.parent.as_ref().is_some_and(|it| self.own_files.has(it, session, child)) {
                self.with_own_file.insert(child.to_owned());
                return None;
            }
            let thread = Thread::partial(delegation, child, self.parent.as_deref(), line);
            self.runs.push(PartialRun { child: child.into(), thread, call: None, report: None });
        }
        let run = self.runs.iter_mut().rfind(|run| run.child == child)?;
        if run.call.as_ref() != Some(&delegation.call) {
            run.start_work(delegation);
        }
        Some(run)
    }
}

impl PartialRun {
    fn start_work(&mut self, delegation: &Delegation) {
        self.close_work();
        self.call = Some(delegation.call.clone());
        self.thread.transcript.time(delegation.time);
        self.thread.transcript.header.origin.ending = None;
        let sender = if delegation.is_follow_up { Sender::Parent } else { Sender::User };
        self.thread.add_message(&delegation.prompt, sender);
    }

    /// Adds the report on the sub-agent's current work to its run: the answer, the time and the
    /// tokens.
    fn close_work(&mut self) {
        let Some(report) = self.report.take() else { return };
        let transcript = &mut self.thread.transcript;
        transcript.replace_answer(&report.answer);
        let request = self.call.as_deref().unwrap_or_default();
        match &report.last_request {
            Some(usage) => usage.record(transcript, request, None),
            None => transcript.tokens_at_least(report.tokens),
        }
        let durations = transcript.header.duration_ms.into_iter().chain(report.duration_ms);
        transcript.header.duration_ms = durations.reduce(u64::saturating_add);
    }
}
