//! Understands and answers PrimeAgent's events, as penta's extension passes them on. PrimeAgent has
//! no events for sub-agents: a sub-agent is a session whose depth is above 0.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::text;
use crate::base::trace::AgentId;
use crate::hosts::common::hook::{
    Event, Hooks, Reply, Reported, Script, ToolCall, agent_or_unnamed, tagged, text_in,
};
use crate::hosts::pi;

pub struct PrimeAgentHooks;

impl Hooks for PrimeAgentHooks {
    fn events(&self, payload: &Value) -> serde_json::Result<Vec<Event>> {
        Payload::deserialize(payload).map(events_of)
    }

    fn answer(&self, payload: &Value, reply: Reply) -> Option<Value> {
        match reply {
            Reply::Nothing | Reply::SendBack(_) | Reply::Notice(_) => None,
            Reply::Context(text) if payload["hook_event_name"] == "tool_result" => {
                let result = &payload["event"];
                let mut content = result["content"].as_array().cloned().unwrap_or_default();
                content.push(json!({"type": "text", "text": tagged(&text)}));
                let mut answer = json!({"content": content});
                // pi drops a result's structured form if only its content is replaced.
                if let Some(structured) = result.get("structuredContent") {
                    answer["structuredContent"] = structured.clone();
                }
                Some(answer)
            }
            Reply::Context(text) => {
                Some(json!({"message": {"customType": "penta", "display": false, "content": text}}))
            }
            Reply::Refusal(why) => Some(json!({"block": true, "reason": why})),
            // The extension lifts the block if the person says yes.
            Reply::Ask(why) => Some(json!({"block": true, "reason": why, "ask": true})),
        }
    }

    /// Returns the code that a tool call is about to run: a Python cell in PrimeAgent, or a shell
    /// command in pi, which loads the same extension.
    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>> {
        let input = (event == "tool_call").then_some(&payload["event"]["input"])?;
        input["code"].as_str().map(Script::Python).or(input["command"].as_str().map(Script::Shell))
    }

    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>> {
        let (details, session) = (&payload["event"], &payload["session"]);
        let output = match event {
            "tool_call" => None,
            "tool_result" => {
                let blocks = details["content"].as_array().into_iter().flatten();
                Some(Vec::from_iter(blocks.map(|block| text_in(&block["text"]))).join("\n"))
            }
            _ => return None,
        };
        let is_child = session["header"]["rlmDepth"].as_u64() > Some(0);
        let child = || pi::sub_agent_named(session["name"].as_str());
        let call = ToolCall {
            run: session["id"].as_str()?.into(),
            agent: Some(if is_child { child() } else { AgentId::main() }),
            id: details["toolCallId"].as_str(),
            script: self.script("tool_call", payload),
            output,
        };
        call.if_script_or(details["isError"] == true)
    }

    /// Tells whether the payload comes from the main session. Only there can the person be asked to
    /// allow a call, since no person watches a sub-agent's session.
    fn can_ask(&self, payload: &Value) -> bool {
        payload["session"]["header"]["rlmDepth"].as_u64().unwrap_or(0) == 0
    }

    fn folders_in<'p>(&self, payload: &'p Value) -> Vec<&'p Value> {
        vec![&payload["cwd"], &payload["session"]["header"]["cwd"]]
    }
}

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    #[serde(default)]
    event: Value,
    session: Session,
    /// Whether the extension has already reported the start of this session.
    #[serde(default)]
    has_started: bool,
}

#[derive(Deserialize)]
struct Session {
    id: String,
    name: Option<String>,
    file: Option<String>,
    header: Option<Header>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    rlm_depth: Option<u32>,
    parent_session: Option<String>,
}

fn events_of(Payload { hook_event_name, event, session: own, has_started }: Payload) -> Vec<Event> {
    let id = own.id.clone();
    let header = own.header.unwrap_or_default();
    let is_child = header.rlm_depth > Some(0);
    let conversation_id = header.parent_session.as_deref().map(pi::id_in_name);
    // A sub-agent knows its parent only by the parent's file, so that file serves as the session's
    // id.
    let session =
        header.parent_session.filter(|_| is_child).or(own.file.clone()).unwrap_or(own.id.clone());
    let run = Reported {
        source: pi::NAME.into(),
        id: Some(own.id),
        conversation_id,
        agent: is_child.then(|| pi::sub_agent_named(own.name.as_deref())),
        transcript: own.file.map(PathBuf::from),
        ..Reported::default()
    };
    vec![match hook_event_name.as_str() {
        "tool_call" => {
            return delegations(&session, event["input"]["code"].as_str().unwrap_or_default());
        }
        "before_agent_start" if is_child && has_started => return Vec::new(),
        "before_agent_start" if is_child => {
            let task = event["prompt"]
                .as_str()
                .map(|it| it.trim_start_matches("[task from parent]").trim().into());
            Event::Started { session, call: None, run: Reported { task, ..run } }
        }
        "before_agent_start" => {
            let opened = (!has_started).then_some(Event::Opened { session, run, resumes: false });
            let prompted = event["prompt"].as_str().map(|it| Event::prompted(id, it));
            return opened.into_iter().chain(prompted).collect();
        }
        "session_compact" => Event::Compacted { id },
        "agent_end" if is_child => {
            Event::Stopped { session, run: Reported { answer: last_words(&event), ..run } }
        }
        "agent_end" => Event::Paused { session, run, busy: None },
        "session_shutdown" if is_child => Event::Stopped { session, run },
        "session_shutdown" => Event::Closed { session, run },
        _ => return Vec::new(),
    }]
}

/// Lists the sub-agents that a Python cell starts with a literal name, as in `rlm(task,
/// name="reviewer")`.
fn delegations(session: &str, code: &str) -> Vec<Event> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?s)rlm\(.*?[\s,(]name\s*=\s*["']([^"'\n]+)["']"#));
    // Most cells start no sub-agent, and they are spared the cost of compiling the pattern.
    if !code.contains("rlm(") {
        return Vec::new();
    }
    let request = |found: regex::Captures<'_>| Event::Delegating {
        session: session.to_owned(),
        call: None,
        agent: agent_or_unnamed(Some(&found[1])),
        task: String::new(),
        given: None,
    };
    NAMED.captures_iter(code).map(request).collect()
}

fn last_words(event: &Value) -> Option<String> {
    let last = event["messages"].as_array()?.last().filter(|it| it["stopReason"] == "stop")?;
    let texts = last["content"].as_array()?.iter().filter_map(|block| block["text"].as_str());
    Some(texts.collect::<Vec<_>>().join("\n\n")).filter(|words| !words.trim().is_empty())
}
