//! Decides how much of a run's texts is kept, so that thousands of runs fit in memory.

use serde_json::Value;

use crate::base::text;
use crate::base::trace::{Call, Step, action};

/// The most bytes that are kept of the output of a call that failed.
const FAILURE_OUTPUT: usize = 16 << 10;
/// The most bytes that are kept of the output of a call that worked.
pub const SUCCESS_OUTPUT: usize = 300;
/// The most bytes that are kept of each text in a call's input.
const INPUT_TEXT: usize = 2 << 10;
/// The most bytes that are kept of a text that a host put into the prompt.
pub const CONTEXT: usize = 2 << 10;
/// The size limit for a tool call's whole input, as a multiple of the limit for one string in it.
/// The rest of the input is dropped.
const TEXTS_IN_INPUT: usize = 4;
/// The most bytes that are kept of a person's message.
pub const MESSAGE: usize = 16 << 10;
/// The bytes that all the inputs of one run's tool calls may take together, and likewise the
/// outputs of its failed calls. In a run with very many calls, each text is cut shorter to fit.
const RUN_BUDGET: usize = 8 << 20;
/// The bytes that each JSON value in a tool call's input counts towards the input's size limit,
/// apart from its text.
const VALUE_SIZE: usize = 32;
/// How many bytes of each string in a tool call's input are kept even after the input has reached
/// its size limit.
const SHORT_FIELD: usize = 300;
/// The most fields that are kept of one JSON object in a tool call's input.
const MAX_FIELDS: usize = 64;
/// The estimated bytes of memory that a field of a tool call's input takes, with its name but
/// without its text.
const FIELD_MEMORY: usize = 200;

/// The most bytes that are kept of each text in one run's calls.
#[derive(Clone, Copy)]
pub struct Limits {
    input_text: usize,
    failure_output: usize,
}

/// Drops the parts of a run's step that are not needed for finding topics. It is applied while a
/// trace is read, so that a very long run is never in memory whole.
pub fn shorten(step: &mut Step) {
    let limits = Limits { input_text: INPUT_TEXT, failure_output: FAILURE_OUTPUT };
    match step {
        Step::ToolCall { tool, input, input_hash, .. } => limits.cut_input(tool, input, input_hash),
        Step::ToolResult { output, failed, .. } => limits.cut_output(output, *failed),
        Step::Error { output, .. } => limits.cut_output(output, true),
        Step::Thinking { text } | Step::FinalAnswer { text } => *text = String::new(),
        Step::Context { text } => cut(text, CONTEXT),
        Step::Prompt { text } | Step::Correction { text } => cut(text, MESSAGE),
        Step::Cut { .. } | Step::Unknown => {}
    }
}

/// Cuts a text to `max` bytes. The start is copied, so that the text's memory is freed in one piece.
fn cut(whole: &mut String, max: usize) {
    if whole.capacity() > max {
        *whole = text::head(whole, max).to_owned();
    }
}

/// Estimates how many bytes of memory a tool call's input takes.
pub fn memory_size(input: &Value) -> usize {
    match input {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(|it| FIELD_MEMORY + memory_size(it)).sum(),
        Value::Object(fields) => fields.values().map(|it| FIELD_MEMORY + memory_size(it)).sum(),
        _ => 0,
    }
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
    pub fn cut_output(self, output: &mut String, has_failed: bool) {
        let half = self.failure_output / 2;
        if !has_failed {
            cut(output, SUCCESS_OUTPUT);
        } else if output.len() > self.failure_output {
            *output = format!("{}\n{}", text::head(output, half - 1), text::tail(output, half));
        }
    }

    /// Shortens a call's input. If anything is left out, `hash` becomes that of the whole input, so
    /// that two long calls can still be told apart.
    pub fn cut_input(self, tool: &str, input: &mut Value, hash: &mut Option<String>) {
        let mut room = TEXTS_IN_INPUT * self.input_text;
        if self.room_after(input, room).is_some() {
            return;
        }
        let kept = self.copy(input, &mut room);
        if kept != *input {
            hash.get_or_insert_with(|| action::input_hash(tool, input));
            *input = kept;
        }
    }

    /// Returns how many of `room` bytes remain after counting a JSON value of a tool call's input,
    /// or `None` if the value may need shortening.
    fn room_after(self, value: &Value, room: usize) -> Option<usize> {
        let room = room.checked_sub(VALUE_SIZE)?;
        let after = |room, value| self.room_after(value, room);
        match value {
            Value::String(text) if text.len() > self.input_text => None,
            Value::String(text) => room.checked_sub(text.len()),
            Value::Array(items) => items.iter().try_fold(room, after),
            Value::Object(fields) if fields.len() > MAX_FIELDS => None,
            Value::Object(fields) => fields.values().try_fold(room, after),
            _ => Some(room),
        }
    }

    /// Copies a JSON value of a tool call's input until `room` bytes are used up. Short fields are
    /// always kept, since a file's path may follow its long content.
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
