//! Gets a user started, through `penta setup`, `penta init`, `penta install` and `penta demo`.
//!
//! Start with [`init`] for the files of a new project, and [`install`] for hosts, git hooks and CI.
//! [`first_run`] does both for the [`hosts_in_use`]. [`needed`] picks the skills to write, and
//! [`sharing`] finds the files that git would keep from the team.

pub mod demo;
pub mod first_run;
pub mod hosts_in_use;
pub mod init;
pub mod install;
mod needed;
mod sharing;
