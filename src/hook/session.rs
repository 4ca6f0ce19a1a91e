//! What one hook has to tell the next in the same conversation, sooner than the drain could.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::context::Finding;
use crate::git::Repo;
use crate::kit::{Result, files};
use crate::pulse::{Host, store};
use crate::trace::{AgentId, Given};

pub const FOLDER: &str = "sessions";
/// Children that are asked for together start within this time. An older request was turned down.
const ONE_BATCH: SignedDuration = SignedDuration::from_secs(30);

pub struct Session {
    folder: PathBuf,
    host: Host,
}

/// A parent's request for a sub-agent. Most hosts give the task here, and not when the child starts.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub at: Timestamp,
    pub call: Option<String>,
    pub agent: AgentId,
    pub task: String,
    /// If the context went in with the request.
    pub given: Option<Given>,
}

impl Session {
    pub fn of(repo: &Repo, host: Host, id: &str) -> Self {
        Self { folder: store::folder(repo, FOLDER).join(store::name_for(host, id)), host }
    }

    pub fn add_request(&self, request: &Request) -> Result<()> {
        store::write(&self.folder.join("requests").join(store::next_name()), request)
    }

    /// The request that a starting child answers: by its call, or else the first for that agent.
    pub fn take_request(&self, call: Option<&str>, agent: &AgentId) -> Option<Request> {
        let read = |path: PathBuf| Some((store::read::<Request>(&path).ok()??, path));
        let mut open: Vec<_> =
            store::list(&self.folder.join("requests")).into_iter().filter_map(read).collect();
        let is_called = |it: &Request| call.is_some() && it.call.as_deref() == call;
        open.retain(|(it, _)| is_called(it) || it.agent == *agent);
        let latest = open.last()?.0.at;
        open.retain(|(it, _)| is_called(it) || latest.duration_since(it.at) < ONE_BATCH);
        open.sort_by_key(|(it, _)| !is_called(it));
        // Of children that start at once, only one can remove a file.
        open.into_iter().find(|(_, path)| files::remove(path) == Ok(true)).map(|(it, _)| it)
    }

    pub fn add_finding(&self, finding: &Finding) -> Result<()> {
        store::write(
            &self.folder.join("findings").join(store::name_for(self.host, &finding.id)),
            finding,
        )
    }

    /// What the children that finished last have found, in the order in which they did.
    pub fn findings(&self, most: usize) -> Vec<Finding> {
        let mut files = store::list(&self.folder.join("findings"));
        files.sort_by_cached_key(|path| store::modified(path));
        let latest = &files[files.len().saturating_sub(most)..];
        latest.iter().filter_map(|path| store::read(path).ok()?).collect()
    }

    pub fn set_parent(&self, session: &str) -> Result<()> {
        store::write(&self.folder.join("parent"), &session)
    }

    pub fn parent(&self) -> Option<String> {
        store::read(&self.folder.join("parent")).ok()?
    }

    pub fn remove(&self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}
