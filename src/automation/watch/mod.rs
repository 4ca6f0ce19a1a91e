//! The watcher finds work in a repository, and acts on it.
//!
//! A [`tick`] turns what [`scan`] sees into findings. The [`filter`] decides on each by its rule's
//! [`reward`], [`act`] opens a branch or queues a task, and [`settle`] later records how that
//! ended. A finding is stored only as its [`step`]s in the journal.

mod act;
mod advice;
mod analyse;
mod change;
mod filter;
mod finding;
mod local;
mod log;
mod query;
mod report;
mod repositories;
mod reward;
mod run;
mod scan;
mod schedule;
mod settle;
mod step;
mod tick;
mod timer;
mod unattended;
mod version;
mod visit;

pub use change::{FindingAction, count_open};
pub use finding::Finding;
pub use local::{LastTick, last_tick};
pub use query::{ListedFinding, feedback, find, findings};
pub use report::ReportFolder;
pub use repositories::WatchedRepos;
pub use run::{Turn, Watcher};
pub use step::{ActionKind, Verdict};
pub use tick::Tick;
pub use timer::{Scheduler, set_up};
pub use unattended::unattended_findings;
pub use visit::RepoOutcome;
