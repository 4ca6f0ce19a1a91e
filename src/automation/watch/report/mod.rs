//! The daily report: what changed, how much of it led to action, and whether the watcher idles.

mod folder;
mod markdown;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub use folder::Shelf;

use super::change::Changes;
use super::finding::{Finding, Findings};
use super::local::{Local, Period};
use super::reward::{Rewards, Standing};
use super::round::Visit;
use super::scan::NO_SOURCE;
use super::{ledger, query};
use crate::automation::task;
use crate::base::{Result, text};
use crate::store::journal::Journal;
use crate::store::project::Project;

/// How long a task may be ready with no worker before that is idling.
const PATIENCE: SignedDuration = SignedDuration::from_hours(1);

/// One report covers all the repositories that are watched together.
#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub head: Head,
    pub repositories: Vec<Visit<Part>>,
}

/// The file's front matter.
#[derive(Debug, Serialize)]
pub struct Head {
    pub date: Date,
    pub since: Timestamp,
    pub until: Timestamp,
    /// Earlier days that it covers too, since the watcher was not running at their time.
    pub missed_days: u32,
    pub ticks: u64,
    pub idle_ticks: u64,
    /// Those that were open at some time in the period.
    pub findings: usize,
    /// Those of them that have had a branch or a task.
    pub led_to_action: usize,
    pub idling: bool,
}

#[derive(Debug, Serialize)]
pub struct Part {
    pub since: Timestamp,
    pub ticks: u64,
    pub idle_ticks: u64,
    pub changes: Changes,
    /// Ranked, with those that the filter drops.
    pub open: Vec<Finding>,
    /// The ways in which it idles.
    pub idling: Vec<String>,
    /// The rules that anyone has judged.
    pub rules: BTreeMap<String, Standing>,
}

#[derive(Debug, Serialize)]
pub struct Saved {
    pub path: PathBuf,
    #[serde(flatten)]
    pub head: Head,
}

impl Report {
    pub fn new(
        date: Date,
        missed_days: u32,
        now: Timestamp,
        repositories: Vec<Visit<Part>>,
    ) -> Self {
        let parts = || repositories.iter().filter_map(|it| it.result.as_ref());
        let findings = || parts().flat_map(|part| part.open.iter().chain(&part.changes.closed));
        let head = Head {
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
        Self { head, repositories }
    }
}

impl Part {
    /// Of the time since the last daily report.
    pub fn of(project: &Project, now: Timestamp) -> Result<Self> {
        let (findings, period) = (query::current(project)?, Local::load(project).period);
        let before = match &period {
            Some(period) => findings_at(project, period, &findings)?,
            None => findings.clone(),
        };
        let Period { since, ticks, idle_ticks, .. } =
            period.unwrap_or(Period::starting(now, None, None));
        let rewards = Rewards::learn(&findings, now);
        let judged = rewards.by_rule().filter(|(_, it)| it.welcome + it.unwelcome > 0);
        let open = rewards.rank(findings.values().filter(|it| it.is_open()));
        let mut part = Self {
            since,
            ticks,
            idle_ticks,
            changes: Changes::between(&before, &findings, &rewards),
            open: open.into_iter().cloned().collect(),
            idling: Vec::new(),
            rules: judged.map(|(rule, standing)| (rule.into(), standing)).collect(),
        };
        part.idling = part.idle_watcher().into_iter().chain(idle_queue(project, now)?).collect();
        Ok(part)
    }

    fn idle_watcher(&self) -> Option<String> {
        // What the filter drops by itself counts, or it could hide its own idling.
        let open = self.open.iter().filter(|it| it.is_shown() || it.feedback.is_empty());
        // Having nothing to look at yet is not idling.
        let open = open.filter(|it| it.sighting.rule != NO_SOURCE).count();
        match self.ticks {
            0 => Some("no tick has run".into()),
            _ if open == 0 || !self.changes.acted.is_empty() => None,
            ticks => {
                let (ticks, open) = (text::count(ticks, "tick"), text::count(open, "finding"));
                Some(format!("{ticks} acted on nothing, with {open} open"))
            }
        }
    }
}

/// By the journal and not the clock, so that what a sync brings in late is still reported.
fn findings_at(project: &Project, period: &Period, now: &Findings) -> Result<Findings> {
    let repo = &project.repo;
    if period.journal.is_none_or(|tip| repo.has_commit(tip)) {
        return ledger::read(project, &Journal::at(repo, period.journal)?);
    }
    // A purge has taken that commit away.
    let mut before = now.clone();
    before.retain(|_, finding| finding.opened < period.since);
    before.values_mut().for_each(|it| it.actions.retain(|action| action.at < period.since));
    Ok(before)
}

fn idle_queue(project: &Project, now: Timestamp) -> Result<Option<String>> {
    let tasks = task::list(project, now)?;
    let queued = tasks.iter().filter(|it| it.state == task::State::Queued);
    let ready = queued.filter_map(|it| Some(it.added).max(it.opening.not_before));
    let waits = ready.map(|since| now.duration_since(since)).filter(|wait| *wait >= PATIENCE);
    let (count, longest) = (waits.clone().count(), waits.max());
    Ok(longest.map(|longest| {
        format!(
            "no worker has taken {}, the oldest in {}; `penta task work` starts one",
            text::count(count, "queued task"),
            text::count(longest.as_hours(), "hour")
        )
    }))
}
