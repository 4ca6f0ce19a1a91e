//! The archive of runs: bringing them in from any host, and looking at them.

mod batch;
mod formats;
mod import;
mod input;
mod query;

pub use import::{Imported, Options, Progress, import};
pub use query::{Row, Shown, list, show, stats};
