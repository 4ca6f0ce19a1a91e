//! Builds requests for OpenAI's Chat Completions API, which most other servers offer too, and
//! parses its replies.

use serde_json::{Value, json};

use super::{Endpoint, HttpRequest, LimitField, sum, text_of};
use crate::base::model::attempt::{Ending, Reply, Request};

pub fn http_request(endpoint: &Endpoint, request: &Request, key: Option<String>) -> HttpRequest {
    let limit = match endpoint.limit_field {
        LimitField::MaxTokens => "max_tokens",
        LimitField::MaxCompletionTokens => "max_completion_tokens",
    };
    HttpRequest {
        headers: Vec::from_iter(key.map(|key| key_header(endpoint, key))),
        body: json!({
            "model": endpoint.model,
            "messages": [{"role": "user", "content": request.prompt}],
            limit: request.max_tokens,
        }),
    }
}

/// Builds the HTTP header that carries the API key to an OpenAI-compatible server. Azure accepts
/// only an Entra ID token (a JWT) as a bearer token, so other keys go to it in a header of its own.
fn key_header(endpoint: &Endpoint, key: String) -> (&'static str, String) {
    let is_jwt = key.starts_with("eyJ") && key.contains('.');
    if endpoint.is_azure_deployment() && !is_jwt {
        ("api-key", key)
    } else {
        ("authorization", format!("Bearer {key}"))
    }
}

pub fn reply(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = choice.get("message")?;
    let has_refused = message["refusal"].as_str().is_some_and(|words| !words.is_empty());
    // Compatible servers have many words for a normal end, so the abnormal ends are listed.
    let ending = match choice["finish_reason"].as_str().unwrap_or_default() {
        "length" | "model_length" => Ending::Truncated,
        reason @ ("content_filter"
        | "tool_calls"
        | "function_call"
        | "error"
        | "abort"
        | "insufficient_system_resource") => Ending::Stopped(reason.into()),
        _ if has_refused => Ending::Stopped("refusal".into()),
        _ => Ending::Complete,
    };
    let usage = &body["usage"];
    let tokens =
        usage["total_tokens"].as_u64().max(sum(usage, &["prompt_tokens", "completion_tokens"]));
    Some(Reply { text: text_of(&message["content"]), ending, tokens })
}
