//! Parses a message's content and its small fields, which hosts spell in nearly the same ways.

use std::borrow::Cow;

use jiff::Timestamp;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::builder::Transcript;
use super::shape::{Fields, Shape};
use crate::base::text;
use crate::base::trace::lenient;

/// The content of a message as a list of blocks. A plain text is parsed as a list of one block.
#[derive(Default)]
pub struct Content(pub Vec<Block>);

/// One piece of a message's content.
pub enum Block {
    Text { text: String },
    Thinking { thinking: String },
    ToolUse { id: String, name: String, input: Value },
    ToolResult { tool_use_id: String, content: Content, is_error: Option<bool> },
    EncryptedContent { encrypted_content: String },
    Image {},
    Other,
}

/// One item in the list that makes up a message's content. It is usually a block, such as a text or
/// a tool call.
type Item<'a> = Shape<'a, Value, Fields<'a>>;

impl Block {
    /// Builds a block of a message's content from its JSON fields, without copying them. Returns
    /// `None` if the block's type is unknown, or a field that the type needs is missing or has
    /// another shape.
    fn of(block: Item<'_>) -> Option<Self> {
        let Shape::Object(mut fields) = block else { return None };
        // Hosts have several names for some of the parts.
        let mut take = |names: &[&str]| fields.take(names);
        let string = Shape::into_string;
        Some(match &*take(&["type"]).into_text() {
            "text" | "input_text" | "output_text" | "refusal" | "summary_text"
            | "reasoning_text" => Self::Text { text: string(take(&["text", "refusal"]))? },
            "thinking" => Self::Thinking { thinking: string(take(&["thinking", "text"]))? },
            "tool_use" | "toolCall" => Self::ToolUse {
                id: take(&["id"]).into_text().into_owned(),
                name: string(take(&["name"]))?,
                input: unwrap_arguments(take(&["input", "arguments"]).into()),
            },
            "tool_result" => Self::ToolResult {
                tool_use_id: take(&["tool_use_id"]).into_text().into_owned(),
                content: Content::from(Value::from(take(&["content"]))),
                is_error: Option::deserialize(Value::from(take(&["is_error"]))).ok()?,
            },
            "encrypted_content" => {
                Self::EncryptedContent { encrypted_content: string(take(&["encrypted_content"]))? }
            }
            "image" | "image_url" | "input_image" => Self::Image {},
            _ => return None,
        })
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(content: D) -> Result<Self, D::Error> {
        let is_block = |item: &Item<'_>| match item {
            Shape::Object(fields) => matches!(fields.get("type"), Some(Shape::Text(_))),
            _ => false,
        };
        Ok(Self(match Shape::<Vec<Item<'de>>>::deserialize(content)? {
            // A list whose items are not all blocks is a tool's own data, and is kept as text.
            Shape::List(items) if items.iter().all(is_block) => {
                items.into_iter().map(|item| Block::of(item).unwrap_or(Block::Other)).collect()
            }
            other => vec![Block::Text { text: lenient::to_text(other.into()) }],
        }))
    }
}

impl From<Value> for Content {
    fn from(content: Value) -> Self {
        Self::deserialize(content).unwrap_or_default()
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

    /// Returns the same as [`Self::text`], without a copy if the content is one text.
    pub fn into_text(mut self) -> String {
        match self.0.as_mut_slice() {
            [Block::Text { text }] => std::mem::take(text),
            _ => self.text(),
        }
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
    Value::deserialize(deserializer).map(unwrap_arguments)
}

fn unwrap_arguments(value: Value) -> Value {
    let inner = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    inner.filter(Value::is_object).unwrap_or(value)
}

/// Parses a time. A time that cannot be read becomes `None`, so that its row is not lost.
pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(lenient::parse_time(&borrowed_text(deserializer)?).ok())
}

/// Parses any value as text as [`lenient::text`] does, but borrows a string from its row.
pub fn borrowed_text<'de, D: Deserializer<'de>>(value: D) -> Result<Cow<'de, str>, D::Error> {
    Shape::deserialize(value).map(Shape::into_text)
}

/// Parses a count of tokens. JavaScript writes null for one that it could not work out.
pub fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    lenient::amount(deserializer).map(Option::unwrap_or_default)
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
