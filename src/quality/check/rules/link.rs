//! Checks that relative links and wikilinks lead to a file.

use rayon::prelude::*;

use super::{Check, Context, Rule, Subject};
use crate::base::document::Link;
use crate::base::{Diagnostic, Result, Severity};
use crate::knowledge::wiki::Links;
use crate::quality::check::Role;

pub const RULE: Rule = Rule {
    name: "broken-link",
    summary: "Relative links and wikilinks lead to a file",
    explanation: "An agent that follows a dead link wastes a step, or guesses what was there. A \
        wikilink names a file in the wiki or in memory by the end of its path, in any letter \
        case, or by one of its `aliases`. \
        One that dangles is only a warning, since it may be a page that is yet to be \
        written. In an Obsidian vault, any link may name a file by the end of its path. URLs, anchors and paths that leave the repository are not followed.",
    bad: &[("wiki/index.md", "See [the setup](setup.md).\n")],
    good: &[("wiki/index.md", "See [the setup](setup.md).\n"), ("wiki/setup.md", "Use pnpm.\n")],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    // Parsing is the slow part, and can run in parallel since it needs no repository.
    let linking: Vec<_> = (context.catalog.selected.par_iter())
        .filter(|subject| !subject.role.is_free_form() || subject.role == Role::Docs)
        .filter_map(|subject| Some((subject, subject.document.as_ref()?.links())))
        .collect();
    let links = Links::new(context.files);
    let broken = |(subject, link): (&Subject, &Link)| {
        // No host follows a wikilink in a skill, so there the brackets mean something else.
        let has_wikilinks =
            matches!(subject.role, Role::Wiki | Role::Memory | Role::Note(_) | Role::Agent(_));
        if link.is_wikilink && !has_wikilinks {
            return None;
        }
        let error = links.follow(&subject.path, link).problem(link)?;
        let diagnostic = subject.diagnostic_at(RULE.name, link.span.clone(), error);
        Some(if link.is_wikilink {
            diagnostic.with_severity(Severity::Warning)
        } else {
            diagnostic
        })
    };
    let all = linking.into_iter().flat_map(|(it, links)| links.iter().map(move |link| (it, link)));
    Ok(all.filter_map(broken).collect())
}
