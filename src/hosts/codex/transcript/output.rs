//! Decides whether a Codex tool call failed. A rollout has no error flag, and each version of Codex
//! words the exit code in its own way.

use std::sync::LazyLock;

use regex::Regex;

use super::rows::Execution;
use crate::base::text;
use crate::base::trace::ErrorKind;
use crate::hosts::common::transcript::content::{Content, starts_with_any};
use crate::hosts::common::transcript::tool_output::{ToolOutput, leading_object};

/// The openings of the messages that Codex writes when it could not carry out a call.
const FAULTS: [&str; 12] = [
    "apply_patch verification failed",
    "failed to parse function arguments",
    "failed in sandbox",
    "execution error",
    "exec_command failed",
    "write_stdin failed",
    "unsupported call",
    "unsupported custom tool call",
    "tool call error",
    "collab spawn failed",
    "Script failed",
    "Script error",
];
const REFUSALS: [&str; 6] = [
    "exec command rejected",
    "patch rejected",
    "rejected by user",
    "user rejected",
    "Command blocked by PreToolUse hook",
    "Tool call blocked by PreToolUse hook",
];

/// The opening of the line which says that a command has not ended yet.
pub const RUNNING: &str = "Process running with session ID ";

/// Returns the id of a command's process and its output so far, if the command has not ended yet.
pub fn still_running(output: &str) -> Option<(&str, &str)> {
    let (heading, body) = output.split_once("\nOutput:")?;
    let id = heading.lines().find_map(|line| line.strip_prefix(RUNNING))?;
    Some((id.trim(), body.strip_prefix('\n').unwrap_or(body)))
}

/// Decides from a tool's output whether the call failed.
pub fn reply(output: String) -> ToolOutput {
    static ABORTED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(?:Wall time: .*\n)?aborted(?: by user.*)?\s*$"));
    if let Some(reply) = from_json(&output).or_else(|| from_heading(&output)) {
        return reply;
    }
    let is_fault = starts_with_any(&output, &FAULTS);
    let error = match () {
        _ if starts_with_any(&output, &REFUSALS) => Some(ErrorKind::Refusal),
        _ if is_fault && output.contains("rejected by user") => Some(ErrorKind::Refusal),
        _ if ABORTED.is_match(&output) => Some(ErrorKind::Interrupt),
        _ => is_fault.then_some(ErrorKind::Tool),
    };
    ToolOutput { output, error }
}

/// Decides whether a JavaScript call of Codex's code mode failed, when the transcript does not
/// record its commands one by one. A failed command's result in the script's output counts as a
/// failure.
pub fn script_reply(output: &Content) -> ToolOutput {
    let failed = output.texts().filter_map(from_json).find(|reply| reply.error.is_some());
    failed.unwrap_or_else(|| reply(output.text()))
}

/// Reads an output such as `{"output": …, "metadata": {"exit_code": 1}}`. In a script's output, the
/// exit code is beside `output`.
fn from_json(output: &str) -> Option<ToolOutput> {
    let fields = leading_object(output)?;
    let code = fields.get("exit_code").or_else(|| fields.get("metadata")?.get("exit_code"))?;
    Some(ToolOutput::new(fields.get("output")?.as_str()?.to_owned(), code.as_i64()? != 0))
}

/// Reads an output that has lines such as `Exit code: 1` before `Output:`. Those lines are dropped,
/// since their ids and timings would make equal errors look different.
pub fn from_heading(output: &str) -> Option<ToolOutput> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?m)^(?:Exit code:|Process exited with code) (-?[0-9]+)$")
    });
    let (heading, body) = output.split_once("\nOutput:")?;
    let failed = &CODE.captures(heading)?[1] != "0";
    Some(ToolOutput::new(body.strip_prefix('\n').unwrap_or(body).to_owned(), failed))
}

impl Execution {
    pub fn error(&self) -> Option<ErrorKind> {
        match (self.status.as_str(), self.exit_code) {
            ("declined", _) => Some(ErrorKind::Refusal),
            (_, Some(code)) => (code != 0).then_some(ErrorKind::Tool),
            (status, None) => (status == "failed").then_some(ErrorKind::Tool),
        }
    }
}
