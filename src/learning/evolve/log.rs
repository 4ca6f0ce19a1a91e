//! Logs the trials and model replies that an unfinished run of `gepa evolve` has paid for. The
//! search is deterministic, so a run resumes by searching again and taking the logged results from
//! this file.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::files::{self, Lock};
use crate::base::{Context, Error, Result};
use crate::learning::eval::Trial;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// A run of an evaluation case has started. If the log has no later entry for it, it was
    /// interrupted, and still counts against the budget.
    Started,
    Trial(Trial),
    Reply {
        text: String,
        tokens: u64,
    },
}

pub struct Log {
    path: PathBuf,
    file: File,
    earlier: HashMap<String, Entry>,
    /// How many evaluation trials were started by earlier, interrupted runs of the same search.
    pub started: usize,
    /// How many evaluation trials an interrupted run of the same search started and never finished.
    pub lost: usize,
    _lock: Lock,
}

impl Log {
    pub fn open(path: &Path, restart: bool) -> Result<Self> {
        let _lock = Lock::if_free(&path.with_extension("lock"))?.ok_or_else(|| {
            Error::new("the same run is under way in another process")
                .hint("wait for it, or give another --seed")
        })?;
        let mut old = if restart { Vec::new() } else { files::read(path)?.unwrap_or_default() };
        let lines = old.split(|&byte| byte == b'\n');
        let entries: Vec<(String, Entry)> =
            lines.filter_map(|it| serde_json::from_slice(it).ok()).collect();
        let count = |is: fn(&Entry) -> bool| entries.iter().filter(|(_, entry)| is(entry)).count();
        let started = count(|it| matches!(it, Entry::Started));
        let lost = started.saturating_sub(count(|it| matches!(it, Entry::Trial(_))));
        // The last line may be incomplete, so new entries start on a line of their own.
        old.push(b'\n');
        files::replace_private(path, &old)?;
        let file = File::options()
            .append(true)
            .open(path)
            .could_not(format_args!("write {}", path.display()))?;
        Ok(Self {
            path: path.into(),
            file,
            earlier: entries.into_iter().collect(),
            started,
            lost,
            _lock,
        })
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.earlier.get(key)
    }

    pub fn put(&self, key: &str, entry: &Entry) -> Result<()> {
        let line = serde_json::to_string(&(key, entry)).could_not("write JSON")? + "\n";
        (&self.file)
            .write_all(line.as_bytes())
            .could_not(format_args!("write {}", self.path.display()))
    }

    pub fn discard(&self) -> Result<()> {
        files::remove(&self.path).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::Log;

    #[test]
    fn only_a_lock_that_is_held_is_taken_for_another_run() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.jsonl");
        let fault = |path: &std::path::Path| Log::open(path, false).err().unwrap().message;
        let _first = Log::open(&path, false).unwrap();
        assert!(fault(&path).contains("under way"));
        assert!(fault(&path.join("below-a-file")).contains("could not lock"));
    }
}
