//! Recognises the proposals that penta 0.1.0 stored, which have a title and no key.
//!
//! This is the only file that reads meaning from a title. Its patterns describe what that release
//! wrote, so they stay as they are when today's titles are reworded.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::key::{COMPACTION_PREFIX, Change, Key, STAGE_PREFIX};
use crate::base::git::Repo;
use crate::base::{Result, files, hash, text};

/// Works out a proposal's key from its branch name and from a title that penta 0.1.0 wrote.
pub(super) fn key(branch: &str, title: &str) -> Key {
    let change = if branch.starts_with(STAGE_PREFIX) {
        stage_change(title)
    } else if branch.starts_with(COMPACTION_PREFIX) {
        compaction(title)
    } else {
        None
    };
    Key::new(branch.to_owned(), change)
}

fn stage_change(title: &str) -> Option<Change> {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^(?<verb>Promote|Demote) .+ to (?<stage>[a-z]+)(?<decided>, by decision)?$")
    });
    if title.starts_with("Retire ") {
        return Some(Change::Retire);
    }
    let parts = TITLE.captures(title)?;
    let to = parts["stage"].to_owned();
    Some(match (&parts["verb"], parts.name("decided")) {
        ("Demote", _) => Change::Demote { to },
        (_, Some(_)) => Change::PromoteByDecision { to },
        (_, None) => Change::Promote { to },
    })
}

fn compaction(title: &str) -> Option<Change> {
    let counts = title.strip_prefix("Compact memory: fold ")?;
    let (folded, dropped) = counts.split_once(", drop ")?;
    let number = |words: &str| words.replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    Some(Change::Compact { folded: number(folded)?, dropped: number(dropped)? })
}

/// Reads `.git/penta/ended`, and returns the key of the last branch of this name that penta 0.1.0
/// deleted, with whether that branch had landed.
pub(super) fn last_ended(repo: &Repo, branch: &str) -> Result<Option<(Key, bool)>> {
    #[derive(Deserialize)]
    struct Ended {
        title: String,
        landed: bool,
    }
    let path = repo.local_dir().join("ended").join(hash::of(&[branch]));
    let ended: Option<Ended> = files::read_json(&path)?;
    Ok(ended.map(|ended| (key(branch, &ended.title), ended.landed)))
}

/// Reads `.git/penta/sighted`, and returns the key of the last branch of this name that penta
/// 0.1.0 saw on a remote.
pub(super) fn seen_on_remote(repo: &Repo, branch: &str) -> Result<Option<Key>> {
    let path = repo.local_dir().join("sighted").join(hash::of(&[branch]));
    let title: Option<String> = files::read_json(&path)?;
    Ok(title.map(|title| key(branch, &title)))
}
