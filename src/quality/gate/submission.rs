//! Defines a submission to the gates, and what makes two submissions share one gate.

use super::deliverable::Deliverable;
use super::plan::Origin;
use super::role::Role;
use crate::base::trace::RunId;
use crate::store::config::{self, GateMode};

/// A deliverable with the options that it is submitted to the gates with.
#[derive(Default)]
pub struct Submission {
    pub deliverable: Deliverable,
    pub origin: Origin,
    pub asks_for_async: bool,
    /// Whether the submitter declares that the work needs a person's approval.
    pub is_sensitive: bool,
    /// Whether the verdict must be on the work as it was submitted, so that no solver may repair a
    /// copy.
    pub forbids_repair: bool,
    pub run: Option<RunId>,
    /// The commands that the user typed for this submission, and that the work has to pass.
    pub checks: Vec<String>,
}

/// Returns a text that distinguishes gates on the same deliverable by their options, roles and
/// settings. `mode` is the gate mode on the default branch.
///
/// Stored gates are found by a hash of this text, so its spelling is part of the format. It is
/// written out by hand so that neither a new setting nor a renamed type changes it.
pub fn circumstances(
    submission: &Submission,
    roles: &[&Role],
    mode: GateMode,
    settings: &config::Gate,
) -> String {
    let Submission { origin, asks_for_async, is_sensitive, forbids_repair, run, .. } = submission;
    let origin = match origin {
        Origin::Person => "Person",
        Origin::Unattended => "Unattended",
        Origin::Task => "Task",
        Origin::Platform => "Platform",
    };
    let run = optional(run.as_ref().map(|run| format!("RunId({})", quoted(run.as_str()))));
    let roles = list(roles.iter().map(|role| {
        let command = optional(role.command.as_ref().map(|it| quoted(&it.to_string())));
        format!("({}, {}, {command})", quoted(&role.name), quoted(&role.brief))
    }));
    let mode = of_mode(mode);
    let settings = of_settings(settings);
    format!(
        "{origin} {asks_for_async} {is_sensitive} {forbids_repair} {run} {roles} {mode} {settings}"
    )
}

fn of_settings(settings: &config::Gate) -> String {
    let patterns = settings.sensitive.iter().map(|it| format!("Regex({})", quoted(it.as_str())));
    format!(
        "Gate {{ hooks: {}, mode: {}, timeout_seconds: {}, approval_seconds: {}, \
         review_unattended: {}, sample: {:?}, sensitive: {} }}",
        settings.hooks,
        of_mode(settings.mode),
        settings.timeout().as_secs(),
        optional(settings.approval_timeout().map(|it| it.as_secs().to_string())),
        settings.review_unattended,
        settings.sample,
        list(patterns),
    )
}

fn of_mode(mode: GateMode) -> &'static str {
    match mode {
        GateMode::Sync => "Sync",
        GateMode::Async => "Async",
    }
}

/// Quotes and escapes a text as a Rust string literal.
fn quoted(text: &str) -> String {
    format!("{text:?}")
}

fn optional(text: Option<String>) -> String {
    text.map_or("None".into(), |text| format!("Some({text})"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}
