//! Where there is no subreaper, a process that leaves its group is not followed.

use std::process::{Command, ExitCode};

pub fn wrap(_: &Command) -> Option<Command> {
    None
}

pub fn serve() -> Option<ExitCode> {
    None
}

pub fn kill_children(_: u32) -> bool {
    false
}
