//! Codex's hooks, where they differ from Claude Code's.

use serde_json::Value;

use super::claude_code::Payload;
use crate::archive::Reported;
use crate::base::trace::AgentId;
use crate::hook::event::Event;

const SOURCE: &str = "codex";

pub fn events(payload: Payload) -> Vec<Event> {
    let session = payload.session_id.clone();
    let child = payload.agent_id.clone().map(|id| Reported {
        source: SOURCE.into(),
        id: Some(id),
        agent: Some(role(payload.agent_type.as_deref())),
        ..Reported::default()
    });
    Vec::from_iter(match (payload.hook_event_name.as_str(), child) {
        // The name has its namespace before it.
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
        ("SubagentStop", Some(run)) => Some(Event::Stopped { session, run: payload.finished(run) }),
        _ => payload.of_conversation(SOURCE),
    })
}

/// A child that was given no role is called `default` when it starts.
fn role(name: Option<&str>) -> AgentId {
    super::agent_or_unnamed(name.filter(|name| *name != "default"))
}

/// OpenAI's service encrypts the message, and then only the task's name can be read.
fn task(input: &Value) -> String {
    let is_cipher =
        |text: &&str| text.len() > 80 && text.bytes().all(|byte| byte.is_ascii_graphic());
    let message = input["message"].as_str().filter(|text| !is_cipher(text));
    message.or(input["task_name"].as_str()).unwrap_or_default().to_owned()
}
