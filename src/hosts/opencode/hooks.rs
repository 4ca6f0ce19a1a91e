//! Understands and answers OpenCode's events, as penta's plugin passes them on. A plugin cannot ask
//! the person, so a call that needs their consent is refused.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{NAME, sub_agent_named};
use crate::base::trace::AgentId;
use crate::hosts::common::hook::{
    Event, Hooks, Reply, Reported, Script, ToolCall, tagged, text_in,
};

const BEFORE_CALL: &str = "tool.execute.before";

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session: Session,
    #[serde(default)]
    resumes: bool,
    prompt: Option<String>,
    tool: Option<String>,
    #[serde(default)]
    args: Value,
    answer: Option<String>,
}

#[derive(Deserialize)]
struct Session {
    id: String,
    /// The session that this one works for, if this one is a sub-agent's.
    parent: Option<String>,
    agent: Option<String>,
}

pub struct OpenCodeHooks;

impl Hooks for OpenCodeHooks {
    fn events(&self, payload: &Value) -> serde_json::Result<Vec<Event>> {
        Payload::deserialize(payload).map(Payload::events)
    }

    fn answer(&self, _: &Value, reply: Reply) -> Option<Value> {
        match reply {
            Reply::Nothing | Reply::SendBack(_) | Reply::Notice(_) => None,
            Reply::Context(text) => Some(json!({"context": tagged(&text)})),
            Reply::Refusal(why) | Reply::Ask(why) => Some(json!({"refusal": why})),
        }
    }

    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        shell_line(payload).filter(|_| event == BEFORE_CALL)
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let output = match event {
            BEFORE_CALL => None,
            "tool.execute.after" => Some(text_in(&payload["output"])),
            _ => return None,
        };
        let session = Session::deserialize(&payload["session"]).ok()?;
        Some(ToolCall {
            agent: Some(session.sub_agent().unwrap_or_else(AgentId::main)),
            run: session.id,
            id: payload["call"].as_str(),
            script: Some(shell_line(payload)?),
            output,
        })
    }
}

fn shell_line(payload: &Value) -> Option<Script<'_>> {
    payload["args"]["command"].as_str().filter(|_| payload["tool"] == "bash").map(Script::Shell)
}

impl Session {
    fn sub_agent(&self) -> Option<AgentId> {
        self.parent.is_some().then(|| sub_agent_named(self.agent.as_deref()))
    }
}

impl Payload {
    fn events(self) -> Vec<Event> {
        // The report names no transcript, since the database must never be backed up.
        let run = Reported {
            source: NAME.into(),
            id: Some(self.session.id.clone()),
            conversation_id: self.session.parent.clone(),
            agent: self.session.sub_agent(),
            ..Reported::default()
        };
        let Session { id, parent, .. } = self.session;
        let is_child = parent.is_some();
        let session = parent.unwrap_or_else(|| id.clone());
        vec![match self.hook_event_name.as_str() {
            "session.start" if is_child => {
                Event::Started { session, call: None, run: Reported { task: self.prompt, ..run } }
            }
            "session.start" => Event::Opened { session, run, resumes: self.resumes },
            "chat.message" if !is_child => Event::prompted(id, &self.prompt.unwrap_or_default()),
            BEFORE_CALL if self.tool.as_deref() == Some("task") => Event::Delegating {
                session,
                call: None,
                agent: sub_agent_named(self.args["subagent_type"].as_str()),
                task: text_in(&self.args["prompt"]),
                given: None,
            },
            "session.compacted" if is_child => Event::Compacted { id },
            // The context from the start outlasts a compaction, so it is renewed and recorded again.
            "session.compacted" => {
                return vec![
                    Event::Compacted { id },
                    Event::Opened { session, run, resumes: true },
                ];
            }
            "session.idle" if is_child => {
                Event::Stopped { session, run: Reported { answer: self.answer, ..run } }
            }
            "session.idle" => Event::Paused { session, run, busy: None },
            _ => return Vec::new(),
        }]
    }
}
