//! Runs PrimeAgent as a kernel, with a temporary copy of the user's PrimeAgent folder.
//!
//! A refinement is a note that PrimeAgent keeps for its later sessions. It takes effect at once,
//! and the agent's Python can write one with no event at all. So nothing is intercepted: PrimeAgent
//! writes to the copy, whose [`harness_state`] is read afterwards and thrown away.
//!
//! The copy has links to the user's settings, logins and extensions, and an agent can still write
//! through those. A renewed login is written through its link too, but not under the lock that the
//! user's other sessions take.

mod harness_state;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::USER_FOLDER;
use crate::base::process::CommandLine;
use crate::base::{Context, Error, Result, files};
use crate::hosts::common::kernel::contract::{Assignment, Refinement, Work};
use crate::hosts::pi::kernel::{ARTIFACTS, SESSIONS, files_below, is_session, run_with_folder};
use harness_state::Harness;

/// The prefixes of the names in the user's PrimeAgent folder that are not linked into a kernel's
/// temporary copy of it: what earlier sessions left behind, and what the user's daemon works on.
const NOT_LINKED: [&str; 7] =
    [SESSIONS, ARTIFACTS, "harness", "session-leases", "rlm-ledger", "daemon-", "cron-jobs"];

/// Runs PrimeAgent on an assignment, and collects its work and the notes that it wanted to keep for
/// later runs.
pub fn run(command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
    let home = TemporaryHome::create(assignment.scratch)?;
    // The run gets a daemon of its own, since the user's daemon would do the work out of penta's
    // reach and outlive the run.
    let socket = assignment.scratch.join("daemon.sock");
    let command = command.with(&["--daemon-socket", &socket.to_string_lossy()]);
    let env = [(USER_FOLDER.variable, &*home.folder.to_string_lossy())];
    let mut work = run_with_folder(&command, assignment, &home.folder, &env)?;
    work.refinements = home.refinements(&mut work.warnings);
    Ok(work)
}

/// The folder that serves as PrimeAgent's own folder for one run.
struct TemporaryHome {
    folder: PathBuf,
    /// The notes in the user's own PrimeAgent folder, with which the run starts.
    before: Harness,
}

impl TemporaryHome {
    /// Creates a temporary PrimeAgent folder with symlinks to the user's settings, logins and
    /// extensions. They are linked and not copied, so that a token which the run renews is not
    /// lost.
    fn create(scratch: &Path) -> Result<Self> {
        let folder = scratch.join("agent");
        fs::create_dir(&folder).could_not("make a temporary folder")?;
        let mut home = Self { folder, before: Harness::default() };
        let Some(users) = users_folder() else { return Ok(home) };
        let action = format!("link {} into the kernel's temporary folder", users.display());
        let entries = files::absent_as_none(fs::read_dir(&users)).could_not(&action)?;
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name();
            let path = entry.path();
            let is_state = NOT_LINKED.iter().any(|it| name.to_string_lossy().starts_with(it));
            if !is_state && !is_session(&path) && path.extension().is_none_or(|it| it != "lock") {
                link(&path, &home.folder.join(name)).could_not(&action)?;
            }
        }
        if let Some(state) = files::read(&users.join(harness_state::PATH))? {
            files::replace_private(&home.folder.join(harness_state::PATH), &state)?;
            // If the state cannot be parsed, nor can its copy, and that is reported after the run.
            home.before = Harness::parse(&state).unwrap_or_default();
        }
        Ok(home)
    }

    /// Lists the PrimeAgent notes that the agent and its sub-agents have added or changed during
    /// the run, whether for one session or for all sessions.
    fn refinements(&self, warnings: &mut Vec<Error>) -> Vec<Refinement> {
        let mut found = Vec::new();
        for path in files_below(&self.folder, |path| path.ends_with(harness_state::PATH)) {
            match files::read(&path).and_then(|it| Harness::parse(&it.unwrap_or_default())) {
                Ok(after) => found.extend(after.news_since(&self.before)),
                Err(error) => warnings.push(error),
            }
        }
        found
    }
}

fn users_folder() -> Option<PathBuf> {
    let named = files::folder_from_env(USER_FOLDER.variable)
        .unwrap_or_else(|| Path::new("~").join(USER_FOLDER.usual));
    match named.strip_prefix("~") {
        Ok(below) => Some(env::home_dir()?.join(below)),
        Err(_) => std::path::absolute(named).ok(),
    }
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
