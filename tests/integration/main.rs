//! Tests of the real binary on real temporary repositories. They are one program, since linking is
//! slow. The folders mirror those of `src`; `layout` checks the source, and `manual` the docs.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may fail it")]

mod archive;
mod automation;
mod base;
mod cli;
mod hook;
mod hosts;
mod knowledge;
mod layout;
mod learning;
mod manual;
mod mcp;
mod overview;
mod quality;
mod setup;
mod store;
mod support;
