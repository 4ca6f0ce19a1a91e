//! Finds the transcript of a Cursor sub-agent whose stop event does not name it.
//!
//! Cursor starts and stops a sub-agent under the id of the parent's call, but reports its tool calls
//! under an id of its own. Before Cursor 3.22 only the transcript connects the two: it has the task,
//! and is named after the second id.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::hosts::common::history::find_in_first_rows;

/// Finds the sub-agent's transcript whose first prompt contains `task`, in the `subagents` folder
/// beside the parent's transcript. Returns `None` unless exactly one matches.
pub fn transcript_with_task(parent: &Path, task: &str) -> Option<PathBuf> {
    let has_the_task = |file: &PathBuf| {
        let asked = find_in_first_rows(file, |row| (row["role"] == "user").then(|| text_of(row)));
        asked.is_ok_and(|asked| asked.is_some_and(|text| text.contains(task.trim())))
    };
    let files = parent.with_file_name("subagents").read_dir().ok()?.flatten();
    let mut found = files.map(|file| file.path()).filter(has_the_task);
    found.next().filter(|_| found.next().is_none())
}

fn text_of(row: &Value) -> String {
    match &row["message"]["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
