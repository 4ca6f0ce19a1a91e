//! Defines the address and protocol of a model server.

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::Deserialize;
use ureq::http::Uri;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    OpenAi,
    Anthropic,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LimitField {
    MaxTokens,
    MaxCompletionTokens,
}

/// A model server, with all that is needed to send it a request.
#[derive(Debug, Clone)]
pub struct Endpoint {
    pub protocol: Protocol,
    /// The full URL to which requests for a model are posted, including the API's own path.
    pub url: Uri,
    pub model: String,
    /// The name of the environment variable that holds the API key, or `None` if no key is sent.
    pub key_env: Option<String>,
    pub limit_field: LimitField,
}

impl Endpoint {
    /// Describes a model server from its base URL, which may or may not already end in the path of
    /// the API.
    pub fn new(
        protocol: Protocol,
        base: &str,
        model: String,
        key_env: Option<String>,
        limit_field: Option<LimitField>,
    ) -> Result<Self, &'static str> {
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        if base.contains(['@', '#']) || !(query.is_empty() || is_api_version(query)) {
            return Err("`url` may hold no password or fragment, and no query but `api-version`; \
                a key comes from the environment variable that `key_env` names");
        }
        let base = base.trim_end_matches('/');
        let (base, path) = match protocol {
            Protocol::OpenAi => (base.trim_end_matches("/chat/completions"), "/chat/completions"),
            Protocol::Anthropic => {
                (base.trim_end_matches("/v1/messages").trim_end_matches("/v1"), "/v1/messages")
            }
        };
        let url = format!("{base}{path}{query}").parse::<Uri>().ok();
        let url = url
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
            .ok_or("`url` is not a web address such as http://127.0.0.1:8080/v1")?;
        // OpenAI's reasoning models refuse `max_tokens`, and some other servers ignore
        // `max_completion_tokens`.
        let is_openai = |host: &str| host.ends_with(".openai.com") || host.ends_with(".azure.com");
        let limit_field = limit_field.unwrap_or(match url.host().is_some_and(is_openai) {
            true => LimitField::MaxCompletionTokens,
            false => LimitField::MaxTokens,
        });
        Ok(Self { protocol, url, model, key_env, limit_field })
    }

    /// Tells whether the URL is that of a deployment in Azure OpenAI, which takes an API key in a
    /// header of its own.
    pub fn is_azure_deployment(&self) -> bool {
        self.url.query().is_some() && self.url.path().contains("/deployments/")
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

/// Tells whether a URL's query is Azure's `?api-version=VERSION`, and nothing more.
fn is_api_version(query: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
    query.strip_prefix("?api-version=").is_some_and(|it| !it.is_empty() && it.chars().all(is_plain))
}
