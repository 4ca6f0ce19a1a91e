//! The digest: the part of a run's steps that is shared, and enough to mine lessons from.
//!
//! It is the run format again, in a code block, with long texts shortened. Error signatures are
//! not stored but derived on reading, so that a better miner can reread old runs.

use serde_json::Value;

use crate::base::trace::{self, ErrorKind, Step, salient};
use crate::base::{Result, text};

/// With the largest front matter, this keeps a record under 64 KiB.
const MAX_DIGEST: usize = 56 << 10;
/// Bytes kept of each text. Each width is tried in turn, until the digest fits.
const WIDTHS: [usize; 3] = [600, 240, 100];

/// What the settings allow into the journal.
#[derive(Clone, Copy)]
pub struct Keep {
    pub text: bool,
    pub prompts: bool,
}

pub fn render(steps: &[Step], keep: Keep) -> Result<String> {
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

pub fn shorten(step: &Step, width: usize, keep: Keep) -> Option<Step> {
    let opening = |text: &str, kept: bool| {
        if kept { text::opening(&text::visible(text), width) } else { String::new() }
    };
    let label = |text: &str| text::line(text, 80);
    Some(match step {
        Step::ToolCall { id, tool, input, parallel } => Step::ToolCall {
            id: label(id),
            tool: label(tool),
            input: if keep.text { shorten_input(input, width) } else { Value::Null },
            parallel: *parallel,
        },
        Step::ToolResult { id, .. } => Step::ToolResult { id: label(id), output: String::new() },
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
        Step::Thinking { .. } | Step::Unknown => return None,
    })
}

fn shorten_input(input: &Value, width: usize) -> Value {
    let mut input = input.clone();
    trace::each_string(&mut input, &mut |text| *text = text::opening(&text::visible(text), width));
    match input.to_string() {
        whole if whole.len() > 4 * width => text::opening(&whole, width).into(),
        _ => input,
    }
}
