//! Holds what is counted of each run: its tokens by day, and what each of its tool calls cost.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;

use super::projects::Place;
use crate::base::cost::Prices;
use crate::base::trace::usage::Totals;
use crate::base::trace::{AgentId, Request, RunId};
use crate::learning::topics::history::conversations::{self, Links};

/// All the runs that are counted.
pub struct CountedRuns {
    pub all: BTreeMap<RunId, CountedRun>,
    pub conversations: usize,
    /// How many runs were left out for starting too early.
    pub earlier: usize,
}

/// One run, without any of its text.
pub struct CountedRun {
    pub agent: AgentId,
    pub is_conversation: bool,
    pub links: Links,
    pub place: Arc<Place>,
    /// Whether the run was read from its own transcript, its number of steps, and whether it has
    /// tokens. If a run is read twice, the copy with the greater tuple is kept.
    pub completeness: (bool, usize, bool),
    pub tool_calls: usize,
    /// The run's tokens by the day of their request, which is `None` if it is not known.
    pub days: BTreeMap<Option<Date>, Totals>,
    /// What each tool call cost. It is empty if the run is not searched for topics.
    pub call_costs: Vec<CallCost>,
}

/// One tool call's share of the request in which the model made the call.
#[derive(Debug, Clone, Copy, Default)]
pub struct CallCost {
    pub tokens: u64,
    pub usd: f64,
}

impl CountedRuns {
    /// Ties runs into conversations. A sub-agent belongs to its conversation's project, wherever it
    /// worked.
    pub fn new(mut all: BTreeMap<RunId, CountedRun>, earlier: usize) -> Self {
        let numbers = conversations::number(&Vec::from_iter(all.values().map(|run| &run.links)));
        let mut places = HashMap::new();
        for (run, number) in all.values().zip(&numbers).filter(|(run, _)| run.is_conversation) {
            if run.place.root.is_some() {
                places.entry(number).or_insert_with(|| Arc::clone(&run.place));
            }
        }
        for (run, number) in all.values_mut().zip(&numbers) {
            let inherits = !run.is_conversation || run.place.root.is_none();
            if let Some(place) = places.get(number).filter(|_| inherits) {
                run.place = Arc::clone(place);
            }
        }
        Self { all, conversations: numbers.iter().max().map_or(0, |last| last + 1), earlier }
    }

    /// Lists the root folders of the runs' projects.
    pub fn roots(&self) -> BTreeSet<Option<&Path>> {
        self.all.values().map(|run| run.place.root.as_deref()).collect()
    }

    /// Returns the root folder of a run's project.
    pub fn root_of(&self, run: &RunId) -> Option<&Path> {
        self.all.get(run)?.place.root.as_deref()
    }
}

impl CallCost {
    /// Works out what each of a run's `calls` cost. The calls of one response share its request
    /// equally. In a run that has only `totals`, each call and the answer have an equal share.
    pub fn of_each(
        calls: usize,
        requests: &[Request],
        totals: &Totals,
        prices: &Prices,
    ) -> Vec<Self> {
        if requests.is_empty() {
            let all = prices.spending(totals);
            let whole = Self { tokens: all.tokens.total, usd: all.cost.cost_usd };
            return vec![whole.divided_by(calls + 1); calls];
        }
        let mut costs = vec![Self::default(); calls];
        for Request { model, usage, calls, .. } in requests.iter().filter(|it| !it.calls.is_empty())
        {
            let usd = prices.cost(model, usage).cost_usd;
            let share = Self { tokens: usage.tokens.total(), usd }.divided_by(calls.len());
            costs.get_mut(calls.clone()).unwrap_or_default().fill(share);
        }
        costs
    }

    fn divided_by(self, parts: usize) -> Self {
        Self { tokens: self.tokens / parts as u64, usd: self.usd / parts as f64 }
    }
}
