//! Finds the hooks and permission rules of penta's that a change takes out of a host's JSON file of
//! hooks.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::text;

/// A hook that calls penta.
struct Hook<'s> {
    event: &'s str,
    /// The tools for which the hook runs, joined by `|`. An empty matcher stands for all tools.
    matcher: &'s str,
    command: &'s str,
}

/// Describes each way in which a hook file's new text protects less than its old text.
pub fn losses(old: &str, new: &str) -> Vec<String> {
    let parse = |source| serde_json::from_str(text::without_bom(source)).unwrap_or(Value::Null);
    let old = parse(old);
    let new = parse(new);
    let list = |names: BTreeSet<&str>| {
        Vec::from_iter(names.iter().map(|name| text::code(name, 80))).join(", ")
    };
    let mut losses = Vec::new();

    let old_hooks = hooks(&old);
    let new_hooks = hooks(&new);
    let lost_hooks = old_hooks.iter().filter(|old| !new_hooks.iter().any(|new| new.covers(old)));
    let events: BTreeSet<_> = lost_hooks.map(|hook| hook.event).collect();
    if !events.is_empty() {
        losses.push(format!("penta's hook is removed or changed for {}", list(events)));
    }
    let rules: BTreeSet<_> = ask_rules(&old).difference(&ask_rules(&new)).copied().collect();
    if !rules.is_empty() {
        losses.push(format!("the host no longer asks before {}", list(rules)));
    }
    let is_off = |settings: &Value| settings["disableAllHooks"] == true;
    if !old_hooks.is_empty() && !is_off(&old) && is_off(&new) {
        losses.push("`disableAllHooks` switches penta's hooks off".to_owned());
    }
    losses
}

/// Lists the hooks that call penta in a host's settings.
fn hooks(settings: &Value) -> Vec<Hook<'_>> {
    let mut hooks = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for entry in entries.as_array().into_iter().flatten() {
            let matcher = entry["matcher"].as_str().filter(|it| *it != "*").unwrap_or_default();
            // Cursor lists handlers, and the other hosts list groups of them.
            let handlers = entry["hooks"].as_array().into_iter().flatten().chain([entry]);
            let commands = handlers.filter_map(|it| it["command"].as_str());
            let own = commands.filter(|command| command.contains("penta hook"));
            hooks.extend(own.map(|command| Hook { event, matcher, command }));
        }
    }
    hooks
}

impl Hook<'_> {
    fn covers(&self, other: &Self) -> bool {
        let has_tool = |tool: &str| self.matcher.split('|').any(|it| it == tool);
        (self.event, self.command) == (other.event, other.command)
            && (self.matcher.is_empty() || other.matcher.split('|').all(has_tool))
    }
}

/// Lists the permission rules by which Claude Code asks before a command of penta, or refuses it.
fn ask_rules(settings: &Value) -> BTreeSet<&str> {
    let lists = ["ask", "deny"].map(|key| settings["permissions"][key].as_array());
    let rules = lists.into_iter().flatten().flatten().filter_map(Value::as_str);
    rules.filter(|rule| rule.contains("(penta")).collect()
}
