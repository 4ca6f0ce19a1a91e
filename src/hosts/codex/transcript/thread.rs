//! Builds a run from the rows of one Codex thread.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::json;

use super::super::NAME;
use super::entry::Body;
use super::output;
use super::processes::Processes;
use super::requests::{self, UserMessage};
use super::rows::{Call, Completed, Event, Execution, Item, Meta};
use super::sub_agents::SubAgents;
use crate::base::text;
use crate::base::trace::action::command_line;
use crate::base::trace::{Ending, ErrorKind};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::Content;
use crate::hosts::common::transcript::tool_output::ToolOutput;
use crate::hosts::common::transcript::{SKIPPED_AS_HELPER, Sink};

/// Codex's label for the text that a hook has added to the conversation.
const HOOK_CONTEXT: &str = "hooks.additional_context";

pub struct Thread {
    pub meta: Meta,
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
    /// The running total of tokens in Codex's latest token count. It is kept to recognise repeats,
    /// since Codex repeats a count many times and a fork repeats its parent's last count.
    total_tokens: Option<u64>,
    processes: Processes,
    sub_agents: SubAgents,
    /// Whether a turn has started and not ended, so that the agent has not answered yet.
    is_in_turn: bool,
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
        transcript.header.belongs_to(meta.conversation());
        transcript.folder(&meta.cwd);
        transcript.usage_follows_calls();
        Self {
            transcript,
            sub_agents: SubAgents::new(&meta, line),
            meta,
            direct: HashSet::new(),
            call_errors: HashMap::new(),
            scripts: Vec::new(),
            code_mode: false,
            has_usage_records: false,
            total_tokens: None,
            processes: Processes::default(),
            is_in_turn: false,
        }
    }

    /// Starts the partial run of a Codex session whose rows a forked session has copied.
    pub fn copied(meta: Meta, line: usize) -> Self {
        let created = meta.created();
        let mut thread = Self::new(meta, line);
        thread.transcript.header.origin.partial = true;
        thread.time(created);
        thread
    }

    /// Continues a forked Codex session's running total of tokens from the total of the session
    /// that it was forked from.
    pub fn continue_from(&mut self, parent: &Self) {
        self.total_tokens = parent.total_tokens;
    }

    /// Tells whether a Codex session has neither a task nor a tool call.
    pub fn is_empty(&self) -> bool {
        self.transcript.header.task.is_none() && self.direct.is_empty() && !self.code_mode
    }

    /// Records the time of the transcript row that is about to be added to the run.
    pub fn time(&mut self, time: Option<Timestamp>) {
        self.transcript.time(time);
        self.sub_agents.now = time.or(self.sub_agents.now);
    }

    pub fn add(&mut self, body: Body) {
        match body {
            Body::Meta(_) => {}
            Body::Context(context) => self.transcript.model(context.model),
            Body::Item(item) => self.add_item(item),
            Body::Event(event) => self.add_event(event),
            Body::Usage(record) => {
                self.has_usage_records = true;
                let model = record.model.as_deref();
                self.transcript.usage(&record.response_id, model, record.usage.tokens());
            }
        }
    }

    pub fn finish(mut self, sink: &mut dyn Sink) {
        if self.meta.is_internal() {
            return sink.skip(SKIPPED_AS_HELPER);
        }
        self.close_turn();
        self.sub_agents.finish(sink);
        self.transcript.finish(sink);
    }

    pub fn finish_as_empty_fork(self, sink: &mut dyn Sink) {
        self.transcript.finish_as_empty_fork(sink);
    }

    fn add_item(&mut self, item: Item) {
        match item {
            Item::Message { role, content, labels } => match role.as_str() {
                "user" => {
                    self.add_user_message(UserMessage::new(&content, &labels.content_item_kinds));
                }
                "assistant" => self.transcript.said(&content.text()),
                _ if labels.content_item_kinds.iter().any(|kind| kind == HOOK_CONTEXT) => {
                    self.transcript.injected(&content.text());
                }
                _ => {}
            },
            // Agents are named by path, so this guard finds the reports of the thread's own
            // sub-agents.
            Item::AgentMessage { author, recipient, content }
                if author.starts_with(&format!("{recipient}/")) =>
            {
                let report = content.text();
                self.transcript.injected(&report);
                if let Some(answer) = requests::final_answer(&report) {
                    self.sub_agents.add_answer(&author, answer);
                }
            }
            Item::AgentMessage { content, .. } => {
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
            Item::Other => {}
        }
    }

    fn add_user_message(&mut self, message: UserMessage) {
        let UserMessage { typed, injected, feedback, notifications } = message;
        notifications.iter().for_each(|json| self.sub_agents.add_notification(json));
        injected.iter().for_each(|text| self.transcript.injected(text));
        feedback.iter().for_each(|text| self.transcript.corrected(text));
        match self.is_in_turn {
            _ if typed.trim().is_empty() => {}
            true => self.transcript.interjected(&typed),
            false => self.transcript.asked(&typed),
        }
    }

    fn add_call(&mut self, call: Call) {
        self.sub_agents.add_call(&call);
        let Some(call) = self.processes.unless_poll(call, &mut self.transcript) else { return };
        self.transcript.called(&call.call_id, &call.name, call.input, false);
        self.direct.insert(call.call_id);
    }

    fn add_output(&mut self, id: &str, output: &Content) {
        if let Some(at) = self.scripts.iter().position(|script| script.call.call_id == id) {
            let script = self.scripts.remove(at);
            return self.add_script(script, output);
        }
        let text = output.text();
        self.sub_agents.add_output(id, &text);
        let Some(text) = self.processes.unless_running(id, text, &mut self.transcript) else {
            return;
        };
        let ToolOutput { output, error } = output::reply(text);
        let error = match (error, self.call_errors.remove(id)) {
            (None | Some(ErrorKind::Tool), Some(verdict)) => Some(verdict),
            _ => error,
        };
        self.transcript.replied(id, ToolOutput { output, error });
    }

    /// Adds a finished code-mode script to the run as a tool call, but only if its recorded
    /// commands do not show all that it did: it has none, it failed by itself, or it used other
    /// tools. A script that only polls is part of the command that it waits for.
    fn add_script(&mut self, script: Script, output: &Content) {
        // Only a rollout with usage records is recent enough to record the end of that command.
        let is_covered = script.commands > 0 || (self.has_usage_records && script.only_polls());
        let reply = match is_covered {
            false => output::script_reply(output),
            _ if script.failed => ToolOutput::new(output.text(), false),
            _ => output::reply(output.text()),
        };
        if !is_covered || reply.error.is_some() || script.uses_other_tools() {
            let Call { call_id, name, input } = script.call;
            self.transcript.called(&call_id, &name, input, script.commands > 0);
            self.transcript.replied(&call_id, reply);
        }
    }

    /// Records the commands and scripts that are still open at the end of a turn.
    fn close_turn(&mut self) {
        self.is_in_turn = false;
        self.processes.close(&mut self.transcript);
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
            } => {
                if let Some(call) = self.processes.unless_ended(call) {
                    self.call_errors.extend(call.error().map(|kind| (call.id, kind)));
                }
            }
            Event::ExecCommandEnd(command) => drop(self.processes.unless_ended(command)),
            Event::ItemCompleted {
                item: Completed::SubAgentActivity { id, agent_thread_id, agent_path },
            } => self.sub_agents.add_start(&id, &agent_thread_id, agent_path),
            Event::TokenCount { info: Some(info) } if !self.has_usage_records => {
                let total = info.total_token_usage.total_tokens;
                if self.total_tokens.replace(total) != Some(total) {
                    let tokens = info.last_token_usage.tokens();
                    self.transcript.usage(&total.to_string(), None, tokens);
                }
            }
            Event::ThreadSettingsApplied { thread_settings } => {
                let tier = thread_settings["service_tier"].as_str();
                self.transcript.fast_mode(matches!(tier, Some("priority" | "fast")));
            }
            Event::TaskStarted { .. } => self.is_in_turn = true,
            // This event ends a turn and not the run, since a sub-agent can be given more to do.
            Event::TaskComplete { error } if error.is_null() => {
                self.is_in_turn = false;
                self.processes.close(&mut self.transcript);
                self.transcript.answered();
            }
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
        self.close_turn();
        self.transcript.ended(ending);
    }
}

impl Script {
    /// Lists the names of the tools that the script's code calls.
    fn tools(&self) -> impl Iterator<Item = &str> {
        static TOOL: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\btools\.(\w+)\("));
        TOOL.captures_iter(self.code()).filter_map(|found| Some(found.get(1)?.as_str()))
    }

    fn code(&self) -> &str {
        self.call.input.as_str().unwrap_or_default()
    }

    fn uses_other_tools(&self) -> bool {
        self.tools().any(|tool| !matches!(tool, "exec_command" | "shell_command" | "write_stdin"))
    }

    /// Tells whether the script only waits for running commands, and types nothing into them.
    fn only_polls(&self) -> bool {
        static TYPES: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r#"chars["']?\s*:\s*(?:[^\s"'`]|["'`][^"'`])"#));
        self.tools().next().is_some()
            && self.tools().all(|tool| tool == "write_stdin")
            && !TYPES.is_match(self.code())
    }
}
