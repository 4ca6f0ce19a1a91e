//! Handles a host's call of `penta hook`. A hook never fails. Unless a project opts into
//! [`gating`], a hook answers at once and calls no model.
//!
//! Start with [`run`]. The table of hosts turns the payload into [`Event`]s, which are first of all
//! saved in the [`spool`]. [`respond`] then makes the answer. [`archiving`] later takes the events
//! from the spool, in a detached process or before the next command, and archives the runs that the
//! [`tracker`] finds due. A payload about a tool call goes to the [`guard`] and to [`triggers`],
//! and is logged if its host's transcript lacks it. None of that starts git while there is nothing
//! to say. The [`ledger`] of each run records what it was given.

mod archiving;
mod backup;
mod gating;
mod guard;
mod ledger;
mod redaction;
mod respond;
mod session;
mod spool;
mod tracked;
mod tracker;
mod triggers;

use std::io::{Read, Write};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use archiving::archive_pending;
pub use guard::refuse_if_unattended;
pub use tracked::Pace;

use crate::base::git::{Location, Repo};
use crate::base::{Context, Error, Result, files, text};
use crate::hosts::HookHost;
use crate::hosts::hook::{Event, Reply};
use crate::knowledge::search;
use crate::store::config;
use crate::store::hook_log::{record_fault, record_firing};
use crate::store::project::Project;
use ledger::Ledger;

/// How long a hook may take to make its reply, unless it is running a gate. After this time the
/// host gets an empty answer, and goes on without penta's context.
const DEADLINE: Duration = Duration::from_secs(4);
/// The most bytes that are read of the JSON which a host sends to a hook.
const MAX_PAYLOAD: u64 = 256 << 20;

/// One call of a hook by its host.
struct Call<'a> {
    host: HookHost,
    payload: Value,
    deadline: Instant,
    /// The stream to which a hook writes its answer for the host. It is `None` once an answer has
    /// been written, or if another hook answers in its place.
    output: Option<&'a mut dyn Write>,
}

/// Reads a host's payload from stdin and answers it. An error is logged for `penta status`, and
/// also returned.
pub fn run(host: HookHost, user: Option<&str>, output: &mut dyn Write) -> Result<()> {
    let deadline = Instant::now() + DEADLINE;
    let mut call = Call { host, payload: Value::Null, deadline, output: Some(output) };
    let result = read_payload().and_then(|payload| {
        call.payload = payload;
        call.handle(user)
    });
    // One host blocks a call that gets no answer, so an empty answer is written if there was none.
    call.answer(Reply::Nothing);
    result.inspect_err(|error| {
        if let Ok(repo) = Repo::discover(&host.folder(&call.payload)) {
            record_fault(&repo, Some(host), error);
        }
    })
}

fn read_payload() -> Result<Value> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(std::io::stdin().take(MAX_PAYLOAD).read_to_end(&mut bytes).map(|_| bytes))
    });
    const READ: &str = "read the payload";
    let read = || {
        let bytes = receiver.recv_timeout(DEADLINE).could_not(READ)?.could_not(READ)?;
        serde_json::from_str(&text::decode(&bytes)).could_not(READ)
    };
    read().map_err(|error| error.hint("a hook takes its host's JSON on stdin"))
}

impl Call<'_> {
    fn handle(&mut self, user: Option<&str>) -> Result<()> {
        let caller = self.caller();
        let payload = &self.payload;
        let event = caller.hooks().event_name(payload).unwrap_or_default();
        let script = caller.hooks().script(event, payload);
        if let Some(reply) =
            script.and_then(|it| guard::check(&it, caller.hooks().can_ask(payload)))
        {
            self.answer(reply);
            return Ok(());
        }
        let call = caller.hooks().call(event, payload);
        if let Some(call) = &call
            && let Some(delivery) = triggers::due(self.host, payload, call, self.deadline)
        {
            let is_blocked = delivery.blocks();
            delivery.send(|reply| write_answer(&mut self.output, caller, payload, reply));
            if is_blocked {
                return Ok(());
            }
        }
        let events = caller.events(payload);
        let is_about_call = script.is_some() || call.is_some();
        // A call needs nothing more, unless it starts a sub-agent or has to be logged.
        if is_about_call && !events.as_ref().is_ok_and(|events| !events.is_empty()) {
            return Ok(());
        }
        // The host is serving as penta's model or kernel, and penta archives such runs itself.
        if guard::is_started_by_penta() {
            return Ok(());
        }
        self.take(events, user)
    }

    /// Saves the events that a host has sent to a hook, and replies to those that need a reply. Git
    /// is started only for a reply, or to ask whether a repository that another user owns may be
    /// used.
    fn take(&mut self, events: Result<Vec<Event>>, user: Option<&str>) -> Result<()> {
        let folder = self.host.folder(&self.payload);
        let location = Location::find(&folder);
        let is_in_project = self.host.hooks().is_set_up_by_project();
        match &location {
            Some(location) if !is_served(self.host, location) => return Ok(()),
            Some(it) if self.host.is_answered_by_another_hook(&self.payload, &it.root) => {
                self.output = None;
                return Ok(());
            }
            None if !is_in_project => return Ok(()),
            _ => {}
        }
        if let Ok(events) = &events
            && !events.iter().any(Event::needs_project)
            && let Some(location) = location.filter(Location::is_own)
        {
            files::make_private(&location.local_dir());
            return self.save(&location, user, events).map(drop);
        }
        match Project::open_unconfigured(&folder) {
            Ok(project) => self.save_and_answer(project.used_by(user, false), user, events?),
            Err(error) if is_in_project => Err(error),
            Err(_) => Ok(()),
        }
    }

    /// Saves the events that archiving needs, and records that the hook has fired.
    fn save(
        &self,
        location: &Location,
        user: Option<&str>,
        events: &[Event],
    ) -> Result<Option<spool::Saved>> {
        let saved = spool::save(location, self.caller(), user, events)?;
        let event = self.caller().hooks().event_name(&self.payload).unwrap_or_default();
        record_firing(location, self.caller(), event);
        Ok(saved)
    }

    fn save_and_answer(
        &mut self,
        project: Project,
        user: Option<&str>,
        mut events: Vec<Event>,
    ) -> Result<()> {
        let host = self.caller();
        let repo = &project.repo;
        let requests = session::link(repo, host, &mut events);
        let location = repo.location();
        let saved = self.save(&location, user, &events)?;
        if !events.iter().any(Event::needs_project) {
            return Ok(());
        }
        for transcript in events.iter().filter_map(Event::transcript_to_read) {
            host.hooks().wait_for_transcript(&self.payload, transcript);
        }

        let index_mark = search::mark_of_unfinished_index(repo);
        let is_urgent = events.iter().any(Event::is_urgent);
        let answered =
            reply_by(self.deadline, project, host, events).and_then(|(reply, events)| {
                // If the host no longer reads the answer, no context was given and no agent was
                // sent back, so the saved events stay as they are.
                if self.answer(reply) {
                    if let Some(saved) = saved {
                        saved.amend(&events)?;
                    }
                    requests?.amend(&events)?;
                    Ledger::follow(&location, host, &events)?;
                }
                Ok(())
            });
        if is_urgent || index_mark.exists() {
            archiving::detach(&location.root)?;
        }
        answered
    }

    /// Returns the host that sent the hook's payload. It differs from the host that `penta hook`
    /// was given when one host runs another's hooks.
    fn caller(&self) -> HookHost {
        self.host.sender_of(&self.payload)
    }

    /// Writes the hook's answer to the host, unless an answer was written before. Returns whether
    /// the answer reached the host.
    fn answer(&mut self, reply: Reply) -> bool {
        let caller = self.caller();
        write_answer(&mut self.output, caller, &self.payload, reply)
    }
}

/// Tells whether a host's hook has work to do in a work tree. A host whose hooks are in the user's
/// files calls from every folder that the user works in, also where penta is not set up.
fn is_served(host: HookHost, location: &Location) -> bool {
    host.hooks().is_set_up_by_project() || location.root.join(config::PATH).exists()
}

/// Writes a hook's reply in the JSON format of its host, and sets `output` to `None` so that no
/// second reply is written. Returns whether the reply reached the host.
fn write_answer(
    output: &mut Option<&mut dyn Write>,
    host: HookHost,
    payload: &Value,
    reply: Reply,
) -> bool {
    let answer = host.hooks().answer(payload, reply);
    output.take().is_some_and(|output| {
        answer.is_none_or(|it| writeln!(output, "{it}").and_then(|()| output.flush()).is_ok())
    })
}

/// Makes a hook's reply in another thread, and gives up at the deadline unless that thread is
/// running a gate, which has time limits of its own. Also returns the events, which now record the
/// context that was given, or are empty if a sub-agent was refused or sent back.
fn reply_by(
    deadline: Instant,
    mut project: Project,
    host: HookHost,
    mut events: Vec<Event>,
) -> Result<(Reply, Vec<Event>)> {
    project.is_in_hook = true;
    let gating = Arc::new(OnceLock::new());
    let (sender, receiver) = mpsc::channel();
    let gate_began = Arc::clone(&gating);
    std::thread::spawn(move || {
        let made =
            project.configure().and_then(|()| reply(&project, host, &mut events, &gate_began));
        project.take_warnings().iter().for_each(|it| record_fault(&project.repo, Some(host), it));
        sender.send(made.map(|reply| (reply, events))).ok();
    });
    // The channel also closes if the other thread panics.
    let time_left = deadline.saturating_duration_since(Instant::now());
    let received = receiver.recv_timeout(time_left).or_else(|cause| match gating.get() {
        Some(()) => Ok(receiver.recv()?),
        None => Err(cause),
    });
    received.unwrap_or_else(|cause| {
        Err(Error::new(format!(
            "the hook failed, or gave no answer in {} s: {cause}",
            DEADLINE.as_secs()
        ))
        .hint("if this recurs, see whether `penta context main` is slow"))
    })
}

fn reply(
    project: &Project,
    host: HookHost,
    events: &mut Vec<Event>,
    gate_began: &OnceLock<()>,
) -> Result<Reply> {
    let Some(run) = gating::due(project, host, events) else {
        return respond::respond(project, host, events);
    };
    gate_began.get_or_init(|| ());
    let verdict = gating::gate(project, run);
    // A sub-agent that is sent back has not stopped, so its stop event is dropped.
    if matches!(verdict, Reply::SendBack(_)) {
        events.clear();
    }
    respond::respond(project, host, events)?;
    Ok(verdict)
}
