//! Decides whether a watcher's finding is hidden, reported or acted on. It goes by people's
//! feedback on the finding, or else by how welcome the findings of the same scanner rule have been,
//! which is that rule's reward.

use super::finding::{Action, DatedFeedback, Finding};
use super::reward::RuleScore;
use super::scan::{self, Remedy, Severity};
use super::step::{ActionKind, Assessment, Decision, Outcome, Verdict};
use crate::base::text;

/// The lowest reward at which the watcher opens a branch or queues a task for a scanner rule's
/// findings. The reward is the estimated chance, from 0 to 1, that such a finding is wanted.
const ACTION_THRESHOLD: f64 = 0.5;
/// How many branches or tasks in a row may end without a merge before the watcher stops acting on a
/// finding that keeps coming back, as a flaky test does.
const MAX_UNMERGED: usize = 3;

/// Whether the watcher should now open a branch or queue a task for a finding, or what it has
/// decided instead.
pub enum Filtered<'r> {
    /// The finding needs no new action, and this is the decision on it.
    Decided(Assessment),
    /// The finding's remedy should be tried, for the given reason.
    ActOn(&'r Remedy, String),
}

/// Decides whether the watcher hides, reports or acts on a finding, given the fix that its scanner
/// offers and how welcome its scanner rule's findings have been.
pub fn filter_finding<'r>(
    finding: &Finding,
    remedy: Option<&'r Remedy>,
    score: RuleScore,
) -> Filtered<'r> {
    let report = |reason: String| Filtered::Decided(Decision::Report.because(reason));
    // A person's feedback on this finding outweighs its rule's score.
    let last_feedback = finding.feedback.last();
    let basis = last_feedback.map_or(score.to_string(), describe_feedback);
    let (is_unwanted, is_wanted) = match last_feedback {
        Some(it) => (it.feedback.verdict == Verdict::Noise, it.feedback.verdict == Verdict::Useful),
        None => (score.reward < drop_threshold(finding), score.reward >= ACTION_THRESHOLD),
    };
    if is_unwanted && scan::is_never_dropped(&finding.details.rule) {
        return report(format!("{basis}, but a secret or a failed scanner is never dropped"));
    }
    match (finding.waiting(), why_no_more_actions(finding), remedy) {
        _ if is_unwanted && (last_feedback.is_some() || finding.waiting().is_none()) => {
            Filtered::Decided(Decision::Drop.because(basis))
        }
        _ if !finding.is_open() => report("a clone at a newer commit has closed it".into()),
        (Some(action), ..) => Filtered::Decided(under_way(&action.kind)),
        (_, Some(reason), _) => report(reason),
        (.., None) => report("it takes a person, as penta has no remedy for it".into()),
        (.., Some(remedy)) if is_wanted => Filtered::ActOn(remedy, basis),
        (.., Some(_)) => report(format!("{basis}, and acting takes {ACTION_THRESHOLD:.2}")),
    }
}

/// Returns the lowest score that a scanner rule may have for this finding of it to be shown. The
/// score estimates how welcome the rule's findings are, and a more severe finding needs a lower
/// one.
fn drop_threshold(finding: &Finding) -> f64 {
    match finding.details.severity {
        Severity::Low => 0.35,
        Severity::Medium => 0.3,
        Severity::High => 0.0,
    }
}

fn describe_feedback(DatedFeedback { feedback, .. }: &DatedFeedback) -> String {
    let verdict = match feedback.verdict {
        Verdict::Useful => "useful",
        Verdict::Noise => "noise",
    };
    format!("{} marked it as {verdict}", feedback.by)
}

fn under_way(action: &ActionKind) -> Assessment {
    match action {
        ActionKind::Branch { .. } => Decision::Act.because(format!("{action} awaits review")),
        ActionKind::Task { .. } => Decision::Queue.because(format!("{action} is under way")),
    }
}

/// Says why the watcher creates no further branch or task for a finding whose last one has ended,
/// or returns `None` if it may. A finding gets another only by closing and coming back, and never
/// after a person turned one down.
fn why_no_more_actions(finding: &Finding) -> Option<String> {
    let last = finding.actions.last()?;
    let outcome = last.outcome?;
    let ending = format!("{} {}", last.kind, outcome.describe());
    let is_unmerged = |it: &&Action| it.outcome != Some(Outcome::Merged);
    match finding.actions.iter().rev().take_while(is_unmerged).count() {
        _ if outcome == Outcome::Dropped => Some(format!("{ending}, so it gets no other")),
        _ if !finding.is_back => Some(format!("{ending}, and it is still here")),
        count @ MAX_UNMERGED.. => {
            Some(format!("it keeps coming back, and {} led nowhere", text::count(count, "action")))
        }
        _ => None,
    }
}
