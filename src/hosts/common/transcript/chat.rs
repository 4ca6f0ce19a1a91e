//! Parses messages in the form of the Chat Completions API, which several formats hold or are
//! converted to.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::builder::Transcript;
use super::content::{self, Block, Content, arguments, or_default};
use super::tool_output::ToolOutput;
use crate::base::hash;
use crate::base::trace::lenient;

/// The length from which a call id is taken to be random, unlike an id such as `call_1`.
const RANDOM_ID_LENGTH: usize = 16;

/// One message of a chat, from the person, the model or a tool.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    #[serde(deserialize_with = "role")]
    pub role: String,
    pub content: Content,
    pub tool_calls: Option<Vec<Call>>,
    /// The single tool call of the legacy API. The call has no id, and its result is the next
    /// message.
    pub function_call: Option<Function>,
    #[serde(deserialize_with = "lenient::text")]
    pub tool_call_id: String,
    #[serde(deserialize_with = "or_default")]
    pub reasoning: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub reasoning_content: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub refusal: String,
    #[serde(deserialize_with = "or_default")]
    pub finish_reason: String,
    #[serde(deserialize_with = "content::time")]
    pub timestamp: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct Call {
    #[serde(default, deserialize_with = "lenient::text")]
    pub id: String,
    #[serde(alias = "custom")]
    pub function: Option<Function>,
    /// The function's name and arguments, in logs that put them beside the id and not under
    /// `function`.
    #[serde(flatten)]
    beside: Option<Function>,
}

#[derive(Deserialize)]
pub struct Function {
    pub name: String,
    #[serde(default, alias = "input", alias = "args", deserialize_with = "arguments")]
    pub arguments: Value,
}

/// Parses a role in any letter case, since logs that people put together spell roles loosely.
fn role<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    lenient::text(deserializer).map(|role| role.trim().to_lowercase())
}

impl Call {
    pub fn new(id: String, function: Function) -> Self {
        Self { id, function: Some(function), beside: None }
    }
}

impl Message {
    pub fn new(role: &str, content: impl Into<Value>) -> Self {
        Self { role: role.to_owned(), content: content.into().into(), ..Self::default() }
    }

    pub fn calls(&self) -> &[Call] {
        self.tool_calls.as_deref().unwrap_or_default()
    }

    /// Adds the message to a transcript. `judge` decides whether a tool's output is an error.
    pub fn add_to(self, transcript: &mut Transcript, judge: fn(String) -> ToolOutput) {
        static INJECTED: LazyLock<Regex> = LazyLock::new(|| {
            content::elements("system-reminder environment_context environment_details")
        });
        transcript.time(self.timestamp);
        match self.role.as_str() {
            "assistant" => self.add_response(transcript),
            "tool" | "function" => {
                transcript.replied(&self.tool_call_id, judge(self.content.text()))
            }
            "user" => {
                // Tool results in the form of Anthropic's Messages API turn up in the same logs.
                for block in &self.content.0 {
                    if let Block::ToolResult { tool_use_id, content, is_error } = block {
                        let reply = ToolOutput::new(content.text(), *is_error == Some(true));
                        transcript.replied(tool_use_id, reply);
                    }
                }
                let text = self.content.text();
                INJECTED.find_iter(&text).for_each(|found| transcript.injected(found.as_str()));
                transcript.asked(&INJECTED.replace_all(&text, ""));
            }
            _ => {}
        }
    }

    fn add_response(self, transcript: &mut Transcript) {
        static THINKING: LazyLock<Regex> =
            LazyLock::new(|| content::elements("think thinking REASONING_SCRATCHPAD"));
        let reasoning = self.reasoning.filter(|it| !it.is_empty()).or(self.reasoning_content);
        let mut blocks = Vec::from_iter(reasoning.map(|thinking| Block::Thinking { thinking }));
        for block in self.content.0 {
            let Block::Text { text } = block else {
                blocks.push(block);
                continue;
            };
            let thoughts = content::insides(&THINKING, &text);
            blocks.extend(thoughts.map(|it| Block::Thinking { thinking: it.to_owned() }));
            blocks.push(Block::Text { text: THINKING.replace_all(&text, "").trim().to_owned() });
        }
        blocks.push(Block::Text { text: self.refusal });
        let legacy = self.function_call.map(|function| Call::new(String::new(), function));
        blocks.extend(self.tool_calls.into_iter().flatten().chain(legacy).filter_map(|call| {
            let Function { name, arguments } = call.function.or(call.beside)?;
            Some(Block::ToolUse { id: call.id, name, input: arguments })
        }));
        Content(blocks).add_response_to(transcript);
    }

    fn fingerprint(&self) -> String {
        let ids: String = self.calls().iter().map(|call| call.id.as_str()).collect();
        hash::of(&[&self.role, &self.content.text(), &ids])
    }
}

/// Makes ids for conversations that have no id, or only an id such as `1` that repeats from file to
/// file. It remembers the fingerprints of the messages behind each id that it has made.
#[derive(Default)]
pub struct ConversationIds(HashMap<String, Vec<String>>);

impl ConversationIds {
    /// Returns an id for a conversation that stays the same as the conversation grows. The id comes
    /// from the task and the id that the file states, or else from all messages up to the first
    /// tool call with a random id, since the task alone would merge separate runs of one task.
    /// Returns `None` if the run has to be identified by its whole content.
    pub fn id(&mut self, stated: Option<&str>, messages: &[Message]) -> Option<String> {
        let last = match stated {
            Some(_) => messages.iter().position(|message| message.role == "user")?,
            None => messages.iter().position(|message| {
                message.calls().iter().any(|call| call.id.len() >= RANDOM_ID_LENGTH)
            })?,
        };
        let fingerprints: Vec<_> = messages.iter().map(Message::fingerprint).collect();
        let opening =
            hash::of(&fingerprints[..=last].iter().map(String::as_str).collect::<Vec<_>>());
        let id = stated.map(|stated| format!("{stated}/{opening}")).unwrap_or(opening);
        let known = self.0.entry(id.clone()).or_default();
        if known.iter().zip(&fingerprints).any(|(known, ours)| known != ours) {
            return None;
        }
        known.extend(fingerprints.into_iter().skip(known.len()));
        Some(id)
    }
}
