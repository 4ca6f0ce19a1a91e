//! The history of files in the work tree.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::{Oid, Repo};
use crate::base::Result;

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
    /// Its name before a rename.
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
    /// The commits that changed a file or a folder, newest first. A file is followed through renames.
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
            // A status is a capital letter, and perhaps a score.
            if field.starts_with(char::is_uppercase) {
                let is_copy = field.starts_with('C');
                let from = field.starts_with(['R', 'C']).then(&mut next).filter(|_| !is_copy);
                if let Some(entry) = entries.last_mut() {
                    entry.changes.push(FileChange {
                        action: FileAction::of(field),
                        path: next(),
                        from,
                    });
                }
                // Pages from one template look like copies, and git goes on with the other's history.
                if is_copy {
                    break;
                }
            } else if !field.is_empty() {
                let time = next().parse().ok().and_then(|it| Timestamp::from_second(it).ok());
                let (commit, time) = (field.parse()?, time.unwrap_or_default());
                let (author, subject) = (next(), next());
                entries.push(LogEntry { commit, author, time, subject, changes: Vec::new() });
            }
        }
        Ok(entries)
    }

    /// When each file below a folder last changed: by its commit, or by the disk if it differs
    /// from that. A plain rename is no change.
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
            updates.extend(modified.and_then(|it| Some((path.to_owned(), it.try_into().ok()?))));
        }
        Ok(updates)
    }
}

impl FileAction {
    /// A rename that also edits the file counts as a change.
    fn of(status: &str) -> Self {
        match status.as_bytes() {
            [b'A' | b'C', ..] => Self::Added,
            [b'D', ..] => Self::Removed,
            b"R100" => Self::Renamed,
            _ => Self::Changed,
        }
    }
}
