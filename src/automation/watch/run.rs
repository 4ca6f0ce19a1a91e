//! The watcher: each turn does what is due, and says when the next one is.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::ledger::Ledger;
use super::local::{self, Local, Period};
use super::report::{Part, Report, Saved, Shelf};
use super::round::{Round, Visit};
use super::schedule::{Daily, Every};
use super::tick::{Tick, tick};
use crate::base::files::Lock;
use crate::base::{Error, Result};
use crate::store::config;
use crate::store::journal::Journal;
use crate::store::project::Project;

/// While it lives, no other watcher takes its repositories.
pub struct Watcher {
    reports: Option<PathBuf>,
    locks: BTreeMap<PathBuf, Lock>,
}

#[derive(Debug, Serialize)]
pub struct Turn {
    /// The repositories that were due, or could not be read.
    pub ticks: Vec<Visit<Tick>>,
    pub report: Option<Saved>,
    /// Why a report that is due could not be written. It stays due.
    pub error: Option<Error>,
    pub next: Timestamp,
}

impl Watcher {
    /// `reports` is a folder for them, in place of the one in the settings.
    pub fn new(reports: Option<PathBuf>) -> Self {
        Self { reports, locks: BTreeMap::new() }
    }

    /// Whether any repository has been its own so far.
    pub fn has_work(&self) -> bool {
        !self.locks.is_empty()
    }

    pub fn turn(&mut self, round: Round, now: Timestamp) -> Turn {
        let round = round.admitting(|project| self.claim(project));
        let settings =
            round.projects().next().map(|it| it.config.watch.clone()).unwrap_or_default();
        let daily = Daily { time: settings.report_at, zone: TimeZone::system() };
        let due =
            last_reported(&round, &daily).and_then(|last| Some((last, daily.due(last, now)?)));

        let every = |settings: &config::Watch| Every(settings.tick_minutes);
        let visits = round.visit(|project| {
            let is_due = every(&project.config.watch).is_due(Local::load(project).last_tick, now);
            (is_due || due.is_some()).then(|| tick(project, now, false)).transpose()
        });
        let ticks = visits.into_iter().map(|Visit { repository, result, error, warnings }| Visit {
            repository,
            result: result.flatten(),
            error,
            warnings,
        });
        let ticks = ticks.filter(|it| it.result.is_some() || it.error.is_some()).collect();
        let report = due.map(|(last, day)| self.report(&round, last, day, now)).transpose();

        let sections = round.projects().map(|it| &it.config.watch).chain([&settings]);
        let next = sections.map(|it| every(it).next(now)).fold(daily.next(now), Timestamp::min);
        Turn { ticks, error: report.as_ref().err().cloned(), report: report.ok().flatten(), next }
    }

    fn claim(&mut self, project: &Project) -> Result<()> {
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

    /// The file comes first, so a crash can repeat a report and cannot lose one.
    fn report(&self, round: &Round, last: Date, day: Date, now: Timestamp) -> Result<Saved> {
        let shelf = Shelf::new(round.leader()?, self.reports.as_deref())?;
        // Whatever the journal gains from here on is for the next report.
        let tips =
            Vec::from_iter(round.projects().map(|it| Journal::open(&it.repo).map(|it| it.tip)));
        let missed = (day.duration_since(last).as_hours() / 24 - 1).try_into().unwrap_or(0);
        let saved =
            shelf.save(Report::new(day, missed, now, round.visit(|it| Part::of(it, now))))?;
        for (project, tip) in round.projects().zip(tips) {
            project.or_warn(
                tip.and_then(|tip| start_period(project, Period::starting(now, tip, Some(day)))),
            );
        }
        Ok(saved)
    }
}

/// The day of the last report. A watcher's first one is for the first day that it sees out.
fn last_reported(round: &Round, daily: &Daily) -> Option<Date> {
    let periods: Vec<_> = round.projects().filter_map(|it| Local::load(it).period).collect();
    let reported = periods.iter().filter_map(|it| it.reported).max();
    reported.or(periods.iter().map(|it| daily.latest(it.since)).min())
}

fn start_period(project: &Project, period: Period) -> Result<()> {
    let _no_tick_meanwhile = Ledger::open(project, period.since)?;
    Local { period: Some(period), ..Local::load(project) }.save(&project.repo)
}
