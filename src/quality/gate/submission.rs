//! What a gate is asked, and what makes two submissions the same gate.

use super::deliverable::Deliverable;
use super::plan::Origin;
use super::role::Role;
use crate::base::trace::RunId;
use crate::store::config::{self, GateMode};

#[derive(Default)]
pub struct Submission {
    pub deliverable: Deliverable,
    pub origin: Origin,
    pub asks_for_async: bool,
    pub is_sensitive: bool,
    /// The verdict is to be on what was submitted, and on no copy.
    pub forbids_repair: bool,
    pub run: Option<RunId>,
}

/// Describes what tells one gate from another on the same deliverable. `mode` is the default branch's.
///
/// Stored gates are found by a hash of this text, so its spelling is part of the format. It is
/// written out so that neither a new setting nor a renamed type changes it.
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
    let (mode, settings) = (of_mode(mode), of_settings(settings));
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
        optional(settings.patience().map(|it| it.as_secs().to_string())),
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

/// As a Rust literal.
fn quoted(text: &str) -> String {
    format!("{text:?}")
}

fn optional(text: Option<String>) -> String {
    text.map_or("None".into(), |text| format!("Some({text})"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}
