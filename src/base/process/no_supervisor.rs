//! Stands in for the supervisor on systems that have no subreapers. On those systems, a process
//! that leaves its process group is not killed.

use std::process::{Command, ExitCode};

pub fn wrap(_: &Command) -> Option<Command> {
    None
}

pub fn serve_as_supervisor() -> Option<ExitCode> {
    None
}

pub fn kill_children(_: u32) -> bool {
    false
}
