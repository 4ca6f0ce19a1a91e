//! Makes an example of a call of Claude Code's hook, for `penta demo`.

use std::path::Path;

use serde_json::{Value, json};

use super::{NAME, TITLE};

/// What a host sends to its hook after a shell command has failed.
pub struct FailedCall {
    /// The host's name on the command line, and its name in a sentence.
    pub host: &'static str,
    pub title: &'static str,
    /// The environment variable in which the host names the project's folder.
    pub folder_variable: &'static str,
    pub payload: Value,
}

impl FailedCall {
    pub fn new(folder: &Path, command: &str, error: &str) -> Self {
        let payload = json!({
            "hook_event_name": "PostToolUseFailure",
            "session_id": "made-up",
            "cwd": folder.to_string_lossy(),
            "tool_name": "Bash",
            "tool_input": {"command": command},
            "error": error,
        });
        Self { host: NAME, title: TITLE, folder_variable: "CLAUDE_PROJECT_DIR", payload }
    }

    /// Returns the text that the host shows its agent, given the hook's answer.
    pub fn text_for_agent(answer: &Value) -> Option<&str> {
        answer["hookSpecificOutput"]["additionalContext"].as_str()
    }
}
