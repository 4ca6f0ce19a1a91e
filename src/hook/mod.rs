//! What happens when a host calls. A hook answers at once, never fails, and calls no model.
//!
//! A file in [`hosts`] turns a payload into [`Event`]s. [`respond`] makes the answer, and leaves
//! the rest in the spool. [`drain`] takes it from there, in a detached process or before the next
//! command, and archives the runs that are due.

mod drain;
mod event;
mod hosts;
mod log;
mod respond;
mod session;
mod store;
mod watch;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use serde_json::Value;

pub use drain::drain;
pub use hosts::Host;
pub use log::{Fault, clear_faults, faults, last_fired};

use crate::config;
use crate::git::Repo;
use crate::kit::{Context, Error, Result};
use crate::project::Project;
use event::Event;
use log::record_fault;

/// A host that has waited this long gets no answer, and goes on without one.
const DEADLINE: Duration = Duration::from_secs(4);
/// As for a line of a transcript.
const MAX_PAYLOAD: u64 = 256 << 20;

/// Answers the payload on stdin. A fault is logged for `status`, and also returned.
pub fn run(host: Host, user: Option<String>) -> Result<Option<Value>> {
    let (folder, (answer, answered)) = (Arc::new(OnceLock::new()), mpsc::channel());
    let found = Arc::clone(&folder);
    std::thread::spawn(move || answer.send(handle(host, user, &found)));
    // The channel also closes if that thread panics.
    let result = answered.recv_timeout(DEADLINE).unwrap_or_else(|cause| {
        Err(Error::new(format!("the hook gave no answer in {} s: {cause}", DEADLINE.as_secs()))
            .hint("if this recurs, see whether `penta context main` is slow"))
    });
    result.inspect_err(|error| {
        if let Ok(repo) = Repo::discover(folder.get().map_or(Path::new("."), PathBuf::as_path)) {
            record_fault(&repo, Some(host), error);
        }
    })
}

fn handle(host: Host, user: Option<String>, folder: &OnceLock<PathBuf>) -> Result<Option<Value>> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_PAYLOAD).read_to_end(&mut bytes).could_not("read the payload")?;
    let payload: Value =
        serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
            .could_not("read the payload")
            .map_err(|error| error.hint("a hook takes its host's JSON on stdin"))?;
    let folder = folder.get_or_init(|| host.folder(&payload));
    let mut project = match Project::open_unconfigured(folder) {
        Ok(it) if host.is_set_up_by_project() || it.repo.root().join(config::PATH).exists() => it,
        Err(error) if host.is_set_up_by_project() => return Err(error),
        // This host calls from every folder that its user works in.
        _ => return Ok(None),
    };
    project.tenant = user.as_deref().and_then(|name| name.parse().ok());
    let Some(host) = host.really(&payload, &project.repo) else { return Ok(None) };
    let mut events = host.events(&payload)?;
    log::record_firing(
        &project.repo,
        host,
        payload["hook_event_name"].as_str().unwrap_or_default(),
    );

    // The events are kept even if there can be no reply.
    let reply = project.configure().and_then(|()| respond::respond(&project, host, &mut events));
    project.take_warnings().iter().for_each(|it| record_fault(&project.repo, Some(host), it));
    let is_urgent = events.iter().any(Event::is_urgent);
    drain::spool(&project.repo, host, user, events)?;
    if is_urgent {
        drain::detach(&project.repo)?;
    }
    Ok(host.answer(&payload, reply?))
}
