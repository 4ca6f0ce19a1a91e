//! What penta keeps, and how it changes: the journal, its cache, review branches, settings and
//! grants of trust.
//!
//! Start with [`project`], which every command opens, and then [`journal`] and [`review`].

pub mod cache;
pub mod config;
pub mod hook_log;
pub mod journal;
pub mod project;
pub mod review;
pub mod trust;
