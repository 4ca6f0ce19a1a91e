//! Reads the tokens of one request from the `usage` object of a Claude Code message.

use serde::Deserialize;

use crate::base::trace::{Tokens, lenient};
use crate::hosts::common::transcript::builder::Transcript;

/// The types of server-side model call (an "iteration" in Anthropic's API) whose tokens are left
/// out of the request's own counts.
const COUNTED_APART: [&str; 2] = ["advisor_message", "compaction"];

/// The token counts of a request, or of one of the iterations that the server ran for it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    #[serde(deserialize_with = "lenient::amount")]
    input_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    output_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    cache_read_input_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheLifetimes>,
    iterations: Option<Vec<Usage>>,
    /// The speed that the request ran at, which is `fast` or `standard`.
    #[serde(deserialize_with = "lenient::text")]
    speed: String,
    /// The type of an iteration, which is one model call that the server made for a request, such
    /// as a compaction.
    #[serde(rename = "type", deserialize_with = "lenient::text")]
    kind: String,
    /// The model of one call that the server made for a request. It may differ from the request's
    /// own model.
    #[serde(deserialize_with = "lenient::label")]
    model: Option<String>,
}

#[derive(Deserialize)]
struct CacheLifetimes {
    #[serde(default, deserialize_with = "lenient::amount")]
    ephemeral_1h_input_tokens: Option<u64>,
}

impl Usage {
    /// Returns the request's own token counts, without the further model calls that the server made
    /// for the request, such as a compaction.
    pub fn tokens(&self) -> Tokens {
        let cache_write = self.cache_creation_input_tokens.unwrap_or(0);
        let for_an_hour = self.cache_creation.as_ref().and_then(|it| it.ephemeral_1h_input_tokens);
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            output: self.output_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            cache_write,
            cache_write_1h: for_an_hour.unwrap_or(0).min(cache_write),
        }
    }

    /// Adds a request's tokens to a run, with those of any advisor or compaction that the server
    /// ran for the request.
    pub fn record(&self, transcript: &mut Transcript, request: &str, model: Option<&str>) {
        transcript.fast_mode(self.speed == "fast");
        transcript.usage(request, model, self.tokens());
        for (at, iteration) in self.iterations.iter().flatten().enumerate() {
            if COUNTED_APART.contains(&iteration.kind.as_str()) {
                let model = iteration.model.as_deref().or(model);
                transcript.usage(&format!("{request}/{at}"), model, iteration.tokens());
            }
        }
    }
}
