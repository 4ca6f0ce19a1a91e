//! Decides whether a finding is dropped, reported or acted on, from its rule's reward and from
//! people's feedback.

use super::finding::{Action, DatedFeedback, Finding};
use super::reward::RuleScore;
use super::scan::{self, Remedy, Severity};
use super::step::{ActionKind, Assessment, Decision, Outcome, Verdict};
use crate::base::text;

/// The reward that a rule needs for the watcher to act on its findings.
const ACTION_THRESHOLD: f64 = 0.5;
/// How many actions in a row may end without a merge before the watcher stops acting on a finding
/// that keeps coming back, as a flaky test does.
const MAX_UNMERGED: usize = 3;

/// The reward filter's answer for one finding.
pub enum Filtered<'r> {
    /// The finding needs no new action, and this is the decision on it.
    Decided(Assessment),
    /// The finding's remedy should be tried, for the given reason.
    ActOn(&'r Remedy, String),
}

/// Decides what to do about a finding, given its remedy and its rule's score.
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

/// Returns the reward below which a finding of this severity is not even reported.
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

/// Says why a finding whose last action has ended gets no further action. A finding gets another
/// only by closing and coming back, and never after a person turned an action down.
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
