//! Redacts what hooks keep of a run, once the run is over and archived.
//!
//! Redaction cannot happen sooner, because the import has to see a secret in one step of a run to
//! remove that secret from the other steps.

use serde_json::Value;

use super::session::Session;
use crate::base::redact::{MARK, Redactor};
use crate::base::trace::{self, each_string};
use crate::base::{Result, files};
use crate::hosts::hook::Reported;
use crate::store::project::Project;

/// Redacts what hooks keep of a run: its task, its answer, the copy of the answer for the session's
/// later sub-agents, and its log of hook payloads. A secret in the task, the answer or the log is
/// removed from all of them.
pub fn redact(project: &Project, session: &Session, run: &mut Reported) -> Result<()> {
    let log = run.log.as_deref().map(files::read).transpose()?.flatten().unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let mut payloads: Vec<Value> = log.lines().flat_map(serde_json::from_str).collect();

    let mut redactor = project.redactor();
    [&run.task, &run.answer].into_iter().flatten().for_each(|text| redactor.learn(text));
    for payload in &mut payloads {
        each_string(payload, &mut |text| redactor.learn(text));
    }

    for text in [&mut run.task, &mut run.answer].into_iter().flatten() {
        redact_within(text, &redactor);
    }
    for payload in &mut payloads {
        each_string(payload, &mut |text| redact_within(text, &redactor));
    }
    run.id.iter().try_for_each(|id| session.redact_answer(id, &redactor))?;
    let redacted = trace::to_lines(&payloads)?;
    match &run.log {
        Some(path) if redacted != log => files::replace_private(path, redacted.as_bytes()),
        _ => Ok(()),
    }
}

/// Redacts a text in place, and leaves a text without secrets untouched. Hosts put JSON inside
/// strings, so a text that is a JSON object is redacted string by string and stays valid JSON.
fn redact_within(text: &mut String, redactor: &Redactor<'_>) {
    let redacted = redactor.text(text).into_inner();
    if !redacted.contains(MARK) {
        return;
    }
    *text = match serde_json::from_str(text) {
        Ok(mut inner @ Value::Object(_)) => {
            each_string(&mut inner, &mut |text| redact_within(text, redactor));
            inner.to_string()
        }
        _ => redacted,
    };
}
