//! Defines what is submitted to a gate: files, a diff or an answer, with the task that asked for
//! it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::content::{Content, Unread, UnreadKind};
use crate::base::git::{Oid, Repo, Snapshot};
use crate::base::{Context, Error, Result, hash, text};

/// The number of characters below which a deliverable of only prose is too trivial to review.
const TRIVIAL_LENGTH: usize = 200;
/// The number of characters from which an answer counts as a document.
const DOCUMENT_LENGTH: usize = 2000;
pub const ANSWER: &str = "answer";
/// The names of files that are meant to be empty, so that adding one does not count as empty work.
const MARKER_FILES: [&str; 5] = [".gitkeep", ".keep", ".nojekyll", "__init__.py", "py.typed"];

const PROSE: [&str; 8] = ["md", "markdown", "mdx", "rst", "adoc", "txt", "log", "out"];
const CONFIG: [&str; 14] = [
    "json",
    "yaml",
    "yml",
    "toml",
    "ini",
    "cfg",
    "conf",
    "env",
    "tf",
    "xml",
    "lock",
    "properties",
    "dockerfile",
    "service",
];
const SCRIPTS: [&str; 5] = ["sh", "bash", "ps1", "sql", "makefile"];

/// The work that is submitted to a gate, with the task that asked for it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deliverable {
    pub task: String,
    pub parts: Vec<Part>,
    /// The paths of the changed files that no reviewer can read. They are not among the `parts`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// The kind and the hash of each file that no reviewer can read, by its path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unread_content: BTreeMap<String, Unread>,
    /// The commit that holds the deliverable. It is absent if the deliverable is in the work tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Oid>,
}

/// One readable piece of a deliverable: a file, a change to a file, or an answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The file's path, either absolute or relative to the repository's root. It is `None` for an
    /// answer.
    pub path: Option<String>,
    /// The text of the file or the answer. It is `None` for a file that the change deletes.
    pub text: Option<String>,
    /// The file's text before the change, which is empty for a new file. It is `None` unless the
    /// part comes from a diff or a commit.
    pub before: Option<String>,
}

/// The kind of content in a deliverable, which decides the roles that review it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Code,
    Config,
    #[serde(alias = "docs", alias = "answer")]
    Prose,
}

impl Deliverable {
    pub fn add_answer(&mut self, text: String) {
        self.parts.push(Part { path: None, text: Some(text), before: None });
    }

    /// Adds a file that a user has named, which has to be text, an image or a font.
    pub fn add_file(&mut self, repo: &Repo, file: &Path) -> Result<()> {
        let path = self.add_any_file(repo, file)?;
        match self.unread_content.get(&path).map(|it| it.kind) {
            None | Some(UnreadKind::Asset) => Ok(()),
            Some(kind) => Err(Error::new(format!("no reviewer can read {kind}"))
                .in_file(path)
                .hint("save it as UTF-8 text, or use --diff, which holds it for a person")),
        }
    }

    /// Adds a file to the deliverable even if no reviewer can read it, and returns the path under
    /// which it was added.
    pub fn add_any_file(&mut self, repo: &Repo, file: &Path) -> Result<String> {
        let real = file.canonicalize().could_not(format_args!("read {}", file.display()))?;
        if !real.is_file() {
            let error = Error::new("this is not a file").in_file(file.display());
            return Err(error.hint("name the files themselves, or use --diff"));
        }
        let in_work_tree = repo.project_path(file).ok().filter(|path| repo.file(path).is_ok());
        let path = in_work_tree.unwrap_or_else(|| real.display().to_string());
        if self.all_paths().all(|known| known != path) {
            match Content::on_disk(repo, &path)? {
                Content::Absent => {
                    let error = Error::new("its name is not UTF-8").in_file(path);
                    return Err(error.hint("rename it"));
                }
                content => self.add(path.clone(), None, content),
            }
        }
        Ok(path)
    }

    /// Adds every file in the work tree that has changed since the merge base of HEAD and
    /// `revision`, including new files.
    pub fn add_diff(&mut self, repo: &Repo, revision: &str) -> Result<()> {
        let unknown = || {
            Error::new(format!("there is no commit {}", text::code(revision, 80)))
                .hint("name a branch or a commit")
        };
        let named = repo.resolve(revision)?.ok_or_else(unknown)?;
        let commit =
            repo.merge_base(named, repo.resolve("HEAD")?.unwrap_or(named))?.unwrap_or(named);
        let then = Snapshot::of_commit(repo, Some(commit))?;
        let now = Snapshot::of_work_tree(repo)?;
        for path in &repo.changed_since(commit)? | &repo.nested_changed_since(commit)? {
            let after = match Content::on_disk(repo, &path)? {
                // Git listed a name that is not UTF-8, so the file cannot be found by it.
                Content::Absent if path.contains(char::REPLACEMENT_CHARACTER) => {
                    Content::unread(UnreadKind::NotText, hash::of(&[&path]))
                }
                // A sparse checkout may leave the file out of the work tree.
                Content::Absent => Content::recorded(&now, &path)?,
                content => content,
            };
            let before = Content::recorded(&then, &path)?;
            self.add(path, Some(before), after);
        }
        Ok(())
    }

    /// Adds every file that a commit changes to the deliverable.
    pub fn add_commit(&mut self, repo: &Repo, id: Oid) -> Result<()> {
        let commit = repo.commit(id)?;
        let parent = commit.parents.first().copied();
        let then = Snapshot::of_commit(repo, parent)?;
        let now = Snapshot::of_commit(repo, Some(id))?;
        for change in repo.changes(repo.tree_of(parent)?, Some(commit.tree))? {
            let before = Content::recorded(&then, &change.path)?;
            let after = Content::recorded(&now, &change.path)?;
            self.add(change.path, Some(before), after);
        }
        self.commit = Some(id);
        Ok(())
    }

    /// Adds a file, or a change to a file if `before` is given. Earlier content that was not text
    /// is treated as empty.
    fn add(&mut self, path: String, before: Option<Content>, after: Content) {
        let text = match after {
            Content::Absent if before == Some(Content::Absent) => return,
            Content::Absent => None,
            Content::Text(text) => Some(text),
            Content::Unread(unread) => {
                self.unread.push(path.clone());
                self.unread_content.insert(path, unread);
                return;
            }
        };
        let before = before.map(|content| match content {
            Content::Text(text) => text,
            Content::Absent | Content::Unread(_) => String::new(),
        });
        self.parts.push(Part { path: Some(path), text, before });
    }

    /// Returns the hash that identifies the deliverable. Stored gates refer to it, so the way that
    /// it is computed must not change.
    pub fn hash(&self) -> String {
        let parts = self.parts.iter().flat_map(|it| [&it.path, &it.text, &it.before]);
        let parts: Vec<_> = parts.map(|it| format!("{it:?}")).collect();
        let all = parts.iter().chain([&self.task]).chain(&self.unread);
        let all = all.chain(self.unread_content.values().map(|it| &it.hash));
        hash::of(&Vec::from_iter(all.map(String::as_str)))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.path.as_deref())
    }

    /// Lists the paths of all the deliverable's files, including those that no reviewer can read.
    pub fn all_paths(&self) -> impl Iterator<Item = &str> {
        self.paths().chain(self.unread.iter().map(String::as_str))
    }

    /// Returns the first file whose content on disk is no longer as it is in the deliverable. A
    /// deliverable from a commit never differs.
    pub fn differs_from_disk(&self, repo: &Repo) -> Option<&str> {
        let texts = self.parts.iter().filter_map(|part| {
            Some((part.path.as_ref()?, part.text.clone().map_or(Content::Absent, Content::Text)))
        });
        let unread =
            self.unread_content.iter().map(|(path, it)| (path, Content::Unread(it.clone())));
        let findable = unread.filter(|(path, _)| !path.contains(char::REPLACEMENT_CHARACTER));
        let mut files = texts.chain(findable).filter(|_| self.commit.is_none());
        let differing =
            files.find(|(path, kept)| Content::on_disk(repo, path).as_ref() != Ok(kept));
        differing.map(|(path, _)| path.as_str())
    }

    /// Tells whether all the deliverable's files are blank or, if it has no files, whether its
    /// answer is.
    pub fn is_empty(&self) -> bool {
        let has_files = self.paths().next().is_some();
        let mut work = self.parts.iter().filter(|part| part.path.is_some() == has_files);
        self.unread.is_empty() && work.all(Part::is_blank)
    }

    /// Returns the kind of content in a deliverable that no reviewer can read, and that a person
    /// therefore has to look at, if there is any. Images and fonts do not count if the deliverable
    /// also has a readable file.
    pub fn unreadable(&self) -> Option<UnreadKind> {
        // UTF-16 from standard input can be valid UTF-8 with a NUL in every other byte.
        let has_nul = |part: &Part| part.text.as_ref().is_some_and(|text| text.contains('\0'));
        let has_readable_file = self.parts.iter().any(|it| it.path.is_some() && !it.is_blank());
        let mut kinds = self.unread_content.values().map(|it| it.kind);
        let unread = kinds.find(|&kind| kind != UnreadKind::Asset || !has_readable_file);
        unread.or(self.parts.iter().any(has_nul).then_some(UnreadKind::NotText))
    }

    pub fn categories(&self) -> BTreeSet<Category> {
        let unread = self.unread_content.iter().filter(|(_, it)| it.kind != UnreadKind::Asset);
        let by_name = |path: &String| Part { path: Some(path.clone()), text: None, before: None };
        let unread = unread.flat_map(|(path, _)| by_name(path).categories());
        self.parts.iter().flat_map(Part::categories).chain(unread).collect()
    }

    /// Tells whether the whole deliverable is short and holds only prose.
    pub fn is_trivial(&self) -> bool {
        let length: usize = self.parts.iter().map(Part::length).sum();
        length < TRIVIAL_LENGTH
            && self.categories().iter().all(|&category| category == Category::Prose)
    }

    /// Tells whether the deliverable is something that was made, as opposed to a report or a log of
    /// what was done.
    pub fn is_artefact(&self) -> bool {
        let is_made = |part: &Part| match part.extension().as_deref() {
            Some("log" | "out" | "txt") | None if part.categories() != [Category::Config] => {
                part.path.is_none() && part.shown().chars().count() >= DOCUMENT_LENGTH
            }
            _ => true,
        };
        !self.is_trivial()
            && (self.categories().contains(&Category::Code) || self.parts.iter().any(is_made))
    }

    /// Renders each part for a prompt, between BEGIN and END lines. The lines hold the
    /// deliverable's hash, so its own text cannot imitate them.
    pub fn framed(&self, text: impl Fn(&Part) -> String) -> String {
        let mark = self.mark();
        let frame = |part: &Part| {
            format!(
                "=== BEGIN {mark} {} ===\n{}\n=== END {mark} ===\n",
                part.name(),
                text(part).trim_end()
            )
        };
        self.parts.iter().map(frame).collect()
    }

    /// Returns the short hash that identifies the deliverable's BEGIN and END lines in a prompt.
    pub fn mark(&self) -> String {
        self.hash()[..8].to_owned()
    }
}

impl Part {
    pub fn name(&self) -> String {
        text::line(self.path.as_deref().unwrap_or(ANSWER), 300)
    }

    /// Returns the text that a reviewer reads for this part: a diff for a change, and otherwise the
    /// whole text.
    pub fn shown(&self) -> String {
        match &self.before {
            Some(before) => text::diff(
                &self.name(),
                Some(before.clone().into()),
                self.text.clone().map(Into::into),
            ),
            None => self.text.clone().unwrap_or_default(),
        }
    }

    /// Returns the lines that a change or a patch file adds, or the whole text of any other part.
    pub fn added(&self) -> String {
        let shown = self.shown();
        let Some((_, hunks)) = shown.split_once("\n@@ -") else {
            return if self.before.is_some() { String::new() } else { shown };
        };
        let lines = hunks.lines().filter(|line| !line.starts_with("+++ "));
        Vec::from_iter(lines.filter_map(|line| line.strip_prefix('+'))).join("\n")
    }

    /// Tells whether the part is a file inside the repository, which a branch can hold.
    pub fn is_in_repository(&self) -> bool {
        self.path.as_ref().is_some_and(|path| !Path::new(path).has_root())
    }

    /// Tells whether the part is short and holds only prose.
    pub fn is_trivial(&self) -> bool {
        self.length() < TRIVIAL_LENGTH && self.categories() == [Category::Prose]
    }

    /// Tells whether the part is an answer or a document. Either may quote code.
    pub fn is_prose(&self) -> bool {
        self.categories().contains(&Category::Prose)
    }

    fn is_blank(&self) -> bool {
        let name = self.path.as_ref().and_then(|path| path.rsplit('/').next());
        let is_marker = name.is_some_and(|name| MARKER_FILES.contains(&name));
        !is_marker && self.text.as_ref().is_some_and(|it| text::visible(it).trim().is_empty())
    }

    fn length(&self) -> usize {
        self.shown().trim().chars().count()
    }

    /// Returns the file's extension in lower case, or its whole name if it has none.
    pub fn extension(&self) -> Option<String> {
        Some(self.path.as_ref()?.rsplit(['/', '.']).next()?.to_lowercase())
    }

    fn categories(&self) -> Vec<Category> {
        static CODE: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(concat!(
                r"(?m)```|~~~|^#!|^\s*(?:def|fn|func|function|class|import|from \S+ import|const|let|var|#include)\s+[\w<{]\S*(?:\s*[(=:{;]|$)",
                r"|[)\]];\s*$|\)\s*\{|=>|\b(?:SELECT .* FROM|INSERT INTO|UPDATE \S+ SET|DELETE FROM|(?:CREATE|ALTER|DROP) TABLE)\b",
                r"|^\s*\$ \w|^\s*(?:sudo|rm -\w+|chmod|curl) |^\s*[\w.]+\(.*\)\s*$|^diff --git|^\s*[\w.]+ = [\[({\w].*[\])}]\s*$",
            ))
        });
        let is_build_file = |path: &String| {
            ["requirements", "constraints", "CMakeLists"].iter().any(|it| path.contains(it))
        };
        match self.extension().as_deref() {
            Some("txt") if self.path.as_ref().is_some_and(is_build_file) => vec![Category::Config],
            Some(kind) if CONFIG.contains(&kind) => vec![Category::Config],
            Some(kind) if SCRIPTS.contains(&kind) => vec![Category::Code, Category::Config],
            Some(kind) if !PROSE.contains(&kind) => vec![Category::Code],
            _ if CODE.is_match(self.text.as_deref().unwrap_or_default()) => {
                vec![Category::Prose, Category::Code]
            }
            _ => vec![Category::Prose],
        }
    }
}
