//! Running regression cases, to measure what skills and memory are worth.
//!
//! A [`Bench`] scores one case under one [`crate::learning::attempt::Version`] of them. Nothing here writes
//! to the journal, so an evaluation never counts towards a stage and is never mined.

mod add;
mod bench;
mod kept;
mod list;
mod report;
mod run;
mod score;

pub use add::{CaseDraft, NewCase, Source, add};
pub use bench::{Bench, Ready};
pub use kept::last;
pub use list::{grants, list};
pub use report::{CaseResult, Comparison, Report, State, Trials, Verdict};
pub use run::{Options, in_parallel, run, select};
pub use score::{Score, Trial};
