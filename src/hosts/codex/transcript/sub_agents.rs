//! Collects what a thread's rollout says about its sub-agents: their roles, tasks and answers. Each
//! becomes a partial run, which the sub-agent's own rollout replaces if it is imported.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use super::super::NAME;
use super::requests;
use super::rows::{Call, Meta};
use crate::base::trace::{AgentId, Ending};
use crate::hosts::common::transcript::Sink;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::tool_output::leading_object;

pub struct SubAgents {
    /// The id of the Codex session that started the sub-agents.
    parent: Option<String>,
    /// The working folder of the agent that started the sub-agents.
    folder: String,
    line: usize,
    /// The time of the row that is being read in the parent agent's transcript.
    pub now: Option<Timestamp>,
    /// The calls about sub-agents whose output has not been read yet, by their ids.
    calls: HashMap<String, Call>,
    started: Vec<SubAgent>,
}

struct SubAgent {
    /// The sub-agent's path, such as `/root/build_app`, in versions of Codex that give it one.
    path: Option<String>,
    transcript: Transcript,
    /// The sub-agent's answer to its parent's latest request. Codex may report the same answer to
    /// the parent several times.
    answer: Option<String>,
}

impl SubAgents {
    pub fn new(parent: &Meta, line: usize) -> Self {
        let (parent, folder) = (parent.id.clone(), parent.cwd.clone());
        Self { parent, folder, line, now: None, calls: HashMap::new(), started: Vec::new() }
    }

    pub fn add_call(&mut self, call: &Call) {
        match call.name.as_str() {
            "spawn_agent" | "wait_agent" | "wait" | "close_agent" => {
                self.calls.insert(call.call_id.clone(), call.clone());
            }
            "send_input" | "send_message" | "followup_task" => {
                let message = requests::readable(&call.input["message"]);
                if let Some((agent, message)) = self.named(target(&call.input)).zip(message) {
                    agent.answer = None;
                    agent.transcript.asked(message);
                }
            }
            _ => {}
        }
    }

    pub fn add_output(&mut self, call_id: &str, output: &str) {
        let Some(call) = self.calls.remove(call_id) else { return };
        let Some(output) = leading_object(output).map(Value::Object) else { return };
        if let Some(id) = output["agent_id"].as_str() {
            self.start(id, None, &call.input);
        }
        for (name, status) in output["status"].as_object().into_iter().flatten() {
            self.add_status(name, status);
        }
        self.add_status(target(&call.input), &output["previous_status"]);
    }

    /// Starts the run of a sub-agent whose id Codex tells in an event, and not in the call's output.
    pub fn add_start(&mut self, call_id: &str, id: &str, path: Option<String>) {
        if let Some(call) = self.calls.remove(call_id).filter(|call| call.name == "spawn_agent") {
            self.start(id, path, &call.input);
        }
    }

    /// Adds the JSON with which Codex tells a parent that a sub-agent has stopped.
    pub fn add_notification(&mut self, json: &str) {
        let Some(notification) = leading_object(json).map(Value::Object) else { return };
        let name = notification["agent_path"].as_str().or(notification["agent_id"].as_str());
        self.add_status(name.unwrap_or_default(), &notification["status"]);
    }

    /// Adds the answer of the sub-agent that has the given id or path.
    pub fn add_answer(&mut self, name: &str, answer: &str) {
        let now = self.now;
        if let Some(agent) = self.named(name).filter(|it| it.answer.as_deref() != Some(answer)) {
            agent.answer = Some(answer.to_owned());
            agent.transcript.time(now);
            agent.transcript.said(answer);
            agent.transcript.answered();
        }
    }

    pub fn finish(self, sink: &mut dyn Sink) {
        self.started.into_iter().for_each(|agent| agent.transcript.finish(sink));
    }

    fn start(&mut self, id: &str, path: Option<String>, request: &Value) {
        let role = request["agent_type"].as_str().and_then(|role| role.parse().ok());
        let agent = role.unwrap_or_else(AgentId::unnamed);
        let mut transcript = Transcript::new(NAME, Some(id.to_owned()), Some(agent), self.line);
        transcript.header.origin.partial = true;
        transcript.header.belongs_to(self.parent.as_deref());
        transcript.folder(&self.folder);
        transcript.time(self.now);
        transcript.model(request["model"].as_str().map(str::to_owned));
        let task = requests::readable(&request["message"]).or(request["task_name"].as_str());
        transcript.asked(task.or(request["items"][0]["text"].as_str()).unwrap_or_default());
        self.started.push(SubAgent { path, transcript, answer: None });
    }

    fn add_status(&mut self, name: &str, status: &Value) {
        if let Some(answer) = status["completed"].as_str() {
            return self.add_answer(name, answer);
        }
        let ending = match status.get("errored") {
            Some(cause) if cause != "Interrupted" => Ending::ApiError,
            Some(_) => Ending::Interrupted,
            None if status == "interrupted" => Ending::Interrupted,
            None => return,
        };
        if let Some(agent) = self.named(name) {
            agent.transcript.ended(ending);
        }
    }

    /// Finds a sub-agent by its id, its path or the last part of its path.
    fn named(&mut self, name: &str) -> Option<&mut SubAgent> {
        let is_path = |path: &str| path == name || path.rsplit('/').next() == Some(name);
        self.started.iter_mut().rfind(|agent| {
            agent.transcript.header.id.as_deref() == Some(name)
                || agent.path.as_deref().is_some_and(is_path)
        })
    }
}

/// Returns the name of the sub-agent that a call's arguments address.
fn target(input: &Value) -> &str {
    input["target"].as_str().or(input["id"].as_str()).unwrap_or_default()
}
