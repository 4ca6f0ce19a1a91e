//! Tells whether a gate's verdict still holds after files or settings have changed.

use super::content::Content;
use super::deliverable::Deliverable;
use super::holds::Holds;
use super::machine::Gate;
use super::policy::Policy;
use super::step::Verdict;
use super::tree_stamp::tree_stamp;
use super::{copies, log};
use crate::base::{Result, hash, text};
use crate::store::project::Project;

const FILES_CHANGED: &str = "files have changed since it was reviewed";

/// Tells whether work that is submitted again needs a new gate, because the verdict of its earlier
/// gate rests on something that has changed, such as the settings. If that gate passed and only the
/// work tree has changed, it just runs its commands again.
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

/// Says why a gate's verdict no longer applies to the work as it is now. Returns `None` if it still
/// applies.
pub fn reason(project: &Project, gate: &Gate, policy: &Policy) -> Result<Option<String>> {
    if gate.opening.settings.as_ref().is_some_and(|settings| *settings != policy.hash) {
        return Ok(Some("the roles or the settings have changed since it was opened".into()));
    }
    let withheld_by = match copies::current(project, gate) {
        Ok(copy) => {
            if let Some(path) = copy.differs_from_disk(&project.repo) {
                let path = text::code(path, 200);
                return Ok(Some(format!("{path} has changed since it was submitted")));
            }
            Holds::on(project, &copy)?.withheld_by
        }
        // A task's result is a commit, which no change to the work tree affects.
        Err(_) if gate.opening.for_review => None,
        Err(_) => {
            let Some(then) = &gate.opening.on_disk else { return Ok(None) };
            if *then != hash_on_disk(project, &gate.opening.files)? {
                return Ok(Some(FILES_CHANGED.into()));
            }
            withheld_since(project, gate)?
        }
    };
    if let Some(other) = withheld_by {
        return Ok(Some(format!("gate {other} has not let this work out")));
    }
    Ok((!commands_ran_in_this_tree(project, gate)).then(|| FILES_CHANGED.into()))
}

/// Tells whether the work tree is as the gate's commands found it, or as they left it.
fn commands_ran_in_this_tree(project: &Project, gate: &Gate) -> bool {
    let reviews = gate.rounds.last().into_iter().flat_map(|round| round.reviews.values());
    let commands: Vec<_> = reviews.filter(|it| it.tree.is_some() && it.fault.is_none()).collect();
    if commands.is_empty() {
        return true;
    }
    let now = Some(tree_stamp(&project.repo));
    // Commands run at once, so the last to end has seen the output of all.
    let last_to_end = commands.iter().find(|it| it.tree_after == now);
    let started_in = last_to_end.map_or(&now, |it| &it.tree);
    commands.iter().all(|it| it.tree == *started_in)
}

/// Returns the id of another gate that has held back this gate's files since this gate was opened.
fn withheld_since(project: &Project, gate: &Gate) -> Result<Option<String>> {
    let mut work = Deliverable::default();
    let files = gate.opening.files.iter().map(|path| project.repo.root().join(path));
    for file in files.filter(|file| file.is_file()) {
        work.add_any_file(&project.repo, &file)?;
    }
    let Some(other) = Holds::on(project, &work)?.withheld_by else { return Ok(None) };
    Ok((log::read(project, &other)?.held > Some(gate.opened)).then_some(other))
}

/// Returns one hash of the current content on disk of all the given files.
pub fn hash_on_disk(project: &Project, files: &[String]) -> Result<String> {
    let mut all = String::new();
    for path in files {
        all = hash::of(&[&all, &format!("{:?}", Content::on_disk(&project.repo, path)?)]);
    }
    Ok(all)
}
