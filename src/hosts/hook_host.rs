//! Each host's payloads and answers. Events and keys that are not known here are passed over.

mod claude_code;
mod codex;
mod cursor;
mod hermes;
mod prime_agent;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::event::{Event, Reply};
use super::guard::Script;
use crate::base::git::Repo;
use crate::base::trace::AgentId;
use crate::base::{Context, Error, Result};
use crate::store::hook_log::Host;

impl Host {
    /// Whether its hooks are in the project's files, as opposed to the user's.
    pub(super) fn is_set_up_by_project(self) -> bool {
        self != Self::Hermes
    }

    /// Whether context has to go in with the parent's request, since a starting child takes none.
    pub(super) fn injects_with_the_task(self) -> bool {
        self == Self::Cursor
    }

    /// Whether the answer to a sub-agent's stop can make the work go on.
    pub(super) fn can_send_back(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::Cursor)
    }

    /// Whether the host is sure to put a question to the person, or else to refuse the call. Codex
    /// runs a call that a hook asks about. Cursor and Hermes skip the question in some modes, and do
    /// not tell a hook which mode they are in.
    pub(super) fn can_ask(self, payload: &Value) -> bool {
        match self {
            Self::ClaudeCode => claude_code::can_ask(payload),
            Self::PrimeAgent => prime_agent::can_ask(payload),
            Self::Codex | Self::Cursor | Self::Hermes => false,
        }
    }

    /// What the agent is about to run, if the payload announces a shell call or a Python cell.
    pub(super) fn script(self, payload: &Value) -> Option<Script<'_>> {
        let event = payload["hook_event_name"].as_str()?;
        match self {
            Self::ClaudeCode | Self::Codex => claude_code::script(event, payload),
            Self::Cursor => cursor::script(event, payload),
            Self::Hermes => hermes::script(event, payload),
            Self::PrimeAgent => prime_agent::script(event, payload),
        }
    }

    /// Where the conversation takes place.
    pub(super) fn folder(self, payload: &Value) -> PathBuf {
        let named =
            [&payload["workspace_roots"][0], &payload["cwd"], &payload["session"]["header"]["cwd"]];
        let named = named.into_iter().filter_map(Value::as_str).map(Path::new);
        let fixed = (self == Self::ClaudeCode).then(claude_code::project_folder).flatten();
        let mut folders = fixed.into_iter().chain(named.map(claude_code::outside_agent_worktree));
        folders.find(|folder| folder.is_dir()).unwrap_or_else(|| ".".into())
    }

    /// The host that sent the payload. Cursor also runs Claude Code's hooks, with its own payloads.
    pub(super) fn actual_caller(self, payload: &Value) -> Self {
        match self {
            Self::ClaudeCode if payload.get("cursor_version").is_some() => Self::Cursor,
            _ => self,
        }
    }

    /// Whether Cursor has called Claude Code's hook, and has hooks of its own for the same event.
    pub(super) fn is_answered_by_another_hook(self, payload: &Value, repo: &Repo) -> bool {
        self.actual_caller(payload) != self && cursor::has_own_hooks(repo)
    }

    pub(super) fn events(self, payload: &Value) -> Result<Vec<Event>> {
        if !payload["hook_event_name"].is_string() {
            return Err(Error::new("the payload has no `hook_event_name`")
                .hint(format!("`penta install {}` sets the hook up", self.name())));
        }
        let events = match self {
            Self::ClaudeCode => claude_code::Payload::deserialize(payload).map(claude_code::events),
            Self::Codex => claude_code::Payload::deserialize(payload).map(codex::events),
            Self::Cursor => cursor::events(payload),
            Self::Hermes => hermes::events(payload),
            Self::PrimeAgent => prime_agent::Payload::deserialize(payload).map(prime_agent::events),
        };
        // The cause may quote the payload, which is not redacted.
        events
            .map_err(|_| std::io::Error::other("a key is missing, or has another type"))
            .could_not(format_args!("understand {}'s {}", self.name(), payload["hook_event_name"]))
            .map_err(|error| error.hint("the host may have changed its hooks; upgrade penta"))
    }

    pub(super) fn answer(self, payload: &Value, reply: Reply) -> Option<Value> {
        match self {
            Self::ClaudeCode | Self::Codex => claude_code::answer(payload, reply),
            Self::Cursor => Some(cursor::answer(payload, reply)),
            Self::Hermes => hermes::answer(reply),
            Self::PrimeAgent => prime_agent::answer(reply),
        }
    }
}

/// A sub-agent's name, where the host may have none.
fn agent_or_unnamed(name: Option<&str>) -> AgentId {
    name.and_then(|name| name.parse().ok()).unwrap_or_else(AgentId::unnamed)
}
