//! Finds pi's history.

use std::path::Path;

use serde_json::Value;

use super::transcript::Pi;
use crate::hosts::common::history::{History, RecordedAt, Search};
use crate::hosts::common::transcript::Format;

pub struct PiHistory;

impl History for PiHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        search.take_from(&home.join(".pi/agent/sessions"), header);
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Pi))
    }
}

/// Reads where a session was recorded from its header row. PrimeAgent writes the same header, and
/// adds `git`.
pub fn header(row: &Value) -> Option<RecordedAt> {
    (row["type"] == "session").then(|| {
        RecordedAt::from_header(&row["cwd"], &row["git"]["repoUrl"], &row["git"]["commit"])
    })
}
