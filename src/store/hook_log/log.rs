//! The traces that hooks leave of themselves, since nobody sees what they print.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::state;
use crate::base::git::Repo;
use crate::base::{Error, files, hash, text};
use crate::hosts::HookHost;

const SHOWN_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
const MOST_KEPT: usize = 50;

#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    /// When it last happened.
    pub time: Timestamp,
    /// Absent for a fault in archiving.
    pub host: Option<HookHost>,
    pub error: Error,
}

/// One file for each distinct fault, so that repeats take no room and writers need no lock.
pub fn record_fault(repo: &Repo, host: Option<HookHost>, error: &Error) {
    let folder = state::folder(repo, "faults");
    let fault = Fault { time: Timestamp::now(), host, error: error.clone() };
    // If this fails too, there is nowhere left to say so.
    state::write(&folder.join(hash::of(&[&error.to_string()])), &fault).ok();
    let mut kept = state::list(&folder);
    kept.sort_by_cached_key(|path| std::cmp::Reverse(state::modified(path)));
    kept.iter().skip(MOST_KEPT).for_each(|old| drop(files::remove(old)));
}

/// Those of the last week, the latest first.
pub fn faults(repo: &Repo, now: Timestamp) -> Vec<Fault> {
    let files = state::list(&state::folder(repo, "faults"));
    let mut faults: Vec<Fault> = files.iter().filter_map(|it| state::read(it).ok()?).collect();
    faults.retain(|fault| now.duration_since(fault.time) < SHOWN_FOR);
    faults.sort_by_key(|fault| std::cmp::Reverse(fault.time));
    faults
}

pub fn clear_faults(repo: &Repo) {
    fs::remove_dir_all(state::folder(repo, "faults")).ok();
}

pub fn record_firing(repo: &Repo, host: HookHost, event: &str) {
    let folder = state::folder(repo, "fired").join(host.name());
    // The file's time is the record.
    files::replace_private(&folder.join(text::escape(text::head(event, 40))), b"\n").ok();
}

/// When each of a host's events last reached penta in this clone.
pub fn last_fired(repo: &Repo, host: HookHost) -> BTreeMap<String, Timestamp> {
    // Found by listing, so that a trace of `penta status` names no host that is not in use.
    let hosts = state::list(&state::folder(repo, "fired"));
    let files = hosts.iter().filter(|it| it.ends_with(host.name())).flat_map(|it| state::list(it));
    let firing = |path: PathBuf| {
        Some((text::unescape(path.file_name()?.to_str()?), state::modified(&path)?))
    };
    files.filter_map(firing).collect()
}
