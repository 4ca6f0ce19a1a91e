//! Checks that the installed git is new enough. The check runs only after git has failed, and in
//! `penta doctor`, so that other commands do not pay for the extra process.

use std::process::Command;

use crate::base::{Error, Result};

/// The oldest version of git that penta supports, which is the first with `merge-tree
/// --write-tree`.
const OLDEST: (u32, u32) = (2, 38);

pub(super) fn install_hint() -> String {
    let (major, minor) = OLDEST;
    format!("install git {major}.{minor} or newer and put it on the PATH")
}

/// Returns an error if the installed git reports a version that is too old for penta.
pub fn check_version() -> Result<()> {
    let output =
        Command::new("git").arg("--version").output().map(|it| it.stdout).unwrap_or_default();
    match parse_version(&String::from_utf8_lossy(&output)) {
        Some((major, minor)) if (major, minor) < OLDEST => {
            Err(Error::new(format!("git {major}.{minor} is too old for penta"))
                .hint(install_hint()))
        }
        _ => Ok(()),
    }
}

/// Parses the major and minor version from output such as `git version 2.39.5 (Apple Git-154)` or
/// `git version 2.47.1.windows.1`.
fn parse_version(output: &str) -> Option<(u32, u32)> {
    let mut parts = output.split_whitespace().nth(2)?.split('.').map(|part| part.parse().ok());
    parts.next()?.zip(parts.next()?)
}
