//! Understands and answers Cursor's hooks, as its documentation describes them.
//!
//! In some modes Cursor skips a hook's question, and it does not tell a hook its mode, so penta
//! never relies on it to ask the person.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{DELEGATING_TOOLS, HOOKS_FILE, NAME, sub_agents};
use crate::base::trace::{AgentId, Ending};
use crate::hosts::claude_code;
use crate::hosts::common::hook::{
    Event, Hooks, Reply, Reported, Script, ToolCall, agent_or_unnamed, text_in_encoded,
    with_context, without_context,
};

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    conversation_id: Option<String>,
    session_id: Option<String>,
    parent_conversation_id: Option<String>,
    transcript_path: Option<PathBuf>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    tool_use_id: Option<String>,
    tool_call_id: Option<String>,
    subagent_id: Option<String>,
    subagent_type: Option<String>,
    task: Option<String>,
    status: Option<String>,
    summary: Option<String>,
    agent_transcript_path: Option<PathBuf>,
}

pub struct CursorHooks;

impl Hooks for CursorHooks {
    fn events(&self, raw: &Value) -> serde_json::Result<Vec<Event>> {
        let payload = Payload::deserialize(raw)?;
        let ids = [&payload.parent_conversation_id, &payload.conversation_id, &payload.session_id];
        let session = ids.into_iter().flatten().next().cloned().unwrap_or_default();
        let run = Reported { source: NAME.into(), ..Reported::default() };
        let main = Reported {
            id: Some(session.clone()),
            transcript: payload.transcript_path.clone(),
            ..run.clone()
        };
        let child = Reported {
            id: payload.subagent_id.clone(),
            conversation_id: Some(session.clone()),
            agent: Some(agent(payload.subagent_type.as_deref())),
            task: payload.task.as_deref().map(without_context),
            ..run
        };
        let delegates =
            payload.tool_name.as_deref().is_some_and(|it| DELEGATING_TOOLS.contains(&it));
        Ok(vec![match payload.hook_event_name.as_str() {
            "sessionStart" => Event::Opened { session, run: main, resumes: false },
            "beforeSubmitPrompt" => {
                Event::prompted(session, raw["prompt"].as_str().unwrap_or_default())
            }
            "preCompact" => Event::Compacted { id: payload.conversation_id.unwrap_or(session) },
            "preToolUse" if delegates => Event::Delegating {
                session,
                call: payload.tool_use_id,
                agent: agent(payload.tool_input["subagent_type"].as_str()),
                task: payload.tool_input["prompt"].as_str().unwrap_or_default().into(),
                given: None,
            },
            "subagentStart" => Event::Started { session, call: payload.tool_call_id, run: child },
            "postToolUse" | "postToolUseFailure" => {
                let mut kept = raw.clone();
                kept["user_email"].take();
                let id = caller(raw).map_or(session, str::to_owned);
                Event::Worked { id, payload: kept, replaces: false }
            }
            "subagentStop" => {
                let ending = match payload.status.as_deref() {
                    Some("error") => Ending::ApiError,
                    Some("aborted") => Ending::Interrupted,
                    _ => Ending::Completed,
                };
                let answer = payload.summary.filter(|_| ending == Ending::Completed);
                let transcript = payload.agent_transcript_path.or_else(|| {
                    sub_agents::transcript_with_task(
                        main.transcript.as_ref()?,
                        child.task.as_ref()?,
                    )
                });
                let run = Reported { transcript, answer, ending: Some(ending), ..child };
                Event::Stopped { session, run }
            }
            "stop" => Event::Paused { session, run: main, busy: None },
            "sessionEnd" => Event::Closed { session, run: main },
            _ => return Ok(Vec::new()),
        }])
    }

    /// Translates a reply into Cursor's JSON. There is always an answer, since Cursor blocks a call
    /// if its permission hook prints no JSON.
    fn answer(&self, payload: &Value, reply: Reply) -> Option<Value> {
        Some(match (payload["hook_event_name"].as_str(), reply) {
            (_, Reply::Refusal(why) | Reply::Ask(why)) => {
                json!({"permission": "deny", "agent_message": why, "user_message": why})
            }
            (Some("preToolUse"), Reply::Context(text))
                if payload["tool_input"]["prompt"].is_string() =>
            {
                let mut input = payload["tool_input"].clone();
                input["prompt"] =
                    with_context(input["prompt"].as_str().unwrap_or_default(), &text).into();
                json!({"permission": "allow", "updated_input": input})
            }
            (_, Reply::SendBack(findings)) => json!({"followup_message": findings}),
            (Some("sessionStart" | "postToolUse" | "postToolUseFailure"), Reply::Context(text)) => {
                json!({"additional_context": text})
            }
            // Cursor 3.20 adds this context to the prompt, though its documentation omits the key.
            (Some("beforeSubmitPrompt"), Reply::Context(text)) => {
                json!({"continue": true, "additional_context": text})
            }
            (Some("subagentStart"), _) => json!({"permission": "allow"}),
            _ => json!({}),
        })
    }

    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        let command = match event {
            "beforeShellExecution" => &payload["command"],
            // Cursor sends this event when it runs Claude Code's hook for `Bash`.
            "preToolUse" if payload["tool_name"] == "Shell" => &payload["tool_input"]["command"],
            _ => return None,
        };
        command.as_str().map(Script::Shell)
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let has_failed = event == "postToolUseFailure";
        let (script, output) = if has_failed || event == "postToolUse" {
            let result = &payload[if has_failed { "error_message" } else { "tool_output" }];
            (self.script("preToolUse", payload), Some(text_in_encoded(result)))
        } else {
            (self.script(event, payload), None)
        };
        let run = caller(payload)?.into();
        let id = payload["tool_use_id"].as_str();
        ToolCall { run, agent: None, id, script, output }.if_script_or(has_failed)
    }

    fn can_send_back(&self) -> bool {
        true
    }

    fn injects_with_the_task(&self) -> bool {
        true
    }

    fn folders_in<'p>(&self, payload: &'p Value) -> Vec<&'p Value> {
        vec![&payload["workspace_roots"][0], &payload["cwd"]]
    }

    fn has_called_hook_of(&self, called: &str, payload: &Value) -> bool {
        called == claude_code::NAME && payload.get("cursor_version").is_some()
    }

    fn has_own_hooks(&self, root: &Path) -> bool {
        let hooks = std::fs::read_to_string(root.join(HOOKS_FILE));
        hooks.is_ok_and(|hooks| hooks.contains("penta hook cursor"))
    }
}

/// Returns the id of the run that makes a tool call in Cursor. A sub-agent's run has the id of the
/// parent's call that started it, and from Cursor 3.22 on the sub-agent's own calls name that id.
fn caller(payload: &Value) -> Option<&str> {
    let keys = ["parent_tool_call_id", "conversation_id", "session_id"];
    keys.into_iter().find_map(|key| payload[key].as_str().filter(|id| !id.is_empty()))
}

fn agent(kind: Option<&str>) -> AgentId {
    agent_or_unnamed(kind.filter(|kind| *kind != "generalPurpose"))
}
