//! Works out every figure of the review desk's charts over time, for each agent and each span of
//! time that a reader can choose. The page's script only draws them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::base::cost::Prices;
use crate::base::stats::{self, Interval};
use crate::base::trace::{AgentId, usage};
use crate::store::cache::{Tally, Totals};
use crate::store::journal::RunState;

const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;
/// The spans that a reader can choose beside the whole history, each with its number of days.
const SPANS: [(&str, u64); 3] = [("30 days", 30), ("90 days", 90), ("Year", 365)];
/// The lengths in days that a period may have. The shortest that gives few enough periods is used.
const LENGTHS: [u64; 7] = [1, 3, 7, 14, 28, 91, 364];
/// The most periods in a chart, which still fit on a phone.
const MAX_PERIODS: u64 = 31;

/// A day, as the number of days since 1970 in UTC. It is `None` for runs that cannot be charted,
/// because they have no date, or one in the future that would stretch the axis.
type Day = Option<i64>;

#[derive(Serialize)]
pub struct Charts {
    all: Series,
    agents: BTreeMap<AgentId, Series>,
}

/// The figures of one agent's runs, or of all runs.
#[derive(Serialize)]
struct Series {
    total: Figures,
    uncharted: Figures,
    /// The spans from the shortest to the whole history. There is none if no run can be charted.
    spans: Vec<Span>,
}

/// The days up to the last run, divided into periods.
#[derive(Serialize)]
struct Span {
    name: &'static str,
    first: i64,
    days: u64,
    /// How many days a period has.
    length: u64,
    /// The periods in which a run started, oldest first.
    periods: Vec<Period>,
}

#[derive(Serialize)]
struct Period {
    first: i64,
    #[serde(flatten)]
    figures: Figures,
}

/// The outcomes and the cost of some runs. The texts are those that the terminal would show.
#[derive(Serialize)]
struct Figures {
    runs: u64,
    successes: u64,
    failures: u64,
    unknown: u64,
    /// The success rate, or `None` if no outcome is known.
    rate: Option<Rate>,
    tokens: u64,
    usd: f64,
    cost: String,
}

#[derive(Serialize)]
struct Rate {
    share: f64,
    interval: Interval,
    words: String,
}

/// The outcomes and tokens of the runs that started on one day.
struct DayTotal {
    day: Day,
    tally: Tally,
    tokens: usage::Totals,
}

impl Charts {
    pub fn of(runs: &[&RunState], prices: &Prices, now: Timestamp) -> Self {
        let day_of = |time: Timestamp| time.as_second().div_euclid(SECONDS_IN_A_DAY);
        let mut days = BTreeMap::<Day, Totals>::new();
        for RunState { record, .. } in runs {
            let day = record.started.map(day_of).filter(|&day| day <= day_of(now) + 1);
            days.entry(day).or_default().combine(record, u64::saturating_add);
        }
        let of_all = days.iter().map(|(&day, totals)| DayTotal {
            day,
            tally: totals.tallies.values().copied().sum(),
            tokens: totals.tokens.all(),
        });
        let of_agent = |agent: &AgentId| {
            let own = days.iter().filter_map(|(&day, totals)| {
                let tally = *totals.tallies.get(agent)?;
                let tokens = totals.tokens.agents.get(agent).cloned().unwrap_or_default();
                Some(DayTotal { day, tally, tokens })
            });
            (agent.clone(), Series::of(&Vec::from_iter(own), prices))
        };
        let agents: BTreeSet<_> = days.values().flat_map(|it| it.tallies.keys()).collect();
        Self {
            all: Series::of(&Vec::from_iter(of_all), prices),
            agents: agents.into_iter().map(of_agent).collect(),
        }
    }
}

impl Series {
    /// Takes the days in order, with the runs that cannot be charted first.
    fn of(days: &[DayTotal], prices: &Prices) -> Self {
        let (uncharted, charted) = days.split_at(days.partition_point(|it| it.day.is_none()));
        let mut spans = Vec::new();
        if let [Some(first), Some(last)] = [charted.first(), charted.last()].map(|it| it?.day) {
            let whole = last.abs_diff(first) + 1;
            let choices = SPANS.into_iter().filter(|&(_, days)| days < whole);
            let choices = choices.chain([("All", whole)]);
            spans.extend(choices.map(|choice| Span::of(choice, last, charted, prices)));
        }
        Self { total: Figures::of(days, prices), uncharted: Figures::of(uncharted, prices), spans }
    }
}

impl Span {
    fn of((name, days): (&'static str, u64), last: i64, all: &[DayTotal], prices: &Prices) -> Self {
        let first = last.saturating_sub_unsigned(days - 1);
        let shortest = days.div_ceil(MAX_PERIODS);
        let length = LENGTHS.into_iter().find(|&it| it >= shortest).unwrap_or(shortest);
        let start_of = |it: &DayTotal| {
            first.saturating_add_unsigned(it.day.unwrap_or(first).abs_diff(first) / length * length)
        };
        let within = &all[all.partition_point(|it| it.day < Some(first))..];
        let periods = within.chunk_by(|a, b| start_of(a) == start_of(b));
        let periods = periods
            .map(|days| Period { first: start_of(&days[0]), figures: Figures::of(days, prices) });
        Self { name, first, days, length, periods: periods.collect() }
    }
}

impl Figures {
    fn of(days: &[DayTotal], prices: &Prices) -> Self {
        let tally: Tally = days.iter().map(|it| it.tally).sum();
        let spending = prices.spending(&days.iter().map(|it| &it.tokens).sum());
        let rate = tally.rate().zip(tally.rate_in_words()).map(|(share, words)| Rate {
            share,
            interval: stats::wilson_interval(share, tally.decided() as usize),
            words,
        });
        let Tally { runs, successes, failures, unknown, .. } = tally;
        Self {
            runs,
            successes,
            failures,
            unknown,
            rate,
            tokens: spending.tokens.total,
            usd: spending.cost.cost_usd,
            cost: spending.brief(),
        }
    }
}
