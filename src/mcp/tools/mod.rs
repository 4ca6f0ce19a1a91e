//! The tools. What a person has to decide is left out on purpose: none accepts a review, applies a
//! suggestion or changes a stage.

mod agents;
mod notes;
mod record;
mod search;
mod suggestions;
mod wiki;

use super::tool::Entry;

pub const ALL: [Entry; 10] = [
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
];
