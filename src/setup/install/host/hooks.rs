//! Command hooks in a JSON file: under `hooks`, a list for each event.

use regex::Regex;
use serde_json::{Value, json};

use crate::base::Result;
use crate::setup::install::settings::Addition;
use crate::setup::install::settings::json::{self, Key};

/// Twice as long as `penta hook` gives itself.
pub const TIMEOUT_SECONDS: u32 = 10;

/// For the stop of a sub-agent, which a gate may review in two rounds of ten minutes.
pub const GATE_SECONDS: u32 = 1500;

/// The name by which Claude Code and Codex match their shell tool.
pub const SHELL_TOOL: &str = "Bash";

pub struct Hooks {
    pub host: &'static str,
    /// What the shell does where penta is missing or fails. It has to succeed.
    pub otherwise: &'static str,
    /// The file's `version`, for a host that demands one.
    pub version: Option<u32>,
    /// Each event, and the entry of its list for a command.
    pub entries: fn(&str) -> Vec<(&'static str, Value)>,
}

/// An entry as Claude Code and Codex nest it.
pub fn group(matcher: Option<&str>, command: &str) -> Value {
    let hooks = json!([{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]);
    matcher.map_or(json!({"hooks": hooks}), |it| json!({"matcher": it, "hooks": hooks}))
}

/// The same with one setting of its handler changed.
pub fn with(mut group: Value, key: &str, value: u32) -> Value {
    group["hooks"][0][key] = value.into();
    group
}

/// The handlers in an event's list, each with the position of its entry and, if that is a group,
/// its own position there.
pub fn handlers(list: &Value) -> Vec<(usize, Option<usize>, &Value)> {
    let mut all = Vec::new();
    for (at, entry) in list.as_array().into_iter().flatten().enumerate() {
        match entry["hooks"].as_array() {
            Some(group) => all.extend((0..).zip(group).map(|(inner, it)| (at, Some(inner), it))),
            None => all.push((at, None, entry)),
        }
    }
    all
}

/// Also true of a command that the user wrote, which a second one would only repeat.
pub fn calls_penta(handler: &Value, host: &str) -> bool {
    handler["command"].as_str().is_some_and(|it| it.contains(&format!("penta hook {host}")))
}

/// Whether an entry that is there already does the work of the one that is `wanted`. The entry for
/// shell calls shares its event with another, so it is known by its matcher.
fn stands_for(present: &Value, wanted: &Value) -> bool {
    let matcher = |entry: &Value| entry["matcher"].as_str().unwrap_or_default().to_owned();
    let is_for_the_shell = |matcher: &str| matcher.starts_with(SHELL_TOOL);
    let (present, wanted) = (matcher(present), matcher(wanted));
    let covers = |tools| present == "*" || Regex::new(&present).is_ok_and(|it| it.is_match(tools));
    if is_for_the_shell(&wanted) {
        covers(SHELL_TOOL)
    } else {
        // Any other matcher is taken for the user's own choice of tools.
        !is_for_the_shell(&present) || covers(&wanted)
    }
}

impl Hooks {
    fn command(&self) -> String {
        let Self { host, otherwise, .. } = self;
        format!("command -v penta >/dev/null 2>&1 && penta hook {host} || {otherwise}")
    }

    /// Gives a gated event its time, where a penta from before the gate wrote the usual timeout.
    /// The handler stays in its place, by which Codex knows it.
    fn with_gate_timeout(&self, mut text: String, event: &str, list: &Value) -> Result<String> {
        for (at, inner, handler) in handlers(list) {
            if handler["command"] == self.command() && handler["timeout"] == TIMEOUT_SECONDS {
                let mut path = vec![Key::Name("hooks"), Key::Name(event), Key::Index(at)];
                path.extend(inner.into_iter().flat_map(|it| [Key::Name("hooks"), Key::Index(it)]));
                path.push(Key::Name("timeout"));
                text = json::replace(&text, &path, &GATE_SECONDS.into())?;
            }
        }
        Ok(text)
    }

    /// The path of one of penta's handlers, or of its group if it is alone there.
    fn find<'v>(&self, file: &'v Value) -> Option<Vec<Key<'v>>> {
        file["hooks"].as_object()?.iter().find_map(|(event, list)| {
            let (at, inner, _) =
                handlers(list).into_iter().find(|(.., it)| it["command"] == self.command())?;
            let mut path = vec![Key::Name("hooks"), Key::Name(event), Key::Index(at)];
            if let Some(inner) = inner.filter(|_| list[at]["hooks"].get(1).is_some()) {
                path.extend([Key::Name("hooks"), Key::Index(inner)]);
            }
            Some(path)
        })
    }
}

impl Addition for Hooks {
    fn what(&self) -> &'static str {
        "penta's hooks"
    }

    fn add(&self, text: &str) -> Result<String> {
        let (file, mut text) = (json::value(text)?, text.to_owned());
        if let Some(version) = self.version {
            text = json::insert(&text, &["version"], &json!(version))?;
        }
        for (event, entry) in (self.entries)(&self.command()) {
            let (list, new) = (&file["hooks"][event], json!([entry]));
            let is_there = handlers(list).into_iter().any(|(at, _, handler)| {
                calls_penta(handler, self.host) && stands_for(&list[at], &entry)
            });
            if !is_there {
                text = json::insert(&text, &["hooks", event], &new)?;
            } else if handlers(&new).iter().any(|(.., it)| it["timeout"] == GATE_SECONDS) {
                text = self.with_gate_timeout(text, event, list)?;
            }
        }
        Ok(text)
    }

    fn remove(&self, original: &str) -> Result<String> {
        let mut text = original.to_owned();
        while let Some(path) = self.find(&json::value(&text)?) {
            text = json::remove(&text, &path)?;
        }
        if text != original && json::value(&text)? == json!({"version": self.version}) {
            text = json::remove(&text, &[Key::Name("version")])?;
        }
        Ok(text)
    }
}
