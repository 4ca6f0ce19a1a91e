//! Reads the result of one of Gemini CLI's tool calls.

use serde_json::Value;

use super::recording::{ToolCall, text_of};
use crate::base::trace::{ErrorKind, lenient};
use crate::hosts::common::transcript::tool_output::ToolOutput;

/// The labels of the lines that the shell tool puts after a command's output, the last line first.
const TRAILER: [&str; 4] = ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "];
/// The openings of the reports on commands that were stopped, by the time limit or by the person.
const STOPPED: [(&str, ErrorKind); 2] = [
    ("Command was automatically cancelled", ErrorKind::Tool),
    ("Command was cancelled by user", ErrorKind::Interrupt),
];
/// What the result of a cancelled call says if the person refused it.
const REFUSALS: [&str; 2] = ["User denied execution", "User did not allow"];

/// Returns what a call gave back, or `None` if it has not ended.
pub fn of(call: &ToolCall) -> Option<ToolOutput> {
    let output = response_text(call);
    let error = match call.status.as_str() {
        "success" if call.name == "run_shell_command" => return Some(of_command(&output)),
        "success" => None,
        "error" if output.starts_with("Tool execution denied by policy") => {
            Some(ErrorKind::Refusal)
        }
        "error" => Some(ErrorKind::Tool),
        "cancelled" if REFUSALS.iter().any(|it| output.contains(it)) => Some(ErrorKind::Refusal),
        "cancelled" => Some(ErrorKind::Interrupt),
        _ => return None,
    };
    Some(ToolOutput { output, error })
}

/// Tells whether a call is the one with which a sub-agent has handed in its answer.
pub fn is_report(call: &ToolCall) -> bool {
    call.name == "complete_task" && call.status == "success"
}

/// Returns a sub-agent's answer from the arguments of the tool call with which it handed the answer
/// in. Each agent names its own keys, so a lone value is taken out of whatever key holds it.
pub fn report_in(arguments: &Value) -> String {
    let lone = arguments.as_object().filter(|it| it.len() == 1).and_then(|it| it.values().next());
    lone.map_or_else(|| lenient::to_text(arguments.clone()), report_in)
}

fn response_text(call: &ToolCall) -> String {
    // The parts may include the responses to the calls that were made together with this one.
    let responses = call.result.as_array().into_iter().flatten().map(|it| &it["functionResponse"]);
    let is_own = |it: &&Value| it.is_object() && it.get("id").is_none_or(|id| *id == call.id);
    let Some(own) = responses.into_iter().find(is_own) else { return text_of(&call.result) };
    let response = &own["response"];
    let text = response.get("error").or(response.get("output")).unwrap_or(response);
    let text = lenient::to_text(text.clone());
    let inner = text.strip_prefix("<untrusted_context>\n");
    let inner = inner.and_then(|it| it.rsplit_once("\n</untrusted_context>"));
    inner.map(|(inner, _)| inner.to_owned()).unwrap_or(text)
}

/// Takes a command's output and exit code out of the shell tool's report.
fn of_command(report: &str) -> ToolOutput {
    // Older versions open with the command and its folder.
    let after_command = || Some(report.strip_prefix("Command: ")?.split_once("\nOutput: ")?.1);
    let Some(mut output) = report.strip_prefix("Output: ").or_else(after_command) else {
        let error = STOPPED.iter().find(|(opening, _)| report.starts_with(opening));
        return ToolOutput { output: report.to_owned(), error: error.map(|(_, kind)| *kind) };
    };
    let mut exit_code = 0;
    for label in TRAILER {
        let Some((before, last_line)) = output.rsplit_once('\n') else { break };
        let Some(value) = last_line.strip_prefix(label) else { continue };
        if label == "Exit Code: " {
            exit_code = value.trim().parse().unwrap_or(0);
        }
        output = before;
    }
    ToolOutput::of_command(output.strip_suffix("\nError: (none)").unwrap_or(output), exit_code)
}
