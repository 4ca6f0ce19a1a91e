//! Works out what tokens cost at the providers' API list prices.
//!
//! Start with [`Prices::cost`]. The dated table of prices is `prices.yaml`, `price` applies one of
//! its rows, and `names` finds the row for a model's name. `calls` divides a run's cost among its
//! tool calls.

mod calls;
mod names;
mod price;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::trace::Tokens;
use super::trace::usage::{self, ModelUsage, SIZES, Totals, UNKNOWN_MODEL};
use super::{document, text};
pub use calls::CallCost;
use price::Price;

/// The prompt size, in tokens, below which only a few models charge a long-context rate.
const USUAL_CONTEXT: u64 = 200_000;

/// The shares of a coding agent's tokens that are cache writes and output, in public Claude Code and
/// Codex histories. Nearly all the rest are cache reads.
const USUAL_CACHE_WRITES: f64 = 0.047;
const USUAL_OUTPUT: f64 = 0.003;
/// The label that stands in place of a model's name in a cost report, for the tokens of runs that
/// recorded only a total count.
pub const NOT_BROKEN_DOWN: &str = "(not broken down)";

/// The list prices that are built into penta.
#[derive(Default, Deserialize)]
struct Table {
    date: String,
    models: Prices,
}

// A test reads the table, so it is never empty.
static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let fields = document::plain_yaml(include_str!("prices.yaml")).unwrap_or_default();
    serde_json::from_value(fields.into()).unwrap_or_default()
});

/// Prices in US dollars for a million tokens, by the model's name. They extend and override the list
/// prices that are built into penta.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(from = "BTreeMap<String, Price>")]
pub struct Prices(BTreeMap<String, Price>);

/// A count of model tokens, together with their cost in US dollars.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Spending {
    pub tokens: AllTokens,
    #[serde(flatten)]
    pub cost: Cost,
}

/// The tokens of all models together.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct AllTokens {
    #[serde(flatten)]
    pub kinds: Tokens,
    /// The number of tokens from runs that recorded only a total, without dividing it by model or
    /// into input, output and cache tokens.
    pub not_broken_down: u64,
    pub total: u64,
}

/// What some tokens cost, and which of them have no price.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Cost {
    /// The cost of the tokens that have a price.
    pub cost_usd: f64,
    /// The part of `cost_usd` that is an estimate, because some runs recorded only their total
    /// number of tokens.
    pub estimated_usd: f64,
    /// The models that have no price.
    pub unpriced: BTreeSet<String>,
    /// How many tokens `cost_usd` leaves out, because their model has no price or is not recorded.
    pub unpriced_tokens: u64,
}

impl From<BTreeMap<String, Price>> for Prices {
    fn from(prices: BTreeMap<String, Price>) -> Self {
        Self(prices.into_iter().map(|(model, price)| (names::key(&model), price)).collect())
    }
}

impl Prices {
    /// Adds up the tokens of some runs, and works out their cost.
    pub fn spending(&self, totals: &Totals) -> Spending {
        let mut cost = self.estimate(totals);
        for (model, usage) in &totals.models {
            cost.add(self.cost(model, usage));
        }
        Spending {
            tokens: AllTokens::new(usage::sum(&totals.models), totals.not_broken_down),
            cost,
        }
    }

    /// Divides the tokens of some runs by their model, and works out the cost of each part.
    pub fn by_model(&self, totals: &Totals) -> BTreeMap<String, Spending> {
        let of_model = |(model, usage): (&String, &ModelUsage)| {
            let tokens = AllTokens::new(usage.tokens, 0);
            (model.clone(), Spending { tokens, cost: self.cost(model, usage) })
        };
        let rest = (totals.not_broken_down > 0).then(|| {
            let tokens = AllTokens::new(Tokens::default(), totals.not_broken_down);
            (NOT_BROKEN_DOWN.to_owned(), Spending { tokens, cost: self.estimate(totals) })
        });
        totals.models.iter().map(of_model).chain(rest).collect()
    }

    /// Estimates the cost of the runs that recorded only a total number of tokens, by assuming the
    /// usual shares of output and cache tokens. The tokens of a run whose model is unknown get no
    /// price.
    pub fn estimate(&self, totals: &Totals) -> Cost {
        let mut cost = Cost::default();
        let mut unknown = totals.not_broken_down;
        for (model, &total) in &totals.estimable {
            let share = |share: f64| (total as f64 * share) as u64;
            let (cache_write, output) = (share(USUAL_CACHE_WRITES), share(USUAL_OUTPUT));
            let cache_read = total - cache_write - output;
            let tokens = Tokens { cache_read, cache_write, output, ..Tokens::default() };
            cost.add(self.cost(model, &tokens.into()));
            unknown = unknown.saturating_sub(total);
        }
        cost.add(Cost { unpriced_tokens: unknown, ..Cost::default() });
        Cost { estimated_usd: cost.cost_usd, ..cost }
    }

    /// Works out the cost of one model's tokens.
    pub fn cost(&self, model: &str, usage: &ModelUsage) -> Cost {
        let price = self.find(model);
        let mut cost = Cost::default();
        for tier in usage.by_tier() {
            if let Some(dollars) = price.and_then(|price| price.of(&tier)) {
                cost.cost_usd += dollars;
                continue;
            }
            cost.unpriced_tokens = cost.unpriced_tokens.saturating_add(tier.tokens.total());
            match price {
                Some(_) => cost.unpriced.insert(format!("{model} (fast mode)")),
                None => cost.unpriced.insert(model.to_owned()),
            };
        }
        cost
    }

    /// Finds a model's price. A price in the settings comes before any list price.
    fn find(&self, model: &str) -> Option<&Price> {
        let keys = names::keys(model);
        let listed = || keys.iter().find_map(|key| TABLE.models.0.get(key));
        keys.iter().find_map(|key| self.0.get(key)).or_else(listed)
    }
}

impl AllTokens {
    fn new(kinds: Tokens, not_broken_down: u64) -> Self {
        Self { kinds, not_broken_down, total: kinds.total().saturating_add(not_broken_down) }
    }
}

impl Spending {
    /// Compares two amounts by their cost, and then by their tokens.
    pub fn compare(&self, other: &Self) -> Ordering {
        let by_cost = self.cost.cost_usd.total_cmp(&other.cost.cost_usd);
        by_cost.then(self.tokens.total.cmp(&other.tokens.total))
    }

    /// Formats the cost for a table, where it is blank if no tokens were recorded.
    pub fn brief(&self) -> String {
        if self.tokens.total == 0 { String::new() } else { self.cost.brief() }
    }
}

impl Cost {
    pub fn add(&mut self, other: Self) {
        self.cost_usd += other.cost_usd;
        self.estimated_usd += other.estimated_usd;
        self.unpriced.extend(other.unpriced);
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
    }

    /// Formats the cost for a table. A `~` shows that a part is estimated, and a `+` that some tokens
    /// have no price.
    pub fn brief(&self) -> String {
        let is_partial = self.unpriced_tokens > 0;
        if is_partial && self.cost_usd == 0.0 {
            return "no price".into();
        }
        marked_dollars(self.cost_usd, self.estimated_usd > 0.0, is_partial)
    }

    /// Returns a note for the user on which part of a cost is estimated and which tokens have no
    /// price, or `None` if the cost is complete and exact.
    pub fn caveat(&self) -> Option<String> {
        let estimate = (self.estimated_usd > 0.0).then(|| {
            format!(
                "{} is estimated, for runs that an older penta archived with only a total. \
                 `penta library import` makes it exact.",
                dollars(self.estimated_usd)
            )
        });
        estimate.into_iter().chain(self.left_out()).reduce(|first, second| first + " " + &second)
    }

    fn left_out(&self) -> Option<String> {
        const NAMED: usize = 5;
        let models = Vec::from_iter(self.unpriced.iter().filter(|it| *it != UNKNOWN_MODEL));
        let mut named = Vec::from_iter(models.iter().take(NAMED).map(|it| text::line(it, 60)));
        named.extend((models.len() > NAMED).then(|| format!("{} more", models.len() - NAMED)));
        let tokens = text::count(self.unpriced_tokens, "token");
        (self.unpriced_tokens > 0).then(|| match named.is_empty() {
            true => format!("The cost leaves out {tokens} whose model or kind is not recorded."),
            false => format!(
                "No price is known for {}, so the cost leaves out {tokens}. The setting `prices` \
                 adds one.",
                named.join(", ")
            ),
        })
    }
}

/// Returns the date of the list prices that are built into penta.
pub fn date_of_prices() -> &'static str {
    &TABLE.date
}

/// Returns the greatest of the long-context price thresholds ([`SIZES`]) that a request's prompt
/// exceeds, or 0 for none. Most long runs exceed the thresholds below [`USUAL_CONTEXT`], so those
/// count only if the model's price changes there.
pub fn size_exceeded(model: &str, prompt: u64) -> u64 {
    let matters = |size: u64| {
        size >= USUAL_CONTEXT
            || Prices::default().find(model).is_some_and(|price| price.changes_above(size))
    };
    SIZES.into_iter().rfind(|&size| prompt > size && matters(size)).unwrap_or(0)
}

/// Formats dollars, with a `~` before an estimate and a `+` after an amount that lacks a part.
fn marked_dollars(amount: f64, is_estimate: bool, is_partial: bool) -> String {
    let (before, after) = (if is_estimate { "~" } else { "" }, if is_partial { "+" } else { "" });
    format!("{before}{}{after}", dollars(amount))
}

/// Formats an amount of US dollars to the cent, as in `$1,234.50`.
pub fn dollars(amount: f64) -> String {
    match (amount * 100.0).round() as u64 {
        0 if amount > 0.0 => "<$0.01".into(),
        cents => format!("${}.{:02}", text::number(cents / 100), cents % 100),
    }
}
