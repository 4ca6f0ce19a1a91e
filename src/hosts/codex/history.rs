//! Codex's history: one rollout for each thread, filed by date for all projects together.

use std::path::Path;

use serde_json::Value;

use super::moved_by;
use super::owner::Whereabouts;
use super::search::{Search, whereabouts};

pub fn find(search: &mut Search<'_>, home: &Path) {
    let folder = moved_by("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
    for name in ["sessions", "archived_sessions"] {
        search.take_from(&folder.join(name), header);
    }
}

fn header(row: &Value) -> Option<Whereabouts> {
    let (meta, git) = (&row["payload"], &row["payload"]["git"]);
    (row["type"] == "session_meta")
        .then(|| whereabouts(&meta["cwd"], &git["repository_url"], &git["commit_hash"]))
}
