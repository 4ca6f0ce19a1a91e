//! Adds each review branch's message and diff to the waiting list, so that the page can show them.

use serde::Serialize;

use super::section::{Bounded, sanitized};
use crate::automation::waiting::{Item, Kind};
use crate::store::project::Project;
use crate::store::review;

/// An item of the waiting list as the review desk shows it.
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

/// Prepares as many items of the waiting list as fit in a section of the page.
pub fn section(project: &Project, items: Vec<Item>) -> Bounded<Waiting> {
    Bounded::of(items).map(|item| Waiting { change: change_of(project, &item), item })
}

fn change_of(project: &Project, item: &Item) -> Option<Change> {
    if item.kind != Kind::Review {
        return None;
    }
    let details = project.or_warn(review::show(project, &item.id))?;
    Some(Change {
        message: sanitized(project, &details.message),
        diff: sanitized(project, &details.diff),
    })
}
