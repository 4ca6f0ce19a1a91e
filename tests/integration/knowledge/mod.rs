//! Tests memory and the wiki.

pub mod memory;
mod wiki;
