//! Checks that a note can be read, and that the files that it cites exist.

use super::schema::misspelt;
use super::{Check, Context, Rule, Subject};
use crate::base::{Diagnostic, Result};
use crate::knowledge::memory::{Note, NoteStatuses, Scope};

pub const RULE: Rule = Rule {
    name: "unusable-note",
    summary: "A note's keys can be read, and the files that it cites are there",
    explanation: "No agent gets a note whose date cannot be read, or that cites a file which is \
        gone, and a misspelt `supersedes` leaves the old note in force. Each is a warning.",
    bad: &[(
        ".memory/project-memory/db.md",
        "---\nfiles: [db.sql]\n---\n\nOrders are in `shop`.\n",
    )],
    good: &[(".memory/project-memory/db.md", "---\ntags: [sql]\n---\n\nOrders are in `shop`.\n")],
    check: Check::Project(|context| context.each(check)),
};

/// The keys that decide whether agents get a note, so that a misspelling of them matters.
const IMPORTANT_KEYS: [&str; 3] = ["supersedes", "expires", "pinned"];

fn check(subject: &Subject, context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let Some((file, scope)) = subject.well_formed().zip(Scope::of(&subject.path)) else {
        return Ok(Vec::new());
    };
    let mut errors = match Note::all_in(file, &scope) {
        Ok(notes) => {
            let statuses = NoteStatuses::new(context.files, &notes);
            notes.iter().filter_map(|note| statuses.of(note).warning(note)).collect()
        }
        Err(error) => vec![error],
    };
    let near_miss = |key| misspelt(file, subject.fields.keys(), key, "this key has no effect");
    errors.extend(IMPORTANT_KEYS.into_iter().filter_map(near_miss));
    Ok(errors.into_iter().map(|error| Diagnostic::warning(RULE.name, error)).collect())
}
