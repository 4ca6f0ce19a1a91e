//! Holding on to a task, and telling whether someone else still does.
//!
//! Within a clone a worker holds an OS lock, which a crash gives up at once. To other clones it
//! shows a time in the claim, which it keeps moving on.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::venue::Venue;
use crate::base::files::{self, Lock};
use crate::base::git::{Oid, Repo};
use crate::base::process::Stop;
use crate::base::{Result, hash};
use crate::store::project::Project;

/// How often a worker looks whether its task was cancelled or taken over.
const LOOK_HERE: Duration = Duration::from_secs(1);
const LOOK_AFAR: Duration = Duration::from_secs(20);

/// `None` if another worker of this clone has the task.
pub fn lock(project: &Project, id: &str) -> Option<Lock> {
    Lock::if_free(&local_folder(project).join(format!("{id}.lock"))).ok()?
}

/// Whether the worker that claimed a task is alive. `None` if it is not of this clone.
pub fn is_live(project: &Project, id: &str, clone: &str) -> Option<bool> {
    (this_clone(project).ok()? == clone).then(|| lock(project, id).is_none())
}

/// A name for this clone that tells nothing about it. A copy in another folder gets another.
pub fn this_clone(project: &Project) -> Result<String> {
    let path = local_folder(project).join("clone");
    let _lock = Lock::take(&path.with_extension("lock"))?;
    let salt = match files::read(&path)? {
        Some(salt) => String::from_utf8_lossy(&salt).into_owned(),
        None => {
            let salt = format!("{} {}", Timestamp::now(), std::process::id());
            files::replace_private(&path, salt.as_bytes()).map(|()| salt)?
        }
    };
    Ok(hash::of(&[&salt, &path.to_string_lossy()]))
}

/// Returns the folder with the tasks' lock files and the seed of this clone's name.
fn local_folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("tasks")
}

pub struct Lease<'a> {
    pub venue: &'a Venue,
    pub id: &'a str,
    /// The claim, as this worker left it.
    pub tip: Oid,
    pub length: Duration,
}

impl Lease<'_> {
    /// Does the work, which is told to stop if the task is lost. Returns the claim's last tip too.
    pub fn keep<T>(self, project: &Project, work: impl FnOnce() -> T) -> (T, Oid) {
        let (root, stop, first) = (project.repo.root(), Stop::default(), self.tip);
        let (working, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let stop = &stop;
            let keeper = scope.spawn(move || {
                Repo::discover(root).map_or(first, |repo| self.renew_until(&repo, &ended, stop))
            });
            let result = stop.watching(work);
            drop(working);
            (result, keeper.join().unwrap_or(first))
        })
    }

    fn renew_until(mut self, repo: &Repo, ended: &mpsc::Receiver<()>, stop: &Stop) -> Oid {
        let is_shared = self.venue.0.is_some();
        let pause = if is_shared { LOOK_AFAR.min(self.length / 4) } else { LOOK_HERE };
        let mut renewed = Instant::now();
        while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let is_due = is_shared && renewed.elapsed() >= self.length / 4;
            let tip = if is_due {
                self.venue.renew(repo, self.id, self.tip, Timestamp::now() + self.length)
            } else {
                self.venue.tip(repo, self.id).map(|tip| tip.filter(|&tip| tip == self.tip))
            };
            match tip {
                Ok(Some(tip)) if is_due => (self.tip, renewed) = (tip, Instant::now()),
                // Out of reach for now. If that lasts, the delivery finds out who has the task.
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
