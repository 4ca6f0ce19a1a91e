//! Keeps the secrets in an agent's files out of everything that is stored about its attempt.
//!
//! In a file, a secret is recognised by its context, as in `DB_PASSWORD=...`. The agent's answer,
//! or the output of a check, may then repeat the value with no context that a redaction pattern
//! could match.

use std::collections::BTreeSet;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::git::{Entry, Mode, Oid};
use crate::base::{Context, Result, text};
use crate::learning::attempt::Worktree;
use crate::store::project::Project;

/// The size in bytes above which a git-ignored file is taken for data, and is not searched for
/// secrets.
const MAX_IGNORED_FILE: u64 = 64 << 10;
/// The most bytes of a secret that are remembered as one value. A longer secret, such as a private
/// key, is remembered only in its whitespace-separated parts.
const MAX_VALUE: usize = 4096;
/// How many secret values go into one regular expression, whose size is limited.
const VALUES_PER_PATTERN: usize = 16;

/// The values of the secrets in an attempt's files. They never leave this clone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SecretValues(BTreeSet<String>);

impl SecretValues {
    /// Collects the secrets in the files that differ between `start` and `tree`, before and after
    /// the change, and in the git-ignored files beside them, such as `.env`.
    pub fn find(project: &Project, worktree: &Worktree, start: Oid, tree: Oid) -> Result<Self> {
        let repo = &project.repo;
        let mut values = Self::default();
        for change in repo.changes(repo.tree_of(Some(start))?, Some(tree))? {
            for entry in [change.old, change.new] {
                for text in texts_of(project, entry)? {
                    values.add_from(project, &text);
                }
            }
        }
        for file in worktree.ignored_files_beside(repo, tree) {
            let is_small = file.metadata().is_ok_and(|it| it.len() <= MAX_IGNORED_FILE);
            if is_small && let Ok(content) = std::fs::read_to_string(file) {
                values.add_from(project, &content);
            }
        }
        Ok(values)
    }

    /// Adds the secrets of one file, except those that could also be an ordinary word.
    fn add_from(&mut self, project: &Project, content: &str) {
        let mut redactor = project.redactor();
        let found = redactor.secrets(content);
        if found.is_empty() {
            return;
        }
        redactor.learn(content);
        for secret in found {
            let value = &content[secret.range];
            let decoded = text::unescape(value);
            let spellings = [value, &decoded].into_iter().chain(value.split_whitespace());
            for spelling in spellings.filter(|it| it.len() <= MAX_VALUE) {
                // The redactor finds a value that stands alone only if it is distinctive.
                let alone = redactor.secrets(spelling);
                self.0.extend(alone.into_iter().map(|it| spelling[it.range].to_owned()));
            }
        }
    }

    /// Runs `action` with a copy of the project that also redacts these secret values wherever they
    /// appear.
    pub fn redact_during<T>(
        &self,
        project: &Project,
        action: impl FnOnce(&Project) -> Result<T>,
    ) -> Result<T> {
        if self.0.is_empty() {
            return action(project);
        }
        let mut redacting = project.with_folder(project.repo.root())?;
        redacting.config.redact.patterns.extend(self.patterns()?);
        let result = action(&redacting);
        redacting.take_warnings().into_iter().for_each(|warning| project.warn(warning));
        result
    }

    fn patterns(&self) -> Result<Vec<Regex>> {
        // In reverse order, a value comes before any other that is only its start.
        let escaped: Vec<_> = self.0.iter().rev().map(|value| regex::escape(value)).collect();
        let compile = |values: &[String]| {
            Regex::new(&values.join("|")).could_not("search for the secrets in the agent's files")
        };
        escaped.chunks(VALUES_PER_PATTERN).map(compile).collect()
    }
}

/// Reads a file of a commit in each way in which it could hold a secret: as its byte order mark
/// says, and as UTF-8, which a shell appends even to a UTF-16 file. An absent file gives no text.
pub(super) fn texts_of(project: &Project, entry: Option<Entry>) -> Result<Vec<String>> {
    let Some(entry) = entry.filter(|it| it.mode != Mode::Submodule) else {
        return Ok(Vec::new());
    };
    let bytes = project.repo.blob(entry.oid)?;
    let readings = [text::decode(&bytes), String::from_utf8_lossy(&bytes)];
    let mut texts: Vec<_> = readings.iter().map(|it| text::visible(it).into_owned()).collect();
    texts.dedup();
    Ok(texts)
}
