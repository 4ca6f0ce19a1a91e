//! Finds the gate's reviewer roles that a change removes or weakens, and the commands that it adds
//! to the allowlist, which exempts them from review.

use serde_json::Value;

use super::read::{readable, readable_in};
use super::scripts;
use crate::base::document::{Document, Fields};
use crate::base::git::Snapshot;
use crate::base::trace::lenient::to_list;
use crate::base::{Error, text};
use crate::knowledge::skill::name_of;
use crate::knowledge::template::is_template;
use crate::quality::gate::{self, ALLOWLIST};

/// The keys that choose which deliverables a role reviews. A role with neither key reviews all
/// deliverables.
const SELECTORS: [&str; 2] = ["for", "paths"];

pub fn weakened_roles(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let (old_roles, new_roles) = (roles(before), roles(after));
    let weakened = |old: &Document| {
        // A role that was only renamed or moved reviews as before.
        if new_roles.iter().any(|new| weakening(old, new).is_none()) {
            return None;
        }
        let name = text::code(name_of(old.path()), 80);
        let Some(new) = new_roles.iter().find(|new| new.path() == old.path()) else {
            return Some(Error::new(format!("the gate loses its role {name}")).at(old.path(), 1));
        };
        let (key, what) = weakening(old, new)?;
        Some(new.error_at(&key, format!("the role {name} {what}")))
    };
    let changed_scripts = |old: &Document| {
        let command = old.loose_fields().get("command").cloned().unwrap_or_default();
        let command = serde_json::from_value(command).ok();
        let owner = format!("work for the role {}", text::code(name_of(old.path()), 80));
        scripts::changed(before, after, command.iter().flat_map(scripts::run_by), &owner)
    };
    let changed = old_roles.iter().flat_map(changed_scripts);
    old_roles.iter().filter_map(weakened).chain(changed).collect()
}

/// Lists the gate's roles that are in force, which are the built-in roles if the project has none.
fn roles(files: &Snapshot<'_>) -> Vec<Document> {
    let own = readable_in(files, gate::ROLES_FOLDER, is_template);
    if !own.is_empty() {
        return own;
    }
    let built_in = gate::starters().into_iter();
    built_in.filter_map(|(path, text)| Document::parse(&path, text).ok()).collect()
}

/// Finds how a changed role may let through what the old role stopped. Returns the front matter key
/// that changed, and a description of the change.
fn weakening(old: &Document, new: &Document) -> Option<(String, String)> {
    let (was, is) = (old.loose_fields(), new.loose_fields());
    if let Some(key) = narrowed_selector(&was, &is) {
        return Some((key.into(), "reviews fewer deliverables".into()));
    }
    // P0 is the most severe, so the names sort from strict to lenient.
    let [severity_was, severity_is] =
        [&was, &is].map(|it| it.get("severity").and_then(Value::as_str).unwrap_or("P1"));
    if severity_is.to_uppercase() > severity_was.to_uppercase() {
        let [from, to] = [severity_was, severity_is].map(|it| text::line(it, 20));
        return Some(("severity".into(), format!("has its severity lowered from {from} to {to}")));
    }
    // Only a person can judge whether a different command or wording is as strict, so any change to
    // them is pointed out.
    let is_settled =
        |key: &str| SELECTORS.contains(&key) || ["severity", "description"].contains(&key);
    let mut keys = was.keys().chain(is.keys()).filter(|key| !is_settled(key));
    if let Some(key) = keys.find(|key| was.get(*key) != is.get(*key)) {
        return Some((key.clone(), format!("has its {} changed", text::code(key, 80))));
    }
    let is_reworded = !old.body().split_whitespace().eq(new.body().split_whitespace());
    let is_for_a_model = was.get("command").is_none_or(Value::is_null);
    (is_reworded && is_for_a_model).then(|| (String::new(), "has its instructions changed".into()))
}

fn narrowed_selector(was: &Fields, is: &Fields) -> Option<&'static str> {
    let list =
        |fields: &Fields, key: &str| fields.get(key).cloned().map(to_list).unwrap_or_default();
    let reviews_all = |fields| SELECTORS.iter().all(|key| list(fields, key).is_empty());
    if reviews_all(is) {
        return None;
    }
    SELECTORS.into_iter().find(|key| {
        let kept = list(is, key);
        let is_new_limit = reviews_all(was) && !kept.is_empty();
        is_new_limit || list(was, key).iter().any(|item| !kept.contains(item))
    })
}

pub fn widened_allowlist(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let (path, built_in) = ALLOWLIST;
    let in_force = |files| readable(files, path).or_else(|| Document::parse(path, built_in).ok());
    let (Some(old), Some(new)) = (in_force(before), in_force(after)) else { return Vec::new() };
    let (old_entries, old_list) = (old.code_opening_items(), gate::Allowlist::parse(&old).ok());
    let was_allowed = |entry: &str| {
        let fixed = entry.strip_suffix(" ...");
        let covering = || old_list.as_ref()?.entries_for(fixed.unwrap_or(entry));
        // An entry that admits arguments is covered only by one that admitted them too.
        let admits_as_much = |old: &String| fixed.is_none() || old.ends_with(" ...");
        old_entries.iter().any(|(old, _)| old == entry)
            || covering().is_some_and(|entries| entries.iter().all(admits_as_much))
    };
    let added = new.code_opening_items().into_iter().filter(|(entry, _)| !was_allowed(entry));
    let point_out = |(entry, line): (String, usize)| {
        let entry = text::code(&entry, 200);
        Error::new(format!("the allowlist now exempts {entry} from review")).at(path, line)
    };
    added.map(point_out).collect()
}
