//! What a model gets back: redacted, bounded, and with every cut marked.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::redact::Redactor;
use crate::base::trace::each_string;
use crate::base::{Context, Error, Result, text};
use crate::knowledge::memory;
use crate::store::project::Project;

/// The bytes of a list, or of a page's text, that one reply holds.
pub const MAX_PART: usize = 8000;
/// A note comes whole, unless it was written by hand and is longer than `memory add` takes.
const MAX_TEXT: usize = memory::MAX_NOTE;
const MAX_WARNINGS: usize = 10;

pub struct Reply {
    pub failed: bool,
    pub body: Value,
}

impl Reply {
    /// Warnings go inside the body, since some hosts show a model nothing else.
    pub fn new(result: Result<Value>, warnings: Vec<Error>, redactor: &Redactor<'_>) -> Self {
        let shown = |problem: &Error| tidied(json!(problem), redactor);
        let failed = result.is_err();
        let mut body = result.unwrap_or_else(|error| json!({ "error": shown(&error) }));
        if let Some(fields) = body.as_object_mut().filter(|_| !warnings.is_empty()) {
            let (first, rest) = warnings.split_at(warnings.len().min(MAX_WARNINGS));
            fields.insert("warnings".into(), first.iter().map(shown).collect());
            fields.extend((!rest.is_empty()).then(|| ("more_warnings".into(), rest.len().into())));
        }
        Self { failed, body }
    }

    /// For when there is no project to ask for its warnings and its settings.
    pub fn failure(error: Error) -> Self {
        Self::new(Err(error), Vec::new(), &Redactor::new(&[]))
    }
}

/// A file that was written by hand has never been redacted.
pub fn clean(text: &str, redactor: &Redactor<'_>) -> String {
    redactor.text(&text::visible(text)).to_string()
}

/// A feature's result, with each of its texts clean and short.
pub fn one(result: &impl Serialize, project: &Project) -> Result<Value> {
    Ok(tidied(serde_json::to_value(result).could_not("write JSON")?, &project.redactor()))
}

/// As many rows from `offset` on as fit, but at least one, with the offset of the next if any is left.
pub fn list(
    name: &str,
    rows: &[impl Serialize],
    offset: usize,
    project: &Project,
) -> Result<Value> {
    let (mut taken, mut bytes) = (Vec::new(), 0);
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

fn tidied(mut value: Value, redactor: &Redactor<'_>) -> Value {
    each_string(&mut value, &mut |it| *it = text::opening(&clean(it, redactor), MAX_TEXT));
    value
}
