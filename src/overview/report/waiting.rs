//! Prepares the list of what waits for a person for the review desk, adding what a reviewer needs to
//! decide on a review branch or a held gate.

use serde::Serialize;

use super::audience::Audience;
use super::section::{Bounded, sanitized};
use crate::automation::waiting::{Item, Kind};
use crate::learning::cluster;
use crate::quality::gate::{self, Located};
use crate::store::project::Project;
use crate::store::review;

/// One thing that waits for a person, as the review desk shows it.
#[derive(Serialize)]
pub struct Waiting {
    #[serde(flatten)]
    item: Item,
    /// The message and diff of a review branch. Other kinds of item have none.
    change: Option<Change>,
    /// The findings and sensitive operations of a gate that waits for a person, each with its place
    /// in the deliverable.
    found: Vec<Located>,
}

#[derive(Serialize)]
struct Change {
    message: String,
    diff: String,
}

/// Prepares as many of the things that wait for a person as fit in a section of the review desk.
pub fn section(project: &Project, items: Vec<Item>, audience: Audience) -> Bounded<Waiting> {
    Bounded::of(items).map(|item| Waiting {
        change: change_of(project, &item),
        found: found_by(project, &item, audience),
        item,
    })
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

/// Lists the findings and sensitive operations of a gate that waits for a person. A deliverable
/// must stay on this machine, so its lines are quoted only on a page written with `--private`.
fn found_by(project: &Project, item: &Item, audience: Audience) -> Vec<Located> {
    if item.kind != Kind::Gate {
        return Vec::new();
    }
    let mut found = project.or_warn(gate::locate(project, &item.id)).unwrap_or_default();
    for place in found.iter_mut().flat_map(|it| &mut it.place) {
        place.text.take_if(|_| !audience.is_private());
    }
    found
}
