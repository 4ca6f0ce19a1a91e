//! Reads the commit history of files in the work tree.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::{Oid, Repo};
use crate::base::Result;

/// One commit in the history of a path, with the files below that path that it changed.
#[derive(Debug, Serialize)]
pub struct LogEntry {
    pub commit: Oid,
    pub author: String,
    pub time: Timestamp,
    pub subject: String,
    pub changes: Vec<FileChange>,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    pub action: FileAction,
    pub path: String,
    /// The path that the file had before the commit, if the commit renamed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    Added,
    Changed,
    Renamed,
    Removed,
}

impl Repo {
    /// Lists the commits that changed a file or a folder, newest first. A file is followed through
    /// renames.
    pub fn log(&self, path: &str, limit: Option<usize>) -> Result<Vec<LogEntry>> {
        let Some(head) = self.resolve("HEAD")? else { return Ok(Vec::new()) };
        let follow = if self.root.join(path).is_dir() { "--no-follow" } else { "--follow" };
        let log = self
            .git()
            .args(["--literal-pathspecs", "log", "-z", "--name-status", "--find-renames", follow])
            .args(["--root", "--no-show-signature", "--no-color", "--encoding=UTF-8"])
            .arg("--format=%x00%x00%H%x00%at%x00%aN%x00%s")
            .args(limit.map(|limit| format!("--max-count={limit}")))
            .args([&head.to_string(), "--", path])
            .text()?;
        let mut fields = log.split('\0').map(|field| field.trim_start_matches('\n'));
        let mut entries: Vec<LogEntry> = Vec::new();
        while let Some(field) = fields.next() {
            let mut next = || fields.next().unwrap_or_default().to_owned();
            // A field that starts with a capital letter is a file's status, such as `M` or `R100`.
            if field.starts_with(char::is_uppercase) {
                let is_copy = field.starts_with('C');
                let old_path = if field.starts_with(['R', 'C']) { Some(next()) } else { None };
                let from = if is_copy { None } else { old_path };
                if let Some(entry) = entries.last_mut() {
                    entry.changes.push(FileChange {
                        action: FileAction::of(field),
                        path: next(),
                        from,
                    });
                }
                // Stop at a copy. Pages made from one template look like copies, and git would go
                // on with the history of the other page.
                if is_copy {
                    break;
                }
            } else if !field.is_empty() {
                let time = next().parse().ok().and_then(|it| Timestamp::from_second(it).ok());
                let time = time.unwrap_or_default();
                let commit = field.parse()?;
                let author = next();
                let subject = next();
                entries.push(LogEntry { commit, author, time, subject, changes: Vec::new() });
            }
        }
        Ok(entries)
    }

    /// Returns the time at which each file below a folder last changed. That is the time of its
    /// last commit, or its modification time if it has uncommitted changes. A rename without edits
    /// does not count as a change.
    pub fn last_updates(&self, folder: &str) -> Result<BTreeMap<String, Timestamp>> {
        let mut updates = BTreeMap::new();
        for entry in self.log(folder, None)?.into_iter().rev() {
            for change in entry.changes {
                let before = change.from.filter(|_| change.action == FileAction::Renamed);
                let kept = before.and_then(|before| updates.remove(&before));
                updates.insert(change.path, kept.unwrap_or(entry.time));
            }
        }
        let git = self.git().args(["--no-optional-locks", "--literal-pathspecs", "status", "-z"]);
        let status = git
            .args(["--porcelain", "--no-renames", "--untracked-files=all", "--", folder])
            .text()?;
        for path in status.split('\0').filter_map(|row| row.get(3..)) {
            let modified = self.root.join(path).metadata().and_then(|file| file.modified()).ok();
            if let Some(modified) = modified.and_then(|time| Timestamp::try_from(time).ok()) {
                updates.insert(path.to_owned(), modified);
            }
        }
        Ok(updates)
    }
}

impl FileAction {
    /// Converts a status letter from `git log --name-status`. A rename that also edits the file
    /// counts as a change.
    fn of(status: &str) -> Self {
        match status.as_bytes() {
            [b'A' | b'C', ..] => Self::Added,
            [b'D', ..] => Self::Removed,
            b"R100" => Self::Renamed,
            _ => Self::Changed,
        }
    }
}
