//! Works out what single tool calls cost, and adds that up.

use serde::Serialize;

use super::{Cost, Prices, marked_dollars};
use crate::base::trace::Request;
use crate::base::trace::usage::Totals;

/// The tokens and cost of some tool calls, which are their share of the model requests that
/// produced them.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct CallCost {
    pub tokens: u64,
    /// The cost in US dollars. Tokens whose price is not known are left out.
    pub cost_usd: f64,
    /// The part of `cost_usd` that is an estimate, because only the total of a call's run is known.
    pub estimated_usd: f64,
    /// How many of the calls have no recorded tokens, or have tokens whose price is not known.
    pub unpriced_calls: usize,
}

impl CallCost {
    /// The cost of one call whose tokens are not recorded.
    pub const UNKNOWN: Self =
        Self { tokens: 0, cost_usd: 0.0, estimated_usd: 0.0, unpriced_calls: 1 };

    /// Works out what each of the first `wanted` of a run's `calls` cost. The cost of a model
    /// request is split equally among the calls that it produced. If the run has only `totals`, they
    /// are split equally among all its calls and its answer.
    pub fn of_each(
        calls: usize,
        wanted: usize,
        requests: &[Request],
        totals: &Totals,
        prices: &Prices,
    ) -> Vec<Self> {
        if requests.is_empty() {
            let all = prices.spending(totals);
            let share = Self::share(all.tokens.total, &all.cost, calls.saturating_add(1));
            return vec![Self { estimated_usd: share.cost_usd, ..share }; wanted];
        }
        let mut costs = vec![Self::UNKNOWN; wanted];
        for Request { model, usage, calls, .. } in requests.iter().filter(|it| !it.calls.is_empty())
        {
            let share = Self::share(usage.tokens.total(), &prices.cost(model, usage), calls.len());
            costs.get_mut(calls.start..calls.end.min(wanted)).unwrap_or_default().fill(share);
        }
        costs
    }

    /// Returns the cost of one call that has one of `parts` equal parts of some tokens.
    fn share(tokens: u64, cost: &Cost, parts: usize) -> Self {
        Self {
            tokens: tokens / parts as u64,
            cost_usd: cost.cost_usd / parts as f64,
            estimated_usd: 0.0,
            unpriced_calls: usize::from(tokens == 0 || cost.unpriced_tokens > 0),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.cost_usd += other.cost_usd;
        self.estimated_usd += other.estimated_usd;
        self.unpriced_calls += other.unpriced_calls;
    }

    /// Tells whether there are calls, and no price is known for any of them.
    pub fn is_unknown(&self) -> bool {
        self.unpriced_calls > 0 && self.cost_usd == 0.0
    }

    /// Formats the cost as [`Cost::brief`] does, or returns `None` if it is not known.
    pub fn brief(&self) -> Option<String> {
        let (is_estimate, is_partial) = (self.estimated_usd > 0.0, self.unpriced_calls > 0);
        (!self.is_unknown()).then(|| marked_dollars(self.cost_usd, is_estimate, is_partial))
    }
}
