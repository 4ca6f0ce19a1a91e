//! Penta Harness gives AI sub-agents a career inside a git repository.
//!
//! The interface is the `penta` command line and its `--json` output; this library only starts it.
//! `docs/architecture.md` is the map of the modules below, which are listed from the top floor down.

// Doors
mod cli;
mod health;
mod hook;
mod mcp;
mod report;
mod setup;

// Work
mod attempt;
mod eval;
mod evolve;
mod task;
mod watch;

// Features
mod check;
mod cluster;
mod context;
mod gate;
mod gepa;
mod install;
mod publish;
mod search;

// Knowledge
mod case;
mod library;
mod memory;
mod skill;
mod template;
mod wiki;

// Store
mod cache;
mod config;
mod journal;
mod project;
mod pulse;
mod review;
mod trust;

// Ground
mod document;
mod git;
mod kernel;
mod kit;
mod model;
mod process;
mod redact;
mod relevance;
mod safeguard;
mod stats;
mod trace;

#[cfg(test)]
#[path = "../fuzz/targets/mod.rs"]
mod fuzz;
#[cfg(fuzzing)]
#[path = "../fuzz/targets/mod.rs"]
pub mod fuzz;

// Leaving it out spares the fuzzer's build most of the program.
#[cfg(not(fuzzing))]
pub use cli::main;
