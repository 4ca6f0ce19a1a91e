//! Builds a run from the rows of one Codex thread.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::super::NAME;
use super::rows::{Body, Call, Completed, Entry, Event, Execution, Item, Meta};
use super::{output, requests};
use crate::base::text;
use crate::base::trace::action::command_line;
use crate::base::trace::{Ending, ErrorKind};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::Content;
use crate::hosts::common::transcript::tool_output::ToolOutput;
use crate::hosts::common::transcript::{SKIPPED_AS_HELPER, Sink};

/// The opening of the tool result that ends the rows which a forked sub-agent has inherited, in
/// versions of Codex without ordinals.
const FORK_NOTICE: &str = "You are the newly spawned agent";

pub struct Thread {
    meta: Meta,
    line: usize,
    transcript: Transcript,
    /// The ids of the tool calls that the model made directly, and not from a script. Codex's
    /// events about these calls only tell whether they failed, and add no second call to the run.
    direct: HashSet<String>,
    /// The errors that events have reported for calls whose output has not been read yet.
    call_errors: HashMap<String, ErrorKind>,
    /// The scripts whose output has not been read yet. In Codex's code mode, the model calls tools
    /// by writing such scripts in JavaScript.
    scripts: Vec<Script>,
    code_mode: bool,
    /// Whether the transcript has `token_usage_record` rows. If so, the token counts in its events
    /// are ignored, since they repeat those rows.
    has_usage_records: bool,
}

/// A piece of JavaScript with which the model calls tools in Codex's code mode. The archived run
/// shows the script's shell commands instead of the script.
struct Script {
    call: Call,
    commands: usize,
    failed: bool,
}

impl Thread {
    pub fn new(meta: Meta, line: usize) -> Self {
        let mut transcript = Transcript::new(NAME, meta.id.clone(), meta.agent(), line);
        transcript.folder(&meta.cwd);
        Self {
            transcript,
            meta,
            line,
            direct: HashSet::new(),
            call_errors: HashMap::new(),
            scripts: Vec::new(),
            code_mode: false,
            has_usage_records: false,
        }
    }

    pub fn is(&self, meta: &Meta) -> bool {
        self.meta.id == meta.id
    }

    /// Tells whether a row is a copy of a row of the parent thread.
    pub fn inherits(&self, entry: &Entry) -> bool {
        match (entry.ordinal, self.meta.subagent_history_start_ordinal) {
            (Some(0), _) => false,
            (Some(ordinal), Some(start)) => ordinal < start,
            _ => {
                matches!(entry.body, Body::Meta(_))
                    && self.meta.forked_from_id.is_some()
                    && self.transcript.header.task.is_none()
            }
        }
    }

    pub fn add(&mut self, entry: Entry) {
        self.transcript.time(entry.time);
        match entry.body {
            Body::Meta(_) => {}
            Body::Context(context) => self.transcript.model(context.model),
            Body::Item(item) => self.add_item(item),
            Body::Event(event) => self.add_event(event),
            Body::Usage(record) => {
                self.has_usage_records = true;
                self.transcript.tokens(&record.response_id, record.usage.total_tokens);
            }
        }
    }

    pub fn finish(mut self, sink: &mut dyn Sink) {
        if self.meta.is_internal() {
            return sink.skip(SKIPPED_AS_HELPER);
        }
        self.close_scripts();
        self.transcript.finish(sink);
    }

    fn add_item(&mut self, item: Item) {
        match item {
            Item::Message { role, content } => match role.as_str() {
                "user" => requests::add_user_message(&content, &mut self.transcript),
                "assistant" => self.transcript.said(&content.text()),
                _ => {}
            },
            // Agents are named by path, so this guard leaves out the reports of the thread's own
            // sub-agents.
            Item::AgentMessage { author, recipient, content }
                if !author.starts_with(&format!("{recipient}/")) =>
            {
                self.transcript.asked(&requests::request(&content).unwrap_or_default());
            }
            Item::Reasoning { summary, content } => {
                let whole = Some(content.text()).filter(|text| !text.is_empty());
                self.transcript.thought(&whole.unwrap_or_else(|| summary.text()));
            }
            Item::CustomToolCall(call) if call.name == "exec" => {
                self.code_mode = true;
                self.scripts.push(Script { call, commands: 0, failed: false });
            }
            Item::FunctionCall(call) | Item::CustomToolCall(call) => self.add_call(call),
            Item::LocalShellCall(call) => self.add_call(Call { name: "shell".into(), ..call }),
            // The provider runs a web search, and its results are not recorded.
            Item::WebSearchCall(call) => self.add_call(Call { name: "web_search".into(), ..call }),
            Item::FunctionCallOutput { call_id, output } => self.add_output(&call_id, &output),
            Item::AgentMessage { .. } | Item::Other => {}
        }
    }

    fn add_call(&mut self, call: Call) {
        self.transcript.called(&call.call_id, &call.name, call.input, false);
        self.direct.insert(call.call_id);
    }

    fn add_output(&mut self, id: &str, output: &Content) {
        if let Some(at) = self.scripts.iter().position(|script| script.call.call_id == id) {
            let script = self.scripts.remove(at);
            return self.add_script(script, output);
        }
        let text = output.text();
        if self.meta.forked_from_id.is_some() && text.starts_with(FORK_NOTICE) {
            *self = Self::new(self.meta.clone(), self.line);
            return;
        }
        let ToolOutput { output, error } = output::reply(text);
        let error = match (error, self.call_errors.remove(id)) {
            (None | Some(ErrorKind::Tool), Some(verdict)) => Some(verdict),
            _ => error,
        };
        self.transcript.replied(id, ToolOutput { output, error });
    }

    /// Adds a finished code-mode script to the run as a tool call, but only if its recorded
    /// commands do not show all that it did: it has none, it failed by itself, or it used other
    /// tools.
    fn add_script(&mut self, script: Script, output: &Content) {
        let reply = match script.commands {
            0 => output::script_reply(output),
            _ if script.failed => ToolOutput::new(output.text(), false),
            _ => output::reply(output.text()),
        };
        if script.commands == 0 || reply.error.is_some() || script.uses_other_tools() {
            let Call { call_id, name, input } = script.call;
            self.transcript.called(&call_id, &name, input, script.commands > 0);
            self.transcript.replied(&call_id, reply);
        }
    }

    fn close_scripts(&mut self) {
        for script in std::mem::take(&mut self.scripts) {
            if script.commands == 0 {
                self.add_call(script.call);
            }
        }
    }

    fn add_event(&mut self, event: Event) {
        match event {
            Event::ItemCompleted { item: Completed::CommandExecution(command) }
                if self.code_mode && !self.direct.contains(&command.id) =>
            {
                self.add_scripted_command(command);
            }
            Event::ItemCompleted {
                item: Completed::CommandExecution(call) | Completed::McpToolCall(call),
            } => self.call_errors.extend(call.error().map(|kind| (call.id, kind))),
            // Codex repeats the same count many times, so the running total serves as the count's
            // id.
            Event::TokenCount { info: Some(info) } if !self.has_usage_records => {
                let total = info.total_token_usage.total_tokens.to_string();
                self.transcript.tokens(&total, info.last_token_usage.total_tokens);
            }
            // This event ends a turn and not the run, since a sub-agent can be given more to do.
            Event::TaskComplete { error } if error.is_null() => self.transcript.answered(),
            Event::TaskComplete { .. } | Event::Error {} => self.end(Ending::ApiError),
            Event::TurnAborted {} => self.end(Ending::Interrupted),
            _ => {}
        }
    }

    fn add_scripted_command(&mut self, command: Execution) {
        if command.source == "user_shell" {
            return;
        }
        let error = command.error();
        let mut parallel = false;
        if let Some(script) = self.scripts.last_mut() {
            parallel = script.commands > 0;
            script.commands += 1;
            script.failed |= error.is_some();
        }
        // The command is recorded as the model would have called it outside code mode, so that runs
        // in both modes can be compared.
        let input = json!({"cmd": command_line(&command.command)});
        self.transcript.called(&command.id, "exec_command", input, parallel);
        self.transcript
            .replied(&command.id, ToolOutput { output: command.aggregated_output, error });
    }

    fn end(&mut self, ending: Ending) {
        self.close_scripts();
        self.transcript.ended(ending);
    }
}

impl Script {
    fn uses_other_tools(&self) -> bool {
        static TOOL: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\btools\.(\w+)\("));
        let mut tools = TOOL.captures_iter(self.call.input.as_str().unwrap_or_default());
        tools.any(|tool| !matches!(&tool[1], "exec_command" | "shell_command" | "write_stdin"))
    }
}
