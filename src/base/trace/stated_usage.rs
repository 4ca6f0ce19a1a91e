//! Reads the usage that a framework states for a run, in penta's own keys or in a provider's.

use serde::Deserialize;
use serde_json::Value;

use super::lenient;
use super::usage::{ModelUsage, Tier, Tokens, UNKNOWN_MODEL, Usage};
use crate::base::text;

/// The JSON keys under which an imported run may state its count of input tokens, with penta's own
/// first.
const INPUT: &[&str] = &["input", "input_tokens", "prompt_tokens"];
const OUTPUT: &[&str] = &["output", "output_tokens", "completion_tokens"];
const CACHE_READ: &[&str] = &["cache_read", "cache_read_tokens", "cache_read_input_tokens"];
const CACHE_WRITE: &[&str] = &["cache_write", "cache_write_tokens", "cache_creation_input_tokens"];
const CACHE_WRITE_1H: &[&str] = &["cache_write_1h", "cache_creation/ephemeral_1h_input_tokens"];
/// The JSON keys for counts of tokens read from the prompt cache, where the provider has also
/// included those tokens in its count of input.
const CACHED_IN_INPUT: &[&str] = &[
    "cached_tokens",
    "cached_input_tokens",
    "prompt_tokens_details/cached_tokens",
    "input_tokens_details/cached_tokens",
];

/// Reads the token usage that an imported run states. The JSON has either an object of counts for
/// each model, or a single object of counts that belong to `model`. An error says what is wrong
/// with the value.
pub fn read(value: &Value, model: Option<&str>) -> Result<Usage, String> {
    if let Some(tokens) = counts(value)? {
        return Ok(Usage::from([(model.unwrap_or(UNKNOWN_MODEL).to_owned(), tokens)]));
    }
    let no_counts =
        |value: &Value| format!("{} has no count of a kind", text::code(&value.to_string(), 40));
    let of_model = |(model, stated): (&String, &Value)| -> Result<(String, ModelUsage), String> {
        let tokens = counts(stated)?.ok_or_else(|| no_counts(value))?;
        Ok((model.clone(), tokens))
    };
    match value {
        Value::Null => Ok(Usage::new()),
        Value::Object(models) => models.iter().map(of_model).collect(),
        other => Err(no_counts(other)),
    }
}

/// Reads a JSON object of token counts, such as input and output. Returns `None` if the value has
/// no such count.
fn counts(value: &Value) -> Result<Option<ModelUsage>, String> {
    let kinds = [INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, CACHE_WRITE_1H, CACHED_IN_INPUT];
    let mut found = [None; 6];
    for (keys, count) in kinds.iter().zip(&mut found) {
        let mut stated = keys.iter().filter_map(|key| value.pointer(&format!("/{key}")));
        // An object under such a key holds the counts of a model that happens to have that name.
        if let Some(stated) = stated.find(|it| !it.is_null() && !it.is_object()) {
            *count = lenient::amount(stated).map_err(|error| error.to_string())?;
        }
    }
    if found.iter().all(Option::is_none) {
        return Ok(None);
    }
    let known = kinds.concat();
    for key in value.as_object().into_iter().flat_map(|fields| fields.keys()) {
        if !known.contains(&key.as_str())
            && let Some(meant) = text::nearest(key, known.iter().copied())
        {
            return Err(format!("{} may be a misspelling of `{meant}`", text::code(key, 40)));
        }
    }
    let [input, output, cache_read, cache_write, for_an_hour, cached] =
        found.map(Option::unwrap_or_default);
    let cache_write = cache_write.max(for_an_hour);
    let tokens = match cached {
        0 => Tokens { input, output, cache_read, cache_write, cache_write_1h: 0 },
        _ => Tokens::from_whole_input(input, output, cached, cache_write),
    };
    let tokens = Tokens { cache_write_1h: for_an_hour.min(tokens.cache_write), ..tokens };
    let tiers = Option::<Vec<Tier>>::deserialize(&value["tiers"])
        .map_err(|error| format!("its `tiers` cannot be read: {error}"))?;
    Ok(Some(ModelUsage::new(tokens, tiers.unwrap_or_default())))
}
