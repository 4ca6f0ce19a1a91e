//! Prepares the list of what waits for a person for the review desk, adding each review branch's
//! message and diff.

use serde::Serialize;

use super::section::{Bounded, sanitized};
use crate::automation::waiting::{Item, Kind};
use crate::learning::cluster;
use crate::store::project::Project;
use crate::store::review;

/// One thing that waits for a person, as the review desk shows it.
#[derive(Serialize)]
pub struct Waiting {
    #[serde(flatten)]
    item: Item,
    /// The message and diff of a review branch. Other kinds of item have none.
    change: Option<Change>,
}

#[derive(Serialize)]
struct Change {
    message: String,
    diff: String,
}

/// Prepares as many of the things that wait for a person as fit in a section of the review desk.
pub fn section(project: &Project, items: Vec<Item>) -> Bounded<Waiting> {
    Bounded::of(items).map(|item| Waiting { change: change_of(project, &item), item })
}

fn change_of(project: &Project, item: &Item) -> Option<Change> {
    if item.kind != Kind::Review {
        return None;
    }
    let details = project.or_warn(review::show(project, &item.id, cluster::refuse_unearned))?;
    Some(Change {
        message: sanitized(project, &details.message),
        diff: sanitized(project, &details.diff),
    })
}
