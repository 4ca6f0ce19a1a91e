//! Penta Harness makes a team's AI agents learn from their own history, inside a git repository.
//!
//! The interface is the `penta` command line and its `--json` output; this library only starts it.
//! Each folder below imports only from those that are listed after it. `docs/architecture.md`
//! follows one run through them.

// Arguments in, and text or JSON out.
mod cli;

// The MCP server.
mod mcp;

// What is there, and what needs a person.
mod overview;

// Work that happens without a person.
mod automation;

// `init`, `demo` and `install`.
mod setup;

// What happens on a host's event.
mod hook;

// Checks and gates.
mod quality;

// Lessons, impact, stages, context, evaluations and evolution.
mod learning;

// Notes, pages, skills, cases and templates, and search over them.
mod knowledge;

// Import, outcomes, queries, sync and retention.
mod archive;

// What is kept, and how it changes.
mod store;

// What penta knows about each host.
mod hosts;

// Building blocks that know nothing of penta's features.
mod base;

#[cfg(test)]
#[path = "../fuzz/targets/mod.rs"]
mod fuzz;
#[cfg(fuzzing)]
#[path = "../fuzz/targets/mod.rs"]
pub mod fuzz;

// Leaving it out spares the fuzzer's build most of the program.
#[cfg(not(fuzzing))]
pub use cli::main;
