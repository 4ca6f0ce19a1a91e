//! Hosts' hooks, on payloads like theirs. `tests/hosts` runs the real hosts.

mod claude_code;
mod dry_run;
mod faults;
#[cfg(unix)]
mod gating;
mod guard;
#[cfg(unix)]
mod killed;
mod others;
mod outside_data;

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::Sandbox;

impl Sandbox {
    /// The hook's answer; null for none.
    #[track_caller]
    fn hook(&self, host: &str, payload: &Value) -> Value {
        let output = self.penta_with_input(&["hook", host], payload.to_string()).ok();
        assert_eq!(output.stderr, "");
        if output.stdout.is_empty() { Value::Null } else { output.json() }
    }

    /// Each run as `agent outcome calls/errors`, in order.
    fn archived(&self) -> Vec<String> {
        let brief = |it: &Value| {
            format!("{} {} {}/{}", it["agent"], it["outcome"], it["tool_calls"], it["tool_errors"])
                .replace('"', "")
        };
        let mut runs: Vec<_> =
            self.json(&["library", "list"]).as_array().unwrap().iter().map(brief).collect();
        runs.sort();
        runs
    }
}

/// A repository with two notes, a rule for `reader` and one for the project.
fn taught() -> Sandbox {
    let repo = Sandbox::new();
    repo.note("The minutes are in notes.txt", &[]);
    repo.note("Releases go out on Tuesdays", &[]);
    repo.adopt("r1", "reader", "reader", "List the folder first.");
    repo.adopt("p1", "main", "project-lessons", "Push with --set-upstream.");
    repo.commit("Teach");
    repo
}

/// One conversation of Claude Code, whose transcripts are written as it goes.
struct Claude<'r> {
    repo: &'r Sandbox,
    session: &'static str,
}

impl Claude<'_> {
    fn fire(&self, event: &str, own: Value) -> Value {
        self.repo.hook("claude-code", &self.payload(event, own))
    }

    fn payload(&self, event: &str, own: Value) -> Value {
        let transcript = self.repo.home().join(format!("t/{}.jsonl", self.session));
        let mut payload = json!({"hook_event_name": event, "session_id": self.session, "transcript_path": transcript, "cwd": self.repo.dir});
        payload.as_object_mut().unwrap().extend(own.as_object().cloned().unwrap_or_default());
        payload
    }

    fn ask(&self, agent: &str, task: &str) -> Value {
        self.fire(
            "PreToolUse",
            json!({"tool_name": "Agent", "tool_input": {"subagent_type": agent, "prompt": task}}),
        )
    }

    /// Returns the context that the child is given.
    fn start(&self, id: &str, agent: &str) -> String {
        let answer = self.fire("SubagentStart", json!({"agent_id": id, "agent_type": agent}));
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
    }

    fn stop(&self, id: &str, agent: &str, answer: &str) {
        self.write(Some((id, agent)), Some(answer));
        self.fire(
            "SubagentStop",
            json!({"agent_id": id, "agent_type": agent, "last_assistant_message": answer}),
        );
    }

    /// A failed call and its correction, and then the answer if there is one.
    fn write(&self, child: Option<(&str, &str)>, answer: Option<&str>) {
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
                "isSidechain": child.is_some(), "agentId": child.map(|it| it.0), "message": {"role": role, "content": content}})
        };
        let file = child.map(|(id, _)| format!("/subagents/agent-{id}")).unwrap_or_default();
        let file = format!("../home/t/{}{file}", self.session);
        self.repo.write(
            &format!("{file}.jsonl"),
            lines(turns.into_iter().chain(answer.map(Value::from)).enumerate().map(row)),
        );
        if let Some((_, agent)) = child {
            self.repo.write(&format!("{file}.meta.json"), json!({"agentType": agent}).to_string());
        }
    }
}
