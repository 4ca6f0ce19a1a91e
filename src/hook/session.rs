//! Keeps what later hooks of a conversation need from earlier ones: the requests for sub-agents,
//! each sub-agent's parent, and the answers of finished sub-agents. These are needed at once,
//! before the hooks' events are archived.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::base::git::Repo;
use crate::base::redact::Redactor;
use crate::base::trace::{AgentId, Given};
use crate::base::{Result, files, text};
use crate::hosts::HookHost;
use crate::hosts::hook::Event;
use crate::learning::context::RunResult;
use crate::store::hook_log::state;

/// The folder, among the hooks' state, that has one subfolder for each conversation.
pub const FOLDER: &str = "sessions";
/// The longest time between the requests for sub-agents that are started together. A saved request
/// that is older than the latest one by more than this is assumed to have been turned down.
const BATCH_WINDOW: SignedDuration = SignedDuration::from_secs(30);

/// The most bytes of a sub-agent's task or answer that are saved for later hooks of the same
/// conversation.
pub const MAX_TEXT: usize = 16 << 10;

/// The saved state of one conversation: its open requests for sub-agents, and their answers.
pub struct Session {
    folder: PathBuf,
    host: HookHost,
}

/// A parent's request for a sub-agent. Most hosts state the task only in the request, and not when
/// the sub-agent starts.
#[derive(Serialize, Deserialize)]
struct Request {
    at: Timestamp,
    call: Option<String>,
    agent: AgentId,
    task: String,
    /// The skill rules and notes that were added to the sub-agent's task. It is `None` unless the
    /// host takes a sub-agent's context as part of its task.
    given: Option<Given>,
}

/// The requests for sub-agents that one hook has saved, each with the path of its file.
pub struct Requests(Vec<(PathBuf, Request)>);

/// Connects each starting sub-agent with its parent's request. It saves the requests and parent
/// sessions that the events report, and fills in a start event's session, task and given context
/// from those saved earlier. This needs no settings, so it is done before anything that can be
/// slow.
pub fn link(repo: &Repo, host: HookHost, events: &mut [Event]) -> Result<Requests> {
    let session_of = |id: &str| Session::of(repo, host, id);
    let mut requests = Vec::new();
    for event in events {
        match event {
            Event::Delegating { session, call, agent, task, .. } => {
                let request = Request {
                    at: Timestamp::now(),
                    call: call.clone(),
                    agent: agent.clone(),
                    task: text::head(task, MAX_TEXT).into(),
                    given: None,
                };
                requests.push((session_of(session).add_request(&request)?, request));
            }
            Event::Spawned { session, child } => session_of(child).set_parent(session)?,
            Event::Started { session, call, run } => {
                *session = session_of(session).parent().unwrap_or(session.clone());
                let agent = run.agent.clone().unwrap_or_else(AgentId::unnamed);
                if let Some(request) = session_of(session).take_request(call.as_deref(), &agent) {
                    run.task = run.task.take().or(Some(request.task));
                    run.given = request.given;
                    // A host may name the sub-agent's type only in the request.
                    if agent == AgentId::unnamed() && request.agent != agent {
                        run.agent = Some(request.agent);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(Requests(requests))
}

impl Requests {
    /// Updates the saved requests to start sub-agents once the hook has answered. It deletes them
    /// if the hook refused them, and otherwise records the rules and notes that were added to each
    /// task.
    pub fn amend(self, answered: &[Event]) -> Result<()> {
        let mut contexts = answered.iter().filter_map(|event| match event {
            Event::Delegating { given, .. } => Some(given.clone()),
            _ => None,
        });
        self.0.into_iter().try_for_each(|(path, request)| match contexts.next() {
            None => files::remove(&path).map(drop),
            Some(None) => Ok(()),
            Some(given) => state::write(&path, &Request { given, ..request }),
        })
    }
}

impl Session {
    pub fn of(repo: &Repo, host: HookHost, id: &str) -> Self {
        Self { folder: state::folder(repo, FOLDER).join(state::name_for(host, id)), host }
    }

    fn add_request(&self, request: &Request) -> Result<PathBuf> {
        let path = self.folder.join("requests").join(state::next_name());
        state::write(&path, request)?;
        Ok(path)
    }

    /// Removes and returns the parent's saved request for a starting sub-agent: the request with
    /// the same call id, or else the oldest recent request for that agent.
    fn take_request(&self, call: Option<&str>, agent: &AgentId) -> Option<Request> {
        let read = |path: PathBuf| Some((state::read::<Request>(&path).ok()??, path));
        let mut open: Vec<_> =
            state::list(&self.folder.join("requests")).into_iter().filter_map(read).collect();
        let is_called = |it: &Request| call.is_some() && it.call.as_deref() == call;
        open.retain(|(it, _)| is_called(it) || it.agent == *agent);
        let latest = open.last()?.0.at;
        open.retain(|(it, _)| is_called(it) || latest.duration_since(it.at) < BATCH_WINDOW);
        open.sort_by_key(|(it, _)| !is_called(it));
        // When several sub-agents start at once, only one of them succeeds in removing a request's
        // file.
        open.into_iter().find(|(_, path)| files::remove(path) == Ok(true)).map(|(it, _)| it)
    }

    pub fn add_answer(&self, finding: &RunResult) -> Result<()> {
        state::write(&self.finding_path(&finding.id), finding)
    }

    /// Redacts a sub-agent's saved answer again, with the secrets that were found in the rest of
    /// its run.
    pub fn redact_answer(&self, id: &str, redactor: &Redactor<'_>) -> Result<()> {
        let Some(finding) = state::read::<RunResult>(&self.finding_path(id))? else {
            return Ok(());
        };
        match redactor.text(&finding.answer).into_inner() {
            answer if answer == finding.answer => Ok(()),
            answer => self.add_answer(&RunResult { answer, ..finding }),
        }
    }

    fn finding_path(&self, id: &str) -> PathBuf {
        self.folder.join("findings").join(state::name_for(self.host, id))
    }

    /// Returns the answers of the last `most` sub-agents that finished, oldest first.
    pub fn findings(&self, most: usize) -> Vec<RunResult> {
        let mut files = state::list(&self.folder.join("findings"));
        files.sort_by_cached_key(|path| state::modified(path));
        let latest = &files[files.len().saturating_sub(most)..];
        latest.iter().filter_map(|path| state::read(path).ok()?).collect()
    }

    fn set_parent(&self, session: &str) -> Result<()> {
        state::write(&self.folder.join("parent"), &session)
    }

    fn parent(&self) -> Option<String> {
        state::read(&self.folder.join("parent")).ok()?
    }

    pub fn remove(&self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}
