//! Parses and validates the settings of one model back end.

use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::api::{Endpoint, LimitField, Protocol};
use crate::base::process::CommandLine;

const MAX_RETRIES: u8 = 10;
const KEY_IN_SETTINGS: &str = "a key does not belong in the settings, which are shared: put it in \
    an environment variable, and name that in `key_env`";

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "RawBackend")]
#[schemars(!try_from, with = "RawBackend")]
pub struct Backend {
    pub kind: Kind,
    pub max_tokens: u32,
    pub timeout: Option<Duration>,
    pub retries: u8,
}

/// The way in which a configured language model is called: over HTTP, or by running a command.
#[derive(Debug, Clone)]
pub enum Kind {
    Api(Endpoint),
    Command(CommandLine),
}

/// A back end is either an `api` with its `url` and `model`, or a `command`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Backend")]
struct RawBackend {
    /// The protocol that the server speaks.
    api: Option<Protocol>,
    /// The server's base address, as the provider's own SDK takes it.
    url: Option<String>,
    /// The server's name for the model.
    model: Option<String>,
    /// The name of the environment variable that holds the key.
    key_env: Option<String>,
    /// A command that gets the prompt on stdin, and answers on stdout.
    command: Option<CommandLine>,
    /// The most tokens in a reply. The default is 8192.
    max_tokens: Option<NonZeroU32>,
    /// The request field in which an OpenAI-compatible server expects `max_tokens`.
    max_tokens_field: Option<LimitField>,
    /// The time limit for all tries of this back end together. The default is an even share of the
    /// time that the chain has left.
    timeout_seconds: Option<NonZeroU32>,
    /// How many times a failed call is tried again. The default is 2.
    retries: Option<u8>,
    #[serde(alias = "api_key", alias = "apiKey", alias = "api-key", alias = "token")]
    #[schemars(skip)]
    key: Option<IgnoredAny>,
}

impl TryFrom<RawBackend> for Backend {
    type Error = &'static str;

    /// Validates a back end's settings. No error message repeats a value, since the value could be
    /// an API key in the wrong field.
    fn try_from(raw: RawBackend) -> Result<Self, Self::Error> {
        let RawBackend { api, url, model, key_env, command, max_tokens_field, .. } = raw;
        if raw.key.is_some() {
            return Err(KEY_IN_SETTINGS);
        }
        if key_env.as_deref().is_some_and(|name| !is_variable(name)) {
            return Err(
                "`key_env` is the name of an environment variable, such as OPENAI_API_KEY, \
                and never the key itself",
            );
        }
        let retries = raw.retries.unwrap_or(2);
        if retries > MAX_RETRIES {
            return Err("`retries` is at most 10");
        }
        let kind = match (api, url, model, command) {
            (Some(protocol), Some(url), Some(model), None) => {
                Kind::Api(Endpoint::new(protocol, &url, model, key_env, max_tokens_field)?)
            }
            (None, None, None, Some(command)) if key_env.is_none() => Kind::Command(command),
            _ => {
                return Err(
                    "a back end is either an `api` with its `url` and `model`, or a `command`",
                );
            }
        };
        Ok(Self {
            kind,
            max_tokens: raw.max_tokens.map_or(8192, NonZeroU32::get),
            timeout: raw.timeout_seconds.map(|it| Duration::from_secs(it.get().into())),
            retries,
        })
    }
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// Describes where prompts are sent and with which key, which is what `penta trust` approves.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Api(Endpoint { url, key_env: None, .. }) => write!(f, "{url}"),
            Self::Api(Endpoint { url, key_env: Some(name), .. }) => {
                write!(f, "{url} with the key in ${name}")
            }
            Self::Command(command) => write!(f, "the command {command}"),
        }
    }
}
