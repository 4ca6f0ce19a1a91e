//! Adds up runs' tokens and cost by day, by agent, by model and by project.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Serialize;

use super::counted::CountedRuns;
use super::projects::Names;
use crate::base::cost::{NOT_BROKEN_DOWN, Prices, Spending};
use crate::base::trace::Usage;
use crate::base::trace::usage::Totals;

/// The tokens and cost of the runs, broken down by day, agent, model and project. Days are in date
/// order, and the other lists have the costliest first.
#[derive(Debug, Serialize)]
pub struct Breakdown {
    /// The days in the reader's time zone. The day is `None` for runs that have no date.
    pub days: Vec<Row<Option<Date>>>,
    pub agents: Vec<Row<String>>,
    pub models: Vec<Row<String>>,
    pub projects: Vec<Row<String>>,
}

/// The tokens and the cost of one day, agent, model or project.
#[derive(Debug, Serialize)]
pub struct Row<N> {
    pub name: N,
    /// How many runs contribute to this day, agent, model or project in `penta insights`. One run
    /// may use several models, on several days.
    pub runs: usize,
    #[serde(flatten)]
    pub spending: Spending,
}

/// The number of runs and their tokens for each day, agent, model or project.
#[derive(Default)]
struct Sums<N>(BTreeMap<N, (usize, Totals)>);

impl Breakdown {
    pub(super) fn of(runs: &CountedRuns, names: &Names<'_>, prices: &Prices) -> Self {
        let mut days = Sums::default();
        let [mut agents, mut models, mut projects] = [(); 3].map(|()| Sums::<String>::default());
        for run in runs.all.values() {
            run.days.iter().for_each(|(&day, totals)| days.add(day, totals));
            let totals: Totals = run.days.values().sum();
            agents.add(run.agent.to_string(), &totals);
            projects.add(names[&run.place.root.as_deref()].clone(), &totals);
            let not_broken_down = totals.not_broken_down;
            for (model, used) in totals.models {
                let own = Usage::from([(model.clone(), used)]);
                models.add(model, &Totals { models: own, ..Totals::default() });
            }
            if not_broken_down > 0 {
                let rest = Totals { not_broken_down, ..Totals::default() };
                models.add(NOT_BROKEN_DOWN.into(), &rest);
            }
        }
        let [agents, models, projects] = [agents, models, projects].map(|sums| {
            let mut rows = sums.rows(prices);
            rows.sort_by(|a, b| b.spending.compare(&a.spending));
            rows
        });
        Self { days: days.rows(prices), agents, models, projects }
    }
}

impl<N: Ord> Sums<N> {
    fn add(&mut self, name: N, of_one_run: &Totals) {
        let (runs, totals) = self.0.entry(name).or_default();
        *runs += 1;
        totals.add(of_one_run);
    }

    fn rows(self, prices: &Prices) -> Vec<Row<N>> {
        let row = |(name, (runs, totals))| Row { name, runs, spending: prices.spending(&totals) };
        self.0.into_iter().map(row).collect()
    }
}
