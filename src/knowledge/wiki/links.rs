//! Resolves Markdown links and wikilinks to the files that they name.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::lookalike::is_lookalike;
use super::vault;
use crate::base::document::{Document, Link};
use crate::base::git::Snapshot;
use crate::base::trace::lenient::to_list;
use crate::base::{Error, Result, text};
use crate::knowledge::memory;

/// Where a link leads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// The link leads to the file at this path, and to the heading that it names, if any.
    File(String, Option<String>),
    /// The link is a URL, or something else that penta does not follow.
    Elsewhere,
    /// The link names a file or page that does not exist.
    Missing(String),
}

/// Resolves links. A wikilink names a file in the wiki or in memory by the end of its path, in any
/// letter case, or by one of the `aliases` in its front matter. In an Obsidian vault, any link may
/// name any of the vault's files by the end of its path.
pub struct Links<'a> {
    files: &'a Snapshot<'a>,
    names: OnceCell<HashMap<String, String>>,
    /// The path of each page by its aliases. It is built only when a wikilink matches no file's
    /// name, since building it reads every page.
    aliases: OnceCell<HashMap<String, String>>,
    /// For each Obsidian vault in which a link has been looked up, the paths of its files by their
    /// names.
    vaults: RefCell<HashMap<String, HashMap<String, String>>>,
}

impl<'a> Links<'a> {
    pub fn new(files: &'a Snapshot<'a>) -> Self {
        Self { files, names: OnceCell::new(), aliases: OnceCell::new(), vaults: RefCell::default() }
    }

    /// Resolves a link that is written in the file at the path `from`.
    pub fn follow(&self, from: &str, link: &Link) -> Target {
        // In a table, the bar before a wikilink's label is escaped.
        let whole = link.target.trim_end_matches('\\');
        let (name, heading) = match whole.split_once('#') {
            Some((name, heading)) => (name, Some(heading)),
            None => (whole, None),
        };
        let heading = heading.map(text::unescape).filter(|it| names_a_heading(it));
        let name =
            name.split(if link.is_wikilink { '^' } else { '?' }).next().unwrap_or(name).trim();
        let is_url = name.split('/').next().is_some_and(|it| it.contains(':'));
        let file = |path| Target::File(path, heading.clone());
        let found = match name {
            "" => Some(file(from.to_owned())),
            _ if link.is_wikilink => {
                self.beside(from, name).ok().flatten().or_else(|| self.page(name)).map(file)
            }
            _ if is_url || name.starts_with(['/', '~']) || name.contains(['{', '$']) => {
                Some(Target::Elsewhere)
            }
            // A path outside the repository cannot be checked, so it is not reported as broken.
            _ => self
                .beside(from, &text::unescape(name))
                .map_or(Some(Target::Elsewhere), |path| path.map(file)),
        };
        match found.or_else(|| self.in_vault(from, &text::unescape(name)).map(file)) {
            Some(target) => target,
            None if is_lookalike(link) => Target::Elsewhere,
            None => Target::Missing(name.to_owned()),
        }
    }

    /// Finds a file by the end of its path, in the Obsidian vault that holds the file `from`.
    fn in_vault(&self, from: &str, name: &str) -> Option<String> {
        let vault = vault::around(self.files, from)?;
        let mut vaults = self.vaults.borrow_mut();
        let names = (vaults.entry(vault.to_owned()))
            .or_insert_with(|| by_name([vault::paths(self.files, vault)]));
        names.get(&normalize(name)).cloned()
    }

    /// Returns the path of the file that the wikilink `[[name]]` means.
    pub fn page(&self, name: &str) -> Option<String> {
        let name = normalize(name);
        let by_alias = || self.aliases.get_or_init(|| self.all_aliases()).get(&name);
        self.names.get_or_init(|| self.all_names()).get(&name).or_else(by_alias).cloned()
    }

    /// Finds the file at a path relative to the file `from`, with or without `.md`, which wikis
    /// leave out. A path that leads out of the repository is an error.
    fn beside(&self, from: &str, target: &str) -> Result<Option<String>> {
        for ending in ["", ".md"] {
            // If `from` is a symlink, the path is relative to the real file.
            let path = self.files.resolve(&format!("{from}/../{target}{ending}"))?;
            if self.files.exists(&path).unwrap_or(true) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Maps every name by which a wikilink can mean a file of the wiki or of memory to its path.
    fn all_names(&self) -> HashMap<String, String> {
        // A folder that cannot be listed is reported by the code that reads its files.
        let list = |folder| self.files.list_through(folder).unwrap_or_default();
        by_name([super::FOLDER, memory::FOLDER].map(list))
    }

    fn all_aliases(&self) -> HashMap<String, String> {
        let aliases_of = |path: String| {
            let mut fields = super::read(self.files, &path).ok()??.loose_fields();
            let aliases = to_list(fields.remove("aliases").or(fields.remove("alias"))?);
            Some(aliases.into_iter().map(move |alias| (normalize(&alias), path.clone())))
        };
        super::paths(self.files)
            .unwrap_or_default()
            .into_iter()
            .filter_map(aliases_of)
            .flatten()
            .collect()
    }
}

impl Target {
    /// Returns the error for a link that leads nowhere, or `None` if the link is fine.
    pub fn problem(&self, link: &Link) -> Option<Error> {
        let Self::Missing(name) = self else { return None };
        let name = text::code(name, 200);
        Some(if link.is_wikilink {
            Error::new(format!("there is no page {name}"))
                .hint("write the page, or correct the link")
        } else {
            Error::new(format!("there is no file {name}"))
                .hint("correct the link, which is relative to this file's folder, or add the file")
        })
    }
}

/// Maps each name by which a wikilink can mean a file, such as `b` and `a/b` for `a/b.md`, to the
/// file's path. If two files share a name, the file of the earlier list wins, and then the less
/// deeply nested file.
fn by_name(lists: impl IntoIterator<Item = Vec<String>>) -> HashMap<String, String> {
    let mut names = HashMap::new();
    for mut paths in lists {
        paths.sort_by_key(|path| path.matches('/').count());
        for path in paths {
            let name = normalize(&path);
            for start in name.match_indices('/').map(|(at, _)| at + 1).chain([0]) {
                names.entry(name[start..].to_owned()).or_insert_with(|| path.clone());
            }
        }
    }
    names
}

/// Tells whether a link's `#anchor` has to be a heading. It may also mean Obsidian's block `^id`, a
/// browser's `top` or `:~:text`, or a forge's line `L12`.
fn names_a_heading(anchor: &str) -> bool {
    let is_line = anchor.strip_prefix('L').is_some_and(|it| it.starts_with(char::is_numeric));
    !(["", "top"].contains(&anchor) || anchor.contains('^') || anchor.starts_with(":~:") || is_line)
}

/// Lists a page's links, including the wikilinks in its front matter.
pub(super) fn all_in(page: &Document) -> Vec<Link> {
    let front = &page.text()[..page.text().len() - page.body().len()];
    let in_front = front.match_indices("[[").filter_map(|(at, _)| {
        let (inside, _) = front[at + 2..].lines().next()?.split_once("]]")?;
        let target = inside.split('|').next().filter(|it| !it.contains(['[', ']', '"']))?;
        let span = at..at + inside.len() + 4;
        Some(Link { target: target.into(), is_wikilink: true, follows_a_name: false, span })
    });
    in_front.chain(page.links().iter().cloned()).collect()
}

/// Tells whether a link's `#anchor` names a heading or an HTML id in a page. Git hosts and editors
/// each spell anchors their own way, so only letters and digits are compared.
pub(super) fn has_anchor(page: &Document, anchor: &str) -> bool {
    let letters = |text: &str| normalize(text).replace(|c: char| !c.is_alphanumeric(), "");
    let last = anchor.rsplit('#').next().unwrap_or(anchor);
    // A forge numbers the second heading of one name.
    let unnumbered = last.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('-');
    let wanted: Vec<_> =
        [Some(anchor), Some(last), unnumbered].into_iter().flatten().map(letters).collect();
    page.headings().iter().any(|it| wanted.contains(&letters(&it.title)))
        || [format!("=\"{anchor}\""), format!("{{#{anchor}}}")]
            .iter()
            .any(|id| page.body().contains(id))
}

/// Normalises a page's name for comparison: lower case, hyphens for spaces, no `.md`, and composed
/// accents, which macOS may store apart from their letters.
fn normalize(name: &str) -> String {
    let name = name.strip_suffix(".md").unwrap_or(name).trim_start_matches('/');
    name.nfc().collect::<String>().to_lowercase().replace(' ', "-")
}
