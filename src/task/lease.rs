//! Holding on to a task, and telling whether someone else still does.
//!
//! Within a clone a worker holds an OS lock, which a crash gives up at once. To other clones it
//! shows a time in the claim, which it keeps moving on.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::store;
use super::venue::Venue;
use crate::git::{Oid, Repo};
use crate::kit::files::{self, Lock};
use crate::kit::{Result, hash};
use crate::project::Project;

/// How often a worker looks whether its task was cancelled or taken over.
const LOOK_HERE: Duration = Duration::from_secs(1);
const LOOK_AFAR: Duration = Duration::from_secs(20);

/// `None` if another worker of this clone has the task.
pub fn lock(project: &Project, id: &str) -> Option<Lock> {
    Lock::within(&store::folder(project).join(format!("{id}.lock")), Duration::ZERO).ok()
}

/// Whether the worker that claimed a task is alive. `None` if it is not of this clone.
pub fn is_live(project: &Project, id: &str, clone: &str) -> Option<bool> {
    (this_clone(project).ok()? == clone).then(|| lock(project, id).is_none())
}

/// A name for this clone that tells nothing about it. A copy in another folder gets another.
pub fn this_clone(project: &Project) -> Result<String> {
    let path = store::folder(project).join("clone");
    let _lock = Lock::take(&path.with_extension("lock"))?;
    let salt = match files::read(&path)? {
        Some(salt) => String::from_utf8_lossy(&salt).into_owned(),
        None => {
            let salt = format!("{} {}", Timestamp::now(), std::process::id());
            files::replace(&path, salt.as_bytes()).map(|()| salt)?
        }
    };
    Ok(hash::of(&[&salt, &path.to_string_lossy()]))
}
