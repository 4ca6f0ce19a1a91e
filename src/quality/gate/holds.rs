//! Keeps back work that another gate holds or a person has denied, in whatever form it is submitted
//! again.

use jiff::Timestamp;

use super::deliverable::Deliverable;
use super::fingerprint::{Fingerprint, Searchable};
use super::machine::Gate;
use super::step::Step;
use super::{copies, log, sensitive};
use crate::base::Result;
use crate::store::project::Project;

/// The most fingerprints (hashes of work that a gate holds for a person) in each of the two lists
/// of one `Step::Held`, so that the step's front matter stays within the size limit.
const MOST_IN_A_STEP: usize = 800;

/// The ways in which other gates hold back parts of a deliverable.
#[derive(Default)]
pub struct Holds {
    /// The id of a gate in which a person denied part of the deliverable, or has yet to approve it.
    pub withheld_by: Option<String>,
    /// Whether another gate could not review part of this deliverable, and waits for a person. If
    /// so, the deliverable may not skip review.
    pub awaits_review: bool,
}

impl Holds {
    /// Compares a deliverable with the work that other gates hold or have denied.
    pub fn on(project: &Project, deliverable: &Deliverable) -> Result<Self> {
        let content = deliverable.hash();
        let mut holds = Self::default();
        let unreleased = log::unreleased(project)?;
        let unreleased: Vec<_> = unreleased.iter().filter(|gate| gate.held.is_some()).collect();
        if unreleased.is_empty() {
            return Ok(holds);
        }
        let work = Searchable::of(deliverable);
        let mut all_gates = None;
        for gate in unreleased {
            let mut matching = kept_back(project, gate);
            matching.retain(|fingerprint| work.has(fingerprint));
            if matching.is_empty() && !gate.has_content(&content) {
                continue;
            }
            if !gate.is_withheld() {
                holds.awaits_review |= gate.closed.is_none() && gate.decision.is_none();
                continue;
            }
            if all_gates.is_none() {
                all_gates = Some(log::all(project)?);
            }
            // A person's later approval overrules the hold, for the work that it was given to.
            let since = gate.decided.or(gate.held);
            let approvals = all_gates.iter().flatten().filter(|it| is_approved_after(it, since));
            let mut is_approved_whole = false;
            for approved in approvals {
                is_approved_whole |= approved.content() == content;
                matching.retain(|fingerprint| !approved.fingerprints.contains(fingerprint));
            }
            if !is_approved_whole && (!matching.is_empty() || gate.has_content(&content)) {
                holds.withheld_by = Some(gate.id.clone());
                break;
            }
        }
        Ok(holds)
    }
}

/// Returns the journal steps which record that a gate waits for a person. They carry the
/// fingerprints by which later gates recognise the same work.
pub fn steps(project: &Project, gate: &Gate, search: &sensitive::Search) -> Vec<Step> {
    let mut all = Vec::new();
    let mut sensitive = Vec::new();
    let mut contents = vec![gate.content(), &gate.opening.content];
    contents.dedup();
    // What an author has since replaced is not what the person decides on.
    contents.truncate(if gate.is_repaired_by_model() { 2 } else { 1 });
    for work in contents.iter().filter_map(|content| copies::load(project, gate, content).ok()) {
        all.extend(Fingerprint::all(&work));
        let is_declared = gate.opening.sensitive.iter().any(|it| it == sensitive::DECLARED);
        if is_declared || !search.in_task(&work.task, gate.opening.classification.class).is_empty()
        {
            sensitive.extend(Fingerprint::all(&work));
        } else {
            let parts = work.parts.iter().filter(|part| !search.in_part(part).is_empty());
            sensitive.extend(parts.flat_map(|part| Fingerprint::of_part(&work, part)));
        }
    }
    let mut all = all.chunks(MOST_IN_A_STEP);
    let mut sensitive = sensitive.chunks(MOST_IN_A_STEP);
    let count = all.len().max(1);
    let next_step = || Step::Held {
        fingerprints: all.next().unwrap_or_default().into(),
        sensitive: sensitive.next().unwrap_or_default().into(),
    };
    std::iter::repeat_with(next_step).take(count).collect()
}

/// Returns the fingerprints of the work that a gate keeps back. A denial covers all the work. A
/// gate that awaits approval keeps back only what needs approval, so that a harmless file is not
/// held just because it was submitted alongside.
fn kept_back(project: &Project, gate: &Gate) -> Vec<Fingerprint> {
    if gate.fingerprints.is_empty() {
        copies::current(project, gate).map(|copy| Fingerprint::all(&copy)).unwrap_or_default()
    } else if gate.decision.is_none() && gate.is_withheld() {
        gate.sensitive_fingerprints.clone()
    } else {
        gate.fingerprints.clone()
    }
}

fn is_approved_after(gate: &Gate, time: Option<Timestamp>) -> bool {
    gate.is_approved() && gate.decided > time
}
