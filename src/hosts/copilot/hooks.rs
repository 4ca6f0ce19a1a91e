//! Understands and answers Copilot CLI's hooks, in the form that it gives to hooks which are listed
//! under Claude Code's names for the events. It runs the hooks in Claude Code's settings too, with
//! the same payloads.
//!
//! A payload does not tell whether all calls are allowed without a question, so penta never relies
//! on Copilot CLI to ask the person.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{HOOKS_FILE, NAME, POLLING_TOOLS, SESSIONS, TRANSCRIPT, USER_FOLDER, flush};
use crate::base::text;
use crate::base::trace::{AgentId, Ending};
use crate::hosts::claude_code;
use crate::hosts::common::hook::{
    Event, Hooks, Reply, Reported, Script, ToolCall, agent_or_unnamed, text_in,
};
use crate::hosts::common::transcript::content;

/// A hook's JSON. The aliases are for a sub-agent's start event, whose keys are in camel case.
#[derive(Deserialize)]
struct Payload {
    /// The id of the session, or of the sub-agent if the event happens inside one.
    #[serde(alias = "sessionId")]
    session_id: String,
    #[serde(alias = "transcriptPath")]
    transcript_path: Option<PathBuf>,
    #[serde(default, deserialize_with = "content::time")]
    timestamp: Option<Timestamp>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    parent_agent_id: Option<String>,
    last_assistant_message: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    prompt: Option<String>,
    /// Why a session starts: `new`, `startup` or `resume`.
    source: Option<String>,
}

pub struct CopilotHooks;

impl Hooks for CopilotHooks {
    fn event_name<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        let unnamed = || payload.get("agentName").map(|_| "SubagentStart");
        payload["hook_event_name"].as_str().or_else(unnamed)
    }

    fn events(&self, payload: &Value) -> serde_json::Result<Vec<Event>> {
        let name = self.event_name(payload).unwrap_or_default();
        Ok(Vec::from_iter(Payload::deserialize(payload)?.event(name)))
    }

    fn answer(&self, _: &Value, reply: Reply) -> Option<Value> {
        match reply {
            Reply::Nothing | Reply::Notice(_) => None,
            Reply::Context(text) => Some(json!({"additionalContext": text})),
            Reply::Refusal(why) | Reply::Ask(why) => {
                Some(json!({"permissionDecision": "deny", "permissionDecisionReason": why}))
            }
            Reply::SendBack(findings) => Some(json!({"decision": "block", "reason": findings})),
        }
    }

    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        shell_line(payload).filter(|_| event == "PreToolUse")
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let output = match event {
            "PreToolUse" => None,
            "PostToolUse" => Some(text_in(&payload["tool_result"]["text_result_for_llm"])),
            "PostToolUseFailure" => Some(text_in(&payload["error"])),
            _ => return None,
        };
        let child = payload["agent_id"].as_str();
        let call = ToolCall {
            run: child.or(payload["session_id"].as_str())?.to_owned(),
            agent: Some(match child {
                Some(_) => agent_or_unnamed(payload["agent_type"].as_str()),
                None => AgentId::main(),
            }),
            id: None,
            script: shell_line(payload),
            output,
        };
        if POLLING_TOOLS.iter().any(|tool| payload["tool_name"] == *tool) {
            return Some(call);
        }
        call.if_script_or(event == "PostToolUseFailure")
    }

    fn can_send_back(&self) -> bool {
        true
    }

    fn wait_for_transcript(&self, payload: &Value, transcript: &Path) {
        let Ok(Payload { timestamp: Some(time), transcript_path, .. }) =
            Payload::deserialize(payload)
        else {
            return;
        };
        // A session in which nothing was said ends without a transcript.
        if transcript_path.is_some() || transcript.exists() {
            flush::wait_until(transcript, time);
        }
    }

    fn folder_from_environment(&self) -> Option<PathBuf> {
        std::env::var_os("COPILOT_PROJECT_DIR").map(PathBuf::from)
    }

    /// Tells whether Copilot CLI sent a payload to Claude Code's hook. `COPILOT_CLI` alone does not
    /// show that, because a Claude Code started from Copilot CLI's shell inherits the variable, so
    /// the payload must also have a timestamp.
    fn has_called_hook_of(&self, called: &str, payload: &Value) -> bool {
        called == claude_code::NAME
            && payload.get("timestamp").is_some()
            && std::env::var_os("COPILOT_CLI").is_some()
    }

    fn has_own_hooks(&self, root: &Path) -> bool {
        let hooks = std::fs::read_to_string(root.join(HOOKS_FILE));
        hooks.is_ok_and(|hooks| hooks.contains(&format!("penta hook {NAME}")))
    }
}

fn shell_line(payload: &Value) -> Option<Script<'_>> {
    let command = payload["tool_input"]["command"].as_str();
    command.filter(|_| payload["tool_name"] == "Bash").map(Script::Shell)
}

impl Payload {
    fn event(self, name: &str) -> Option<Event> {
        let session = self.session();
        Some(match name {
            "PreToolUse" if self.tool_name.as_deref() == Some("Agent") => Event::Delegating {
                session,
                call: None,
                agent: agent_or_unnamed(self.tool_input["agent_type"].as_str()),
                task: text_in(&self.tool_input["prompt"]),
                given: None,
            },
            "SubagentStart" => Event::Started { session, call: None, run: self.child()? },
            "SubagentStop" => {
                let run = Reported { ending: Some(Ending::Completed), ..self.child()? };
                let run = Reported { answer: self.last_assistant_message, ..run };
                Event::Stopped { session, run }
            }
            "PreCompact" => Event::Compacted { id: self.agent_id.unwrap_or(session) },
            // A sub-agent sends the remaining events too, for its task and its turns.
            _ if self.agent_id.is_some() => return None,
            "SessionStart" => {
                let resumes = self.source.as_deref() == Some("resume");
                Event::Opened { session, run: self.main(), resumes }
            }
            "UserPromptSubmit" => {
                let typed = self.prompt.filter(|it| !it.starts_with("<system_notification>"))?;
                Event::prompted(session, &typed)
            }
            "Stop" => Event::Paused { session, run: self.main(), busy: None },
            "SessionEnd" => Event::Closed { session, run: self.main() },
            _ => return None,
        })
    }

    /// Returns the id of the conversation that the event belongs to.
    fn session(&self) -> String {
        let is_inside_child = self.agent_id.as_ref() == Some(&self.session_id);
        let parent = self.parent_agent_id.as_ref().filter(|_| is_inside_child);
        parent.unwrap_or(&self.session_id).clone()
    }

    fn main(&self) -> Reported {
        // The payloads at a session's start and end do not name the transcript.
        let usual = || {
            let sessions = USER_FOLDER.find().ok()?.path.join(SESSIONS);
            Some(sessions.join(text::escape(&self.session_id)).join(TRANSCRIPT))
        };
        Reported {
            source: NAME.into(),
            id: Some(self.session_id.clone()),
            transcript: self.transcript_path.clone().or_else(usual),
            ..Reported::default()
        }
    }

    fn child(&self) -> Option<Reported> {
        Some(Reported {
            id: Some(self.agent_id.clone()?),
            conversation_id: Some(self.session()),
            agent: Some(agent_or_unnamed(self.agent_type.as_deref())),
            ..self.main()
        })
    }
}
