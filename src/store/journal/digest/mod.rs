//! Writes and reads a run's digest: the part of its steps that is shared, which is enough to mine
//! lessons from.
//!
//! A digest is the run format in a code block, with long texts shortened. Error signatures are
//! derived on reading and not stored, so that an improved miner also works on old runs.

mod long_run;

use serde::Serialize;
use serde_json::Value;

use crate::base::trace::{self, ErrorKind, Step, action, salient};
use crate::base::{Result, text};
use long_run::Limits;

/// The most bytes in a run's digest, the shortened steps that the journal keeps. Together with the
/// largest front matter, a run's record stays under 64 KiB, unless its failures and the calls
/// around them need more.
const LIMITS: Limits = Limits { usual: 56 << 10, for_failures: 1 << 20 };
/// How many bytes of each text are kept in a run's digest (its shortened steps in the journal), if
/// the whole run fits that way.
const FULL_WIDTH: usize = 600;
/// How many bytes of each text are kept in a run's digest (its shortened steps in the journal), if
/// the run does not fit at [`FULL_WIDTH`].
const NARROW_WIDTH: usize = 240;
/// How many bytes are kept of each text that is far from any failure, when a very long run is
/// shortened for the journal.
const QUIET_WIDTH: usize = 100;

/// Says which of a run's texts the settings allow into the journal.
#[derive(Clone, Copy)]
pub struct AllowedText {
    pub text: bool,
    pub prompts: bool,
}

/// Renders a run's digest, the shortened steps that the journal keeps. If the digest is too large
/// even with its texts shortened, stretches without a failure are cut.
pub fn render(steps: &[Step], keep: AllowedText) -> Result<String> {
    let shortened = |width| steps.iter().filter_map(move |it| shorten(it, width, keep));
    let lines = match lines_if_small(shortened(FULL_WIDTH))? {
        Some(lines) => lines,
        None => {
            let narrow: Vec<_> = shortened(NARROW_WIDTH).collect();
            match lines_if_small(narrow.iter())? {
                Some(lines) => lines,
                None => long_run::render(&narrow, &LIMITS, |it| shorten(it, QUIET_WIDTH, keep))?,
            }
        }
    };
    // A line of JSON cannot start with a backtick, so no text can close the block.
    Ok(format!("```jsonl\n{lines}```\n"))
}

/// Writes a run's steps as JSON Lines, or returns `None` as soon as they exceed the usual size
/// limit for a run's steps in the journal.
fn lines_if_small(steps: impl Iterator<Item = impl Serialize>) -> Result<Option<String>> {
    let mut lines = String::new();
    for step in steps {
        lines += &trace::to_lines([step])?;
        if lines.len() > LIMITS.usual {
            return Ok(None);
        }
    }
    Ok(Some(lines))
}

/// Takes the text out of each correction that follows a refused or interrupted call. A person types
/// such a correction, even in a sub-agent's run, whose other prompts come from its parent.
pub fn withhold_reasons_for_stopping(steps: &mut [Step]) {
    let mut was_stopped = false;
    for step in steps {
        match step {
            Step::Error { kind: ErrorKind::Refusal | ErrorKind::Interrupt, .. } => {
                was_stopped = true
            }
            Step::Correction { text } if was_stopped => text.clear(),
            Step::ToolCall { .. } | Step::FinalAnswer { .. } => was_stopped = false,
            _ => {}
        }
    }
}

/// Numbers the steps of a run's digest (its shortened form in the journal) as if none had been cut.
/// A step thus has the same number in the digest as in the full trace, counting only the kinds of
/// step that a digest can hold.
pub fn positions(steps: &[Step]) -> Vec<usize> {
    let mut next = 0_usize;
    let position = |step| {
        let own = next;
        next = next.saturating_add(long_run::steps_in(step));
        own
    };
    steps.iter().map(position).collect()
}

pub fn parse(body: &str) -> Result<Vec<Step>> {
    trace::steps_from_lines(
        body.trim().trim_start_matches("```jsonl").trim_end_matches("```").trim(),
    )
}

/// Shortens one step of a run for the journal, by cutting each text to about `width` bytes. Returns
/// `None` for the kinds of step that the journal leaves out.
pub fn shorten(step: &Step, width: usize, keep: AllowedText) -> Option<Step> {
    let opening = |text: &str, kept: bool| {
        if kept { text::shortened(&text::visible(text), width) } else { String::new() }
    };
    let label = |text: &str| text::line(text, 80);
    Some(match step {
        Step::ToolCall { id, tool, input, parallel, input_hash } => {
            // A hash would confirm a guess at the input, so it is withheld with the text.
            let (input, input_hash) = if keep.text {
                let short = shorten_input(input, width);
                let of_whole = || (short != *input).then(|| action::input_hash(tool, input));
                let input_hash = input_hash.clone().or_else(of_whole);
                (short, input_hash)
            } else {
                (Value::Null, None)
            };
            let (id, tool) = (label(id), label(tool));
            Step::ToolCall { id, tool, input, parallel: *parallel, input_hash }
        }
        Step::ToolResult { id, output, failed } => {
            let kept = keep.text && *failed;
            let output = if kept { salient::excerpt(output, width) } else { String::new() };
            Step::ToolResult { id: label(id), output, failed: *failed }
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
