//! Reads transcripts on all cores, and keeps of each run only what is counted and what topics are
//! found in.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Problems;
use super::counted::{CountedRun, CountedRuns};
use super::projects::Projects;
use crate::archive::{self, Item, Options, Progress, Skipped};
use crate::base::Result;
use crate::base::cost::CallCost;
use crate::base::redact::Redactor;
use crate::base::trace::usage::{self, Totals};
use crate::base::trace::{Header, Incoming, Request, RunId, Step, Unstored, Usage};
use crate::hosts::history::Source;
use crate::learning::topics::History;
use crate::learning::topics::history::conversations::Links;
use crate::learning::topics::history::{Newest, PastRun};
use crate::store::config::Config;

pub struct Reader<'a> {
    config: &'a Config,
    projects: &'a Projects<'a>,
    since: Option<Timestamp>,
    zone: TimeZone,
    newest: Newest,
}

/// What `penta insights` keeps of a run after reading it from a transcript.
struct Reading {
    id: RunId,
    /// The run's counts, or `None` if the run started before `--since`.
    counted: Option<CountedRun>,
    /// The run in the form that topics are found in, or `None` if it is not searched for topics.
    past: Option<PastRun>,
}

impl<'a> Reader<'a> {
    pub fn new(config: &'a Config, projects: &'a Projects<'a>, since: Option<Timestamp>) -> Self {
        Self { config, projects, since, zone: TimeZone::system(), newest: Newest::default() }
    }

    /// Reads the transcripts in `sources`. Returns the figures of all their runs, and the newest
    /// runs as a history to find topics in. A run that is in several transcripts counts once, as it
    /// does in an import.
    pub fn read(
        self,
        sources: Vec<Source>,
        progress: &dyn Progress,
        problems: &mut Problems,
    ) -> Result<(CountedRuns, History)> {
        let mut runs = BTreeMap::<RunId, CountedRun>::new();
        let mut earlier = HashSet::new();
        let mut keep = |Reading { id, counted, past }| {
            let Some(counted) = counted else {
                earlier.insert(id);
                return;
            };
            if runs.get(&id).is_none_or(|known| known.completeness <= counted.completeness) {
                runs.insert(id, counted);
                past.into_iter().for_each(|past| self.newest.add(past));
            }
        };
        let receive = |path: &str, item: Item<Result<Reading>>| {
            match item {
                Item::Run(Ok(reading), _) => keep(reading),
                Item::Run(Err(error), line) => problems.errors.push(error.at(path, line)),
                Item::Error(error) => problems.errors.push(error),
                Item::Warning(warning) => problems.warnings.push(warning),
                Item::Skipped(reason) => {
                    problems.skipped.push(Skipped { path: path.to_owned(), reason });
                }
                Item::Fork(_) => {}
            }
            Ok(())
        };
        archive::read_all(sources, &Options::default(), progress, |run| self.reduce(run), receive)?;
        earlier.retain(|id| !runs.contains_key(id));
        Ok((CountedRuns::new(runs, earlier.len()), self.newest.into_history()))
    }

    fn reduce(&self, mut run: Incoming) -> Result<Reading> {
        let Unstored { requests, folder } = std::mem::take(&mut run.header.unstored);
        let id = archive::identify(&mut run, &self.config.library)?;
        if run.header.started < self.since {
            return Ok(Reading { id, counted: None, past: None });
        }
        let place = self.projects.of(folder);
        let redactor =
            Redactor::new(place.patterns.as_ref().unwrap_or(&self.config.redact.patterns));
        let (mut steps, mut tool_calls) = (0, 0);
        run.steps.for_each(|step| {
            steps += 1;
            tool_calls += usize::from(matches!(step, Step::ToolCall { .. }));
        })?;
        let header = &run.header;
        let mut counted = CountedRun {
            agent: redactor.text(header.agent.as_str()).parse()?,
            is_conversation: header.origin.conversation,
            links: Links::of(header),
            completeness: (!header.origin.partial, steps, header.total_tokens().is_some()),
            tool_calls,
            days: self.tokens_by_day(header, &requests, &redactor),
            call_costs: Vec::new(),
            place: place.clone(),
        };
        let past = match &place.patterns {
            Ok(patterns) if !self.newest.is_too_old(header.started) => {
                let totals = counted.days.values().sum();
                counted.call_costs = CallCost::of_each(
                    tool_calls,
                    tool_calls,
                    &requests,
                    &totals,
                    &self.config.prices,
                );
                Some(PastRun::redacted(run, patterns)?)
            }
            _ => None,
        };
        Ok(Reading { id, counted: Some(counted), past })
    }

    /// Sorts a run's tokens by the day of their request. Tokens without a time count for the day on
    /// which the run started.
    fn tokens_by_day(
        &self,
        header: &Header,
        requests: &[Request],
        redactor: &Redactor<'_>,
    ) -> BTreeMap<Option<Date>, Totals> {
        let day = |time: Option<Timestamp>| Some(self.zone.to_datetime(time?).date());
        let first_day = day(header.started);
        let mut used = BTreeMap::from([(first_day, Usage::new())]);
        for Request { model, usage, time, .. } in requests {
            usage::add(used.entry(day(*time).or(first_day)).or_default(), model, usage);
        }
        if requests.is_empty() {
            used.insert(first_day, header.usage.clone());
        }
        let not_broken_down =
            header.tokens.unwrap_or(0).saturating_sub(usage::sum(&header.usage).total());
        let totals_of = |(day, used): (Option<Date>, Usage)| {
            let used = usage::renamed_and_bounded(&used, |it| redactor.text(it).into_inner());
            let mut totals = Totals::default();
            totals.combine(&used, None, u64::saturating_add);
            if day == first_day {
                totals.combine(&Usage::new(), Some(not_broken_down), u64::saturating_add);
            }
            (day, totals)
        };
        used.into_iter().map(totals_of).collect()
    }
}
