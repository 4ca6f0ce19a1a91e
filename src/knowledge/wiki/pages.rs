//! Lists the wiki's pages, shows one page, and reads their history.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{FOLDER, Links};
use crate::base::document::Document;
use crate::base::git::{LogEntry, Snapshot};
use crate::base::trace::lenient::{parse_time, to_text};
use crate::base::{Error, Result, text};
use crate::knowledge::skill::name_of;
use crate::store::project::Project;

/// The front matter keys with which a page states when it was last confirmed to be true.
const DATE_KEYS: [&str; 4] = ["reviewed", "updated", "last_updated", "modified"];

/// One wiki page, as `penta wiki status` lists it.
#[derive(Debug, Serialize)]
pub struct Page {
    pub path: String,
    pub title: String,
    pub bytes: usize,
    /// The date that the page's front matter states, or else the time when the page last changed.
    pub updated: Option<Timestamp>,
    /// Whether the page is older than `wiki.stale_days`.
    pub stale: bool,
    #[serde(skip)]
    pub(super) file: Document,
}

#[derive(Debug, Serialize)]
pub struct Status {
    pub pages: Vec<Page>,
    pub bytes: usize,
    pub stale: usize,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub path: String,
    pub title: Option<String>,
    /// The page's text without its front matter.
    pub text: String,
}

/// Lists every wiki page, the most recently updated first. A page that cannot be read gives a
/// warning.
pub fn status(project: &Project) -> Result<Status> {
    let pages = all(project, &project.files()?, Timestamp::now())?.into_iter();
    let mut pages: Vec<_> = pages.filter_map(|page| project.or_warn(page)).collect();
    pages.sort_by_key(|page| std::cmp::Reverse(page.updated));
    let bytes = pages.iter().map(|it| it.bytes).sum();
    let stale = pages.iter().filter(|it| it.stale).count();
    Ok(Status { bytes, stale, pages })
}

/// Reads every wiki page, with an error in the place of each page that cannot be read.
pub(super) fn all(
    project: &Project,
    files: &Snapshot<'_>,
    now: Timestamp,
) -> Result<Vec<Result<Page>>> {
    let updates = project.repo.last_updates(&files.resolve(FOLDER)?)?;
    let days = project.config.wiki.stale_days;
    let limit = SignedDuration::from_hours(24 * i64::from(days));
    let page = |file: Document| {
        let changed = files.resolve(file.path()).ok().and_then(|real| updates.get(&real).copied());
        let updated = stated_date(&file).or(changed);
        Page {
            path: file.path().to_owned(),
            title: file.title().unwrap_or_else(|| name_of(file.path()).to_owned()),
            bytes: file.text().len(),
            stale: days > 0 && updated.is_some_and(|it| now.duration_since(it) > limit),
            updated,
            file,
        }
    };
    let read = super::paths(files)?.into_iter().map(|path| super::read(files, &path));
    Ok(read.filter_map(Result::transpose).map(|file| file.map(page)).collect())
}

fn stated_date(file: &Document) -> Option<Timestamp> {
    let mut fields = file.loose_fields();
    DATE_KEYS.iter().filter_map(|key| parse_time(&to_text(fields.remove(*key)?)).ok()).max()
}

pub fn show(project: &Project, name: &str) -> Result<Shown> {
    let files = project.files()?;
    let path = find(&files, name)?;
    let page = super::read(&files, &path)?.ok_or_else(|| no_such_page(&files, name))?;
    Ok(Shown { title: page.title(), text: page.body().trim().to_owned(), path })
}

/// Lists the commits that changed the wiki, or that changed one page under any of its names.
pub fn log(project: &Project, name: Option<&str>, limit: Option<usize>) -> Result<Vec<LogEntry>> {
    let files = project.files()?;
    let repo = &project.repo;
    let Some(name) = name else { return repo.log(&files.resolve(FOLDER)?, limit) };
    find(&files, name).and_then(|path| repo.log(&files.resolve(&path)?, limit)).or_else(|error| {
        // A page that is gone still has a history.
        let gone = files.resolve(&path_of(name)?)?;
        let log = repo.log(&gone, limit)?;
        if log.is_empty() { Err(error) } else { Ok(log) }
    })
}

/// Finds the path of a wiki page by its path, by a name that a wikilink could use, or by its title.
fn find(files: &Snapshot<'_>, name: &str) -> Result<String> {
    let path = path_of(name)?;
    if files.exists(&path)? {
        return Ok(path);
    }
    let has_title = |path: &String| {
        let title = super::read(files, path).ok().flatten().and_then(|page| page.title());
        title.is_some_and(|title| title.to_lowercase() == name.to_lowercase())
    };
    let linked =
        Links::new(files).page(name).filter(|it| it.starts_with(FOLDER) && super::is_page(it));
    linked
        .or(super::paths(files)?.into_iter().find(has_title))
        .ok_or_else(|| no_such_page(files, name))
}

/// Turns a page's name into its path. The name may leave out `wiki/` and `.md`.
pub(super) fn path_of(name: &str) -> Result<String> {
    let inside = name.strip_prefix("wiki/").unwrap_or(name).trim_end_matches(".md");
    let path = format!("{FOLDER}/{inside}.md");
    if !super::is_page(&path) || path.contains("//") || path.contains('\\') {
        let error = Error::new(format!("{} is not a page's name", text::code(name, 80)));
        return Err(error.hint("name a page inside wiki/, without `..` or a leading `.` or `/`"));
    }
    Ok(path)
}

fn no_such_page(files: &Snapshot<'_>, name: &str) -> Error {
    let paths = super::paths(files).unwrap_or_default();
    let hint = match text::nearest(name, paths.iter().map(|path| name_of(path))) {
        Some(meant) => format!("did you mean {}?", text::code(meant, 80)),
        None => "`penta wiki status` lists the pages, and `penta search` looks inside them".into(),
    };
    Error::new(format!("there is no page {}", text::code(name, 80))).hint(hint)
}
