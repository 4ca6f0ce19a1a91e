//! Adds penta's hooks to a host's JSON file of hooks, and takes them out again. With them go any
//! ask rules, which make the host ask a person before it runs certain commands.

use serde_json::{Value, json};

use crate::base::Result;
use crate::hosts::install::hook_file::{ASK_RULES_PATH, HookFile, does_the_work_of, handlers};
use crate::setup::install::settings::Addition;
use crate::setup::install::settings::json::{self, Key};

/// penta's entries in one host's JSON file of hooks.
pub struct HookEntries {
    pub host: &'static str,
    pub file: &'static HookFile,
}

impl HookEntries {
    /// Finds the JSON path of one of the hook entries that run penta. If the entry is alone in its
    /// group of hooks, the group's path is returned.
    fn find_handler<'v>(&self, settings: &'v Value) -> Option<Vec<Key<'v>>> {
        let command = self.file.command(self.host);
        settings["hooks"].as_object()?.iter().find_map(|(event, list)| {
            let handler = handlers(list).into_iter().find(|it| it.value["command"] == command)?;
            let mut path =
                vec![Key::Name("hooks"), Key::Name(event), Key::Index(handler.entry_index)];
            let shares_its_group = list[handler.entry_index]["hooks"].get(1).is_some();
            if let Some(index) = handler.index_in_group.filter(|_| shares_its_group) {
                path.extend([Key::Name("hooks"), Key::Index(index)]);
            }
            Some(path)
        })
    }
}

impl Addition for HookEntries {
    fn what(&self) -> &'static str {
        if self.file.ask_rules.is_empty() { "penta's hooks" } else { "penta's hooks and ask rules" }
    }

    fn add(&self, text: &str) -> Result<String> {
        let settings = json::value(text)?;
        let mut text = text.to_owned();
        if let Some(version) = self.file.version {
            text = json::insert(&text, &["version"], &json!(version))?;
        }
        for (event, entry) in (self.file.entries)(&self.file.command(self.host)) {
            let list = &settings["hooks"][event];
            let is_present = handlers(list).iter().any(|handler| {
                handler.calls_penta(self.host)
                    && does_the_work_of(&list[handler.entry_index], &entry)
            });
            if !is_present {
                text = json::insert(&text, &["hooks", event], &json!([entry]))?;
            }
        }
        for rule in self.file.ask_rules {
            if position_of_rule(rule, &text)?.is_none() {
                text = json::insert(&text, &ASK_RULES_PATH, &json!([rule]))?;
            }
        }
        Ok(text)
    }

    fn remove(&self, original: &str) -> Result<String> {
        let mut text = original.to_owned();
        while let Some(path) = self.find_handler(&json::value(&text)?) {
            text = json::remove(&text, &path)?;
        }
        // In a file with none of penta's hooks, the version and any ask rules are the user's own.
        if text == original {
            return Ok(text);
        }
        if json::value(&text)? == json!({"version": self.file.version}) {
            text = json::remove(&text, &[Key::Name("version")])?;
        }
        for rule in self.file.ask_rules {
            if let Some(index) = position_of_rule(rule, &text)? {
                let [holder, list] = ASK_RULES_PATH.map(Key::Name);
                text = json::remove(&text, &[holder, list, Key::Index(index)])?;
            }
        }
        Ok(text)
    }
}

fn position_of_rule(rule: &str, settings: &str) -> Result<Option<usize>> {
    let settings = json::value(settings)?;
    let [holder, list] = ASK_RULES_PATH;
    let rules = settings[holder][list].as_array();
    Ok(rules.and_then(|rules| rules.iter().position(|it| it == rule)))
}
