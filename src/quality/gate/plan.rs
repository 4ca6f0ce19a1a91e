//! Gate 1, which decides whether a deliverable is reviewed before it is released.

use super::deliverable::Deliverable;
use super::step::{LookBack, Plan};
use super::{Class, Classification};

/// Who set the task that a deliverable was made for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Origin {
    #[default]
    Person,
    /// A schedule or a script, with nobody waiting for the result
    Unattended,
    /// penta's task queue, whose deliverables are never skipped as unattended
    Task,
    /// penta itself, as when a host serves as its model
    Platform,
}

/// What decides whether a deliverable is reviewed before its release, besides the deliverable
/// itself and the class of its task.
pub struct PlanInputs {
    pub origin: Origin,
    pub reviews_unattended: bool,
    /// Whether the submission asks to be released at once and reviewed afterwards.
    pub asks_for_async: bool,
    /// Whether the project's settings make every gate asynchronous.
    pub is_always_async: bool,
    /// Whether the submission is in the sample of work that is exempt from review, but is reviewed
    /// after its release as a spot check.
    pub is_sampled: bool,
    /// Whether another gate could not review the same work, and holds it for a person.
    pub awaits_review: bool,
}

/// Decides whether a deliverable is reviewed now, reviewed after its release, or not reviewed.
pub fn plan(deliverable: &Deliverable, classified: &Classification, inputs: &PlanInputs) -> Plan {
    let skip = |reason: String, look_back| Plan::Skip { reason, look_back };
    let sample = inputs.is_sampled.then_some(LookBack::Sample);
    // Gate 0 saw only the task.
    let is_generated = classified.class == Class::Generate || deliverable.is_artefact();
    match inputs.origin {
        _ if deliverable.is_empty() => Plan::Review,
        Origin::Platform => skip("it is a subtask of penta's own".into(), None),
        _ if inputs.awaits_review => Plan::Review,
        Origin::Unattended if !inputs.reviews_unattended => {
            skip("it is unattended (`gate.review_unattended` is off)".into(), sample)
        }
        _ if inputs.is_always_async || (inputs.asks_for_async && !is_generated) => skip(
            "it is asynchronous, so it is reviewed only after its release".into(),
            Some(LookBack::Asynchronous),
        ),
        _ if !is_generated => {
            skip(format!("the task is {}, and made no artefact", classified.class), sample)
        }
        _ if deliverable.is_trivial() => {
            skip("it has under 200 characters and no code".into(), None)
        }
        _ => Plan::Review,
    }
}
