//! Lints the wiki for unreadable pages, broken links, orphans and stale pages. [`repeats`] finds
//! the text that is both in a page and in a note.

mod repeats;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::links::{self, Links, Target};
use super::pages::{self, Page};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::lenient::to_list;
use crate::base::{Diagnostic, Error, Result, text};
use crate::hosts::agent_files::ROOT_INSTRUCTIONS;
use crate::knowledge::memory;
use crate::knowledge::skill::name_of;
use crate::store::project::Project;

/// The names of the pages at which readers start, which need no link to them.
const START_PAGES: [&str; 6] = ["index", "_index", "readme", "home", "_sidebar", "_footer"];
/// The files outside the wiki whose links also keep a page from being an orphan, besides the
/// hosts' instruction files.
const LINKING_FILES: [&str; 2] = ["README.md", memory::PROJECT_MEMORY];

/// The names of the rules of `penta wiki lint`.
pub mod rule {
    pub const UNREADABLE: &str = "unreadable";
    pub const BROKEN_LINK: &str = "broken-link";
    pub const ORPHAN: &str = "orphan";
    pub const STALE: &str = "stale";
    pub const DUPLICATE: &str = "duplicate";
}

/// Lints the wiki as it is in the work tree now.
pub fn lint(project: &Project) -> Result<Vec<Diagnostic>> {
    lint_in(project, &project.files()?, Timestamp::now())
}

/// Lints the wiki in a snapshot, such as a commit, and sorts the diagnostics by file and line.
pub fn lint_in(project: &Project, files: &Snapshot<'_>, now: Timestamp) -> Result<Vec<Diagnostic>> {
    let mut pages = Vec::new();
    let mut found = Vec::new();
    for page in pages::all(project, files, now)? {
        match page {
            Ok(page) => pages.push(page),
            Err(error) => found.push(Diagnostic::error(rule::UNREADABLE, error)),
        }
    }
    found.extend(follow_links(files, &pages));
    found.extend(pages.iter().filter_map(|page| stale(project, files, page)));
    found.extend(repeats::find(project, files, &pages, now)?);
    let mut found: Vec<_> = found.into_iter().map(Diagnostic::with_default_line).collect();
    found.sort_by(|a, b| (a.path(), a.line()).cmp(&(b.path(), b.line())));
    Ok(found)
}

/// Follows every link in the wiki, and reports broken links and pages that no link reaches.
fn follow_links(files: &Snapshot<'_>, pages: &[Page]) -> Vec<Diagnostic> {
    let real = |path: &str| files.resolve(path).unwrap_or_else(|_| path.to_owned());
    let by_path: HashMap<_, _> = pages.iter().map(|page| (real(&page.path), &page.file)).collect();
    let links = Links::new(files);
    let mut found = Vec::new();
    let mut reached = HashSet::new();
    for Page { path: from, file, .. } in pages {
        for link in links::all_in(file) {
            let error = match links.follow(from, &link) {
                Target::File(path, heading) => {
                    let target = real(&path);
                    let page = by_path.get(&target);
                    // A page that only links to itself is still an orphan.
                    if target != real(from) {
                        reached.insert(target);
                    }
                    heading.zip(page).and_then(|(heading, page)| missing_heading(page, &heading))
                }
                other => other.problem(&link),
            };
            if let Some(error) = error {
                let line = file.line_at(link.span.start);
                found.push(Diagnostic::error(rule::BROKEN_LINK, error.at(from, line)));
            }
        }
    }
    let linking_files = LINKING_FILES.iter().chain(&ROOT_INSTRUCTIONS);
    for file in linking_files.filter_map(|path| Document::read(files, path).ok()?) {
        for link in file.links() {
            if let Target::File(path, _) = links.follow(file.path(), link) {
                reached.insert(real(&path));
            }
        }
    }
    let is_start_page =
        |page: &Page| START_PAGES.contains(&name_of(&page.path).to_lowercase().as_str());
    for page in pages.iter().filter(|it| !is_start_page(it) && !reached.contains(&real(&it.path))) {
        let error = Error::new("this page is an orphan: no other links to it").in_file(&page.path);
        let hint = "link to it from wiki/index.md or a related page, or remove it";
        found.push(Diagnostic::warning(rule::ORPHAN, error.hint(hint)));
    }
    found
}

/// Returns an error if a page lacks the heading that a link's `#anchor` names.
fn missing_heading(page: &Document, heading: &str) -> Option<Error> {
    if links::has_anchor(page, heading) {
        return None;
    }
    let headings = page.headings();
    let hint = match text::nearest(heading, headings.iter().map(|it| it.title.as_str())) {
        Some(meant) => format!("did you mean {}?", text::code(meant, 80)),
        None => "correct the link, or add the heading".into(),
    };
    Some(
        Error::new(format!("{} has no heading {}", page.path(), text::code(heading, 80)))
            .hint(hint),
    )
}

/// Reports a page that cites a missing file, or that is older than `wiki.stale_days`.
fn stale(project: &Project, files: &Snapshot<'_>, page: &Page) -> Option<Diagnostic> {
    let cited = page.file.loose_fields().remove("files").map(to_list).unwrap_or_default();
    let error = match (memory::missing_file(files, &cited), page.updated) {
        (Some(missing), _) => (page.file)
            .error_at(
                "files",
                format!("this page is stale: {} is missing", text::code(missing, 200)),
            )
            .hint("bring the page up to date, and correct its `files`"),
        (None, Some(updated)) if page.stale => Error::new(format!(
            "this page is stale: it was last updated on {}, over {} ago",
            updated.strftime("%Y-%m-%d"),
            text::count(project.config.wiki.stale_days, "day"),
        ))
        .in_file(&page.path)
        .hint("if it is still true, put today's date under `reviewed` in its front matter"),
        _ => return None,
    };
    Some(Diagnostic::warning(rule::STALE, error))
}
