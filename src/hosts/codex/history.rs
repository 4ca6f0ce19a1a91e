//! Finds Codex's history. It has one transcript, which Codex calls a rollout, for each conversation
//! or sub-agent, filed by date for all projects together.

use std::path::Path;

use serde_json::Value;

use super::transcript::Codex;
use super::{HISTORY_FOLDERS, USER_FOLDER};
use crate::hosts::common::history::{History, RecordedAt, Search};
use crate::hosts::common::transcript::Format;

pub struct CodexHistory;

impl History for CodexHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let folder = USER_FOLDER.path(home);
        for name in HISTORY_FOLDERS {
            search.take_from(&folder.join(name), header);
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Codex::default()))
    }

    /// Tells whether a file that is not JSON Lines may be a Codex transcript. The first versions of
    /// Codex wrote each transcript as one `.json` document.
    fn may_hold_a_conversation(&self, file: &Path) -> bool {
        file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rollout-"))
    }
}

fn header(row: &Value) -> Option<RecordedAt> {
    let meta = &row["payload"];
    let git = &row["payload"]["git"];
    (row["type"] == "session_meta")
        .then(|| RecordedAt::from_header(&meta["cwd"], &git["repository_url"], &git["commit_hash"]))
}
