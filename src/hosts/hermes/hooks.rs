//! Understands and answers Hermes's hooks, from the plugin or from shell hooks. The payloads carry
//! the conversation itself, so Hermes's database is never opened here.
//!
//! In some modes Hermes skips a hook's question, and it does not tell a hook its mode, so penta
//! never relies on it to ask the person.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{NAME, compaction};
use crate::base::trace::{AgentId, Ending};
use crate::hosts::common::hook::{
    Event, Hooks, Reply, Reported, Script, ToolCall, tagged, text_in_encoded,
};

/// The event whose answer replaces a tool's result. Only a plugin gets it.
const RESULT_EVENT: &str = "transform_tool_result";

pub struct HermesHooks;

impl Hooks for HermesHooks {
    fn events(&self, raw: &Value) -> serde_json::Result<Vec<Event>> {
        // A shell hook gets under `extra` the keys that a plugin gets at the top level.
        let mut flat = raw.as_object().cloned().unwrap_or_default();
        if let Some(Value::Object(extra)) = flat.remove("extra") {
            flat.extend(extra);
        }
        let mut flat = Value::Object(flat);
        let payload = Payload::deserialize(&flat)?;
        let Some(id) = payload.child_session_id.clone().or(payload.session_id.clone()) else {
            return Ok(Vec::new());
        };
        let session = payload.parent_session_id.clone().unwrap_or(id.clone());
        let is_child =
            payload.child_session_id.is_some() || payload.platform.as_deref() == Some("subagent");
        let agent = is_child.then(AgentId::unnamed);
        let run = Reported {
            source: NAME.into(),
            id: Some(id.clone()),
            conversation_id: payload.parent_session_id.clone(),
            agent,
            ..Reported::default()
        };
        let history = flat.get_mut("conversation_history").and_then(Value::as_array_mut);
        let replaces = history.is_some_and(|history| !compaction::shorten(history));
        let worked = Event::Worked { id: id.clone(), payload: flat, replaces };
        let is_first = payload.is_first_turn == Some(true);

        Ok(match payload.hook_event_name.as_str() {
            "pre_tool_call" if payload.tool_name.as_deref() == Some("delegate_task") => {
                let tasks =
                    payload.args["tasks"].as_array().into_iter().flatten().chain([&payload.args]);
                let request = |goal: &str| Event::Delegating {
                    session: session.clone(),
                    call: None,
                    agent: AgentId::unnamed(),
                    task: goal.into(),
                    given: None,
                };
                tasks.filter_map(|task| task["goal"].as_str()).map(request).collect()
            }
            "subagent_start" => vec![Event::Spawned { session, child: id }],
            "pre_llm_call" if is_first && is_child => {
                let run =
                    Reported { task: payload.user_message.as_str().map(str::to_owned), ..run };
                vec![worked, Event::Started { session, call: None, run }]
            }
            "pre_llm_call" if !is_child => {
                let opened = is_first.then_some(Event::Opened { session, run, resumes: false });
                let prompted = payload.user_message.as_str().map(|it| Event::prompted(id, it));
                [Some(worked), opened, prompted].into_iter().flatten().collect()
            }
            // Despite its name, this event comes after every turn.
            "on_session_end" if !is_child => {
                vec![worked, Event::Paused { session, run, busy: None }]
            }
            "pre_llm_call" | "post_llm_call" | "post_tool_call" | "on_session_end" => vec![worked],
            "subagent_stop" => {
                let ending = match payload.child_status.as_deref() {
                    Some("completed") => Some(Ending::Completed),
                    Some("interrupted") => Some(Ending::Interrupted),
                    _ => None,
                };
                let answer = payload.child_summary.filter(|_| ending == Some(Ending::Completed));
                vec![worked, Event::Stopped { session, run: Reported { answer, ending, ..run } }]
            }
            "on_session_finalize" if !is_child => vec![Event::Closed { session, run }],
            _ => Vec::new(),
        })
    }

    fn answer(&self, payload: &Value, reply: Reply) -> Option<Value> {
        match reply {
            Reply::Nothing | Reply::SendBack(_) | Reply::Notice(_) => None,
            Reply::Context(text) if payload["hook_event_name"] == RESULT_EVENT => {
                Some(format!("{}\n\n{}", payload["result"].as_str()?, tagged(&text)).into())
            }
            Reply::Context(text) => Some(json!({"context": text})),
            Reply::Refusal(why) | Reply::Ask(why) => {
                Some(json!({"action": "block", "message": why}))
            }
        }
    }

    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        let input = payload.get("args").unwrap_or(&payload["tool_input"]);
        match (event, payload["tool_name"].as_str()?) {
            ("pre_tool_call", "terminal") => input["command"].as_str().map(Script::Shell),
            // This tool types into a background process, which may be a shell.
            ("pre_tool_call", "process") => {
                Some(Script::Shell(input["data"].as_str().unwrap_or_default()))
            }
            ("pre_tool_call", "execute_code") => input["code"].as_str().map(Script::Python),
            _ => None,
        }
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let output = match event {
            "pre_tool_call" => None,
            // Rules can be added only to a result that is text.
            RESULT_EVENT if payload["result"].is_string() => {
                Some(text_in_encoded(&payload["result"]))
            }
            _ => return None,
        };
        let call = ToolCall {
            run: payload["session_id"].as_str()?.into(),
            agent: None,
            id: payload["tool_call_id"].as_str(),
            script: self.script("pre_tool_call", payload),
            output,
        };
        call.if_script_or(payload["status"] == "error")
    }

    fn is_set_up_by_project(&self) -> bool {
        false
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    platform: Option<String>,
    is_first_turn: Option<bool>,
    user_message: Value,
    tool_name: Option<String>,
    #[serde(alias = "tool_input")]
    args: Value,
    parent_session_id: Option<String>,
    child_session_id: Option<String>,
    child_summary: Option<String>,
    child_status: Option<String>,
}
