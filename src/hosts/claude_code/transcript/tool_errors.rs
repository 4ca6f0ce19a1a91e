//! Tells a tool's own error from a call that was refused, interrupted or cancelled, and finds the
//! reason that a person gave for a refusal.

use crate::base::trace::ErrorKind;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::starts_with_any;

pub const INTERRUPT: &str = "[Request interrupted by user";
/// The openings of the results for a call that was not allowed. They identify a refusal in the
/// versions of Claude Code that write no `toolDenialKind`.
const REFUSALS: [&str; 8] = [
    "The user doesn't want to",
    "User rejected",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "PreToolUse:",
    "This command requires approval",
    "This Bash command contains multiple operations",
];
const CANCELLATIONS: [&str; 2] = ["Sibling tool call errored", "Cancelled: parallel tool call"];
/// The labels after which a refusal quotes the person.
const REASON_LABELS: [&str; 3] = [
    "To tell you how to proceed, the user said:",
    "the user said:",
    "The user provided the following reason for the rejection:",
];

/// Adds a call's error to a run, and after it any reason that the person gave for refusing the
/// call. `denial` is the `toolDenialKind` of the result's row, and may be empty.
pub fn add(id: &str, output: String, denial: &str, transcript: &mut Transcript) {
    let bare = output.trim().strip_prefix("<tool_use_error>");
    let bare = bare.map(|rest| rest.trim_end_matches("</tool_use_error>").to_owned());
    let output = bare.unwrap_or(output);
    let kind = kind_of(&output, denial);
    let quoted = || REASON_LABELS.iter().find_map(|label| output.split_once(label));
    let Some((notice, reason)) = (kind == ErrorKind::Refusal).then(quoted).flatten() else {
        return transcript.failed(id, output, kind);
    };
    transcript.failed(id, notice.trim().to_owned(), kind);
    // Claude Code writes this reason itself, when a question is answered with "let's talk".
    if !reason.trim().starts_with("The user wants to clarify") {
        let typed =
            reason.split_once("\n\nNote: The user's next message").map_or(reason, |it| it.0);
        transcript.corrected(typed);
    }
}

fn kind_of(output: &str, denial: &str) -> ErrorKind {
    if denial == "interrupted" || starts_with_any(output, &[INTERRUPT, "Interrupted by user"]) {
        ErrorKind::Interrupt
    } else if denial == "cancelled" || starts_with_any(output, &CANCELLATIONS) {
        ErrorKind::Cancelled
    } else if !denial.is_empty() || starts_with_any(output, &REFUSALS) {
        ErrorKind::Refusal
    } else {
        ErrorKind::Tool
    }
}
