//! Finds pi's history.

use std::path::Path;

use serde_json::Value;

use super::transcript::Pi;
use crate::hosts::common::history::{History, RecordedAt, Search};
use crate::hosts::common::transcript::Format;
use crate::hosts::common::user_folder::{FolderLocation, named_by};

const USER_FOLDER: FolderLocation =
    FolderLocation { variable: "PI_CODING_AGENT_DIR", usual: ".pi/agent" };

pub struct PiHistory;

impl History for PiHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let usual = USER_FOLDER.path(home).join("sessions");
        for folder in [usual].into_iter().chain(named_by("PI_CODING_AGENT_SESSION_DIR", home)) {
            search.take_from(&folder, header);
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Pi::default()))
    }
}

/// Reads where a session was recorded from its header row. PrimeAgent writes the same header, and
/// adds `git`.
pub fn header(row: &Value) -> Option<RecordedAt> {
    (row["type"] == "session").then(|| {
        RecordedAt::from_header(&row["cwd"], &row["git"]["repoUrl"], &row["git"]["commit"])
    })
}
