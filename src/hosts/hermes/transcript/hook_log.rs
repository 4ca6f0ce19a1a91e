//! Puts Hermes's sessions together from a log of hook payloads, from the plugin or from shell
//! hooks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::super::compaction;
use super::Session;
use crate::base::trace::lenient;
use crate::hosts::common::transcript::chat::{Call, Function, Message};

/// The sessions in a log of hook payloads by their ids, each with the line that it starts on.
#[derive(Default)]
pub struct HookLog(BTreeMap<String, (Session, usize)>);

#[derive(Deserialize)]
pub struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    tool_name: Option<String>,
    #[serde(default, alias = "tool_input")]
    args: Value,
    /// The fields that Hermes nests under `extra` when it calls a shell hook. It is `None` in a
    /// plugin's payload, which has those fields at the top level.
    extra: Option<Details>,
    #[serde(flatten)]
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    platform: Option<String>,
    model: Option<String>,
    conversation_history: Option<Vec<Message>>,
    #[serde(deserialize_with = "lenient::text")]
    tool_call_id: String,
    #[serde(deserialize_with = "lenient::text")]
    result: String,
    interrupted: Option<bool>,
    parent_session_id: Option<String>,
    child_session_id: Option<String>,
    child_status: Option<String>,
    #[serde(deserialize_with = "lenient::amount")]
    duration_ms: Option<u64>,
}

impl HookLog {
    pub fn add(&mut self, payload: Payload, line: usize) {
        let details = payload.extra.unwrap_or(payload.details);
        let Some(id) = details.child_session_id.or(payload.session_id) else { return };
        let new = || (Session { id: Some(id.clone()), ..Session::default() }, line);
        let (session, _) = self.0.entry(id.clone()).or_insert_with(new);
        session.source = session.source.take().or(details.platform);
        session.parent_session_id = session.parent_session_id.take().or(details.parent_session_id);
        session.model = details.model.or(session.model.take());
        match (payload.hook_event_name.as_str(), details.conversation_history) {
            // A compacted history lacks earlier steps, so it adds only the request or the answer
            // that it ends with. The calls in between come from their own events.
            (_, Some(mut history)) if !session.messages.is_empty() && is_compacted(&history) => {
                session.messages.extend(history.pop());
                session.interrupted = false;
            }
            (_, Some(history)) => (session.messages, session.interrupted) = (history, false),
            // An interrupted turn sends no history, so its calls are known only from these events.
            ("post_tool_call", _) if !session.messages.is_empty() => {
                let name = payload.tool_name.unwrap_or_default();
                let tool_call_id = details.tool_call_id;
                let call =
                    Call::new(tool_call_id.clone(), Function { name, arguments: payload.args });
                session.messages.extend([
                    Message { tool_calls: Some(vec![call]), ..Message::new("assistant", "") },
                    Message { tool_call_id, ..Message::new("tool", details.result) },
                ]);
            }
            ("on_session_end", _) => session.interrupted = details.interrupted == Some(true),
            ("subagent_start", _) => session.source = Some("subagent".into()),
            ("subagent_stop", _) => {
                session.source = Some("subagent".into());
                session.interrupted |= details.child_status.as_deref() == Some("interrupted");
                session.duration_ms = details.duration_ms;
            }
            _ => {}
        }
    }

    pub(super) fn into_sessions(self) -> impl Iterator<Item = (Session, usize)> {
        self.0.into_values()
    }
}

fn is_compacted(history: &[Message]) -> bool {
    history.iter().any(|it| it.content.texts().any(|text| compaction::is_summary(&it.role, text)))
}
