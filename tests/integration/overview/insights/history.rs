//! Builds made-up Claude Code sessions, in which every response is one request with known tokens.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::Sandbox;

pub const NO_DATABASE: &str = "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432";

pub struct Session {
    id: String,
    folder: String,
    /// The day in March 2026 on which the next rows are written.
    pub day: usize,
    pub model: &'static str,
    /// The usage of the next requests. At first it costs $0.05.
    pub usage: Value,
    sub_agent: Option<String>,
    rows: Vec<Value>,
}

impl Session {
    pub fn new(id: impl ToString, folder: &Path, day: usize, task: &str) -> Self {
        let mut session = Self {
            id: id.to_string(),
            folder: folder.display().to_string(),
            day,
            model: "claude-opus-4-6",
            usage: json!({"cache_read_input_tokens": 50_000, "output_tokens": 1000}),
            sub_agent: None,
            rows: Vec::new(),
        };
        session.asked(task);
        session
    }

    /// Makes this the transcript of a sub-agent of the session with its id.
    pub fn into_sub_agent(mut self, id: &str) -> Self {
        self.sub_agent = Some(id.to_owned());
        self
    }

    pub fn asked(&mut self, text: &str) -> &mut Self {
        self.add("user", json!({"role": "user", "content": text}))
    }

    pub fn answers(&mut self) -> &mut Self {
        self.responds(json!([{"type": "text", "text": "Done."}]))
    }

    /// Adds a shell call, which has failed if its output starts with an exit code.
    pub fn runs(&mut self, command: &str, output: &str) -> &mut Self {
        self.runs_together(&[(command, output)])
    }

    pub fn runs_together(&mut self, commands: &[(&str, &str)]) -> &mut Self {
        let call = |&(command, output)| ("Bash", json!({"command": command}), output);
        self.calls(&Vec::from_iter(commands.iter().map(call)))
    }

    /// Adds one response with some tool calls, and their results.
    pub fn calls(&mut self, calls: &[(&str, Value, &str)]) -> &mut Self {
        let row = self.rows.len();
        let (mut uses, mut results) = (Vec::new(), Vec::new());
        for (at, (tool, input, output)) in calls.iter().enumerate() {
            let id = format!("call-{row}-{at}");
            uses.push(json!({"type": "tool_use", "id": id, "name": tool, "input": input}));
            results.push(json!({"type": "tool_result", "tool_use_id": id, "content": output,
                "is_error": output.starts_with("Exit code")}));
        }
        self.responds(uses.into()).add("user", json!({"role": "user", "content": results}))
    }

    /// Adds tests that fail for want of a database, the cure, and the tests that then pass.
    pub fn meets_no_database(&mut self) -> &mut Self {
        self.runs("npm test", NO_DATABASE)
            .runs("docker compose up -d db", "Container shop-db Started")
            .runs("npm test", "Tests: 42 passed, 42 total")
    }

    fn responds(&mut self, content: Value) -> &mut Self {
        let id = format!("{}-{}", self.name(), self.rows.len());
        let message = json!({"id": id, "role": "assistant", "model": self.model,
            "content": content, "usage": self.usage});
        self.add("assistant", message)
    }

    fn add(&mut self, kind: &str, message: Value) -> &mut Self {
        let at = self.rows.len();
        let time = format!("2026-03-{:02}T10:{:02}:{:02}Z", self.day, at / 60, at % 60);
        self.rows.push(json!({"type": kind, "sessionId": self.id, "cwd": self.folder,
            "timestamp": time, "message": message}));
        self
    }

    fn name(&self) -> String {
        match &self.sub_agent {
            Some(agent) => format!("{}/subagents/agent-{agent}", self.id),
            None => self.id.clone(),
        }
    }

    /// Writes the transcript where Claude Code keeps it, and returns its path.
    pub fn save(&mut self, sandbox: &Sandbox) -> String {
        for row in &mut self.rows {
            row["isSidechain"] = self.sub_agent.is_some().into();
            row["agentId"] = self.sub_agent.clone().into();
        }
        let file = sandbox.home().join(format!(".claude/projects/any/{}.jsonl", self.name()));
        let file = file.display().to_string();
        sandbox.write(&file, lines(self.rows.clone()));
        file
    }
}
