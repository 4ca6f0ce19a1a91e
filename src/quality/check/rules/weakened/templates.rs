//! Finds the task templates whose tasks a change makes easier to finish.

use super::read::readable;
use super::scripts;
use crate::base::git::Snapshot;
use crate::base::{Error, text};
use crate::knowledge::template::{Registry, Template, Terms};

pub fn weakened(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let (old_templates, new_templates) = (templates(before), templates(after));
    let mut found = Vec::new();
    for old in &old_templates {
        // A template that is removed queues no task, so it lets nothing through.
        let Some(new) = new_templates.iter().find(|new| new.name == old.name) else { continue };
        let owner = format!("the task template {}", text::code(&old.name, 80));
        let run = old.terms.check.iter().flat_map(scripts::run_by);
        found.extend(scripts::changed(before, after, run, &owner));
        let Some(path) = new.path.as_ref().or(old.path.as_ref()) else { continue };
        for (key, what) in weakenings(&old.terms, &new.terms) {
            let line = readable(after, path).map_or(1, |file| file.line_of(key));
            found.push(Error::new(format!("{owner} {what}")).at(path, line));
        }
    }
    found
}

/// Lists the readable task templates, including the built-in templates that no file replaces.
fn templates(files: &Snapshot<'_>) -> Vec<Template> {
    Registry::read(files).map_or(Vec::new(), |registry| registry.all().flatten().collect())
}

/// Lists how a task may now pass where it failed before, each as the front matter key that changed
/// and a description of the change.
fn weakenings(old: &Terms, new: &Terms) -> Vec<(&'static str, String)> {
    let is_lost = |old: Option<bool>, new: Option<bool>| old == Some(true) && new != Some(true);
    let lost = [
        ("check", old.check.is_some() && new.check.is_none()),
        ("must_change", is_lost(old.must_change, new.must_change)),
        ("must_mend", is_lost(old.must_mend, new.must_mend)),
    ];
    let lost = lost.into_iter().filter(|(_, is_lost)| *is_lost);
    let mut found: Vec<_> = lost.map(|(key, _)| (key, format!("loses its `{key}`"))).collect();
    if old.check.is_some() && new.check.is_some() && old.check != new.check {
        found.push(("check", "has its `check` changed".into()));
    }
    found
}
