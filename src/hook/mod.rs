//! What happens when a host calls. A hook never fails. Unless a project opts into [`gating`], it
//! answers at once and calls no model.
//!
//! A file in [`hosts`] turns a payload into [`Event`]s. [`respond`] makes the answer, and leaves
//! the rest in the spool. [`drain`] takes it from there, in a detached process or before the next
//! command, and archives the runs that are due.

mod drain;
mod event;
mod gating;
mod hosts;
mod respond;
mod session;
mod tracker;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use serde_json::Value;

pub use drain::drain;

use crate::config;
use crate::git::Repo;
use crate::kit::{Context, Error, Result};
use crate::process::INTERNAL_VARIABLE;
use crate::project::Project;
use crate::pulse::{Host, record_fault, record_firing};
use event::{Event, Reply};

/// A host that has waited this long gets no answer, and goes on without one.
const DEADLINE: Duration = Duration::from_secs(4);
/// As for a line of a transcript.
const MAX_PAYLOAD: u64 = 256 << 20;

/// What the thread that answers has got to.
#[derive(Default)]
struct Progress {
    folder: OnceLock<PathBuf>,
    /// A gate has time limits of its own.
    gating: OnceLock<()>,
}

/// Answers the payload on stdin. A fault is logged for `status`, and also returned.
pub fn run(host: Host, user: Option<String>) -> Result<Option<Value>> {
    let (progress, (answer, answered)) = (Arc::new(Progress::default()), mpsc::channel());
    let shared = Arc::clone(&progress);
    std::thread::spawn(move || answer.send(handle(host, user, &shared)));
    // The channel also closes if that thread panics.
    let result = answered.recv_timeout(DEADLINE).or_else(|cause| match progress.gating.get() {
        Some(()) => Ok(answered.recv()?),
        None => Err(cause),
    });
    let result = result.unwrap_or_else(|cause| {
        Err(Error::new(format!("the hook gave no answer in {} s: {cause}", DEADLINE.as_secs()))
            .hint("if this recurs, see whether `penta context main` is slow"))
    });
    result.inspect_err(|error| {
        if let Ok(repo) =
            Repo::discover(progress.folder.get().map_or(Path::new("."), PathBuf::as_path))
        {
            record_fault(&repo, Some(host), error);
        }
    })
}

fn handle(host: Host, user: Option<String>, progress: &Progress) -> Result<Option<Value>> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_PAYLOAD).read_to_end(&mut bytes).could_not("read the payload")?;
    let payload: Value =
        serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
            .could_not("read the payload")
            .map_err(|error| error.hint("a hook takes its host's JSON on stdin"))?;
    // The host is serving as penta's model.
    if std::env::var_os(INTERNAL_VARIABLE).is_some() {
        return Ok(host.answer(&payload, Reply::Nothing));
    }
    let folder = progress.folder.get_or_init(|| host.folder(&payload));
    let mut project = match Project::open_unconfigured(folder) {
        Ok(it) if host.is_set_up_by_project() || it.repo.root().join(config::PATH).exists() => it,
        Err(error) if host.is_set_up_by_project() => return Err(error),
        // This host calls from every folder that its user works in.
        _ => return Ok(None),
    };
    project = project.used_by(user.as_deref(), false);
    let Some(host) = host.actual_caller(&payload, &project.repo) else { return Ok(None) };
    let mut events = host.events(&payload)?;
    record_firing(&project.repo, host, payload["hook_event_name"].as_str().unwrap_or_default());

    // The events are kept even if there can be no reply.
    let reply = project.configure().and_then(|()| reply(&project, host, &mut events, progress));
    project.take_warnings().iter().for_each(|it| record_fault(&project.repo, Some(host), it));
    let is_urgent = events.iter().any(Event::is_urgent);
    drain::spool(&project.repo, host, user, events)?;
    if is_urgent {
        drain::detach(&project.repo)?;
    }
    Ok(host.answer(&payload, reply?))
}

fn reply(
    project: &Project,
    host: Host,
    events: &mut Vec<Event>,
    progress: &Progress,
) -> Result<Reply> {
    let Some(run) = gating::due(project, host, events) else {
        return respond::respond(project, host, events);
    };
    progress.gating.get_or_init(|| ());
    let verdict = gating::gate(project, run);
    // One that is sent back has not stopped.
    if matches!(verdict, Reply::SendBack(_)) {
        events.clear();
    }
    respond::respond(project, host, events).map(|_| verdict)
}
