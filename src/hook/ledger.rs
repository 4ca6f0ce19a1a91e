//! Remembers which rules and notes each run has been given, so that it gets each of them once.
//!
//! A run's ledger is one small file, which holds ids and hashes and no text. Parallel calls of a
//! run change it under a lock, and archiving copies it into the run's record.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::files::Lock;
use crate::base::git::Location;
use crate::base::trace::{AgentId, Given};
use crate::hosts::HookHost;
use crate::hosts::hook::{CallKey, Event, Reported};
use crate::store::hook_log::state;

/// The folder, among the hooks' state, with one file for each run that lists the rules and notes it
/// has been given.
pub const FOLDER: &str = "given";
/// How long a hook waits for the lock on the records of which rules and notes each run was given.
/// Another hook holds that lock only to write two short texts.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// The record of which rules and notes one run has been given, by which hooks avoid giving any of
/// them twice.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The agent that the archive will count the run for, if a hook saw the run start.
    pub agent: Option<AgentId>,
    /// The rules and notes that the agent has been given since the run began, or since the host
    /// last compacted its conversation.
    pub in_context: Given,
    /// All the rules and notes that the agent has been given after its start, with a user's prompt
    /// or a tool call.
    since_start: Given,
    /// For each rule that was delivered because its trigger matched, the tool call at which that
    /// first happened, by the rule's id.
    triggered: BTreeMap<String, CallKey>,
}

impl Ledger {
    /// Reads the record of which rules and notes a run has been given. A missing or damaged record
    /// counts as empty, so at worst a rule is given again.
    pub fn read(location: &Location, host: HookHost, run: &str) -> Self {
        Self::at(&path(location, host, run)).unwrap_or_default()
    }

    fn at(path: &Path) -> Option<Self> {
        state::read(path).ok()?
    }

    /// Changes the record of which rules and notes a run has been given, under a lock that keeps
    /// other hooks out.
    pub fn change(
        location: &Location,
        host: HookHost,
        run: &str,
        change: impl FnOnce(&mut Self),
    ) -> Result<()> {
        let _lock = Lock::within(&state::folder_at(location, "given.lock"), LOCK_TIMEOUT)?;
        let mut ledger = Self::read(location, host, run);
        change(&mut ledger);
        state::write(&path(location, host, run), &ledger)
    }

    /// Records which agent a run is counted for. Later hooks need this, since what a host sends
    /// about a tool call does not reflect `[agent: NAME]` tags or the aliases in the settings.
    pub fn name_agent(
        location: &Location,
        host: HookHost,
        run: &str,
        agent: &AgentId,
    ) -> Result<()> {
        Self::change(location, host, run, |ledger| ledger.agent = Some(agent.clone()))
    }

    /// Updates the record of which rules and notes each run has been given, from a hook's events.
    /// It is called once the host has received the hook's answer.
    pub fn follow(location: &Location, host: HookHost, events: &[Event]) -> Result<()> {
        events.iter().try_for_each(|event| match event {
            Event::Compacted { id } => {
                Self::change(location, host, id, |ledger| ledger.in_context = Given::default())
            }
            Event::Opened { run: Reported { id: Some(id), given: Some(given), .. }, .. } => {
                Self::change(location, host, id, |ledger| {
                    ledger.agent = Some(AgentId::main());
                    ledger.put_in_context(given.clone());
                })
            }
            Event::Prompted { id, given, .. } => Self::change(location, host, id, |ledger| {
                ledger.agent = Some(AgentId::main());
                ledger.put_in_context(given.clone());
                ledger.since_start.add(given.clone());
            }),
            _ => Ok(()),
        })
    }

    /// Tells whether the agent's context already holds a rule in the wording whose hash is
    /// `version`.
    pub fn has_rule(&self, id: &str, version: &str) -> bool {
        self.in_context.rules.get(id).is_some_and(|had| had == version)
    }

    /// Records that a rule was given to the agent because its trigger matched a tool call.
    pub fn add_rule(&mut self, id: &str, version: &str, call: &CallKey) {
        self.in_context.rules.insert(id.to_owned(), version.to_owned());
        self.since_start.rules.entry(id.to_owned()).or_insert(version.to_owned());
        self.triggered.entry(id.to_owned()).or_insert(call.clone());
    }

    fn put_in_context(&mut self, given: Given) {
        self.in_context.rules.extend(given.rules);
        self.in_context.notes.extend(given.notes);
    }

    /// Completes what hooks have reported about a run, by adding the rules and notes that the run
    /// was given after its start.
    pub fn complete(location: &Location, host: HookHost, mut run: Reported) -> Reported {
        // A host may report a sub-agent's calls under another id, which then names its log.
        let by_log = run.log.as_deref().and_then(Path::file_name).map(OsStr::to_owned);
        let by_log = by_log.map(|name| state::folder_at(location, FOLDER).join(name));
        let by_id = run.id.as_ref().map(|id| path(location, host, id));
        for ledger in by_id.iter().chain(&by_log).filter_map(|path| Self::at(path)) {
            if ledger.since_start != Given::default() {
                run.given.get_or_insert_default().add(ledger.since_start);
                run.triggered.extend(ledger.triggered);
            }
        }
        run
    }
}

fn path(location: &Location, host: HookHost, run: &str) -> PathBuf {
    state::folder_at(location, FOLDER).join(state::name_for(host, run))
}
