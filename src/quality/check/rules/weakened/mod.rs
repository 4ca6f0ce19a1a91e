//! Points out to a reviewer each way in which a change lowers a threshold or weakens a safeguard.
//!
//! Each file here compares one kind of safeguard before and after the change. [`read`] and
//! [`scripts`] are their shared helpers.

mod calls;
mod cases;
mod gates;
mod hosts;
mod read;
mod scripts;
mod settings;
mod templates;

use super::{Check, Context, Rule};
use crate::base::{Diagnostic, Result};
use crate::quality::check::Change;

pub const RULE: Rule = Rule {
    name: "weakened-safeguard",
    summary: "With `--base`, the change lowers no threshold and weakens no gate, check or privacy \
        setting",
    explanation: "Such a change is often one short line, and decides what passes from then on. \
        It may be right, so this is a warning for the reviewer. The rule compares the settings, the \
        gate's roles and allowlist, the cases and task templates with their scripts, and penta's \
        hooks and workflow with the commit at which the change left its base. Its own severity \
        comes from the base, so a change cannot switch it off.",
    bad: &[(".penta/config.md", "---\nformat: 1\nstages: {permanent: {rate: 0.5}}\n---\n")],
    good: &[(".penta/config.md", "---\nformat: 1\nstages: {permanent: {rate: 0.9}}\n---\n")],
    check: Check::Project(check),
};

const HINT: &str = "have a person confirm that this is meant, or undo it";

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    if !matches!(context.before.change, Change::Since(_)) {
        return Ok(Vec::new());
    }
    let (before, after) = (&context.before.start(&context.project.repo)?, context.files);
    let found = [
        settings::weakened(before, after),
        gates::weakened_roles(before, after),
        gates::widened_allowlist(before, after),
        cases::weakened(before, after),
        templates::weakened(before, after),
        calls::weakened(before, after),
        hosts::weakened(before, after),
    ];
    let wanted = found.into_iter().flatten().filter(|it| context.catalog.is_in_scope(it.path()));
    Ok(wanted.map(|error| Diagnostic::warning(RULE.name, error.hint(HINT))).collect())
}
