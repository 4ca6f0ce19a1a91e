//! Adds the tool results that Cursor's transcripts lack, from a log of its hooks' payloads.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::base::Result;
use crate::base::trace::{ErrorKind, Run, Step, lenient};
use crate::hosts::common::transcript::input::Input;
use crate::hosts::common::transcript::tool_output::ToolOutput;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: String,
    tool_name: String,
    tool_input: Value,
    #[serde(deserialize_with = "lenient::text")]
    tool_use_id: String,
    #[serde(deserialize_with = "lenient::text")]
    tool_output: String,
    #[serde(deserialize_with = "lenient::text")]
    error_message: String,
    #[serde(deserialize_with = "lenient::text")]
    failure_type: String,
    #[serde(deserialize_with = "lenient::switch")]
    is_interrupt: bool,
}

/// Puts each tool result from a log of Cursor's hook payloads after its call in a run. A run that
/// has no calls gets the logged calls too.
pub fn add_results(run: &mut Run, log: &Path) -> Result<()> {
    let mut input = Input::open(log)?;
    let mut logged = Vec::<Payload>::new();
    while let Some(row) = input.next_row()? {
        let payload: Payload = row.parse()?;
        // Cursor reports a call twice if both its own hooks and Claude Code's are installed.
        if payload.tool_use_id.is_empty()
            || logged.iter().all(|it| it.tool_use_id != payload.tool_use_id)
        {
            logged.push(payload);
        }
    }
    if !run.steps.iter().any(|step| matches!(step, Step::ToolCall { .. })) {
        run.steps.splice(0..0, logged.iter().map(Payload::call));
    }
    for step in std::mem::take(&mut run.steps) {
        let result = match &step {
            // The transcript has no call ids and may spell an input differently, so the tool's name
            // alone can match.
            Step::ToolCall { id, tool, input, .. } => {
                let is_same = |it: &Payload| it.tool_name == *tool && it.tool_input == *input;
                let at = logged
                    .iter()
                    .position(is_same)
                    .or(logged.iter().position(|it| it.tool_name == *tool));
                at.map(|at| logged.remove(at).result(id.clone()))
            }
            _ => None,
        };
        run.steps.extend([step].into_iter().chain(result));
    }
    Ok(())
}

impl Payload {
    fn call(&self) -> Step {
        let id = self.tool_use_id.clone();
        let tool = self.tool_name.clone();
        Step::ToolCall {
            id,
            tool,
            input: self.tool_input.clone(),
            parallel: false,
            input_hash: None,
        }
    }

    fn result(self, id: String) -> Step {
        let text = if self.tool_output.is_empty() { self.error_message } else { self.tool_output };
        let ToolOutput { output, error } = ToolOutput::judged(text);
        let kind = match self.failure_type.as_str() {
            _ if self.is_interrupt => Some(ErrorKind::Interrupt),
            "permission_denied" => Some(ErrorKind::Refusal),
            _ if self.hook_event_name == "postToolUseFailure" => Some(ErrorKind::Tool),
            _ => error,
        };
        match kind {
            Some(kind) => Step::Error { id, output, kind },
            None => Step::ToolResult { id, output, failed: false },
        }
    }
}
