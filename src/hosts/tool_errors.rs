//! Lists the errors that hosts' own tools give, as opposed to the programs that those tools run.
//!
//! The hosts share one table, because they copy each other's messages, and because a run in the run
//! format or from a similar program does not say which host recorded it.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};
use serde_json::Value;

use crate::base::text;

/// How many bytes at the start of a tool's output are searched for an error message from the host
/// itself.
const OPENING: usize = 300;

/// What a host's own tool complains of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolError {
    /// The agent broke a rule of the host's tools, such as that a file is read before it is edited.
    Protocol,
    /// An edit did not find the text that it was to replace.
    TextNotFound,
    /// The file or folder that was to be read or searched does not exist.
    MissingPath,
    /// The agent called a skill, a sub-agent or a slash command that does not exist.
    UnknownName,
    /// The host stopped a command at its time limit.
    TimedOut,
    /// The host's sandbox stopped a command.
    Sandbox,
}

/// The patterns that identify each kind of error of a host's own tools. They are matched at the
/// start of an output in any letter case, and the first entry that matches decides.
const MESSAGES: [(ToolError, &[&str]); 6] = [
    (
        ToolError::UnknownName,
        &[
            r"Unknown (?:skill|slash command|agent(?:[ _]type)?|subagent)\b",
            r"(?:Agent type|Skill|Subagent) \S+ (?:was )?not found",
        ],
    ),
    (
        ToolError::TextNotFound,
        &[
            // Claude Code and Cursor.
            r"(?:The )?string to replace (?:was )?not found|old_?string (?:was )?not found",
            // Codex.
            r"(?:apply_patch verification failed: )?Failed to find (?:expected lines|context)",
            // Copilot CLI and OpenCode.
            r"No match found|Could not find oldString",
            // Hermes, pi and Gemini.
            r"Could not find (?:a match for old_string|the exact text|edits\[\d+\])",
            r"Failed to edit, (?:0 occurrences found|could not find the string)",
        ],
    ),
    (
        ToolError::MissingPath,
        &[
            r"(?:File|Path|Directory|Search path) (?:does not exist|not found)",
            r"Could not read file because no file was found|ENOENT: no such file or directory, (?:access|stat) ",
        ],
    ),
    (
        ToolError::TimedOut,
        &[
            r"(?:Exit code \d+\s+)?\[?Command (?:timed out after|was automatically cancelled because it exceeded)",
        ],
    ),
    (
        ToolError::Sandbox,
        &[
            r"(?:execution error: |exec_command failed.{0,200})?(?:failed in sandbox|Sandbox\(?Denied)",
        ],
    ),
    (ToolError::Protocol, PROTOCOL),
];

const PROTOCOL: &[&str] = &[
    // Claude Code.
    r"File has (?:not been read|been (?:unexpectedly )?modified)|File must be read first",
    r"File content \(.*\) exceeds maximum|(?:MCP tool \S+ )?(?:response|result) \(.*\) exceeds maximum",
    r"InputValidationError|No such tool available|Sibling tool call errored|Cancelled: parallel tool call",
    r"No changes to make|Found \d+ matches of the string|Cannot create new file - file already exists",
    r"EISDIR: illegal operation on a directory, read|This tool cannot read binary|File is a Jupyter Notebook|Path is not a directory",
    r"No (?:task|shell|background task) found with|(?:Task|Shell) \S+ (?:is not running|not found)|Task not found",
    r"You are not in plan mode|Tool permission (?:request|stream)|Streaming fallback|Blocked: (?:standalone )?sleep",
    r"Skill \S+ (?:cannot be used with|is not a prompt-based)|Cannot resume agent|No transcript found for agent|Ripgrep search timed out",
    r"Claude Code is unable to fetch|\S+ is temporarily unavailable, so auto mode|API Error: |Tool execution was interrupted",
    // Codex.
    r"apply_patch (?:verification failed|was requested via)|invalid (?:patch|hunk)|patch rejected",
    r"failed to parse function arguments|unsupported (?:custom tool )?call|write_stdin failed|approval policy is ",
    r"\w+ is (?:unavailable|not allowed) in \w+ mode|collab (?:spawn|tool) failed|agent with id \S+ not found|Full-history forked agents",
    // Copilot CLI.
    r"Multiple matches found|Path already exists|shellId: \S+ not found",
    // OpenCode.
    r"Found multiple (?:exact )?matches for oldString|The \S+ tool was called with invalid arguments|You must read (?:the )?file",
    // Cursor.
    r"Invalid (?:tool )?(?:arguments|parameters) for|Error calling tool|Tool call arguments .* were invalid",
    r"(?:The )?(?:string to replace|old_string) (?:is not unique|was found multiple|appears \d+ times)|old_string and new_string (?:are|must)",
    // Hermes.
    r"Found \d+ matches for old_string|BLOCKED: You have (?:read|run|called)|Read produced [\d,]+ characters|Unknown tool\b",
    r"Tool \S+ (?:does not exist|not found)|Invalid JSON arguments|\[Tool execution (?:cancelled|skipped)",
    // pi.
    r"Found \d+ occurrences of|No changes made to|Validation failed for tool|Offset \d+ is beyond end|Skipped due to queued user message",
    // Gemini.
    r"Failed to edit, expected \d+ occurrence|No changes to apply|params(?:/\S+)? must |File path must be (?:absolute|within)",
    r"Path not in workspace|File path .* is ignored by|File size exceeds|Command substitution using|\[Operation Cancelled\]",
];

/// Tells what a host's own tool complains of in the output of a failed call. Returns `None` if the
/// output is not a host's message.
pub fn tool_error(output: &str) -> Option<ToolError> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        // A host may put a tag, a JSON key or the word "error" before its message.
        const LEAD: &str = r#"^\s*(?:<\w+>|\{(?:"success": ?false, ?)?"error": ?")?(?:Error: )?"#;
        let rows = MESSAGES.map(|(_, patterns)| format!("{LEAD}(?:{})", patterns.join("|")));
        let set = RegexSetBuilder::new(rows).unicode(false).case_insensitive(true).build();
        set.expect("built-in patterns are compiled by the tests")
    });
    let first = PATTERNS.matches(text::head(output, OPENING).as_bytes()).iter().next();
    first.map(|at| MESSAGES[at].0)
}

/// Tells whether a failed call's output is only about the use of a host's own tools, so that it
/// teaches nothing about the project.
pub fn is_protocol_error(output: &str) -> bool {
    use ToolError::{MissingPath, Protocol, TextNotFound};
    matches!(tool_error(output), Some(Protocol | TextNotFound | MissingPath))
}

/// Tells whether a tool call's input asks the host to run it outside the sandbox.
pub fn leaves_sandbox(input: &Value) -> bool {
    let is_on = |name: &str| input.get(name).is_some_and(|value| value == true);
    let is_set = |name: &str| input.get(name).is_some_and(|value| value != "use_default");
    is_on("dangerouslyDisableSandbox")
        || is_on("with_escalated_permissions")
        || is_set("sandbox_permissions")
        || is_set("required_permissions")
}

/// Tells whether a path is one of the notes, plans or saved outputs that a host keeps for itself.
pub fn is_own_file(path: &str) -> bool {
    const FOLDERS: [&str; 7] = [
        "/.claude/projects/",
        "/.claude/plans/",
        "/.codex/memories/",
        "/.copilot/session-state/",
        "/.cursor/projects/",
        "/.gemini/tmp/",
        "/opencode/tool-output/",
    ];
    FOLDERS.iter().any(|folder| path.contains(folder))
}
