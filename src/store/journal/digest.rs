//! Writes and reads a run's digest: the part of its steps that is shared, which is enough to mine
//! lessons from.
//!
//! A digest is the run format in a code block, with long texts shortened. Error signatures are
//! derived on reading and not stored, so that an improved miner also works on old runs.

use serde_json::Value;

use crate::base::trace::{self, ErrorKind, Step, salient};
use crate::base::{Result, text};

/// The most bytes in a digest. Together with the largest front matter, a run's record stays under
/// 64 KiB.
const MAX_DIGEST: usize = 56 << 10;
/// How many bytes a digest keeps of each text. Each width is tried in turn, until the digest fits.
const WIDTHS: [usize; 3] = [600, 240, 100];

/// Says which of a run's texts the settings allow into the journal.
#[derive(Clone, Copy)]
pub struct AllowedText {
    pub text: bool,
    pub prompts: bool,
}

/// Renders a run's steps as a digest. If the digest is too large even with its texts shortened as
/// far as they go, steps are cut from the middle.
pub fn render(steps: &[Step], keep: AllowedText) -> Result<String> {
    let mut lines = String::new();
    for width in WIDTHS {
        lines = trace::to_lines(steps.iter().filter_map(|step| shorten(step, width, keep)))?;
        if lines.len() <= MAX_DIGEST {
            break;
        }
    }
    if lines.len() > MAX_DIGEST {
        let head =
            text::head(&lines, MAX_DIGEST / 2).rsplit_once('\n').map_or("", |(head, _)| head);
        let tail = text::tail(&lines, MAX_DIGEST / 2).split_once('\n').map_or("", |(_, tail)| tail);
        let steps = lines.lines().count() - head.lines().count() - tail.lines().count();
        lines = format!("{head}\n{}{tail}", trace::to_lines([Step::Cut { steps }])?);
    }
    // A line of JSON cannot start with a backtick, so no text can close the block.
    Ok(format!("```jsonl\n{lines}```\n"))
}

pub fn parse(body: &str) -> Result<Vec<Step>> {
    trace::steps_from_lines(
        body.trim().trim_start_matches("```jsonl").trim_end_matches("```").trim(),
    )
}

/// Returns a step as a digest holds it, with each text cut to about `width` bytes. Returns `None`
/// for the kinds of step that a digest leaves out.
pub fn shorten(step: &Step, width: usize, keep: AllowedText) -> Option<Step> {
    let opening = |text: &str, kept: bool| {
        if kept { text::shortened(&text::visible(text), width) } else { String::new() }
    };
    let label = |text: &str| text::line(text, 80);
    Some(match step {
        Step::ToolCall { id, tool, input, parallel, input_hash } => Step::ToolCall {
            id: label(id),
            tool: label(tool),
            input: if keep.text { shorten_input(input, width) } else { Value::Null },
            parallel: *parallel,
            input_hash: input_hash.clone(),
        },
        Step::ToolResult { id, failed, .. } => {
            Step::ToolResult { id: label(id), output: String::new(), failed: *failed }
        }
        Step::Error { id, output, kind } => {
            let kept = keep.text && *kind == ErrorKind::Tool;
            let output = if kept { salient::excerpt(output, width) } else { String::new() };
            Step::Error { id: label(id), output, kind: *kind }
        }
        Step::Correction { text } => {
            Step::Correction { text: opening(text, keep.text && keep.prompts) }
        }
        Step::Prompt { text } => Step::Prompt { text: opening(text, keep.text && keep.prompts) },
        Step::FinalAnswer { text } => Step::FinalAnswer { text: opening(text, keep.text) },
        Step::Cut { steps } => Step::Cut { steps: *steps },
        Step::Thinking { .. } | Step::Context { .. } | Step::Unknown => return None,
    })
}

fn shorten_input(input: &Value, width: usize) -> Value {
    let mut input = input.clone();
    trace::each_string(&mut input, &mut |text| {
        *text = text::shortened(&text::visible(text), width)
    });
    match input.to_string() {
        whole if whole.len() > 4 * width => text::shortened(&whole, width).into(),
        _ => input,
    }
}
