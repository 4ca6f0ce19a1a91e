//! Builds the replies to tool calls, which are redacted and limited in size, with every cut marked.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::redact::Redactor;
use crate::base::trace::each_string;
use crate::base::{Context, Error, Result, text};
use crate::knowledge::memory;
use crate::store::project::Project;

/// The most bytes of a list, or of a wiki page's text, that one reply holds.
pub const MAX_PART: usize = 8000;
/// The most bytes that are kept of one string in a reply, such as a note or a task's answer. It
/// equals the limit of `penta memory add`, so that a note which was added that way fits.
const MAX_TEXT: usize = memory::MAX_NOTE;
const MAX_WARNINGS: usize = 10;

/// The JSON that a tool call returns to the model, and whether the call failed.
pub struct Reply {
    pub failed: bool,
    pub body: Value,
}

impl Reply {
    /// Makes a reply from a tool's result. Warnings go inside the body, since some hosts show a
    /// model nothing else.
    pub fn new(result: Result<Value>, warnings: Vec<Error>, redactor: &Redactor<'_>) -> Self {
        let shown = |problem: &Error| sanitized(json!(problem), redactor);
        let failed = result.is_err();
        let mut body = result.unwrap_or_else(|error| json!({ "error": shown(&error) }));
        if let Some(fields) = body.as_object_mut().filter(|_| !warnings.is_empty()) {
            let (first, rest) = warnings.split_at(warnings.len().min(MAX_WARNINGS));
            fields.insert("warnings".into(), first.iter().map(shown).collect());
            if !rest.is_empty() {
                fields.insert("more_warnings".into(), rest.len().into());
            }
        }
        Self { failed, body }
    }

    /// Makes an error reply for when no project is open to supply warnings and redaction settings.
    pub fn failure(error: Error) -> Self {
        Self::new(Err(error), Vec::new(), &Redactor::new(&[]))
    }
}

/// Removes secrets and invisible characters from a text. Replies need this because a file that was
/// written by hand has never been redacted.
pub fn clean(text: &str, redactor: &Redactor<'_>) -> String {
    redactor.text(&text::visible(text)).to_string()
}

/// Turns a value into JSON for a reply, with each of its strings redacted and shortened.
pub fn one(result: &impl Serialize, project: &Project) -> Result<Value> {
    Ok(sanitized(serde_json::to_value(result).could_not("write JSON")?, &project.redactor()))
}

/// Returns one page of a list: as many rows from `offset` on as fit in a reply, but at least one,
/// with the offset of the next row if any is left.
pub fn list(
    name: &str,
    rows: &[impl Serialize],
    offset: usize,
    project: &Project,
) -> Result<Value> {
    let mut taken = Vec::new();
    let mut bytes = 0;
    for row in rows.iter().skip(offset) {
        let row = one(row, project)?;
        bytes += row.to_string().len();
        if bytes > MAX_PART && !taken.is_empty() {
            break;
        }
        taken.push(row);
    }
    let next = Some(offset + taken.len()).filter(|&next| next < rows.len());
    Ok(json!({ name: taken, "total": rows.len(), "next_offset": next }))
}

fn sanitized(mut value: Value, redactor: &Redactor<'_>) -> Value {
    each_string(&mut value, &mut |it| *it = text::shortened(&clean(it, redactor), MAX_TEXT));
    value
}
