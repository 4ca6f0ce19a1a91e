//! Understands and answers Codex's hooks, where they differ from Claude Code's.
//!
//! Codex runs a tool call even if a hook says to ask the person first, so penta refuses such a call
//! instead.

use serde::Deserialize;
use serde_json::Value;

use super::NAME;
use crate::base::trace::AgentId;
use crate::hosts::claude_code::hooks::{ClaudeCodeHooks, Payload};
use crate::hosts::common::hook::{
    Event, Hooks, Reply, Reported, Script, ToolCall, agent_or_unnamed,
};

pub struct CodexHooks;

impl Hooks for CodexHooks {
    fn events(&self, payload: &Value) -> serde_json::Result<Vec<Event>> {
        let payload = Payload::deserialize(payload)?;
        let session = payload.session_id.clone();
        let child = payload.agent_id.clone().map(|id| Reported {
            source: NAME.into(),
            id: Some(id),
            conversation_id: Some(session.clone()),
            agent: Some(role(payload.agent_type.as_deref())),
            ..Reported::default()
        });
        let event = match (payload.hook_event_name.as_str(), child) {
            // The tool's name may have a namespace before it.
            ("PreToolUse", _) if payload.tool_name.ends_with("spawn_agent") => {
                Some(Event::Delegating {
                    session,
                    call: payload.tool_use_id.clone(),
                    agent: role(payload.tool_input["agent_type"].as_str()),
                    task: task(&payload.tool_input),
                    given: None,
                })
            }
            ("SubagentStart", Some(run)) => {
                let run = Reported { transcript: payload.transcript_path.clone(), ..run };
                Some(Event::Started { session, call: None, run })
            }
            ("SubagentStop", Some(run)) => {
                Some(Event::Stopped { session, run: payload.finished(run) })
            }
            _ => payload.conversation_event(NAME),
        };
        let own_run = || payload.agent_id.clone().unwrap_or(payload.session_id.clone());
        let compacted = payload.is_compaction().then(|| Event::Compacted { id: own_run() });
        Ok(compacted.into_iter().chain(event).collect())
    }

    fn answer(&self, payload: &Value, reply: Reply) -> Option<Value> {
        ClaudeCodeHooks.answer(payload, reply)
    }

    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        ClaudeCodeHooks.script(event, payload)
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let call = ClaudeCodeHooks.call(event, payload)?;
        let Some(child) = payload["agent_id"].as_str() else { return Some(call) };
        let agent = Some(role(payload["agent_type"].as_str()));
        Some(ToolCall { run: child.to_owned(), agent, ..call })
    }

    fn adds_context_before_a_call(&self) -> bool {
        true
    }

    fn can_send_back(&self) -> bool {
        true
    }
}

/// Parses a sub-agent's role. Codex calls a sub-agent that was given no role `default` when it
/// starts.
fn role(name: Option<&str>) -> AgentId {
    agent_or_unnamed(name.filter(|name| *name != "default"))
}

/// Reads a sub-agent's task from the call that starts it. If OpenAI's service has encrypted the
/// message, only the task's name is returned.
fn task(input: &Value) -> String {
    let is_cipher =
        |text: &&str| text.len() > 80 && text.bytes().all(|byte| byte.is_ascii_graphic());
    let message = input["message"].as_str().filter(|text| !is_cipher(text));
    message.or(input["task_name"].as_str()).unwrap_or_default().to_owned()
}
