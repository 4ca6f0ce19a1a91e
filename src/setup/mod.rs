//! Gets a user started, through `penta init`, `penta demo` and `penta install`.
//!
//! Start with [`init`] for the files of a new project, and [`install`] for hosts, git hooks and CI.

pub mod demo;
pub mod init;
pub mod install;
