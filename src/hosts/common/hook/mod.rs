//! Defines how a host's hook payloads are understood and answered.
//!
//! A host's [`Hooks`] turn its payloads into [`Event`]s and turn penta's [`Reply`] into its own
//! JSON. Events and keys that a host's folder does not know are ignored.

mod event;
mod reported;
mod task_context;
mod tool_call;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use event::{Event, Reply};
pub use reported::{CallKey, Reported};
pub use task_context::{tagged, with_context, without_context, without_trailing_context};
pub use tool_call::{Script, ToolCall, text_in, text_in_encoded};

use crate::base::trace::AgentId;

/// Translates one host's hook payloads into events, and penta's replies into that host's JSON.
pub trait Hooks: Sync {
    /// Returns the name of the event that a payload reports.
    fn event_name<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        payload["hook_event_name"].as_str()
    }

    /// Translates a payload into events. A payload that penta has no use for gives no events.
    fn events(&self, payload: &Value) -> serde_json::Result<Vec<Event>>;

    /// Translates a reply into the JSON to print, or returns `None` if nothing is to be printed.
    fn answer(&self, payload: &Value, reply: Reply) -> Option<Value>;

    /// Returns the code that the agent is about to run, if the payload announces a shell command or
    /// a Python cell.
    fn script<'p>(&self, event: &str, payload: &'p Value) -> Option<Script<'p>>;

    /// Returns the tool call that a payload announces or reports, if a rule's trigger can fire on
    /// that call.
    fn call<'p>(&self, event: &str, payload: &'p Value) -> Option<ToolCall<'p>>;

    /// Tells whether a hook that runs before a tool call can give the agent context without also
    /// approving the call. If it cannot, the rules about a command are given with the command's
    /// result.
    fn adds_context_before_a_call(&self) -> bool {
        false
    }

    /// Tells whether the host is sure to put a hook's question to the person, or else to refuse the
    /// call. Where that is not sure, penta refuses the call itself.
    fn can_ask(&self, _payload: &Value) -> bool {
        false
    }

    /// Tells whether the answer to a sub-agent's stop event can make that sub-agent work on.
    fn can_send_back(&self) -> bool {
        false
    }

    /// Waits until a transcript has all that happened before a payload was sent, if the host writes
    /// it with a delay.
    fn wait_for_transcript(&self, _payload: &Value, _transcript: &Path) {}

    /// Tells whether a sub-agent's context has to be added to the parent's request, because the
    /// host takes no context when the sub-agent starts.
    fn injects_with_the_task(&self) -> bool {
        false
    }

    /// Tells whether the host's hooks are set up in the project's files. Hooks that are set up in
    /// the user's files also fire in folders that do not use penta.
    fn is_set_up_by_project(&self) -> bool {
        true
    }

    /// Returns the project's folder, if the host names it in the hook's environment.
    fn folder_from_environment(&self) -> Option<PathBuf> {
        None
    }

    /// Lists the payload's values that may name the conversation's folder, the best value first.
    fn folders_in<'p>(&self, payload: &'p Value) -> Vec<&'p Value> {
        vec![&payload["cwd"]]
    }

    /// Returns the checkout that a folder belongs to, if the folder is in a temporary worktree that
    /// this host made for a sub-agent.
    fn checkout_of_temporary_worktree<'f>(&self, _folder: &'f Path) -> Option<&'f Path> {
        None
    }

    /// Tells whether this host sent a payload to the hook of another host, which is named `called`.
    fn has_called_hook_of(&self, _called: &str, _payload: &Value) -> bool {
        false
    }

    /// Tells whether penta's hooks for this host are installed in the work tree at `root`. It matters
    /// for a host that runs other hosts' hooks too, which then reports each event twice.
    fn has_own_hooks(&self, _root: &Path) -> bool {
        false
    }
}

/// Parses a sub-agent's name, or returns the id of unnamed agents if the host gave no usable name.
pub fn agent_or_unnamed(name: Option<&str>) -> AgentId {
    name.and_then(|name| name.parse().ok()).unwrap_or_else(AgentId::unnamed)
}
