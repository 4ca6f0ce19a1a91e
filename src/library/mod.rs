//! The archive of runs: bringing them in from any host, and looking at them.

mod batch;
mod discover;
mod formats;
mod identity;
mod import;
mod input;
mod query;

pub use discover::{Discovered, Searched, discover};
pub use import::{Imported, Options, Progress, import};
pub use query::{Row, Shown, list, show, stats};
