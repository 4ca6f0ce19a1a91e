//! Finds the regression cases that a change removes, or makes easier to pass.

use super::read::readable_in;
use super::scripts;
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::{Error, text};
use crate::knowledge::case::{self, Case};
use crate::store::config::Config;

pub fn weakened(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let (old_cases, new_cases) = (cases(before), cases(after));
    let weakened = |(old, _): &(Case, Document)| {
        let name = text::code(&old.name, 80);
        let same_path = new_cases.iter().find(|(new, _)| new.path == old.path);
        let renamed = || {
            let is_new = |new: &Case| old_cases.iter().all(|(it, _)| it.path != new.path);
            new_cases.iter().find(|(new, _)| new.task == old.task && is_new(new))
        };
        let Some((new, file)) = same_path.or_else(renamed) else {
            let message = format!("the case {name} is removed, or can no longer run");
            return Some(Error::new(message).at(&old.path, 1));
        };
        let (key, what) = weakening(old, new)?;
        Some(file.error_at(key, format!("the case {name} {what}")))
    };
    let changed_scripts = |(old, _): &(Case, Document)| {
        let copied = old.file.check_files.iter().flatten().cloned();
        let paths = copied.chain(scripts::run_by(old.judge.command()));
        scripts::changed(before, after, paths, &format!("the case {}", text::code(&old.name, 80)))
    };
    let mut found: Vec<_> = old_cases.iter().flat_map(changed_scripts).collect();
    // Many cases can share one script, which is pointed out once.
    found.sort_by(|a, b| a.path().cmp(b.path()));
    found.dedup_by(|a, b| a.path() == b.path());
    found.extend(old_cases.iter().filter_map(weakened));
    found
}

fn cases(files: &Snapshot<'_>) -> Vec<(Case, Document)> {
    let settings = Config::load(files).map(|(config, _)| config.eval).unwrap_or_default();
    let documents = readable_in(files, case::FOLDER, |path| case::name_of(path).is_some());
    documents.into_iter().filter_map(|it| Some((Case::parse(&it, &settings).ok()?, it))).collect()
}

/// Finds how a changed case may pass where the old case failed. Returns the front matter key that
/// changed, and a description of the change.
fn weakening(old: &Case, new: &Case) -> Option<(&'static str, String)> {
    let [needed, needs] = [old, new].map(|case| case.min_score().unwrap_or(0.0));
    if needs < needed {
        return Some((
            "min_score",
            format!("has its `min_score` lowered from {needed} to {needs}"),
        ));
    }
    let (was, is) = (&old.file, &new.file);
    let is_still_copied = |path| is.check_files.iter().flatten().any(|it| it == path);
    let changes = [
        ("check", was.check != is.check),
        ("evaluator", was.evaluator != is.evaluator),
        ("data", was.data != is.data),
        ("scored", was.scored.unwrap_or(false) != is.scored.unwrap_or(false)),
        ("check_files", !was.check_files.iter().flatten().all(is_still_copied)),
    ];
    let (key, _) = changes.into_iter().find(|(_, is_changed)| *is_changed)?;
    Some((key, format!("has its `{key}` changed")))
}
