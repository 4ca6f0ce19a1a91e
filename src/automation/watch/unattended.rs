//! Picks the findings that belong on the list of what needs a person.

use jiff::Timestamp;

use super::finding::Finding;
use super::query;
use super::scan::is_never_dropped;
use super::step::{ActionKind, Outcome};
use crate::automation::waiting;
use crate::base::Result;
use crate::store::project::Project;

/// The scanner rules whose findings are left off the list of what waits for a person, because that
/// list reads the same gates, branches, suggestions and promotions directly. The findings would
/// repeat those items, and would stay until the next tick after a person has dealt with them.
const ALREADY_LISTED: [&str; 6] = [
    "errors/bad-rule",
    "reviews/approval",
    "reviews/conflict",
    "reviews/suggestion",
    "reviews/waiting",
    "stages/promotion",
];
/// The scanner rules whose findings have a suggestion's id as their subject.
const ABOUT_A_SUGGESTION: [&str; 2] = ["errors/habit", "errors/lesson"];

/// Lists the watcher's open findings that no review branch or task is dealing with, the most severe
/// first. A finding is left out if the watcher hides it, or if a person has turned down its fix.
pub fn unattended_findings(project: &Project, now: Timestamp) -> Result<Vec<waiting::Finding>> {
    let findings = query::findings(project, now)?.into_iter().map(|listed| listed.finding);
    Ok(findings.filter(needs_a_person).map(for_waiting_list).collect())
}

fn needs_a_person(finding: &Finding) -> bool {
    let last_outcome = finding.actions.last().and_then(|action| action.outcome);
    finding.is_shown()
        && finding.waiting().is_none()
        && last_outcome != Some(Outcome::Dropped)
        && !ALREADY_LISTED.contains(&finding.details.rule.as_str())
}

fn for_waiting_list(finding: Finding) -> waiting::Finding {
    let task = match finding.actions.last().map(|action| &action.kind) {
        Some(ActionKind::Task { task }) => Some(task.clone()),
        _ => None,
    };
    let seen = finding.details;
    waiting::Finding {
        id: finding.id,
        title: seen.title,
        severity: seen.severity,
        opened: finding.opened,
        can_be_dismissed: !is_never_dropped(&seen.rule),
        suggestion: ABOUT_A_SUGGESTION.contains(&seen.rule.as_str()).then_some(seen.subject),
        task,
    }
}
