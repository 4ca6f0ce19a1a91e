//! The wiki's health: what is broken, unreachable, old, or said in memory too.

mod repeats;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use super::links::{self, Links, Target};
use super::pages::{self, Page};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::lenient::to_list;
use crate::base::{Error, Result, text};
use crate::knowledge::memory;
use crate::knowledge::skill::name_of;
use crate::store::project::Project;

/// Pages at which readers start, by name.
const ENTRANCES: [&str; 6] = ["index", "_index", "readme", "home", "_sidebar", "_footer"];
/// Files outside the wiki whose links lead readers into it.
const SIGNPOSTS: [&str; 4] = ["README.md", "AGENTS.md", "CLAUDE.md", memory::PROJECT_MEMORY];

#[derive(Debug, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    #[serde(flatten)]
    pub problem: Error,
    /// For repeated text, where it should be kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub belongs_in: Option<repeats::Home>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Unreadable,
    BrokenLink,
    Orphan,
    Stale,
    Duplicate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

pub fn lint(project: &Project) -> Result<Vec<Finding>> {
    lint_in(project, &project.files()?, Timestamp::now())
}

pub fn lint_in(project: &Project, files: &Snapshot<'_>, now: Timestamp) -> Result<Vec<Finding>> {
    let (mut pages, mut findings) = (Vec::new(), Vec::new());
    for page in pages::all(project, files, now)? {
        match page {
            Ok(page) => pages.push(page),
            Err(error) => findings.push(Finding::new(Rule::Unreadable, error)),
        }
    }
    findings.extend(follow_links(files, &pages));
    findings.extend(pages.iter().filter_map(|page| stale(project, files, page)));
    findings.extend(repeats::find(project, files, &pages, now)?);
    findings.sort_by_key(|it| it.problem.place.as_ref().map(|at| (at.path.clone(), at.line)));
    Ok(findings)
}

impl Finding {
    fn new(rule: Rule, mut problem: Error) -> Self {
        let is_error = matches!(rule, Rule::Unreadable | Rule::BrokenLink);
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        problem.place.iter_mut().for_each(|place| place.line = place.line.or(Some(1)));
        Self { rule, severity, problem, belongs_in: None }
    }
}

/// The links that lead nowhere, and the pages to which none leads.
fn follow_links(files: &Snapshot<'_>, pages: &[Page]) -> Vec<Finding> {
    let real = |path: &str| files.resolve(path).unwrap_or_else(|_| path.to_owned());
    let by_path: HashMap<_, _> = pages.iter().map(|page| (real(&page.path), &page.file)).collect();
    let (links, mut findings, mut reached) = (Links::new(files), Vec::new(), HashSet::new());
    for Page { path: from, file, .. } in pages {
        for link in links::all_in(file) {
            let problem = match links.follow(from, &link) {
                Target::File(path, heading) => {
                    let page = by_path.get(&real(&path));
                    reached.extend((real(&path) != real(from)).then(|| real(&path)));
                    heading.zip(page).and_then(|(heading, page)| missing_heading(page, &heading))
                }
                other => other.problem(&link),
            };
            let placed = problem.map(|it| it.at(from, file.line_at(link.span.start)));
            findings.extend(placed.map(|problem| Finding::new(Rule::BrokenLink, problem)));
        }
    }
    for file in SIGNPOSTS.iter().filter_map(|path| Document::read(files, path).ok()?) {
        reached.extend(file.links().iter().filter_map(
            |link| match links.follow(file.path(), link) {
                Target::File(path, _) => Some(real(&path)),
                _ => None,
            },
        ));
    }
    let is_entrance =
        |page: &Page| ENTRANCES.contains(&name_of(&page.path).to_lowercase().as_str());
    for page in pages.iter().filter(|it| !is_entrance(it) && !reached.contains(&real(&it.path))) {
        let error = Error::new("this page is an orphan: no other links to it").in_file(&page.path);
        let hint = "link to it from wiki/index.md or a related page, or remove it";
        findings.push(Finding::new(Rule::Orphan, error.hint(hint)));
    }
    findings
}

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

fn stale(project: &Project, files: &Snapshot<'_>, page: &Page) -> Option<Finding> {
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
    Some(Finding::new(Rule::Stale, error))
}
