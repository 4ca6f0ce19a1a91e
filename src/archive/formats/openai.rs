//! Reads OpenAI chat messages: a list of messages, one message on each line, or objects that hold
//! `messages`.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::base::Result;
use crate::base::trace::{Tokens, lenient};
use crate::hosts::transcript::builder::Transcript;
use crate::hosts::transcript::chat::{ConversationIds, Message};
use crate::hosts::transcript::content::{self, or_default};
use crate::hosts::transcript::input::{Input, Probe};
use crate::hosts::transcript::tool_output::ToolOutput;
use crate::hosts::transcript::{Format, Sink, each_row};

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];

#[derive(Default)]
pub struct OpenAi(ConversationIds);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Conversation {
    messages: Vec<Message>,
    #[serde(deserialize_with = "lenient::label")]
    id: Option<String>,
    #[serde(deserialize_with = "lenient::label")]
    conversation_id: Option<String>,
    #[serde(deserialize_with = "lenient::label")]
    session_id: Option<String>,
    #[serde(deserialize_with = "or_default")]
    model: Option<String>,
    #[serde(deserialize_with = "or_default")]
    usage: Usage,
    #[serde(deserialize_with = "content::time")]
    created: Option<Timestamp>,
}

/// The tokens of a conversation. Cached tokens are included in the prompt's count.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    #[serde(deserialize_with = "lenient::amount")]
    prompt_tokens: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    completion_tokens: Option<u64>,
    prompt_tokens_details: Value,
    #[serde(deserialize_with = "lenient::amount")]
    total_tokens: Option<u64>,
}

impl Format for OpenAi {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        // Hosts' event logs are not chats, since they repeat messages that the transcripts hold.
        let is_event = row.has("type") || row.has("hook_event_name");
        let has_body = ["content", "tool_calls", "function_call"].iter().any(|key| row.has(key));
        (ROLES.contains(&row.word("role")) && has_body)
            || (!is_event && row.lists("messages", "role"))
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let mut loose = Conversation::default();
        let mut line = 0;
        each_row(input, sink, |row, sink| {
            if row.opens_array {
                self.finish(std::mem::take(&mut loose), line, sink);
            }
            let probe = row.probe()?;
            if probe.has("messages") {
                self.finish(row.parse()?, row.line, sink);
            } else if probe.has("role") {
                if loose.messages.is_empty() {
                    line = row.line;
                }
                loose.messages.push(row.parse()?);
            }
            Ok(())
        })?;
        self.finish(loose, line, sink);
        Ok(())
    }
}

impl Usage {
    /// Returns the tokens by kind, if the conversation states its total and how that divides.
    fn tokens(&self) -> Option<Tokens> {
        let input = self.prompt_tokens?;
        // Some providers count reasoning in the total, but not in the completion.
        let output = self.completion_tokens?.max(self.total_tokens?.saturating_sub(input));
        let cached = lenient::to_amount(&self.prompt_tokens_details["cached_tokens"]).unwrap_or(0);
        Some(Tokens::from_whole_input(input, output, cached, 0))
    }
}

impl OpenAi {
    fn finish(&mut self, chat: Conversation, line: usize, sink: &mut dyn Sink) {
        if chat.messages.is_empty() {
            return;
        }
        let stated = chat.conversation_id.or(chat.session_id).or(chat.id);
        let id = self.0.id(stated.as_deref(), &chat.messages);
        let mut transcript = Transcript::new("openai-chat", id, None, line);
        transcript.model(chat.model);
        transcript.time(chat.created);
        transcript.header.tokens = chat.usage.total_tokens;
        if let Some(tokens) = chat.usage.tokens() {
            transcript.total_usage(tokens);
        }
        for message in chat.messages {
            message.add_to(&mut transcript, ToolOutput::judged);
        }
        transcript.make_sub_agent_if_tagged();
        transcript.finish(sink);
    }
}
