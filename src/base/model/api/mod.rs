//! Sends one request to a model server and interprets the response. `endpoint` holds the server's
//! address, and `openai` and `anthropic` each implement one protocol.

mod anthropic;
mod endpoint;
mod openai;

use serde_json::Value;
use ureq::http::{HeaderMap, StatusCode};

pub use endpoint::{Endpoint, LimitField, Protocol};

use super::attempt::{Fault, Reply, Request, Retry};
use crate::base::http;

const MAX_RESPONSE: u64 = 8 << 20;

/// The headers and the JSON body of a request to a model server, which differ between OpenAI's and
/// Anthropic's APIs.
struct HttpRequest {
    headers: Vec<(&'static str, String)>,
    body: Value,
}

pub fn call(endpoint: &Endpoint, request: &Request) -> Result<Reply, Fault> {
    let key = endpoint.key_env.as_deref().map(key).transpose()?;
    let HttpRequest { headers, body } = match endpoint.protocol {
        Protocol::OpenAi => openai::http_request(endpoint, request, key),
        Protocol::Anthropic => anthropic::http_request(endpoint, request, key),
    };
    let timeout = request.time_left();
    let mut client = http::client(timeout);
    if endpoint.is_loopback() {
        client = client.proxy(None);
    }
    let post = client.build().new_agent().post(&endpoint.url).content_type("application/json");
    let post = headers.into_iter().fold(post, |post, (name, value)| post.header(name, value));
    let mut response = post.send(body.to_string()).map_err(|error| match error {
        ureq::Error::Timeout(ureq::Timeout::Global) => Fault::timed_out(timeout),
        error => {
            Fault::free(format!("could not reach {}: {error}", endpoint.url)).retry(Retry::Soon)
        }
    })?;
    let read = response.body_mut().with_config().limit(MAX_RESPONSE).read_to_vec();
    let json = read.as_ref().ok().and_then(|bytes| serde_json::from_slice(bytes).ok());
    let json = json.unwrap_or(Value::Null);
    if !response.status().is_success() {
        return Err(status_fault(endpoint, response.status(), response.headers(), &json));
    }
    read.map_err(|error| match error {
        ureq::Error::Timeout(_) => Fault::timed_out(timeout),
        ureq::Error::BodyExceedsLimit(_) => {
            Fault::costly(format!("the response is over {} MiB", MAX_RESPONSE >> 20))
        }
        error => Fault::costly(format!("the response broke off: {error}")).retry(Retry::Soon),
    })?;
    let reply = match endpoint.protocol {
        Protocol::OpenAi => openai::reply(&json),
        Protocol::Anthropic => anthropic::reply(&json),
    };
    reply.ok_or_else(|| {
        Fault::costly(match error_message(&json) {
            Some(message) => format!("the server reported an error: {message}"),
            None => "the response is not a model's reply; check `api` and `url`".into(),
        })
    })
}

fn key(variable: &str) -> Result<String, Fault> {
    match std::env::var(variable).unwrap_or_default().trim() {
        "" => Err(Fault::free(format!("there is no key; set {variable}"))),
        key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(key.to_owned()),
        _ => Err(Fault::free(format!("{variable} holds characters that are not valid in a key"))),
    }
}

fn status_fault(
    endpoint: &Endpoint,
    status: StatusCode,
    headers: &HeaderMap,
    body: &Value,
) -> Fault {
    let detail = match (status.as_u16(), &endpoint.key_env) {
        (300..=399, _) => {
            Some("redirects are not followed, so put the final address in `url`".into())
        }
        // The server's message is left out, since it often repeats part of the key.
        (401 | 403, Some(variable)) => Some(format!("check the key in {variable}")),
        (401 | 403, None) => Some("name the key's environment variable in `key_env`".into()),
        _ => error_message(body).map(str::to_owned),
    };
    let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
    let fault = Fault::free(format!("the server answered {}{detail}", status.as_u16()));
    if !is_temporary(status, headers) {
        return fault;
    }
    fault.retry(http::requested_pause(headers).map_or(Retry::Soon, Retry::After))
}

/// Tells whether a failed request to a model server is worth sending again. As in OpenAI's and
/// Anthropic's own clients, the `x-should-retry` header takes precedence over the HTTP status.
fn is_temporary(status: StatusCode, headers: &HeaderMap) -> bool {
    match headers.get("x-should-retry").and_then(|value| value.to_str().ok()) {
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
    }
}

fn error_message(body: &Value) -> Option<&str> {
    [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]]
        .into_iter()
        .find_map(Value::as_str)
}

/// Extracts the text of a message whose content is a string or a list of blocks. Thinking blocks
/// are left out.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks
            .iter()
            .filter(|block| block["type"] == "text")
            .filter_map(|block| block["text"].as_str())
            .collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// Adds up token counts from a response's `usage` object, or returns `None` if it has none of
/// `fields`.
fn sum(usage: &Value, fields: &[&str]) -> Option<u64> {
    fields.iter().filter_map(|field| usage[field].as_u64()).reduce(u64::saturating_add)
}
