//! Understands and answers Claude Code's hooks. Codex's hooks have the same shape.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::NAME;
use super::transcript::names::{Sidecar, agent_of_type, is_hosts_helper};
use crate::base::text;
use crate::base::trace::{AgentId, Ending};
use crate::hosts::common::hook::{Event, Hooks, Reply, Reported, Script, ToolCall, text_in};

/// The tools that run a command line.
const SHELL_TOOLS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];

pub struct ClaudeCodeHooks;

impl Hooks for ClaudeCodeHooks {
    fn events(&self, payload: &Value) -> serde_json::Result<Vec<Event>> {
        let payload = Payload::deserialize(payload)?;
        let own_run = || run_id(&payload.session_id, payload.agent_id.as_deref());
        let compacted = payload.is_compaction().then(|| Event::Compacted { id: own_run() });
        Ok(compacted.into_iter().chain(payload.event()).collect())
    }

    fn answer(&self, payload: &Value, reply: Reply) -> Option<Value> {
        let event = &payload["hook_event_name"];
        let permission = |decision: &str, why: String| json!({"hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": why});
        let output = match reply {
            Reply::Nothing => return None,
            Reply::SendBack(findings) => {
                return Some(json!({"decision": "block", "reason": findings}));
            }
            Reply::Notice(text) => return Some(json!({"systemMessage": text})),
            Reply::Context(text) => json!({"hookEventName": event, "additionalContext": text}),
            Reply::Refusal(why) => permission("deny", why),
            Reply::Ask(why) => permission("ask", why),
        };
        Some(json!({"hookSpecificOutput": output}))
    }

    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        shell_line(payload).filter(|_| event == "PreToolUse")
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let response = &payload["tool_response"];
        let output = match event {
            "PreToolUse" => None,
            "PostToolUseFailure" => Some(text_in(&payload["error"])),
            "PostToolUse" if response["stdout"].is_string() => {
                Some(format!("{}\n{}", text_in(&response["stdout"]), text_in(&response["stderr"])))
            }
            "PostToolUse" => Some(text_in(response)),
            _ => return None,
        };
        let child = payload["agent_id"].as_str();
        let call = ToolCall {
            run: run_id(payload["session_id"].as_str()?, child),
            agent: match child {
                Some(_) => payload["agent_type"].as_str().and_then(agent_of_type),
                None => Some(AgentId::main()),
            },
            id: payload["tool_use_id"].as_str(),
            script: shell_line(payload),
            output,
        };
        call.if_script_or(event == "PostToolUseFailure" || response["isError"] == true)
    }

    fn adds_context_before_a_call(&self) -> bool {
        true
    }

    /// Tells whether Claude Code is in a permission mode that shows a hook's question to the
    /// person. In the other modes, such as `auto` and `bypassPermissions`, some releases skip the
    /// question.
    fn can_ask(&self, payload: &Value) -> bool {
        matches!(payload["permission_mode"].as_str(), Some("default" | "acceptEdits"))
    }

    fn can_send_back(&self) -> bool {
        true
    }

    /// Returns the project's folder from `CLAUDE_PROJECT_DIR`, which stays the same when an agent
    /// changes its working folder.
    fn folder_from_environment(&self) -> Option<PathBuf> {
        std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn checkout_of_temporary_worktree<'f>(&self, folder: &'f Path) -> Option<&'f Path> {
        let is_agent_worktree = |it: &&Path| {
            it.parent().is_some_and(|parent| parent.ends_with(".claude/worktrees"))
                && it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
        };
        folder.ancestors().find(is_agent_worktree)?.ancestors().nth(3)
    }
}

fn shell_line(payload: &Value) -> Option<Script<'_>> {
    payload["tool_name"].as_str().filter(|tool| SHELL_TOOLS.contains(tool))?;
    payload["tool_input"]["command"].as_str().map(Script::Shell)
}

/// Returns the id of a conversation's run, or of the run of its sub-agent `child`.
fn run_id(session: &str, child: Option<&str>) -> String {
    child.map_or(session.to_owned(), |child| format!("{session}/{child}"))
}

/// The JSON that Claude Code, and Codex too, sends to a hook.
#[derive(Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: String,
    pub transcript_path: Option<PathBuf>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub agent_transcript_path: Option<PathBuf>,
    pub last_assistant_message: Option<String>,
    #[serde(default)]
    pub tool_name: String,
    pub tool_use_id: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    background_tasks: Option<Vec<Task>>,
    /// Why a session starts: `startup`, `clear`, `resume` or `compact`.
    #[serde(default)]
    source: Value,
    #[serde(default)]
    prompt: Value,
}

#[derive(Deserialize)]
struct Task {
    #[serde(default)]
    id: String,
}

impl Payload {
    fn event(&self) -> Option<Event> {
        let session = self.session_id.clone();
        let is_delegation = matches!(self.tool_name.as_str(), "Agent" | "Task");
        let own = || self.child(self.agent_id.as_deref()?, self.agent_type.as_deref()?);
        Some(match self.hook_event_name.as_str() {
            "PreToolUse" if is_delegation => Event::Delegating {
                session,
                // A teammate starts with no record of the call, and is known only by its nickname.
                call: self.tool_input["name"]
                    .as_str()
                    .map(str::to_owned)
                    .or(self.tool_use_id.clone()),
                agent: self.tool_input["subagent_type"]
                    .as_str()
                    .and_then(agent_of_type)
                    .unwrap_or_else(AgentId::unnamed),
                task: self.tool_input["prompt"].as_str().unwrap_or_default().into(),
                given: None,
            },
            // This is the only event for a sub-agent that ran out of turns.
            "PostToolUse" if is_delegation && self.tool_response.get("turnLimit").is_some() => {
                let agent = self.tool_input["subagent_type"].as_str().unwrap_or("general-purpose");
                let run = self.child(self.tool_response["agentId"].as_str()?, agent)?;
                Event::Stopped { session, run: Reported { ending: Some(Ending::TurnLimit), ..run } }
            }
            "SubagentStart" => {
                let run = own()?;
                let sidecar = run.transcript.as_deref().map(Sidecar::beside).unwrap_or_default();
                let nickname = self.nickname().map(str::to_owned);
                let call = sidecar.name.or(nickname).or(sidecar.tool_use_id);
                Event::Started { session, call, run }
            }
            "SubagentStop" => Event::Stopped { session, run: self.finished(own()?) },
            "StopFailure" if self.agent_id.is_some() => Event::Stopped {
                session,
                run: Reported { ending: Some(Ending::ApiError), ..own()? },
            },
            _ => self.conversation_event(NAME)?,
        })
    }

    /// Tells whether the payload says that an agent's history is replaced by a summary.
    pub fn is_compaction(&self) -> bool {
        match self.hook_event_name.as_str() {
            "PreCompact" => true,
            "SessionStart" => self.source == "compact",
            _ => false,
        }
    }

    /// Translates a hook's payload about the main conversation into an event, or returns `None` for
    /// any other payload. `source` names the host's transcript format.
    pub fn conversation_event(&self, source: &str) -> Option<Event> {
        let session = self.session_id.clone();
        let transcript = self.transcript_path.clone();
        let run = Reported {
            source: source.into(),
            id: Some(session.clone()),
            transcript,
            ..Reported::default()
        };
        let busy = self.background_tasks.as_ref();
        let busy =
            busy.map(|tasks| tasks.iter().map(|it| format!("{session}/{}", it.id)).collect());
        match self.hook_event_name.as_str() {
            _ if self.agent_id.is_some() => None,
            "SessionStart" => {
                let resumes = matches!(self.source.as_str(), Some("resume" | "compact"));
                Some(Event::Opened { session, run, resumes })
            }
            // The report of a finished background task arrives as a prompt too.
            "UserPromptSubmit" => (self.prompt.as_str())
                .filter(|prompt| !prompt.starts_with("<task-notification>"))
                .map(|prompt| Event::prompted(session, prompt)),
            "Stop" | "StopFailure" => Some(Event::Paused { session, run, busy }),
            "SessionEnd" => Some(Event::Closed { session, run }),
            _ => None,
        }
    }

    /// Adds to a sub-agent's report what its stop event tells: the transcript, the answer and the
    /// ending.
    pub fn finished(&self, run: Reported) -> Reported {
        Reported {
            transcript: self.agent_transcript_path.clone().or(run.transcript),
            answer: self.last_assistant_message.clone(),
            ending: Some(Ending::Completed),
            ..run
        }
    }

    /// Builds the report of a sub-agent's run from the id and name in a hook's payload. Returns
    /// `None` for Claude Code's own helper agents, which have no name or have an id that marks
    /// them.
    fn child(&self, id: &str, agent: &str) -> Option<Reported> {
        let stated = agent_of_type(agent).filter(|_| !is_hosts_helper(id))?;
        let stated = if self.nickname().is_some() { AgentId::unnamed() } else { stated };
        let file = format!("subagents/agent-{}.jsonl", text::escape(id));
        let transcript = self.transcript_path.as_ref().map(|it| it.with_extension("").join(file));
        let known = self.agent_transcript_path.as_ref().or(transcript.as_ref());
        Some(Reported {
            source: NAME.into(),
            id: Some(run_id(&self.session_id, Some(id))),
            conversation_id: Some(self.session_id.clone()),
            agent: Some(known.and_then(|file| Sidecar::beside(file).agent()).unwrap_or(stated)),
            transcript,
            ..Reported::default()
        })
    }

    /// Returns the sub-agent's nickname if it is a teammate. A teammate's payloads have the nickname
    /// in place of its type, and its id has the form `a<nickname>-<digits>`.
    fn nickname(&self) -> Option<&str> {
        let (name, _) = self.agent_id.as_deref()?.strip_prefix('a')?.rsplit_once('-')?;
        self.agent_type.as_deref().filter(|stated| *stated == name)
    }
}
