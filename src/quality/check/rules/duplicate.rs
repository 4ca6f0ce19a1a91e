//! Checks that no two files share an id or a name.

use std::collections::{BTreeMap, HashSet};
use std::mem::discriminant;

use super::{Check, Context, Rule, Subject};
use crate::base::{Diagnostic, Error, Result, text};
use crate::knowledge::skill::{self, SuggestionState};
use crate::quality::check::Role;

pub const RULE: Rule = Rule {
    name: "duplicate",
    summary: "No two files share an id or a name",
    explanation: "Of two skills or agent definitions with one name, a host loads only one. Copies \
        in the folders of different hosts are fine. A suggestion cannot be both applied and \
        rejected, though a leftover in `pending` does no harm. Notes in one folder need ids of \
        their own, and so do wiki pages that have one.",
    bad: &[
        (".claude/agents/old.md", "---\nname: reviewer\ndescription: Reviews code.\n---\n"),
        (".claude/agents/new.md", "---\nname: reviewer\ndescription: Reviews tests.\n---\n"),
    ],
    good: &[
        (".claude/agents/old.md", "---\nname: reviewer\ndescription: Reviews code.\n---\n"),
        (".claude/agents/new.md", "---\nname: test-reviewer\ndescription: Reviews tests.\n---\n"),
    ],
    check: Check::Project(check),
};

/// A file's id or name, and the folder in which that id or name has to be unique.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity<'a> {
    within: &'a str,
    key: &'static str,
    value: String,
}

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let catalog = &context.catalog;
    let kinds: HashSet<_> = catalog.selected.iter().map(|it| discriminant(&it.role)).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for subject in catalog.every(|role| kinds.contains(&discriminant(role))) {
        if let Some(identity) = identity(subject, context) {
            groups.entry(identity).or_default().push(subject);
        }
    }
    let mut diagnostics = Vec::new();
    for (identity, mut group) in groups.into_iter().filter(|(_, group)| group.len() > 1) {
        // A symlink and its target are one file.
        let mut seen = HashSet::new();
        group.retain(|subject| seen.insert(context.files.resolve(&subject.path).ok()));
        // If only one of the files is being checked, it sorts last and so gets the finding.
        group.sort_by_key(|subject| catalog.involvement(&subject.path));
        let Some((first, rest)) = group.split_first() else { continue };
        let checked = rest.iter().filter(|subject| catalog.touches(&subject.path));
        diagnostics.extend(checked.map(|subject| diagnostic(subject, &identity, first)));
    }
    Ok(diagnostics)
}

fn identity<'a>(subject: &'a Subject, context: &Context<'a>) -> Option<Identity<'a>> {
    let file = subject.fenced()?;
    let place = context.catalog.places.folder_of(&subject.path).unwrap_or(subject.folder());
    let (within, key, value) = match &subject.role {
        Role::Config
        | Role::Case
        | Role::Template
        | Role::Reviewer
        | Role::Allowlist
        | Role::Instructions
        | Role::SkillResource
        | Role::Docs
        | Role::Suggestion(SuggestionState::Pending) => {
            return None;
        }
        Role::Agent(agent) => (subject.folder(), "id", agent.to_string()),
        Role::Suggestion(_) => (place, "id", subject.stem().to_owned()),
        Role::Note(_) | Role::Memory => (subject.folder(), "id", subject.id()?),
        Role::Wiki => (place, "id", subject.id()?),
        Role::Skill | Role::Definition => {
            let name = subject.text_of("name").unwrap_or(skill::name_of(file.path()));
            (place, "name", name.to_owned())
        }
    };
    Some(Identity { within, key, value })
}

fn diagnostic(
    subject: &Subject,
    Identity { key, value, .. }: &Identity<'_>,
    other: &Subject,
) -> Diagnostic {
    let (value, other) = (text::code(value, 80), text::line(&other.path, 200));
    let error = Error::new(format!("{other} has the {key} {value} too"))
        .at(&subject.path, subject.fenced().map_or(1, |file| file.line_of(key)))
        .hint(format!("remove one of the two, or give it another {key}"));
    subject.diagnostic(RULE.name, error)
}
