//! Building blocks that know nothing of penta's features or settings: git, Markdown documents, the
//! types of a run, the cost of tokens, redaction, calls to language models, processes, statistics
//! and text.
//!
//! Start with [`trace`], which defines a run, and [`error`], whose error type every other folder
//! returns.

pub mod cost;
pub mod diagnostic;
pub mod document;
pub mod dry_run;
pub mod error;
pub mod files;
pub mod git;
pub mod hash;
pub mod http;
pub mod lines;
pub mod model;
pub mod per_thread;
pub mod process;
pub mod redact;
pub mod relevance;
pub mod safeguard;
pub mod scan;
pub mod stats;
pub mod text;
pub mod trace;
pub mod word_list;

pub use diagnostic::{Diagnostic, Severity};
pub use error::{Context, Error, Result};
