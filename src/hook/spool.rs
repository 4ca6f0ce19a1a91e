//! Keeps hooks' events in files until they are archived.
//!
//! A hook saves its events before it works out its answer, and holds a lock on their file until it
//! has answered. Archiving leaves a locked file alone. The lock ends with the process, so the
//! events of a hook that was killed are archived as they were saved.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::git::{Location, Repo};
use crate::base::{Context, Result, files};
use crate::hosts::HookHost;
use crate::hosts::hook::Event;
use crate::store::hook_log::state;

const FOLDER: &str = "spool";

/// A hook's event as it is saved on disk until it is archived, with its host, its time and the end
/// user for whom the agent works.
#[derive(Serialize, Deserialize)]
pub struct Spooled {
    pub host: HookHost,
    pub at: Timestamp,
    pub user: Option<String>,
    #[serde(flatten)]
    pub event: Event,
}

/// The events that one hook has saved. Their file stays locked until this value is dropped.
pub struct Saved {
    path: PathBuf,
    events: Vec<Spooled>,
    _lock: File,
}

/// Saves in a locked file those of a hook's events from which runs are archived. Returns `None` if
/// there are no such events.
pub fn save(
    location: &Location,
    host: HookHost,
    user: Option<&str>,
    events: &[Event],
) -> Result<Option<Saved>> {
    let at = Timestamp::now();
    let user = user.map(str::to_owned);
    let spooled = |event: &Event| Spooled { host, at, user: user.clone(), event: event.clone() };
    let events: Vec<_> = events.iter().filter(|it| it.is_kept()).map(spooled).collect();
    if events.is_empty() {
        return Ok(None);
    }
    let folder = state::folder_at(location, FOLDER);
    let name = state::next_name();
    // Archiving skips names that start with a dot, so it never sees the file before it is locked.
    let unlisted = folder.join(format!(".{name}"));
    let path = folder.join(name);
    state::write(&unlisted, &events)?;
    let lock_and_list = || {
        let file = File::open(&unlisted)?;
        // On a file system that has no locks, the events are saved without a lock.
        file.lock().ok();
        fs::rename(&unlisted, &path)?;
        std::io::Result::Ok(file)
    };
    let _lock = lock_and_list().could_not(format_args!("write {}", path.display()))?;
    Ok(Some(Saved { path, events, _lock }))
}

impl Saved {
    /// Updates a hook's saved events once it has answered, so that they record the context that was
    /// given. If `answered` is empty, because a sub-agent was refused or sent back, the saved
    /// events are deleted.
    pub fn amend(mut self, answered: &[Event]) -> Result<()> {
        if answered.is_empty() {
            return files::remove(&self.path).map(drop);
        }
        if !answered.iter().any(Event::has_given) {
            return Ok(());
        }
        let answered = answered.iter().filter(|it| it.is_kept()).cloned();
        self.events.iter_mut().zip(answered).for_each(|(saved, event)| saved.event = event);
        state::write(&self.path, &self.events).or_else(|_| {
            // Some of Windows' file systems cannot replace a file that is open.
            drop(self._lock);
            state::write(&self.path, &self.events)
        })
    }
}

/// Lists the files of saved hook events that are ready to be archived because their hooks have
/// ended, oldest first.
pub fn ready(repo: &Repo) -> Vec<PathBuf> {
    let mut files = state::list(&state::folder(repo, FOLDER));
    files.retain(|path| !is_locked(path));
    files
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
