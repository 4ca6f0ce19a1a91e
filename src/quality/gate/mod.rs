//! The quality gates, which decide whether an agent's work is reviewed and whether it may be
//! released.
//!
//! Gate 0 is [`classify`], Gate 1 is [`plan`], and Gate 2 is the state [`machine`], which only says
//! what is to be done next. [`submit`] has the entry points, [`drive`] carries out what the machine
//! says, and [`log`] stores each [`step`] before anything follows from it.

mod checks;
mod classify;
mod content;
mod copies;
mod deliverable;
mod drive;
mod finding;
mod fingerprint;
mod holds;
mod locate;
mod log;
mod machine;
mod opening;
mod outdated;
mod plan;
mod policy;
mod prune;
mod repair;
mod reply;
mod report;
mod review;
mod role;
mod sensitive;
mod step;
mod submission;
mod submit;
mod superseded;
mod tree_stamp;
mod workspace;

pub use classify::*;
pub use deliverable::Deliverable;
pub use locate::{Located, locate};
pub use machine::MAX_ROUNDS;
pub use plan::Origin;
pub use policy::grants;
#[cfg(any(test, fuzzing))]
pub use reply::findings;
pub use report::{Awaited, Report, RoundReport, Waiting, report, status, waiting};
pub use role::{FOLDER as ROLES_FOLDER, Role, starters};
pub use step::{LookBack, Verdict};
pub use submission::Submission;
pub use submit::{decide, resume, run, run_for_author};
