//! Small tools that every other room uses. They know nothing about agents or git.

pub mod dry_run;
pub mod error;
pub mod files;
pub mod hash;
pub mod http;
pub mod text;

pub use error::{Context, Error, Result};
