//! Finds Gemini CLI's history. A transcript does not name its working folder, so the folder that
//! it is kept in decides whose it is.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::project_folder::{self, CHATS};
use super::transcript::Gemini;
use crate::base::Error;
use crate::hosts::common::history::{History, Owner, Owners, RecordedAt, Search};
use crate::hosts::common::transcript::{Format, compression};
use crate::hosts::common::user_folder::named_by;

pub struct GeminiHistory;

impl History for GeminiHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let home = named_by("GEMINI_CLI_HOME", home).unwrap_or_else(|| home.to_owned());
        let projects = home.join(".gemini/tmp");
        if !search.look_in(&projects) {
            return;
        }
        for project in entries_in(&projects, 1, search) {
            let chats = project.join(CHATS);
            if !chats.is_dir() {
                continue;
            }
            let owner = owner(&project, search.owners);
            for file in entries_in(&chats, 2, search).into_iter().filter(|it| is_transcript(it)) {
                search.take(file, Ok(owner));
            }
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Gemini::default()))
    }
}

/// Lists what lies up to `depth` levels below a folder, and reports what cannot be listed.
fn entries_in(folder: &Path, depth: usize, search: &mut Search<'_>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name() {
        match entry {
            Ok(entry) => paths.push(entry.into_path()),
            Err(error) => {
                search.report.unreadable.push(Error::new(error).hint("check its permissions"));
            }
        }
    }
    paths
}

/// Tells whether a file is a session's current transcript. A `.json` file is left behind when its
/// session is resumed, which goes on in a `.jsonl` file.
fn is_transcript(file: &Path) -> bool {
    let plain = compression::plain_path(file);
    let is = |extension: &str| plain.extension().is_some_and(|it| it == extension);
    file.is_file() && (is("jsonl") || (is("json") && !plain.with_extension("jsonl").exists()))
}

fn owner(project: &Path, owners: &Owners<'_>) -> Owner {
    let root = project_folder::root(project);
    // Older versions name the folder after a hash of the project's path, and keep the path nowhere.
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    let is_hash = name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    if root.is_some() || !is_hash || owners.is_any() {
        return owners.of(&RecordedAt { cwd: root, ..RecordedAt::default() });
    }
    let hash = |folder: &PathBuf| {
        let without_trailing_slash = PathBuf::from_iter(folder.components());
        hex::encode(Sha256::digest(without_trailing_slash.as_os_str().as_encoded_bytes()))
    };
    if owners.folders().iter().any(|it| hash(it) == name) { Owner::Ours } else { Owner::Other }
}
