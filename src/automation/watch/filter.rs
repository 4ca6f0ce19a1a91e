//! The reward filter: what a finding deserves, and why.

use super::finding::{Action, Finding, Given};
use super::reward::Standing;
use super::scan::{self, Remedy, Severity};
use super::step::{Decision, Deed, Outcome, Ruling, Verdict};
use crate::base::text;

/// The reward that a rule needs for its findings to be acted on.
const ACTION_BAR: f64 = 0.5;
/// A finding that keeps coming back, as a flaky test does, gets only so many actions in a row
/// that lead to no merge.
const MAX_FRUITLESS: usize = 3;

pub enum Weighed<'r> {
    /// There is nothing to start.
    Ruled(Ruling),
    /// The remedy deserves to be tried, on these grounds.
    Worthy(&'r Remedy, String),
}

pub fn weigh<'r>(finding: &Finding, remedy: Option<&'r Remedy>, standing: Standing) -> Weighed<'r> {
    let report = |reason: String| Weighed::Ruled(Decision::Report.because(reason));
    // What a person said of this very finding outweighs what its rule has earned.
    let word = finding.feedback.last();
    let grounds = word.map_or(standing.to_string(), said);
    let (is_unwanted, is_wanted) = match word {
        Some(it) => (it.feedback.verdict == Verdict::Noise, it.feedback.verdict == Verdict::Useful),
        None => (standing.reward < drop_bar(finding), standing.reward >= ACTION_BAR),
    };
    if is_unwanted && scan::is_never_dropped(&finding.sighting.rule) {
        return report(format!("{grounds}, but a secret or a failed scanner is never dropped"));
    }
    match (finding.waiting(), spent(finding), remedy) {
        _ if is_unwanted && (word.is_some() || finding.waiting().is_none()) => {
            Weighed::Ruled(Decision::Drop.because(grounds))
        }
        _ if !finding.is_open() => report("a clone at a newer commit has closed it".into()),
        (Some(action), ..) => Weighed::Ruled(under_way(&action.deed)),
        (_, Some(reason), _) => report(reason),
        (.., None) => report("it takes a person, as penta has no remedy for it".into()),
        (.., Some(remedy)) if is_wanted => Weighed::Worthy(remedy, grounds),
        (.., Some(_)) => report(format!("{grounds}, and acting takes {ACTION_BAR:.2}")),
    }
}

/// The reward below which a finding is not even reported.
fn drop_bar(finding: &Finding) -> f64 {
    match finding.sighting.severity {
        Severity::Low => 0.35,
        Severity::Medium => 0.3,
        Severity::High => 0.0,
    }
}

fn said(Given { feedback, .. }: &Given) -> String {
    let verdict = match feedback.verdict {
        Verdict::Useful => "useful",
        Verdict::Noise => "noise",
    };
    format!("{} marked it as {verdict}", feedback.by)
}

fn under_way(deed: &Deed) -> Ruling {
    match deed {
        Deed::Branch { .. } => Decision::Act.because(format!("{deed} awaits review")),
        Deed::Task { .. } => Decision::Queue.because(format!("{deed} is under way")),
    }
}

/// Why it gets no further action. Only going away and coming back earns one, and not after a no.
fn spent(finding: &Finding) -> Option<String> {
    let Action { deed, outcome, .. } = finding.actions.last()?;
    let ending = format!("{deed} {}", (*outcome)?.told());
    let is_fruitless = |it: &&Action| it.outcome != Some(Outcome::Merged);
    match finding.actions.iter().rev().take_while(is_fruitless).count() {
        _ if *outcome == Some(Outcome::Dropped) => Some(format!("{ending}, so it gets no other")),
        _ if !finding.is_back => Some(format!("{ending}, and it is still here")),
        count @ MAX_FRUITLESS.. => {
            Some(format!("it keeps coming back, and {} led nowhere", text::count(count, "action")))
        }
        _ => None,
    }
}
