//! Keeps the archive of runs: imports runs from any host, and queries, shares and prunes them.
//!
//! Start with [`import`](mod@import), which takes runs in any of the [`formats`] from [`reading`],
//! has [`prepare`] redact them, and writes them through a [`batch`]. It passes over files that are
//! [`unchanged`]. [`discover`](mod@discover) finds hosts' own history, and [`reported`] archives
//! what hooks have seen. [`query`] reads the archive, and [`sync`](mod@sync) shares it.

mod batch;
mod discover;
mod export;
mod forget;
mod formats;
mod identity;
mod import;
mod import_report;
mod in_full;
mod latest;
mod leftovers;
mod mark;
mod outgoing;
mod prepare;
mod query;
mod quoting_files;
mod reading;
mod recent;
mod repeats;
mod reported;
mod rereading;
mod retention;
mod search;
mod sync;
mod trace_store;
mod unchanged;

pub use discover::{Discovered, discover, find_history};
pub use export::{ExportFormat, Exported, export};
pub use forget::{Forgotten, forget};
pub use identity::{agent_for, identify};
pub use import::{import, import_runs};
pub use import_report::{Imported, Skipped};
pub use in_full::{count_without_trace, read_each};
pub use latest::{answer, latest};
pub use leftovers::pages_folder;
pub use mark::{Marked, mark, mark_by_machine, unverified};
pub use outgoing::Outgoing;
pub use query::{Row, Shown, Stats, cost_of, list, show, stats};
pub use quoting_files::Quoting;
pub use reading::{Item, Listed, Options, Progress, list_sources, read_all};
pub use recent::when_archived;
pub use repeats::{LISTED_ERRORS, RECENT_RUNS, Repeat, RepeatedError, all_repeated_errors};
pub use reported::{archive, read_runs, run_so_far};
pub use retention::prune;
pub use search::{Query, search};
pub use sync::{
    Direction, SharedPlace, Synced, Unsynced, is_unsynced_since, ready_tasks_to_share,
    shared_secrets, shared_through, sync, unsynced,
};

#[cfg(any(test, fuzzing))]
pub use formats::Formats;
