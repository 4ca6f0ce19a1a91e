//! Finding work, and acting on it.
//!
//! A [`tick`] turns what [`scan`] sees into findings, lets the [`filter`] weigh them, and acts.
//! A finding is its [`step`]s in the journal, and nothing else.

mod act;
mod advice;
mod analyse;
mod change;
mod filter;
mod finding;
mod ledger;
mod local;
mod query;
mod report;
mod reward;
mod round;
mod run;
mod scan;
mod schedule;
mod settle;
mod step;
mod tick;
mod timer;
mod version;

pub use change::{Taken, headcount};
pub use finding::Finding;
pub use local::{Glance, glance};
pub use query::{Listed, feedback, find, findings};
pub use report::Shelf;
pub use round::{Round, Visit};
pub use run::{Turn, Watcher};
pub use step::{Deed, Verdict};
pub use tick::Tick;
pub use timer::{Scheduler, set_up};
