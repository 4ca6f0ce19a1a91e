//! Knows the layout of the folder that Gemini CLI keeps for each project, below `~/.gemini/tmp`.

use std::path::{Path, PathBuf};

/// The subfolder of a Gemini CLI project that holds its sessions' files. A sub-agent's file is one
/// level further down, in a folder that is named after its parent's session.
pub const CHATS: &str = "chats";

/// Returns the project's own path, which newer versions of Gemini CLI write into its folder.
pub fn root(project_folder: &Path) -> Option<PathBuf> {
    let root = std::fs::read_to_string(project_folder.join(".project_root")).ok()?;
    Some(root.trim().into())
}

/// Returns the folder of chats that a session's or a sub-agent's file is in, if it is in one.
pub fn chats_around(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).take(2).find(|folder| folder.ends_with(CHATS))
}
