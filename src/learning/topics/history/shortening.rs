//! Decides how much of a run's texts is kept, so that thousands of runs fit in memory.

use serde_json::Value;

use crate::base::text;
use crate::base::trace::{Call, Step, action};

/// The most bytes that are kept of the output of a call that failed.
const FAILURE_OUTPUT: usize = 16 << 10;
/// The most bytes that are kept of the output of a call that worked.
const SUCCESS_OUTPUT: usize = 300;
/// The most bytes that are kept of each text in a call's input.
const INPUT_TEXT: usize = 2 << 10;
/// How many texts of the greatest length one input can have. The rest of it is left out.
const TEXTS_IN_INPUT: usize = 4;
/// The most bytes that are kept of a person's message.
pub const MESSAGE: usize = 16 << 10;
/// The bytes that a run's inputs share, and likewise its failures' outputs. In a run with so many
/// calls that the limits above would exceed it, each text is cut shorter.
const RUN_BUDGET: usize = 8 << 20;
/// The bytes that any value in an input is taken to need, apart from its text.
const VALUE_SIZE: usize = 32;
/// The bytes of a text in an input that are kept even when the input has used up its room.
const SHORT_FIELD: usize = 300;
/// The most fields that are kept of one object in an input.
const MAX_FIELDS: usize = 64;

/// The most bytes that are kept of each text in one run's calls.
#[derive(Clone, Copy)]
pub struct Limits {
    input_text: usize,
    failure_output: usize,
}

/// Drops what topics never read of a step. Applied as a trace is read, it keeps a very long run from
/// being in memory whole.
pub fn shorten(step: &mut Step) {
    let limits = Limits { input_text: INPUT_TEXT, failure_output: FAILURE_OUTPUT };
    match step {
        Step::ToolCall { tool, input, input_hash, .. } if !fits(input) => {
            let (shortened, whole_hash) = limits.input(tool, input);
            *input_hash = input_hash.take().or(whole_hash);
            *input = shortened;
        }
        Step::ToolResult { output, failed, .. } => *output = limits.output(output, *failed),
        Step::Error { output, .. } => *output = limits.output(output, true),
        Step::Thinking { text } | Step::FinalAnswer { text } => *text = String::new(),
        Step::Context { text } => *text = text::head(text, INPUT_TEXT).to_owned(),
        Step::Prompt { text } | Step::Correction { text } => {
            *text = text::head(text, MESSAGE).to_owned()
        }
        Step::ToolCall { .. } | Step::Cut { .. } | Step::Unknown => {}
    }
}

/// Tells whether an input is plainly too small to be worth a shortened copy.
fn fits(input: &Value) -> bool {
    let is_small = |value: &Value| match value {
        Value::String(text) => text.len() <= INPUT_TEXT,
        other => !other.is_array() && !other.is_object(),
    };
    input.as_object().is_some_and(|it| it.len() <= TEXTS_IN_INPUT && it.values().all(is_small))
}

impl Limits {
    pub fn for_calls(calls: &[Call<'_>]) -> Self {
        let failures = calls.iter().filter(|call| call.reply.failure().is_some()).count();
        Self {
            input_text: INPUT_TEXT.min(RUN_BUDGET / calls.len().max(1)),
            failure_output: FAILURE_OUTPUT.min(RUN_BUDGET / failures.max(1)),
        }
    }

    /// Keeps both ends of a failed call's output, and the start of any other call's.
    pub fn output(self, whole: &str, has_failed: bool) -> String {
        let half = self.failure_output / 2;
        match has_failed {
            false => text::head(whole, SUCCESS_OUTPUT).to_owned(),
            true if whole.len() <= self.failure_output => whole.to_owned(),
            true => format!("{}\n{}", text::head(whole, half - 1), text::tail(whole, half)),
        }
    }

    /// Copies as much of a call's input as is kept. If anything is left out, the hash of the whole
    /// input is returned too, so that two long calls can still be told apart.
    pub fn input(self, tool: &str, whole: &Value) -> (Value, Option<String>) {
        let mut room = TEXTS_IN_INPUT * self.input_text;
        let kept = self.copy(whole, &mut room);
        let hash = (kept != *whole).then(|| action::input_hash(tool, whole));
        (kept, hash)
    }

    /// Copies a value until `room` bytes are used up. Short fields are always kept, since a file's
    /// path may follow its long content.
    fn copy(self, value: &Value, room: &mut usize) -> Value {
        *room = room.saturating_sub(VALUE_SIZE);
        match value {
            Value::String(whole) => {
                let kept = text::head(whole, self.input_text.min((*room).max(SHORT_FIELD)));
                *room = room.saturating_sub(kept.len());
                kept.into()
            }
            Value::Array(items) => {
                items.iter().map_while(|item| (*room > 0).then(|| self.copy(item, room))).collect()
            }
            Value::Object(fields) => {
                let count = if *room > 0 { MAX_FIELDS } else { 0 };
                let kept = fields.iter().take(count);
                Value::Object(kept.map(|(key, it)| (key.clone(), self.copy(it, room))).collect())
            }
            scalar => scalar.clone(),
        }
    }
}
