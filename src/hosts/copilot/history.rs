//! Finds Copilot CLI's history, which has one transcript for each session and its sub-agents.

use std::path::Path;

use serde_json::Value;

use super::transcript::Copilot;
use super::{SESSIONS, TRANSCRIPT, USER_FOLDER};
use crate::hosts::common::history::{History, RecordedAt, Search, find_in_first_rows};
use crate::hosts::common::transcript::{Format, compression};

pub struct CopilotHistory;

impl History for CopilotHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let folder = USER_FOLDER.path(home).join(SESSIONS);
        // Early versions gave a session no folder. Any other file is one that an agent has saved.
        let is_transcript = |file: &Path| {
            compression::plain_path(file).ends_with(TRANSCRIPT) || file.parent() == Some(&folder)
        };
        let mut files = search.files_in(&folder);
        files.retain(|file| is_transcript(file));
        // Copied history counts for the first session that is read with it, which has to be the oldest.
        files.sort_by_cached_key(|file| file.metadata().and_then(|it| it.created()).ok());
        for file in files {
            let place = find_in_first_rows(&file, header).map(Option::unwrap_or_default);
            search.take(file, place.map(|place| search.owners.of(&place)));
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Copilot))
    }

    fn keeps_sub_agents_in_one_transcript(&self) -> bool {
        true
    }
}

fn header(row: &Value) -> Option<RecordedAt> {
    let context = &row["data"]["context"];
    // Only for GitHub do the host and the repository's name add up to the remote's address.
    let address = context["repositoryHost"].as_str().zip(context["repository"].as_str());
    let address = address.filter(|_| context["hostType"] == "github");
    let remote = Value::from(address.map(|(host, name)| format!("https://{host}/{name}")));
    (row["type"] == "session.start")
        .then(|| RecordedAt::from_header(&context["cwd"], &remote, &context["headCommit"]))
}
