//! Tests `penta hook` with made-up payloads in each host's format. The tests in `tests/hosts` run
//! the real hosts.

mod claude_code;
mod copilot;
mod dry_run;
mod faults;
#[cfg(unix)]
mod gating;
mod guard;
#[cfg(unix)]
mod killed;
mod large_inputs;
mod notes;
mod opencode;
mod other_hosts;
mod outside_data;
#[cfg(unix)]
mod triggers;

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::Sandbox;

impl Sandbox {
    /// Sends a payload to `penta hook` and returns the JSON answer, or null if nothing is printed.
    #[track_caller]
    pub fn hook(&self, host: &str, payload: &Value) -> Value {
        let output = self.penta_with_input(&["hook", host], payload.to_string()).ok();
        assert_eq!(output.stderr, "");
        if output.stdout.is_empty() { Value::Null } else { output.json() }
    }

    /// Describes each archived run as `agent outcome calls/errors`, and sorts the descriptions.
    fn archived(&self) -> Vec<String> {
        let describe = |it: &Value| {
            format!("{} {} {}/{}", it["agent"], it["outcome"], it["tool_calls"], it["tool_errors"])
                .replace('"', "")
        };
        let mut runs: Vec<_> =
            self.json(&["library", "list"]).as_array().unwrap().iter().map(describe).collect();
        runs.sort();
        runs
    }
}

/// Creates a repository with two notes, one rule for the agent `reader` and one rule for the whole
/// project. An agent gets only the notes that match its task.
fn with_notes_and_rules() -> Sandbox {
    let repo = Sandbox::new();
    repo.configure("context: {whole_memory: false}");
    repo.add_note("The minutes are in notes.txt", &[]);
    repo.add_note("Releases go out on Tuesdays", &[]);
    repo.adopt_rule("r1", "reader", "reader", "List the folder first.");
    repo.adopt_rule("p1", "main", "project-lessons", "Push with --set-upstream.");
    repo.commit("Teach");
    repo
}

/// A simulated Claude Code conversation, which fires hooks and writes transcripts.
struct ClaudeSession<'r> {
    repo: &'r Sandbox,
    session: &'static str,
}

impl ClaudeSession<'_> {
    /// Fires a hook event with the given extra payload fields, and returns the hook's answer.
    fn fire(&self, event: &str, fields: Value) -> Value {
        self.repo.hook("claude-code", &self.payload(event, fields))
    }

    fn payload(&self, event: &str, fields: Value) -> Value {
        let transcript = self.repo.home().join(format!("t/{}.jsonl", self.session));
        let mut payload = json!({"hook_event_name": event, "session_id": self.session, "transcript_path": transcript, "cwd": self.repo.dir});
        payload.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
        payload
    }

    /// Fires the event that comes before the main conversation gives a task to a sub-agent.
    fn delegate(&self, agent: &str, task: &str) -> Value {
        self.fire(
            "PreToolUse",
            json!({"tool_name": "Agent", "tool_input": {"subagent_type": agent, "prompt": task}}),
        )
    }

    /// Fires a sub-agent's start event, and returns the context that the sub-agent is given.
    fn start(&self, id: &str, agent: &str) -> String {
        let answer = self.fire("SubagentStart", json!({"agent_id": id, "agent_type": agent}));
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
    }

    fn stop(&self, id: &str, agent: &str, answer: &str) {
        self.write_transcript(Some((id, agent)), Some(answer));
        self.fire(
            "SubagentStop",
            json!({"agent_id": id, "agent_type": agent, "last_assistant_message": answer}),
        );
    }

    /// Writes a transcript with a failed call, its correction, and the answer if one is given.
    /// `child` is a sub-agent's id and name, or `None` for the main conversation.
    fn write_transcript(&self, child: Option<(&str, &str)>, answer: Option<&str>) {
        let call = |id, command| json!([{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}]);
        let result = |id, failed| json!([{"type": "tool_result", "tool_use_id": id, "content": "cat: no such file", "is_error": failed}]);
        let turns = [
            json!("Read the minutes"),
            call("1", "cat note.txt"),
            result("1", true),
            call("2", "cat notes.txt"),
            result("2", false),
        ];
        let row = |(at, content): (usize, Value)| {
            let role = ["user", "assistant"][at % 2];
            json!({"type": role, "uuid": at.to_string(), "sessionId": self.session, "timestamp": "2026-01-01T00:00:00Z",
                "isSidechain": child.is_some(), "agentId": child.map(|(id, _)| id), "message": {"role": role, "content": content}})
        };
        let file = child.map(|(id, _)| format!("/subagents/agent-{id}")).unwrap_or_default();
        let file = format!("../home/t/{}{file}", self.session);
        let turns = turns.into_iter().chain(answer.map(Value::from));
        self.repo.write(&format!("{file}.jsonl"), lines(turns.enumerate().map(row)));
        if let Some((_, agent)) = child {
            self.repo.write(&format!("{file}.meta.json"), json!({"agentType": agent}).to_string());
        }
    }
}
