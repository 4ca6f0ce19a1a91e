//! The oldest git that will do. It is asked for only when something has gone wrong, or by `doctor`,
//! so that no other command pays for the process.

use std::process::Command;

use crate::base::{Error, Result};

/// The first with `merge-tree --write-tree`.
const OLDEST: (u32, u32) = (2, 38);

pub(super) fn how_to_get_one() -> String {
    format!("install git {}.{} or newer and put it on the PATH", OLDEST.0, OLDEST.1)
}

/// Refuses a git that is known to be too old.
pub fn check_version() -> Result<()> {
    let said =
        Command::new("git").arg("--version").output().map(|it| it.stdout).unwrap_or_default();
    match number(&String::from_utf8_lossy(&said)) {
        Some((major, minor)) if (major, minor) < OLDEST => {
            Err(Error::new(format!("git {major}.{minor} is too old for penta"))
                .hint(how_to_get_one()))
        }
        _ => Ok(()),
    }
}

/// From `git version 2.39.5 (Apple Git-154)` or `git version 2.47.1.windows.1`.
fn number(said: &str) -> Option<(u32, u32)> {
    let mut parts = said.split_whitespace().nth(2)?.split('.').map(|part| part.parse().ok());
    parts.next()?.zip(parts.next()?)
}
