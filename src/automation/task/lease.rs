//! Keeps a worker's hold on a task alive, and tells whether another worker still holds one.
//!
//! Within a clone, a worker holds a file lock, which the operating system releases on a crash. For
//! other clones, it writes an expiry time into the claim and keeps renewing it.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::claim_store::ClaimStore;
use crate::base::files::{self, Lock};
use crate::base::git::{Oid, Repo};
use crate::base::process::Stop;
use crate::base::{Result, hash};
use crate::store::project::Project;

/// How often a worker checks a claim in its own clone, to learn whether its task was cancelled or
/// taken over.
const LOCAL_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// The longest time between a worker's checks of a claim that is on a remote.
const REMOTE_CHECK_INTERVAL: Duration = Duration::from_secs(20);

/// Takes this clone's lock on a task. Returns `None` if another worker in this clone holds it.
pub fn lock(project: &Project, id: &str) -> Option<Lock> {
    Lock::if_free(&local_folder(project).join(format!("{id}.lock"))).ok()?
}

/// Tells whether the worker that claimed a task is still alive. Returns `None` if that worker is in
/// another clone.
pub fn is_live(project: &Project, id: &str, clone: &str) -> Option<bool> {
    if this_clone(project).ok()? != clone {
        return None;
    }
    Some(lock(project, id).is_none())
}

/// Returns a name for this clone that reveals nothing about it. A copy of the clone in another
/// folder gets a different name.
pub fn this_clone(project: &Project) -> Result<String> {
    let path = local_folder(project).join("clone");
    let _lock = Lock::take(&path.with_extension("lock"))?;
    let salt = match files::read(&path)? {
        Some(salt) => String::from_utf8_lossy(&salt).into_owned(),
        None => {
            let salt = format!("{} {}", Timestamp::now(), std::process::id());
            files::replace_private(&path, salt.as_bytes())?;
            salt
        }
    };
    Ok(hash::of(&[&salt, &path.to_string_lossy()]))
}

/// Returns the folder with the tasks' lock files and the seed of this clone's name.
fn local_folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("tasks")
}

/// A worker's time-limited hold on a task that it has claimed.
pub struct Lease<'a> {
    pub store: &'a ClaimStore,
    pub id: &'a str,
    /// The commit that the task's claim was at when this worker last updated it.
    pub tip: Oid,
    pub length: Duration,
}

impl Lease<'_> {
    /// Runs `work` while another thread renews this worker's lease on a task, and asks the work to
    /// stop if the task is cancelled or taken over. Returns the work's result, and the commit that
    /// this worker last set the task's claim to.
    pub fn renew_during<T>(self, project: &Project, work: impl FnOnce() -> T) -> (T, Oid) {
        let root = project.repo.root();
        let stop = Stop::default();
        let first = self.tip;
        let (working, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let stop = &stop;
            let renewer = scope.spawn(move || {
                Repo::discover(root).map_or(first, |repo| self.renew_until(&repo, &ended, stop))
            });
            let result = stop.watching(work);
            drop(working);
            (result, renewer.join().unwrap_or(first))
        })
    }

    fn renew_until(mut self, repo: &Repo, ended: &mpsc::Receiver<()>, stop: &Stop) -> Oid {
        let is_shared = self.store.remote.is_some();
        let pause = if is_shared {
            REMOTE_CHECK_INTERVAL.min(self.length / 4)
        } else {
            LOCAL_CHECK_INTERVAL
        };
        let mut renewed = Instant::now();
        while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let is_due = is_shared && renewed.elapsed() >= self.length / 4;
            let tip = if is_due {
                self.store.renew(repo, self.id, self.tip, Timestamp::now() + self.length)
            } else {
                self.store.tip(repo, self.id).map(|tip| tip.filter(|&tip| tip == self.tip))
            };
            match tip {
                Ok(Some(tip)) if is_due => {
                    self.tip = tip;
                    renewed = Instant::now();
                }
                // The claim is unchanged, or the remote is unreachable for now. If it stays
                // unreachable, the delivery finds out who has the task.
                Ok(Some(_)) | Err(_) => {}
                Ok(None) => {
                    stop.request();
                    break;
                }
            }
        }
        self.tip
    }
}
