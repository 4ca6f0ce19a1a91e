//! Gate 1: whether a deliverable is reviewed.

use super::deliverable::Deliverable;
use super::step::{LookBack, Plan};
use super::{Class, Classification};

/// Who set the task.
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

pub struct Circumstances {
    pub origin: Origin,
    pub reviews_unattended: bool,
    /// The task asks only to be looked back on, or the project has settled that for all.
    pub asks_for_async: bool,
    pub is_always_async: bool,
    /// It is among the exemptions that are reviewed all the same.
    pub is_sampled: bool,
    /// Another gate holds it because it could not be reviewed.
    pub awaits_review: bool,
}

pub fn plan(deliverable: &Deliverable, classified: &Classification, how: &Circumstances) -> Plan {
    let skip = |reason: String, look_back| Plan::Skip { reason, look_back };
    let sample = how.is_sampled.then_some(LookBack::Sample);
    // Gate 0 saw only the task.
    let is_generated = classified.class == Class::Generate || deliverable.is_artefact();
    match how.origin {
        _ if deliverable.is_empty() => Plan::Review,
        Origin::Platform => skip("it is a subtask of penta's own".into(), None),
        _ if how.awaits_review => Plan::Review,
        Origin::Unattended if !how.reviews_unattended => {
            skip("it is unattended (`gate.review_unattended` is off)".into(), sample)
        }
        _ if how.is_always_async || (how.asks_for_async && !is_generated) => skip(
            "it is asynchronous, so it is only looked back on".into(),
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
