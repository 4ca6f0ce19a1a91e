//! Turning runs into skill edits, without a model.
//!
//! [`episode`] finds each error and the next attempt at the same work; [`recovery`] finds the
//! response that clears it; [`wording`] makes that a rule;
//! and [`desk`] keeps the suggestions until a person has decided.

mod decide;
mod desk;
mod episode;
mod mine;
mod recovery;

mod wording;

pub use decide::{apply, decline, reject};
pub use desk::{Filed, history, pending, show, suggestion_on};
pub use mine::{recoveries, run};
pub use wording::CAUTION;
