//! Builds the run of one agent, the main one or a sub-agent, from its events.

use std::collections::{BTreeMap, HashMap};

use super::super::POLLING_TOOLS;
use super::events::{
    Envelope, ModelChange, ModelTotals, Prompt, Response, ToolCompletion, ToolFailure, ToolRequest,
    data,
};
use super::shell::{self, Status};
use crate::base::Result;
use crate::base::trace::{Ending, ErrorKind};
use crate::hosts::common::transcript::Sink;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::input::Row;
use crate::hosts::common::transcript::tool_output::ToolOutput;

const SHELL_TOOLS: [&str; 2] = ["bash", "powershell"];
/// The end of the line in a Copilot CLI tool result after which the context added by hooks follows.
const HOOK_CONTEXT: &str = " succeeded. Additional guidance from postToolUse hooks:";
/// The words before the reason that a person has typed with a refusal.
const FEEDBACK: [&str; 2] = ["provided the following feedback:", "User feedback:"];

pub struct Agent {
    pub transcript: Transcript,
    /// The calls that have no result yet, by their ids.
    open: HashMap<String, OpenCall>,
    /// The commands that have outlasted their calls, by the ids of their shells.
    running: BTreeMap<String, Command>,
}

enum OpenCall {
    Shell,
    /// The tool call fetches more output of the command that runs in the shell with this id. It is
    /// not recorded as a separate step of the run.
    Poll(String),
    /// The call gives this task to a sub-agent.
    Delegation(String),
    Other,
}

/// A shell command, with the call that started it and what it has printed so far.
struct Command {
    call: String,
    output: String,
}

impl Agent {
    pub fn new(transcript: Transcript) -> Self {
        Self { transcript, open: HashMap::new(), running: BTreeMap::new() }
    }

    pub fn add(&mut self, event: &Envelope, row: &Row) -> Result<()> {
        match event.kind.as_str() {
            "user.message" => self.add_prompt(&data(row)?),
            "system.notification" => self.transcript.injected(&data::<Prompt>(row)?.content),
            "assistant.message" => self.add_response(data(row)?),
            "tool.execution_start" => self.add_call(data(row)?, false),
            "tool.execution_complete" => self.add_result(data(row)?),
            "session.usage_record" => {
                let ModelTotals { usage } = data(row)?;
                self.transcript.time(event.timestamp);
                let request = event.id.clone().unwrap_or_else(|| row.line.to_string());
                self.transcript.usage(&request, usage.model.as_deref(), usage.tokens());
            }
            "session.model_change" => {
                self.transcript.model(data::<ModelChange>(row)?.new_model);
                return Ok(());
            }
            "abort" => self.transcript.ended(Ending::Interrupted),
            "session.error" => self.transcript.ended(Ending::ApiError),
            _ => return Ok(()),
        }
        self.transcript.time(event.timestamp);
        Ok(())
    }

    /// Returns the task that an open call gives to a sub-agent.
    pub fn task_in(&self, call: &str) -> Option<String> {
        match self.open.get(call)? {
            OpenCall::Delegation(task) => Some(task.clone()),
            _ => None,
        }
    }

    pub fn finish(mut self, sink: &mut dyn Sink) {
        for Command { call, output } in self.running.into_values() {
            self.transcript.succeeded(&call, output);
        }
        self.transcript.finish(sink);
    }

    fn add_prompt(&mut self, prompt: &Prompt) {
        let is_sub_agent = !self.transcript.header.origin.conversation;
        let is_request = match prompt.source.as_deref() {
            None | Some("user") => !prompt.is_autopilot_continuation,
            Some(source) => is_sub_agent && source.starts_with("agent-"),
        };
        match prompt.delivery.as_deref() {
            _ if !is_request => self.transcript.injected(&prompt.content),
            Some("steering") => self.transcript.interjected(&prompt.content),
            _ => self.transcript.asked(&prompt.content),
        }
    }

    fn add_response(&mut self, response: Response) {
        self.transcript.model(response.model);
        self.transcript.thought(&response.reasoning_text.unwrap_or_default());
        self.transcript.said(&response.content.unwrap_or_default());
        for (position, request) in response.tool_requests.into_iter().enumerate() {
            self.add_call(request, position > 0);
        }
    }

    /// Adds a tool call to the run, unless it was already added from the model's response that
    /// requested it.
    fn add_call(&mut self, request: ToolRequest, parallel: bool) {
        let ToolRequest { tool_call_id: id, name, arguments } = request;
        if self.open.contains_key(&id) {
            return;
        }
        let argument = |key: &str| arguments[key].as_str().unwrap_or_default().to_owned();
        let is_poll = POLLING_TOOLS.contains(&name.as_str());
        let call = match name.as_str() {
            _ if is_poll && self.running.contains_key(&argument("shellId")) => {
                OpenCall::Poll(argument("shellId"))
            }
            tool if is_poll || SHELL_TOOLS.contains(&tool) => OpenCall::Shell,
            "task" => OpenCall::Delegation(argument("prompt")),
            _ => OpenCall::Other,
        };
        if !matches!(call, OpenCall::Poll(_)) {
            self.transcript.called(&id, &name, arguments, parallel);
        }
        self.open.insert(id, call);
    }

    fn add_result(&mut self, completion: ToolCompletion) {
        let id = completion.tool_call_id;
        // A command that the person ran with `!` has a result and no call.
        let Some(call) = self.open.remove(&id) else { return };
        let result = completion.result.unwrap_or_default().content;
        let result = without_hook_context(&result);
        let exit_code = completion.shell_execution.and_then(|it| it.exit_code);
        match call {
            OpenCall::Poll(shell) => {
                if let Some(command) = self.running.remove(&shell) {
                    self.add_output(command, result, exit_code, Some(&shell));
                }
            }
            _ if !completion.success => self.add_failure(&id, completion.error.unwrap_or_default()),
            OpenCall::Shell => {
                let command = Command { call: id, output: String::new() };
                self.add_output(command, result, exit_code, None);
            }
            _ => self.transcript.succeeded(&id, result.to_owned()),
        }
    }

    /// Adds a piece of a command's output, and gives the command its result once it has ended.
    /// `shell` is where the command is known to have been running.
    fn add_output(
        &mut self,
        mut command: Command,
        result: &str,
        exit_code: Option<i64>,
        shell: Option<&str>,
    ) {
        let (output, status) = shell::split(result);
        // A poll may repeat what the command has printed before.
        if output.starts_with(&command.output) {
            output.clone_into(&mut command.output);
        } else if !output.is_empty() {
            command.output = format!("{}\n{output}", command.output);
        }
        match exit_code.map(Status::Exited).or(status).or(shell.map(Status::Running)) {
            Some(Status::Exited(code)) => {
                self.transcript
                    .replied(&command.call, ToolOutput::of_command(&command.output, code));
            }
            Some(Status::Running(shell)) => {
                if let Some(earlier) = self.running.insert(shell.to_owned(), command) {
                    self.transcript.succeeded(&earlier.call, earlier.output);
                }
            }
            None => self.transcript.succeeded(&command.call, command.output),
        }
    }

    fn add_failure(&mut self, id: &str, ToolFailure { message, code }: ToolFailure) {
        if !matches!(code.as_deref(), Some("denied" | "rejected")) {
            return self.transcript.failed(id, message, ErrorKind::Tool);
        }
        let feedback = FEEDBACK.iter().find_map(|words| message.split_once(words));
        let feedback = feedback.map_or("", |(_, typed)| typed).to_owned();
        self.transcript.failed(id, message, ErrorKind::Refusal);
        self.transcript.corrected(&feedback);
    }
}

fn without_hook_context(result: &str) -> &str {
    let before = result.rsplit_once(HOOK_CONTEXT).and_then(|(it, _)| it.rsplit_once("Tool \""));
    before.map_or(result, |(result, _)| result.trim_end())
}
