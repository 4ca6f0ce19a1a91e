//! Defines the price of one model, and applies it to tokens.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::base::trace::usage::{SIZES, Tier};

/// The number of tokens that a price is given for.
const MILLION: f64 = 1e6;

/// The price of one model.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Price {
    /// The price of input that is neither read from the prompt cache nor written to it.
    input: Amount,
    /// The price of output, including reasoning.
    output: Amount,
    /// The price of input that is read from the cache. The default is `input`.
    cache_read: Option<Amount>,
    /// The price of input that is cached for five minutes. The default is `input`.
    cache_write: Option<Amount>,
    /// The price of input that is cached for an hour. The default is `cache_write`.
    cache_write_1h: Option<Amount>,
    /// The higher rate of a request with a long prompt, which applies to all its tokens.
    long_context: Option<LongContext>,
    /// How many times as much a request costs in fast mode. Without it, such a request has no price.
    fast_factor: Option<Amount>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
struct LongContext {
    /// The size of a prompt, with its cached tokens, above which the rate applies: 200000 or 272000,
    /// or 100000 for a model whose list price changes there.
    #[serde(deserialize_with = "size")]
    #[schemars(with = "u64")]
    above: u64,
    /// How many times as much every kind of input costs.
    input_factor: Amount,
    /// How many times as much output costs.
    output_factor: Amount,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline)]
struct Amount(f64);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        match (0.0..=MILLION).contains(&amount) {
            true => Ok(Self(amount)),
            false => {
                Err(format!("a price or a factor is from 0 to {MILLION}, and {amount} is not"))
            }
        }
    }
}

impl Price {
    /// Returns the cost of some requests in US dollars, or `None` if they ran in fast mode and the
    /// price of that is not known.
    pub fn of(&self, tier: &Tier) -> Option<f64> {
        let speed_factor = if tier.fast { self.fast_factor?.0 } else { 1.0 };
        let long = self.long_context.as_ref().filter(|long| tier.above >= long.above);
        let (input_factor, output_factor) =
            long.map_or((1.0, 1.0), |long| (long.input_factor.0, long.output_factor.0));

        let tokens = tier.tokens;
        let for_an_hour = tokens.cache_write_1h.min(tokens.cache_write);
        let cache_write = self.cache_write.unwrap_or(self.input);
        let cost = |count: u64, price: Amount| count as f64 * price.0;
        let input = cost(tokens.input, self.input)
            + cost(tokens.cache_read, self.cache_read.unwrap_or(self.input))
            + cost(tokens.cache_write - for_an_hour, cache_write)
            + cost(for_an_hour, self.cache_write_1h.unwrap_or(cache_write));
        let output = cost(tokens.output, self.output);
        Some((input * input_factor + output * output_factor) * speed_factor / MILLION)
    }

    /// Tells whether the model's higher price for long prompts starts above `size` tokens.
    pub fn changes_above(&self, size: u64) -> bool {
        self.long_context.as_ref().is_some_and(|long| long.above == size)
    }
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match u64::deserialize(deserializer)? {
        size if SIZES.contains(&size) => Ok(size),
        size => Err(D::Error::custom(format!(
            "{size} is not one of the prompt sizes that runs are counted by: use one of {SIZES:?}"
        ))),
    }
}
