//! pi's history.

use std::path::Path;

use serde_json::Value;

use super::owner::Whereabouts;
use super::search::{Search, whereabouts};

pub fn find(search: &mut Search<'_>, home: &Path) {
    search.take_from(&home.join(".pi/agent/sessions"), header);
}

/// PrimeAgent writes the same header, and adds `git`.
pub fn header(row: &Value) -> Option<Whereabouts> {
    (row["type"] == "session")
        .then(|| whereabouts(&row["cwd"], &row["git"]["repoUrl"], &row["git"]["commit"]))
}
