//! Follows the commands that outlast their tool call. Codex returns from such a call early, and the
//! model then polls the process with `write_stdin`. The polls are part of the command, so their
//! output and the exit code become the command's result.

use std::collections::HashMap;

use super::output::{self, RUNNING};
use super::rows::{Call, Execution};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::tool_output::ToolOutput;

#[derive(Default)]
pub struct Processes {
    running: Vec<Process>,
    /// The `write_stdin` calls that poll a running command and whose output has not been read yet,
    /// by their call ids.
    polls: HashMap<String, Call>,
}

struct Process {
    /// The id by which the model polls the process.
    id: String,
    /// The id of the tool call that started the process, and that has no final result yet.
    call_id: String,
    output: String,
    /// The command's result as Codex reported it to its user interface. The model may never poll
    /// for that result.
    reported: Option<ToolOutput>,
}

impl Processes {
    /// Records a tool call and returns `None` if the call only polls a running process, and
    /// otherwise returns the call. A call that types into a process counts as a separate call, and
    /// gets that process's further output.
    pub fn unless_poll(&mut self, call: Call, transcript: &mut Transcript) -> Option<Call> {
        let Some(at) = self.addressed_by(&call) else { return Some(call) };
        if call.input["chars"].as_str().is_some_and(|chars| !chars.is_empty()) {
            self.running.remove(at).close(transcript);
            return Some(call);
        }
        self.polls.insert(call.call_id.clone(), call);
        None
    }

    /// Records a tool call's output and returns `None` if the output belongs to a running process.
    /// Otherwise it returns the output to the caller.
    pub fn unless_running(
        &mut self,
        call_id: &str,
        text: String,
        transcript: &mut Transcript,
    ) -> Option<String> {
        let running = output::still_running(&text);
        let Some(poll) = self.polls.remove(call_id) else {
            let Some((id, so_far)) = running else { return Some(text) };
            self.running.push(Process {
                id: id.to_owned(),
                call_id: call_id.to_owned(),
                output: so_far.to_owned(),
                reported: None,
            });
            return None;
        };
        match (self.addressed_by(&poll), running, output::from_heading(&text)) {
            (Some(at), Some((_, more)), _) => self.running[at].output.push_str(more),
            (Some(at), None, Some(last)) => {
                let Process { call_id, output, .. } = self.running.remove(at);
                transcript.replied(&call_id, ToolOutput { output: output + &last.output, ..last });
            }
            // The poll itself failed or was interrupted, which says nothing about the command.
            _ => {
                transcript.called(call_id, &poll.name, poll.input, false);
                return Some(text);
            }
        }
        None
    }

    /// Records the result in a Codex event and returns `None` if the event is about a running
    /// process. Otherwise it returns the event to the caller.
    pub fn unless_ended(&mut self, execution: Execution) -> Option<Execution> {
        let Some(process) = self.running.iter_mut().find(|it| it.call_id == execution.id) else {
            return Some(execution);
        };
        let error = execution.error();
        process.reported = Some(ToolOutput { output: execution.aggregated_output, error });
        None
    }

    /// Adds the result of each command that is still running to the run, as far as the result is
    /// known. This is for the end of a turn.
    pub fn close(&mut self, transcript: &mut Transcript) {
        self.running.drain(..).for_each(|process| process.close(transcript));
    }

    /// Returns the position of the running process that a `write_stdin` call is for.
    fn addressed_by(&self, call: &Call) -> Option<usize> {
        let id = call.input.get("session_id").filter(|_| call.name == "write_stdin")?.to_string();
        self.running.iter().position(|process| process.id == id.trim_matches('"'))
    }
}

impl Process {
    fn close(self, transcript: &mut Transcript) {
        let reply = match self.reported {
            Some(reply) if reply.output.is_empty() => ToolOutput { output: self.output, ..reply },
            Some(reply) => reply,
            None => ToolOutput::new(format!("{RUNNING}{}\n{}", self.id, self.output), false),
        };
        transcript.replied(&self.call_id, reply);
    }
}
