//! Links lead somewhere.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{Check, Context, Problem, Problems, Rule, Severity, Subject};
use crate::check::Role;
use crate::check::catalog::{MEMORY, WIKI};
use crate::document::Link;
use crate::git::Snapshot;
use crate::kit::{Error, Result, text};

pub const RULE: Rule = Rule {
    name: "broken-link",
    summary: "Relative links and wikilinks lead to a file",
    explanation: "An agent that follows a dead link wastes a step, or guesses what was there. A \
        wikilink names a file in the wiki or in memory by the end of its path, in any letter \
        case. One that dangles is only a warning, since it may be a page that is yet to be \
        written. URLs, anchors and paths that leave the repository are not followed.",
    bad: &[("wiki/index.md", "See [the setup](setup.md).\n")],
    good: &[("wiki/index.md", "See [the setup](setup.md).\n"), ("wiki/setup.md", "Use pnpm.\n")],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Problems> {
    // Parsing is the slow part, and needs no repository.
    let linking: Vec<_> = (context.catalog.selected.par_iter())
        .filter_map(|subject| Some((subject, subject.document.as_ref()?.links())))
        .collect();
    let has_wikilinks = linking.iter().any(|(_, links)| links.iter().any(|it| it.is_wikilink));
    let pages = if has_wikilinks { page_names(context.files) } else { HashSet::new() };
    let broken = |(subject, link): (&Subject, &Link)| {
        if link.is_wikilink {
            dangling(context.files, &pages, subject, link)
        } else {
            dead(context.files, subject, link)
        }
    };
    let links =
        linking.into_iter().flat_map(|(it, links)| links.iter().map(move |link| (it, link)));
    Ok(links.filter_map(broken).collect())
}

fn dead(files: &Snapshot<'_>, subject: &Subject, link: &Link) -> Option<Problem> {
    let path = link.target.split(['#', '?']).next()?;
    let is_url = path.split('/').next()?.contains(':') || path.starts_with(['/', '~']);
    let is_template = path.contains(['{', '$']);
    if path.is_empty()
        || is_url
        || is_template
        || leads_somewhere(files, subject, &text::unescape(path))
    {
        return None;
    }
    let error = Error::new(format!("there is no file {}", text::code(path, 200)))
        .hint("correct the link, which counts from this file's folder, or add the file");
    Some(subject.problem_at(link.span.clone(), error))
}

fn dangling(
    files: &Snapshot<'_>,
    pages: &HashSet<String>,
    subject: &Subject,
    link: &Link,
) -> Option<Problem> {
    // In a table, the bar before a link's label is escaped.
    let name = link.target.split(['#', '^']).next()?.trim_end_matches('\\').trim();
    // No host follows a wikilink in a skill, so there the brackets mean something else.
    let is_at_home =
        matches!(subject.role, Role::Wiki | Role::Memory | Role::Note(_) | Role::Agent(_));
    if !is_at_home
        || name.is_empty()
        || pages.contains(&page_name(name))
        || leads_somewhere(files, subject, name)
    {
        return None;
    }
    let error = Error::new(format!("there is no page {}", text::code(name, 200)))
        .hint("write the page, or correct the link");
    Some(subject.problem_at(link.span.clone(), error).with_severity(Severity::Warning))
}

/// Wikis leave out `.md`. What lies outside the repository gets the benefit of the doubt.
fn leads_somewhere(files: &Snapshot<'_>, subject: &Subject, target: &str) -> bool {
    // A file that is a symlink has its neighbours where it really is.
    let is_there = |ending| files.exists(&format!("{}/../{target}{ending}", subject.path));
    ["", ".md"].into_iter().any(|ending| is_there(ending).unwrap_or(true))
}

/// Every way to name a file by the end of its path.
fn page_names(files: &Snapshot<'_>) -> HashSet<String> {
    let mut names = HashSet::new();
    // A folder that cannot be listed has been reported already.
    for path in [WIKI, MEMORY].into_iter().flat_map(|folder| files.list(folder).unwrap_or_default())
    {
        let name = page_name(&path);
        names.extend(name.match_indices('/').map(|(at, _)| name[at + 1..].to_owned()));
        names.insert(name);
    }
    names
}

fn page_name(path: &str) -> String {
    path.strip_suffix(".md")
        .unwrap_or(path)
        .trim_start_matches('/')
        .to_lowercase()
        .replace(' ', "-")
}
