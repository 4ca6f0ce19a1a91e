//! What is put before a gate: files, a diff or an answer, with the task that asked for it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::git::{Entry, Oid, Repo, Snapshot};
use crate::kit::{Context, Error, Result, hash, text};

/// Under this many characters, and with no code, there is nothing to review.
const TRIVIAL: usize = 200;
/// An answer as long as this is a document.
const DOCUMENT: usize = 2000;
const MAX_FILE: u64 = 4 << 20;
pub const ANSWER: &str = "answer";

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

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deliverable {
    pub task: String,
    pub parts: Vec<Part>,
    /// The files of a change that are not text, and so are no part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// The commit that holds it, if the work tree does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Oid>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// From the repository's root, or absolute. `None` for an answer.
    pub path: Option<String>,
    /// `None` for a file that the change deletes.
    pub text: Option<String>,
    /// In a diff, what the file was.
    pub before: Option<String>,
}

/// What roles are chosen by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Code,
    Config,
    #[serde(alias = "docs", alias = "answer")]
    Prose,
}

impl Deliverable {
    pub fn add_answer(&mut self, text: String) {
        self.parts.push(Part { path: None, text: Some(text), before: None });
    }

    pub fn add_file(&mut self, repo: &Repo, file: &Path) -> Result<()> {
        let size = file.metadata().could_not(format_args!("read {}", file.display()))?;
        if !size.is_file() || size.len() > MAX_FILE {
            let error = Error::new("this is not a file of at most 4 MiB").in_file(file.display());
            return Err(error.hint("name the files themselves, or use --diff"));
        }
        let absolute = || std::path::absolute(file).unwrap_or(file.into()).display().to_string();
        let path = repo.project_path(file).unwrap_or_else(|_| absolute());
        let bytes = std::fs::read(file).could_not(format_args!("read {path}"))?;
        let text = as_text(bytes).ok_or_else(|| not_text(&path))?;
        if self.parts.iter().all(|part| part.path.as_ref() != Some(&path)) {
            self.parts.push(Part { path: Some(path), text: Some(text), before: None });
        }
        Ok(())
    }

    /// Everything in the work tree that has changed since it parted from a commit, new files too.
    pub fn add_diff(&mut self, repo: &Repo, revision: &str) -> Result<()> {
        let unknown = || {
            Error::new(format!("there is no commit {}", text::code(revision, 80)))
                .hint("name a branch or a commit")
        };
        let named = repo.resolve(revision)?.ok_or_else(unknown)?;
        let commit =
            repo.merge_base(named, repo.resolve("HEAD")?.unwrap_or(named))?.unwrap_or(named);
        let (then, now) = (Snapshot::of_commit(repo, Some(commit))?, Snapshot::of_work_tree(repo)?);
        for path in repo.changed_since(commit)? {
            let (before, after) = (then.read(&path)?, now.read(&path)?);
            self.add_change(path, before, after);
        }
        Ok(())
    }

    /// What a commit changes.
    pub fn add_commit(&mut self, repo: &Repo, id: Oid) -> Result<()> {
        let commit = repo.commit(id)?;
        let parent = repo.tree_of(commit.parents.first().copied())?;
        let read = |entry: Option<Entry>| {
            let bytes = entry.filter(|it| it.mode.is_file()).map(|it| repo.blob(it.oid));
            Ok::<_, Error>(bytes.transpose()?.filter(|it| it.len() as u64 <= MAX_FILE))
        };
        for change in repo.changes(parent, Some(commit.tree))? {
            match read(change.new)? {
                None if change.new.is_some() => self.unread.push(change.path),
                after => self.add_change(change.path, read(change.old)?, after),
            }
        }
        self.commit = Some(id);
        Ok(())
    }

    /// `None` is no file. One that was not text is taken to have been empty.
    fn add_change(&mut self, path: String, before: Option<Vec<u8>>, after: Option<Vec<u8>>) {
        let before = Some(before.and_then(as_text).unwrap_or_default());
        match after.map(as_text) {
            Some(None) => self.unread.push(path),
            text => self.parts.push(Part { path: Some(path), text: text.flatten(), before }),
        }
    }

    /// Stored gates name their content by it, so it must not change.
    pub fn hash(&self) -> String {
        let parts = self.parts.iter().flat_map(|it| [&it.path, &it.text, &it.before]);
        let parts: Vec<_> = parts.map(|it| format!("{it:?}")).collect();
        let all = parts.iter().chain([&self.task]).chain(&self.unread);
        hash::of(&Vec::from_iter(all.map(String::as_str)))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.path.as_deref())
    }

    /// The first file that the work tree had, and no longer has as it is here.
    pub fn differs_from_disk(&self, repo: &Repo) -> Option<&str> {
        let differs = |part: &&Part| {
            let now =
                part.path.as_ref().map(|path| std::fs::read_to_string(repo.root().join(path)).ok());
            now.is_some_and(|now| now != part.text)
        };
        self.parts.iter().filter(|_| self.commit.is_none()).find(differs)?.path.as_deref()
    }

    pub fn sorts(&self) -> BTreeSet<Sort> {
        self.parts.iter().flat_map(Part::sorts).collect()
    }

    pub fn is_trivial(&self) -> bool {
        let length: usize = self.parts.iter().map(|part| part.shown().trim().chars().count()).sum();
        length < TRIVIAL && self.sorts().iter().all(|&sort| sort == Sort::Prose)
    }

    /// Whether something was made, as opposed to a report or a log of what was done.
    pub fn is_artefact(&self) -> bool {
        let is_made = |part: &Part| match part.kind().as_deref() {
            Some("log" | "out" | "txt") | None if part.sorts() != [Sort::Config] => {
                part.path.is_none() && part.shown().chars().count() >= DOCUMENT
            }
            _ => true,
        };
        !self.is_trivial() && (self.sorts().contains(&Sort::Code) || self.parts.iter().any(is_made))
    }

    /// Each part between lines that its own text cannot imitate, since they hold its hash.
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

    pub fn mark(&self) -> String {
        self.hash()[..8].to_owned()
    }
}

impl Part {
    pub fn name(&self) -> String {
        text::line(self.path.as_deref().unwrap_or(ANSWER), 300)
    }

    /// What a reviewer reads.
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

    /// A file's ending, or its whole name if it has none.
    fn kind(&self) -> Option<String> {
        Some(self.path.as_ref()?.rsplit(['/', '.']).next()?.to_lowercase())
    }

    fn sorts(&self) -> Vec<Sort> {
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
        match self.kind().as_deref() {
            Some("txt") if self.path.as_ref().is_some_and(is_build_file) => vec![Sort::Config],
            Some(kind) if CONFIG.contains(&kind) => vec![Sort::Config],
            Some(kind) if SCRIPTS.contains(&kind) => vec![Sort::Code, Sort::Config],
            Some(kind) if !PROSE.contains(&kind) => vec![Sort::Code],
            _ if CODE.is_match(self.text.as_deref().unwrap_or_default()) => {
                vec![Sort::Prose, Sort::Code]
            }
            _ => vec![Sort::Prose],
        }
    }
}

fn as_text(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

pub fn not_text(path: &str) -> Error {
    let error = Error::new("this is not UTF-8 text, so no reviewer can read it").in_file(path);
    error.hint("save it as UTF-8, or name the other files only")
}
