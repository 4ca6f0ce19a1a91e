//! Finds the workspace that a Cursor transcript was recorded in, which its rows do not name.

use std::path::{Path, PathBuf};

use crate::hosts::common::history::find_in_first_rows;

/// Returns the project's folder in Cursor's history that holds a transcript.
pub fn project_of(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().find(|folder| folder.ends_with("agent-transcripts"))?.parent()
}

/// Reads the workspace's path from the marker file in a project's folder.
pub fn named_in(project: &Path) -> Option<PathBuf> {
    let marker = project.join(".workspace-trusted");
    let named = find_in_first_rows(&marker, |row| row["workspacePath"].as_str().map(PathBuf::from));
    named.ok()?.filter(|workspace| workspace.is_absolute())
}

/// Returns the path of a transcript's workspace, or else the name that Cursor has made of that path.
pub fn of(transcript: &Path) -> Option<String> {
    let project = project_of(transcript)?;
    let workspace = named_in(project).or_else(|| project.file_name().map(PathBuf::from))?;
    Some(workspace.to_string_lossy().into_owned())
}
