//! Describes a JSON file of command hooks, which holds a list for each event under `hooks`.

use regex::Regex;
use serde_json::{Value, json};

/// How many seconds a host waits for an ordinary hook. It has to be well above the deadline at
/// which `penta hook` gives up by itself.
pub const TIMEOUT_SECONDS: u32 = 10;

/// How many seconds a host waits for the hook on a sub-agent's stop, in which a gate may review the
/// work. A gate that takes longer is left unfinished.
pub const GATE_SECONDS: u32 = 1500;

/// The name by which Claude Code and Codex match their shell tool.
pub const SHELL_TOOL: &str = "Bash";

/// The path of keys, in a host's JSON settings, to the list of tool calls that the host asks the
/// person about.
pub const ASK_RULES_PATH: [&str; 2] = ["permissions", "ask"];

/// What penta adds to one host's JSON file of hooks.
pub struct HookFile {
    /// The shell command that runs if penta is missing or fails. It must exit with 0.
    pub fallback: &'static str,
    /// The value of the `version` key in the file of hooks, if the host demands one.
    pub version: Option<u32>,
    /// Lists the hooks to install, each as an event's name and the JSON entry to add under it,
    /// given the shell command that calls penta.
    pub entries: fn(&str) -> Vec<(&'static str, Value)>,
    /// The patterns of the commands that the host is to ask the person about, which go under
    /// `permissions.ask`. It is empty for a host that has no such list.
    pub ask_rules: &'static [&'static str],
}

/// One hook that runs a command, with its position among the hooks that a host's settings list for
/// an event.
pub struct Handler<'v> {
    /// The index, in the settings' list of hooks for an event, of the entry that is this hook or
    /// the group that holds it.
    pub entry_index: usize,
    /// The hook's index within its entry in the host's settings, if that entry is a group of hooks.
    pub index_in_group: Option<usize>,
    pub value: &'v Value,
}

impl HookFile {
    /// Returns the shell command by which the named host's hooks call penta.
    pub fn command(&self, host: &str) -> String {
        format!("command -v penta >/dev/null 2>&1 && penta hook {host} || {}", self.fallback)
    }
}

impl Handler<'_> {
    /// Tells whether the handler calls the named host's hook in penta. A command that the user
    /// wrote counts too, since a second command would only report each event twice.
    pub fn calls_penta(&self, host: &str) -> bool {
        self.value["command"].as_str().is_some_and(|it| it.contains(&format!("penta hook {host}")))
    }
}

/// Builds a hook's entry in the nested form of Claude Code and Codex: a group, with an optional
/// matcher of tool names, that holds one command.
pub fn group(matcher: Option<&str>, command: &str) -> Value {
    let hooks = json!([{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]);
    matcher.map_or(json!({"hooks": hooks}), |it| json!({"matcher": it, "hooks": hooks}))
}

/// Sets one key of the handler in an entry that [`group`] has built.
pub fn with_setting(mut group: Value, key: &str, value: u32) -> Value {
    group["hooks"][0][key] = value.into();
    group
}

/// Lists the hooks that a host's settings have for one event, whether they stand alone or in
/// groups.
pub fn handlers(list: &Value) -> Vec<Handler<'_>> {
    let mut all = Vec::new();
    for (entry_index, entry) in list.as_array().into_iter().flatten().enumerate() {
        let Some(group) = entry["hooks"].as_array() else {
            all.push(Handler { entry_index, index_in_group: None, value: entry });
            continue;
        };
        for (index, value) in group.iter().enumerate() {
            all.push(Handler { entry_index, index_in_group: Some(index), value });
        }
    }
    all
}

/// Tells whether a hook entry that is already in a host's settings makes an entry that penta would
/// add for the same event unnecessary. The entry for shell calls shares its event with another
/// entry, so their matchers of tool names tell them apart.
pub fn does_the_work_of(present: &Value, wanted: &Value) -> bool {
    let matcher = |entry: &Value| entry["matcher"].as_str().unwrap_or_default().to_owned();
    let is_for_the_shell = |matcher: &str| matcher.starts_with(SHELL_TOOL);
    let present = matcher(present);
    let wanted = matcher(wanted);
    let covers = |tools| present == "*" || Regex::new(&present).is_ok_and(|it| it.is_match(tools));
    if is_for_the_shell(&wanted) {
        covers(SHELL_TOOL)
    } else {
        // Any other matcher is taken for the user's own choice of tools.
        !is_for_the_shell(&present) || covers(&wanted)
    }
}
