//! Finds penta's hooks and permission rules that a change removes from the hosts' settings. Those
//! hooks and rules run the gate, and keep agents from making a person's decisions.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::read::readable;
use crate::base::git::Snapshot;
use crate::base::{Error, text};

const HOOK_FILES: [&str; 3] = [".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json"];
const CODEX_RULES: &str = ".codex/rules/penta.rules";
const EXTENSION: &str = ".prime/agent/extensions/penta.ts";

/// A hook in a host's settings that calls penta.
struct Hook<'s> {
    event: &'s str,
    /// The tools for which the hook runs, joined by `|`. An empty matcher means every tool.
    matcher: &'s str,
    command: &'s str,
}

pub fn weakened(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let texts = |path| {
        [before, after].map(|it| readable(it, path).map_or(String::new(), |it| it.text().into()))
    };
    let mut found = Vec::new();
    for path in HOOK_FILES {
        let parse = |text: String| serde_json::from_str(text::without_bom(&text));
        let [old, new] = texts(path).map(|text| parse(text).unwrap_or(Value::Null));
        found.extend(losses(&old, &new).map(|what| Error::new(what).at(path, 1)));
    }
    let [old, new] = texts(CODEX_RULES).map(|text| codex_rules(&text));
    let lost = old.difference(&new).count();
    if lost > 0 {
        let rules = text::count(lost, "rule");
        let what = format!("this file loses {rules} by which Codex asks before a decision");
        found.push(Error::new(what).at(CODEX_RULES, 1));
    }
    let [old, new] = texts(EXTENSION);
    if !old.is_empty() && new.trim().is_empty() {
        found.push(Error::new("penta's extension, with its hooks, is removed").at(EXTENSION, 1));
    }
    found
}

fn losses(old: &Value, new: &Value) -> impl Iterator<Item = String> {
    let (old_hooks, new_hooks) = (hooks(old), hooks(new));
    let lost = old_hooks.iter().filter(|old| !new_hooks.iter().any(|new| new.covers(old)));
    let events: BTreeSet<_> = lost.map(|hook| hook.event).collect();
    let rules: BTreeSet<_> = ask_rules(old).difference(&ask_rules(new)).copied().collect();
    let is_off = |settings: &Value| settings["disableAllHooks"] == true;
    let list = |names: &BTreeSet<&str>| {
        Vec::from_iter(names.iter().map(|name| text::code(name, 80))).join(", ")
    };
    [
        (!events.is_empty())
            .then(|| format!("penta's hook is removed or changed for {}", list(&events))),
        (!rules.is_empty()).then(|| format!("the host no longer asks before {}", list(&rules))),
        (!old_hooks.is_empty() && !is_off(old) && is_off(new))
            .then(|| "`disableAllHooks` switches penta's hooks off".to_owned()),
    ]
    .into_iter()
    .flatten()
}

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

/// Lists the rules by which Claude Code asks before a command of penta, or refuses it.
fn ask_rules(settings: &Value) -> BTreeSet<&str> {
    let lists = ["ask", "deny"].map(|key| settings["permissions"][key].as_array());
    let rules = lists.into_iter().flatten().flatten().filter_map(Value::as_str);
    rules.filter(|rule| rule.contains("(penta")).collect()
}

/// Lists the patterns of the commands that Codex asks about or refuses.
fn codex_rules(source: &str) -> BTreeSet<String> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"pattern=(\[(?:[^\[\]]|\[[^\]]*\])*\])"));
    let code = source.lines().filter(|line| !line.trim_start().starts_with('#'));
    let code: String = code.flat_map(str::split_whitespace).collect();
    let stops = |rule: &&str| {
        [r#"decision="prompt""#, r#"decision="forbidden""#].iter().any(|it| rule.contains(it))
    };
    let rules = code.split("prefix_rule(").filter(stops);
    rules.filter_map(|rule| Some(PATTERN.captures(rule)?[1].to_owned())).collect()
}
