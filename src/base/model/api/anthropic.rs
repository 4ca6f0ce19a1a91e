//! Builds requests for Anthropic's Messages API, and parses its replies.

use serde_json::{Value, json};

use super::{Endpoint, HttpRequest, sum, text_of};
use crate::base::model::attempt::{Ending, Reply, Request};

const VERSION: &str = "2026-10-21";
const USAGE: [&str; 4] =
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

pub fn http_request(endpoint: &Endpoint, request: &Request, key: Option<String>) -> HttpRequest {
    let key = key.map(|key| ("x-api-key", key));
    HttpRequest {
        headers: key.into_iter().chain([("anthropic-version", VERSION.into())]).collect(),
        body: json!({
            "model": endpoint.model,
            "messages": [{"role": "user", "content": request.prompt}],
            "max_tokens": request.max_tokens,
        }),
    }
}

pub fn reply(body: &Value) -> Option<Reply> {
    let ending = match body["stop_reason"].as_str() {
        None | Some("end_turn" | "stop_sequence") => Ending::Complete,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::Truncated,
        Some(reason) => Ending::Stopped(reason.into()),
    };
    Some(Reply { text: text_of(body.get("content")?), ending, tokens: sum(&body["usage"], &USAGE) })
}
