//! Gathers the watcher's daily report: what waits for a person, how the findings changed, how many
//! of them led to a branch or a task, and whether the watcher or the task queue is getting nothing
//! done.
//!
//! [`markdown`] turns a report into text, and [`folder`] saves it.

mod folder;
mod markdown;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub use folder::ReportFolder;

use super::change::Changes;
use super::finding::{Finding, Findings};
use super::local::{LocalState, Period};
use super::reward::{Rewards, RuleScore};
use super::scan::NO_SOURCE;
use super::unattended::unattended_findings;
use super::visit::RepoOutcome;
use super::{log, query};
use crate::automation::{task, waiting};
use crate::base::{Result, text};
use crate::store::journal::Journal;
use crate::store::project::Project;

/// How long a queued task may wait for a worker before the report warns that the queue is idling.
const MAX_QUEUE_WAIT: SignedDuration = SignedDuration::from_hours(1);

/// A daily report, which covers all the repositories that are watched together.
#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub totals: Totals,
    pub repositories: Vec<RepoOutcome<RepoReport>>,
}

/// The totals of a daily report, which are written as the front matter of its file.
#[derive(Debug, Serialize)]
pub struct Totals {
    pub date: Date,
    pub since: Timestamp,
    pub until: Timestamp,
    /// How many earlier days the report also covers, because the watcher was not running when
    /// their reports were due.
    pub missed_days: u32,
    pub ticks: u64,
    pub idle_ticks: u64,
    /// How many findings were open at some time in the report's period.
    pub findings: usize,
    /// How many of the period's findings have had a review branch or a task.
    pub led_to_action: usize,
    pub idling: bool,
}

/// The part of a daily report that is about one repository.
#[derive(Debug, Serialize)]
pub struct RepoReport {
    pub since: Timestamp,
    pub ticks: u64,
    pub idle_ticks: u64,
    /// Everything in the repository that needs a person, the most pressing first.
    pub waiting: Vec<waiting::Item>,
    pub changes: Changes,
    /// The open findings in order of rank, including those that the watcher hides by default.
    pub open: Vec<Finding>,
    /// A warning for each sign that nothing is getting done: no tick has run, no open finding was
    /// acted on, or queued tasks have no worker.
    pub idling: Vec<String>,
    /// The score of each scanner rule whose findings have had feedback, or a branch or task that
    /// was merged or turned down.
    pub rules: BTreeMap<String, RuleScore>,
}

/// The path and the totals of a daily report that has been written to a file.
#[derive(Debug, Serialize)]
pub struct Saved {
    pub path: PathBuf,
    #[serde(flatten)]
    pub totals: Totals,
}

impl Report {
    pub fn new(
        date: Date,
        missed_days: u32,
        now: Timestamp,
        repositories: Vec<RepoOutcome<RepoReport>>,
    ) -> Self {
        let parts = || repositories.iter().filter_map(|it| it.result.as_ref());
        let findings = || parts().flat_map(|part| part.open.iter().chain(&part.changes.closed));
        let totals = Totals {
            date,
            since: parts().map(|it| it.since).min().unwrap_or(now),
            until: now,
            missed_days,
            ticks: parts().map(|it| it.ticks).sum(),
            idle_ticks: parts().map(|it| it.idle_ticks).sum(),
            findings: findings().count(),
            led_to_action: findings().filter(|it| !it.actions.is_empty()).count(),
            idling: parts().any(|it| !it.idling.is_empty()),
        };
        Self { totals, repositories }
    }
}

impl RepoReport {
    /// Reports on one repository, for the time since the last daily report.
    pub fn of(project: &Project, now: Timestamp) -> Result<Self> {
        let findings = query::current(project)?;
        let period = LocalState::load(project).period;
        let before = match &period {
            Some(period) => findings_at(project, period, &findings)?,
            None => findings.clone(),
        };
        let Period { since, ticks, idle_ticks, .. } =
            period.unwrap_or(Period::starting(now, None, None));
        let rewards = Rewards::learn(&findings, now);
        let judged = rewards.by_rule().filter(|(_, it)| it.welcome + it.unwelcome > 0);
        let open = rewards.rank(findings.values().filter(|it| it.is_open()));
        let sources = waiting::Sources::read(project, now, unattended_findings(project, now));
        let mut part = Self {
            since,
            ticks,
            idle_ticks,
            waiting: sources.items(),
            changes: Changes::between(&before, &findings, &rewards),
            open: open.into_iter().cloned().collect(),
            idling: Vec::new(),
            rules: judged.map(|(rule, reward)| (rule.into(), reward)).collect(),
        };
        part.idling = part.idle_watcher().into_iter().chain(idle_queue(project, now)?).collect();
        Ok(part)
    }

    /// Returns a warning if no tick has run, or if findings are open and no tick acted on any.
    fn idle_watcher(&self) -> Option<String> {
        // Findings that the filter dropped without a person's feedback still count. Otherwise the
        // filter could hide that the watcher is idling.
        let open = self.open.iter().filter(|it| it.is_shown() || it.feedback.is_empty());
        // A scanner that has nothing to scan yet does not make the watcher idle.
        let open = open.filter(|it| it.details.rule != NO_SOURCE).count();
        match self.ticks {
            0 => Some("no tick has run".into()),
            _ if open == 0 || !self.changes.acted.is_empty() => None,
            ticks => {
                let ticks = text::count(ticks, "tick");
                let open = text::count(open, "finding");
                Some(format!("{ticks} acted on nothing, with {open} open"))
            }
        }
    }
}

/// Reads the findings as they were at the start of a report's period. It goes by the journal's tip
/// at that time and not by the clock, so that findings which a sync brings in late are reported.
fn findings_at(project: &Project, period: &Period, current: &Findings) -> Result<Findings> {
    let repo = &project.repo;
    if period.journal.is_none_or(|tip| repo.has_commit(tip)) {
        return log::read(project, &Journal::at(repo, period.journal)?);
    }
    // A purge has removed that journal commit, so the findings' own times have to do.
    let mut before = current.clone();
    before.retain(|_, finding| finding.opened < period.since);
    before.values_mut().for_each(|it| it.actions.retain(|action| action.at < period.since));
    Ok(before)
}

/// Returns a warning if queued tasks have waited too long for a worker.
fn idle_queue(project: &Project, now: Timestamp) -> Result<Option<String>> {
    let tasks = task::list(project, now)?;
    let queued = tasks.iter().filter(|it| it.state == task::State::Queued);
    let ready = queued.filter_map(|it| Some(it.added).max(it.opening.not_before));
    let waits = ready.map(|since| now.duration_since(since)).filter(|wait| *wait >= MAX_QUEUE_WAIT);
    let count = waits.clone().count();
    Ok(waits.max().map(|longest| {
        format!(
            "no worker has taken {}, the oldest in {}; `penta task work` starts one",
            text::count(count, "queued task"),
            text::count(longest.as_hours(), "hour")
        )
    }))
}
