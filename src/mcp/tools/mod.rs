//! The tools. What a person has to decide is left out on purpose: none accepts a review, applies a
//! suggestion, approves a gate or changes a stage.

mod agents;
mod notes;
mod record;
mod search;
mod suggestions;
mod tasks;
mod wiki;

use jiff::Timestamp;

use super::tool::Entry;
use crate::base::trace::lenient::parse_expiry;
use crate::base::{Error, Result};

pub const ALL: [Entry; 18] = [
    Entry::of::<agents::Context>(),
    Entry::of::<agents::Route>(),
    Entry::of::<search::Search>(),
    Entry::of::<notes::Add>(),
    Entry::of::<notes::Show>(),
    Entry::of::<notes::Forget>(),
    Entry::of::<wiki::List>(),
    Entry::of::<wiki::Show>(),
    Entry::of::<record::Record>(),
    Entry::of::<suggestions::Pending>(),
    Entry::of::<tasks::Add>(),
    Entry::of::<tasks::List>(),
    Entry::of::<tasks::Show>(),
    Entry::of::<tasks::Templates>(),
    Entry::of::<tasks::Set>(),
    Entry::of::<tasks::Cancel>(),
    Entry::of::<tasks::Retry>(),
    Entry::of::<tasks::Work>(),
];

/// An argument that is a date, or a span from now.
fn time_in(argument: &str, given: Option<String>) -> Result<Option<Timestamp>> {
    let refusal = |cause| Error::new(cause).hint(format!("correct `{argument}`, or leave it out"));
    given.as_deref().map(parse_expiry).transpose().map_err(refusal)
}
