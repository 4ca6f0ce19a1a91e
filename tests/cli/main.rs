//! The real binary, on real temporary repositories. One test binary, since linking is slow.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may fail it")]

mod archive;
mod check;
mod classify;
mod claude_code;
mod cluster;
mod discovery;
#[cfg(unix)]
mod eval;
mod faults;
#[cfg(unix)]
mod format_1;
mod frameworks;
mod gates;
mod gepa;
mod health;
mod hook;
mod hosts;
mod house;
mod import;
#[cfg(target_os = "linux")]
mod independence;
mod install;
mod journal;
mod lifecycle;
mod manual;
mod mcp;
mod memory;
mod model;
mod model_server;
mod modules;
mod outside_data;
#[cfg(unix)]
mod privacy;
#[cfg(unix)]
mod pull_requests;
mod report;
mod repositories;
mod review;
mod runs;
mod sandbox;
mod setup;
mod shell;
mod sync;
#[cfg(unix)]
mod tasks;
#[cfg(target_os = "linux")]
mod terminal;
mod trace_store;
mod watch;
mod wiki;
