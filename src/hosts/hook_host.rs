//! Picks from the table of hosts those that `penta install` connects and whose hooks call
//! `penta hook`.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::HOSTS;
use super::common::Connection;
use super::common::hook::{Event, Hooks};
use super::common::install::Install;
use crate::base::{Error, Result};

/// A host that `penta install` can connect, and whose hooks call penta. Stored data holds its name.
#[derive(Clone, Copy)]
pub struct HookHost {
    name: &'static str,
    connection: &'static Connection,
}

impl HookHost {
    /// Lists the hosts that have hooks, in the order of the table of hosts.
    pub fn all() -> impl Iterator<Item = Self> {
        HOSTS.iter().filter_map(|host| {
            let connection = host.connection.as_ref()?;
            Some(Self { name: host.name, connection })
        })
    }

    /// Finds the host with hooks that has the given command-line name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|host| host.name == name)
    }

    /// Returns the host's name on the command line and in stored data.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Returns the functions that understand and answer the host's hooks.
    pub fn hooks(self) -> &'static dyn Hooks {
        self.connection.hooks
    }

    /// Returns the description of what `penta install` writes for the host.
    pub fn install(self) -> &'static Install {
        &self.connection.install
    }

    /// Returns the host that really sent a payload to this host's hook. Some hosts run another
    /// host's hooks too, and give them their own payloads.
    pub fn sender_of(self, payload: &Value) -> Self {
        Self::all().find(|it| it.hooks().has_called_hook_of(self.name, payload)).unwrap_or(self)
    }

    /// Tells whether another host sent a payload to this host's hook, and also has a hook of its
    /// own that answers the same event in the work tree at `root`.
    pub fn is_answered_by_another_hook(self, payload: &Value, root: &Path) -> bool {
        let sender = self.sender_of(payload);
        sender != self && sender.hooks().has_own_hooks(root)
    }

    /// Finds the folder in which the conversation that sent a payload takes place.
    pub fn folder(self, payload: &Value) -> PathBuf {
        let in_payload = self.sender_of(payload).hooks().folders_in(payload);
        let in_payload = in_payload.into_iter().filter_map(Value::as_str).map(Path::new);
        let from_environment = self.hooks().folder_from_environment();
        let mut folders = from_environment.into_iter().chain(in_payload.map(lasting_checkout));
        folders.find(|folder| folder.is_dir()).unwrap_or_else(|| ".".into())
    }

    /// Translates one of the host's payloads into events.
    pub fn events(self, payload: &Value) -> Result<Vec<Event>> {
        let Some(event) = self.hooks().event_name(payload) else {
            return Err(Error::new("the payload has no `hook_event_name`")
                .hint(format!("`penta install {}` sets the hook up", self.name)));
        };
        // The parser's own message is dropped, since it may quote the unredacted payload.
        self.hooks().events(payload).map_err(|_| {
            let cause = "a key is missing, or has another type";
            Error::new(format!("could not understand {}'s {event:?}: {cause}", self.name))
                .hint("the host may have changed its hooks; upgrade penta")
        })
    }
}

/// Returns the checkout that a host's temporary worktree was made from, or `folder` itself if it is
/// in no such worktree. Such a worktree lacks uncommitted notes, and is gone before its run is
/// archived.
fn lasting_checkout(folder: &Path) -> PathBuf {
    let checkout = HookHost::all().find_map(|it| it.hooks().checkout_of_temporary_worktree(folder));
    checkout.unwrap_or(folder).to_owned()
}

impl PartialEq for HookHost {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for HookHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Serialize for HookHost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for HookHost {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| serde::de::Error::custom(format!("unknown host `{name}`")))
    }
}
