//! Telling whether a gate's verdict still holds, now that files or settings may have changed.

use super::content::Content;
use super::copies;
use super::holds::Holds;
use super::machine::Gate;
use super::policy::Policy;
use super::step::Verdict;
use super::workspace::tree_stamp;
use crate::kit::{Result, hash, text};
use crate::project::Project;

/// Tells whether the same submission needs a new gate, because this one's verdict rests on
/// something that has changed. A pass whose work tree has changed needs only its commands run
/// again, which happens within the gate.
pub fn needs_new_gate(project: &Project, gate: &Gate, policy: &Policy, holds: &Holds) -> bool {
    if gate.is_withheld() {
        return false;
    }
    let has_failed = matches!(gate.closed, Some((Verdict::Fail, _)));
    let will_wait = gate.closed.is_none() && !gate.opening.sensitive.is_empty();
    let has_other_settings = match &gate.opening.settings {
        Some(settings) => *settings != policy.hash,
        None => gate.closed.is_some() && !has_failed,
    };
    let failed_in_another_tree = || {
        let reviews = gate.rounds.iter().flat_map(|round| round.reviews.values());
        let failures = reviews.filter(|it| !it.findings.is_empty() || it.fault.is_some());
        let last_tree = failures.filter_map(|it| it.tree.as_ref()).next_back();
        last_tree.is_some_and(|tree| *tree != tree_stamp(&project.repo))
    };
    has_other_settings
        || (has_failed && failed_in_another_tree())
        || (holds.withheld_by.is_some() && !has_failed && !will_wait)
}

/// Says why a gate that is taken up by its id does not speak for the work as it is now.
pub fn reason(project: &Project, gate: &Gate, policy: &Policy) -> Result<Option<String>> {
    if gate.opening.settings.as_ref().is_some_and(|settings| *settings != policy.hash) {
        return Ok(Some("the roles or the settings have changed since it was opened".into()));
    }
    let Ok(copy) = copies::current(project, gate) else {
        let Some(then) = &gate.opening.on_disk else { return Ok(None) };
        let has_changed = *then != hash_on_disk(project, &gate.opening.files)?
            || !gate.commands_run_elsewhere(|| tree_stamp(&project.repo)).is_empty();
        return Ok(has_changed.then(|| "files have changed since it was reviewed".into()));
    };
    if let Some(path) = copy.differs_from_disk(&project.repo) {
        return Ok(Some(format!("{} has changed since it was submitted", text::code(path, 200))));
    }
    let withheld_by = Holds::on(project, &copy)?.withheld_by;
    Ok(withheld_by.map(|other| format!("gate {other} has not let this work out")))
}

/// Hashes these files as they now are on disk.
pub fn hash_on_disk(project: &Project, files: &[String]) -> Result<String> {
    let mut all = String::new();
    for path in files {
        all = hash::of(&[&all, &format!("{:?}", Content::on_disk(&project.repo, path)?)]);
    }
    Ok(all)
}
