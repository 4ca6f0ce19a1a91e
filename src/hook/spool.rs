//! The files in which hooks' events wait for the drain.
//!
//! A hook saves its events before it works out its answer, and holds a lock on their file until it
//! has answered. The drain leaves a locked file alone. The lock ends with the process, so the events
//! of a hook that was killed are archived as they were saved.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::git::Repo;
use crate::base::{Context, Result, files};
use crate::hosts::HookHost;
use crate::hosts::hook::Event;
use crate::store::hook_log::state;

const FOLDER: &str = "spool";

#[derive(Serialize, Deserialize)]
pub struct Spooled {
    pub host: HookHost,
    pub at: Timestamp,
    pub user: Option<String>,
    #[serde(flatten)]
    pub event: Event,
}

/// One hook's saved events. The drain can take them once this is dropped.
pub struct Saved {
    path: PathBuf,
    events: Vec<Spooled>,
    _lock: File,
}

/// Saves the events that the drain has a use for. Returns `None` if there are none.
pub fn save(
    repo: &Repo,
    host: HookHost,
    user: Option<&str>,
    events: &[Event],
) -> Result<Option<Saved>> {
    let (at, user) = (Timestamp::now(), user.map(str::to_owned));
    let spooled = |event: &Event| Spooled { host, at, user: user.clone(), event: event.clone() };
    let events: Vec<_> = events.iter().filter(|it| it.is_kept()).map(spooled).collect();
    if events.is_empty() {
        return Ok(None);
    }
    let (folder, name) = (state::folder(repo, FOLDER), state::next_name());
    // The drain does not list a name with a dot, so it never sees the file before it is locked.
    let (unlisted, path) = (folder.join(format!(".{name}")), folder.join(name));
    state::write(&unlisted, &events)?;
    let lock_and_list = || {
        let file = File::open(&unlisted)?;
        // A file system that has no locks must not cost the events.
        file.lock().ok();
        fs::rename(&unlisted, &path).map(|()| file)
    };
    let _lock = lock_and_list().could_not(format_args!("write {}", path.display()))?;
    Ok(Some(Saved { path, events, _lock }))
}

impl Saved {
    /// Replaces the events with what the hook's answer has made of them.
    pub fn amend(mut self, answered: &[Event]) -> Result<()> {
        if answered.is_empty() {
            return files::remove(&self.path).map(drop);
        }
        if !answered.iter().any(Event::has_given) {
            return Ok(());
        }
        let answered = answered.iter().filter(|it| it.is_kept()).cloned();
        self.events.iter_mut().zip(answered).for_each(|(saved, event)| saved.event = event);
        state::write(&self.path, &self.events)
    }
}

/// Lists the files whose hooks have ended, oldest first.
pub fn ready(repo: &Repo) -> Vec<PathBuf> {
    let mut files = state::list(&state::folder(repo, FOLDER));
    files.retain(|path| !is_locked(path));
    files
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
