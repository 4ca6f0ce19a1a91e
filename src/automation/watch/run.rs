//! Runs one turn of `penta watch run`: it ticks and reports if they are due, and says when the next
//! turn is.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::local::{self, LocalState, Period};
use super::log::LockedFindings;
use super::report::{RepoReport, Report, ReportFolder, Saved};
use super::repositories::WatchedRepos;
use super::schedule::{Daily, Every};
use super::tick::{Tick, tick};
use super::visit::RepoOutcome;
use crate::base::files::Lock;
use crate::base::{Error, Result};
use crate::store::config;
use crate::store::journal::Journal;
use crate::store::project::Project;

/// A running `penta watch run`. It locks its repositories, so that no second watcher takes them.
pub struct Watcher {
    reports: Option<PathBuf>,
    locks: BTreeMap<PathBuf, Lock>,
}

/// What the watcher did in one turn, and when its next turn is due.
#[derive(Debug, Serialize)]
pub struct Turn {
    /// The tick of each repository that was due, and the error of each that could not be read.
    pub ticks: Vec<RepoOutcome<Tick>>,
    pub report: Option<Saved>,
    /// Why the daily report could not be written, if it could not. The report then stays due for
    /// the next turn.
    pub error: Option<Error>,
    pub next: Timestamp,
}

impl Watcher {
    /// Makes a watcher. If `reports` is given, daily reports go in that folder and not in the
    /// folder that the settings name.
    pub fn new(reports: Option<PathBuf>) -> Self {
        Self { reports, locks: BTreeMap::new() }
    }

    /// Tells whether the watcher has been able to lock any repository so far.
    pub fn has_work(&self) -> bool {
        !self.locks.is_empty()
    }

    /// Ticks in each repository that is due, and writes the daily report if that is due.
    pub fn turn(&mut self, watched: WatchedRepos, now: Timestamp) -> Turn {
        let watched = watched.checked_by(|project| self.lock(project));
        let settings =
            watched.projects().next().map(|it| it.config.watch.clone()).unwrap_or_default();
        let daily = Daily { time: settings.report_at, zone: TimeZone::system() };
        let due =
            last_reported(&watched, &daily).and_then(|last| Some((last, daily.due(last, now)?)));

        let every = |settings: &config::Watch| Every(settings.tick_minutes);
        let visits = watched.visit(|project| {
            let is_due =
                every(&project.config.watch).is_due(LocalState::load(project).last_tick, now);
            // A daily report always follows a tick, so that it shows the latest findings.
            if is_due || due.is_some() { tick(project, now, false).map(Some) } else { Ok(None) }
        });
        let ticks =
            visits.into_iter().map(|RepoOutcome { repository, result, error, warnings }| {
                RepoOutcome { repository, result: result.flatten(), error, warnings }
            });
        let ticks = ticks.filter(|it| it.result.is_some() || it.error.is_some()).collect();
        let (report, error) = match due.map(|(last, day)| self.report(&watched, last, day, now)) {
            Some(Ok(saved)) => (Some(saved), None),
            Some(Err(error)) => (None, Some(error)),
            None => (None, None),
        };

        let all_settings = watched.projects().map(|it| &it.config.watch).chain([&settings]);
        let next = all_settings.map(|it| every(it).next(now)).fold(daily.next(now), Timestamp::min);
        Turn { ticks, report, error, next }
    }

    fn lock(&mut self, project: &Project) -> Result<()> {
        let path = local::folder(&project.repo).join("run.lock");
        if let Entry::Vacant(slot) = self.locks.entry(path) {
            let lock = Lock::if_free(slot.key())?.ok_or_else(|| {
                Error::refusal("another `penta watch run` is watching this repository")
                    .hint("stop that one first; `penta watch tick` may run beside it")
            })?;
            slot.insert(lock);
        }
        Ok(())
    }

    /// Writes the watcher's daily report, and then records that the next report covers the time
    /// from now on. In that order, a crash can repeat a report but cannot lose one.
    fn report(
        &self,
        watched: &WatchedRepos,
        last: Date,
        day: Date,
        now: Timestamp,
    ) -> Result<Saved> {
        let folder = ReportFolder::new(watched.first_readable()?, self.reports.as_deref())?;
        // Anything that is added to a journal after these tips belongs in the next report.
        let tips =
            Vec::from_iter(watched.projects().map(|it| Journal::open(&it.repo).map(|it| it.tip)));
        let missed = (day.duration_since(last).as_hours() / 24 - 1).try_into().unwrap_or(0);
        let saved = folder.save(Report::new(
            day,
            missed,
            now,
            watched.visit(|it| RepoReport::of(it, now)),
        ))?;
        for (project, tip) in watched.projects().zip(tips) {
            project.or_warn(
                tip.and_then(|tip| start_period(project, Period::starting(now, tip, Some(day)))),
            );
        }
        Ok(saved)
    }
}

/// Returns the day of the watcher's last daily report. If there is none yet, it returns the last
/// day whose report time had passed when the watcher first ran, so that the first report is written
/// at the next report time.
fn last_reported(watched: &WatchedRepos, daily: &Daily) -> Option<Date> {
    let periods: Vec<_> = watched.projects().filter_map(|it| LocalState::load(it).period).collect();
    let reported = periods.iter().filter_map(|it| it.reported).max();
    reported.or(periods.iter().map(|it| daily.latest(it.since)).min())
}

fn start_period(project: &Project, period: Period) -> Result<()> {
    let _no_tick_meanwhile = LockedFindings::open(project, period.since)?;
    LocalState { period: Some(period), ..LocalState::load(project) }.save(&project.repo)
}
