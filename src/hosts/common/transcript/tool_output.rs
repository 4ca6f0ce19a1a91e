//! Decides whether a tool's output is an error, for formats that have no error flag.
//!
//! An output that is wrongly taken for an error leads to wrong lessons, so only what an output says
//! about itself counts: its own fields, its opening words or a stated exit code. A log that merely
//! mentions an error does not count.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::base::text;
use crate::base::trace::{ErrorKind, lenient};

const EXIT_CODES: [&str; 4] = ["exit_code", "exitCode", "returncode", "return_code"];

/// What a tool call returned, with the kind of error if the call failed.
pub struct ToolOutput {
    pub output: String,
    pub error: Option<ErrorKind>,
}

impl ToolOutput {
    pub fn new(output: String, failed: bool) -> Self {
        Self { output, error: failed.then_some(ErrorKind::Tool) }
    }

    /// Makes the result of a shell command, for a host that calls it a success whatever its exit
    /// code was.
    pub fn of_command(output: &str, exit_code: i64) -> Self {
        match exit_code {
            0 => Self::new(output.to_owned(), false),
            code => Self::new(format!("Exit code {code}\n{output}").trim_end().to_owned(), true),
        }
    }

    /// Decides from an output's own text whether the call failed.
    pub fn judged(output: String) -> Self {
        match leading_object(&output) {
            Some(fields) => Self::of_fields(&fields, output),
            None => {
                let failed = reads_as_error(&output);
                Self::new(output, failed)
            }
        }
    }

    fn of_fields(fields: &Map<String, Value>, whole: String) -> Self {
        let is = |key: &str, value: Value| fields.get(key) == Some(&value);
        let code = EXIT_CODES.iter().find_map(|key| fields.get(*key)?.as_i64());
        let failed = code.is_some_and(|code| code != 0)
            || fields.get("error").is_some_and(is_stated)
            || is("success", false.into())
            || is("is_error", true.into())
            || is("isError", true.into());
        // The text is taken out of the JSON, because errors are compared by their lines, which
        // JSON's quoting would hide.
        let words = ["output", "stdout", "stderr", "error"]
            .iter()
            .filter_map(|key| fields.get(*key).filter(|it| is_stated(it) && !it.is_boolean()))
            .map(|value| lenient::to_text(value.clone()))
            .reduce(|all, next| all + "\n" + &next);
        Self::new(words.filter(|_| failed || code.is_some()).unwrap_or(whole), failed)
    }
}

/// Parses the JSON object that a text opens with, and ignores the hints that hosts add after the
/// object.
pub fn leading_object(text: &str) -> Option<Map<String, Value>> {
    serde_json::Deserializer::from_str(text).into_iter().next()?.ok()
}

/// Tells whether a field of a tool's JSON output, such as `error`, is `true` or a text, list or
/// object that is not empty. A number does not count, since an `error` of 0.02 is a measurement.
fn is_stated(value: &Value) -> bool {
    match value {
        Value::Null | Value::Number(_) => false,
        Value::Bool(flag) => *flag,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

fn reads_as_error(output: &str) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^(?:(?i:error|fatal):|[\w.]*(?:Error|Exception):|Error (?:executing|calling|running) ",
            r"|Traceback \(most recent call last\)|<tool_use_error>)",
        ))
    });
    static EXIT_CODE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)^(?:<returncode>|exit code:? )(-?[0-9]+)",
            r"|(?:^|\n)\[?(?:the )?(?:command|process) (?:exited|finished|completed|failed) ",
            r"with (?:exit )?code (-?[0-9]+)\.?\]?$",
        ))
    });
    let output = output.trim();
    match EXIT_CODE.captures(output).and_then(|found| found.get(1).or(found.get(2))) {
        Some(code) => code.as_str() != "0",
        None => OPENING.is_match(output),
    }
}
