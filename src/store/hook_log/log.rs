//! Records when hooks fire and how they fail, since no person sees what a hook prints.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::state;
use crate::base::git::{Location, Repo};
use crate::base::{Error, files, hash, text};
use crate::hosts::HookHost;

/// How long a hook's fault is reported after it last happened.
const SHOWN_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// How many distinct errors of hooks are kept on disk.
const MOST_KEPT: usize = 50;

/// An error that a hook met, or that archiving the hooks' events met.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    /// When the fault last happened.
    pub time: Timestamp,
    /// The host whose hook failed, or `None` for a fault in archiving or other background work.
    pub host: Option<HookHost>,
    pub error: Error,
}

/// Logs an error that a hook, or the archiving of hooks' events, has met. Each distinct error has
/// one file, so that repeats take no space and writers need no lock.
pub fn record_fault(repo: &Repo, host: Option<HookHost>, error: &Error) {
    let folder = state::folder(repo, "faults");
    let fault = Fault { time: Timestamp::now(), host, error: error.clone() };
    // A failure to write is ignored, since there is nowhere left to report it.
    state::write(&folder.join(hash::of(&[&error.to_string()])), &fault).ok();
    let mut kept = state::list(&folder);
    kept.sort_by_cached_key(|path| std::cmp::Reverse(state::modified(path)));
    kept.iter().skip(MOST_KEPT).for_each(|old| drop(files::remove(old)));
}

/// Lists the faults that hooks have logged in the last week, the latest first.
pub fn faults(repo: &Repo, now: Timestamp) -> Vec<Fault> {
    let files = state::list(&state::folder(repo, "faults"));
    let mut faults: Vec<Fault> = files.iter().filter_map(|it| state::read(it).ok()?).collect();
    faults.retain(|fault| now.duration_since(fault.time) < SHOWN_FOR);
    faults.sort_by_key(|fault| std::cmp::Reverse(fault.time));
    faults
}

/// Takes one error out of the log, once the work that met it has succeeded.
pub fn clear_fault(repo: &Repo, error: &Error) {
    files::remove(&state::folder(repo, "faults").join(hash::of(&[&error.to_string()]))).ok();
}

pub fn clear_faults(repo: &Repo) {
    fs::remove_dir_all(state::folder(repo, "faults")).ok();
}

/// Records that a host has just called penta's hook with the named event.
pub fn record_firing(location: &Location, host: HookHost, event: &str) {
    let folder = state::folder_at(location, "fired").join(host.name());
    // The file's modification time is the record.
    let file = files::open_private(&folder.join(text::escape(text::head(event, 40))));
    file.and_then(|file| file.set_modified(SystemTime::now())).ok();
}

/// Returns when each of a host's events last reached penta in this clone, by the event's name.
pub fn last_fired(repo: &Repo, host: HookHost) -> BTreeMap<String, Timestamp> {
    // The host's folder is found by listing, so that `penta status` opens no path with the name of
    // a host that is not in use.
    let hosts = state::list(&state::folder(repo, "fired"));
    let files = hosts.iter().filter(|it| it.ends_with(host.name())).flat_map(|it| state::list(it));
    let firing = |path: PathBuf| {
        Some((text::unescape(path.file_name()?.to_str()?), state::modified(&path)?))
    };
    files.filter_map(firing).collect()
}
