//! Runs regression cases, to measure what skills and memory are worth.
//!
//! A trial is one run of one case. `run` plans the trials, and a [`Scorer`] runs each under one
//! [`crate::learning::attempt::Version`] of the skills and memory. `score` reads a trial's score,
//! `report` sums the trials up, and `last_result` saves them. `add` and `list` manage the cases.
//!
//! Nothing here writes to the journal, so an evaluation never counts towards a stage and is never
//! mined.

mod add;
mod last_result;
mod list;
mod report;
mod run;
mod score;
mod scorer;

pub use add::{CaseDraft, NewCase, Source, add};
pub use last_result::last;
pub use list::{grants, list};
pub use report::{CaseResult, Comparison, Report, State, Trials, Verdict};
pub use run::{Options, in_parallel, run, select};
pub use score::{Score, Trial};
pub use scorer::{PreparedCase, Scorer};
