//! Creates a wiki page from a template.

use serde::Serialize;

use super::pages::path_of;
use crate::base::{Error, Result, text};
use crate::store::project::Project;

const INDEX: &str = "wiki/index.md";
const INDEX_HEADING: &str = "Pages";
const MAX_TITLE: usize = 120;
const MAX_NAME: usize = 100;

/// The pages that `penta wiki init` writes, each with its path, template and title.
pub const STARTERS: [(&str, Template, &str); 4] = [
    (INDEX, Template::Index, "Wiki"),
    ("wiki/environment.md", Template::Environment, "Environment"),
    ("wiki/patterns.md", Template::Pattern, "Patterns"),
    ("wiki/glossary.md", Template::Glossary, "Glossary"),
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Template {
    /// Only a title
    #[default]
    Page,
    /// Facts about tools, services and set-up
    Environment,
    /// How something is done here, and why
    #[value(alias = "patterns")]
    Pattern,
    /// The project's own words
    Glossary,
    #[value(skip)]
    Index,
}

/// The result of `penta wiki new`.
#[derive(Debug, Serialize)]
pub struct Created {
    pub path: String,
    /// The path of the wiki's index, if the new page was added to its list.
    pub linked_from: Option<&'static str>,
    /// Whether the index is new too, which it is with the wiki's first page.
    pub created_index: bool,
}

impl Template {
    /// Returns the text of a new page. The template's prompts are HTML comments, so that an
    /// unfilled page tells agents nothing.
    pub fn with_title(self, title: &str) -> String {
        let body = match self {
            Self::Page => include_str!("../../../templates/wiki/page.md"),
            Self::Environment => include_str!("../../../templates/wiki/environment.md"),
            Self::Pattern => include_str!("../../../templates/wiki/pattern.md"),
            Self::Glossary => include_str!("../../../templates/wiki/glossary.md"),
            Self::Index => include_str!("../../../templates/wiki/index.md"),
        };
        format!("# {title}\n\n{body}")
    }
}

/// Creates a wiki page and lists it in the index. `name` is the page's title, with any folders
/// before it, as in `ops/Rolling back`.
pub fn new(project: &Project, name: &str, template: Template) -> Result<Created> {
    let files = project.files()?;
    let typed = path_of(&text::line(name, usize::MAX))?;
    let whole = typed.trim_end_matches(".md");
    // The slash in `CI/CD` is part of a title.
    let is_folder = |path: &str| {
        !path.contains(|c: char| c == ' ' || c.is_uppercase()) || files.exists(path) == Ok(true)
    };
    let mut splits = whole.rmatch_indices('/').map(|(at, _)| (&whole[..at], &whole[at + 1..]));
    let (folder, title) = splits.find(|(folder, _)| is_folder(folder)).unwrap_or_default();
    let file = match text::slug(title, MAX_NAME) {
        slug if slug.is_empty() => {
            return Err(Error::new("a title needs a letter or a digit").hint("such as `Deploying`"));
        }
        slug => format!("{slug}.md"),
    };
    let path = format!("{folder}/{file}");
    if let Some(taken) = [&path, &typed].into_iter().find(|it| files.exists(it) == Ok(true)) {
        let error = Error::new("this page is there already, and was left as it is");
        return Err(error.in_file(taken).hint("edit it, or choose another title"));
    }
    files.refuse_other_spelling(&path)?;
    let title = text::line(title, MAX_TITLE).replace('<', "&lt;");
    let is_first_page = super::paths(&files)?.is_empty();
    project.repo.write_file(&path, &template.with_title(&title))?;
    let created_index = is_first_page && path != INDEX;
    if created_index {
        project.repo.write_file(INDEX, "# Wiki\n")?;
    }

    let link = path.split('/').skip(1).map(text::escape).collect::<Vec<_>>().join("/");
    let item = format!(
        "[{}]({link})",
        title.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    );
    let list = || match super::read(&files, INDEX)?.filter(|_| path != INDEX) {
        Some(index) => {
            project.repo.write_file(INDEX, index.with_item(INDEX_HEADING, &item)?.text())?;
            Ok(Some(INDEX))
        }
        None => Ok(None),
    };
    Ok(Created { linked_from: project.or_warn(list()).flatten(), path, created_index })
}
