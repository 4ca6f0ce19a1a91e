//! Parses a message's content and its small fields, which hosts spell in nearly the same ways.

use jiff::Timestamp;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::builder::Transcript;
use crate::base::text;
use crate::base::trace::lenient;

/// The content of a message as a list of blocks. A plain text is parsed as a list of one block.
#[derive(Default)]
pub struct Content(pub Vec<Block>);

/// One piece of a message's content.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    #[serde(alias = "input_text", alias = "output_text", alias = "refusal")]
    #[serde(alias = "summary_text", alias = "reasoning_text")]
    Text {
        #[serde(alias = "refusal")]
        text: String,
    },
    Thinking {
        #[serde(alias = "text")]
        thinking: String,
    },
    #[serde(alias = "toolCall")]
    ToolUse {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        name: String,
        #[serde(default, alias = "arguments", deserialize_with = "arguments")]
        input: Value,
    },
    ToolResult {
        #[serde(default, deserialize_with = "lenient::text")]
        tool_use_id: String,
        #[serde(default)]
        content: Content,
        is_error: Option<bool>,
    },
    EncryptedContent {
        encrypted_content: String,
    },
    #[serde(alias = "image_url", alias = "input_image")]
    Image {},
    #[serde(other)]
    Other,
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(content: D) -> Result<Self, D::Error> {
        Value::deserialize(content).map(Self::from)
    }
}

impl From<Value> for Content {
    fn from(content: Value) -> Self {
        let is_block = |item: &Value| item.get("type").is_some_and(Value::is_string);
        let block = |item| serde_json::from_value(item).unwrap_or(Block::Other);
        Self(match content {
            // A list whose items are not all blocks is a tool's own data, and is kept as text.
            Value::Array(items) if items.iter().all(is_block) => {
                items.into_iter().map(block).collect()
            }
            other => vec![Block::Text { text: lenient::to_text(other) }],
        })
    }
}

impl Content {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            Block::Image {} => Some("[image]"),
            _ => None,
        })
    }

    pub fn text(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    /// Adds the content to a transcript as one response of the agent.
    pub fn add_response_to(self, transcript: &mut Transcript) {
        let mut parallel = false;
        for block in self.0 {
            match block {
                Block::Text { text } => transcript.said(&text),
                Block::Thinking { thinking } => transcript.thought(&thinking),
                Block::ToolUse { id, name, input } => {
                    transcript.called(&id, &name, input, parallel);
                    parallel = true;
                }
                _ => {}
            }
        }
    }
}

/// Parses a tool call's arguments, which the OpenAI APIs wrap in a string of JSON. A string that
/// holds no JSON object stays a string.
pub fn arguments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let inner = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    Ok(inner.filter(Value::is_object).unwrap_or(value))
}

/// Parses a time. A time that cannot be read becomes `None`, so that its row is not lost.
pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(lenient::parse_time(&lenient::text(deserializer)?).ok())
}

/// Parses a value that may be null or have another shape in another version of a host, and uses the
/// default in those cases.
pub fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).unwrap_or_default())
}

/// Builds a regex that matches any whole XML-like element whose tag is in a space-separated list.
/// The capture group that matches holds the element's content.
pub fn elements(tags: &str) -> Regex {
    let element = |tag| format!(r"(?s:<{tag}(?:\s[^>]*)?>(.*?)</{tag}>)");
    text::pattern(&tags.split_whitespace().map(element).collect::<Vec<_>>().join("|"))
}

/// Returns the content of each element that a regex from [`elements`] finds in a text.
pub fn insides<'a>(elements: &'a Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    let found = elements.captures_iter(text);
    found.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str().trim()))
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.trim_start().starts_with(opening))
}
