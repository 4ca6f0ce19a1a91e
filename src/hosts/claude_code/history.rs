//! Finds Claude Code's history. Its folders are named after the working folder with dashes for all
//! punctuation, so `/a/app/old` and `/a/app-old` share a folder, and only the rows tell them apart.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::USER_FOLDER;
use super::transcript::ClaudeCode;
use crate::base::Result;
use crate::hosts::common::history::{
    History, Owner, Owners, RecordedAt, Search, find_in_first_rows,
};
use crate::hosts::common::transcript::Format;

const SUB_AGENTS: &str = "subagents";

pub struct ClaudeCodeHistory;

impl History for ClaudeCodeHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let folder = USER_FOLDER.path(home);
        let owners = search.owners;
        let mut sessions = HashMap::new();
        for file in search.files_in(&folder.join("projects")) {
            if file.parent().is_some_and(|folder| folder.ends_with("tool-results")) {
                continue;
            }
            // A sub-agent belongs to its session's repository, wherever it worked. Without a
            // session, its own rows decide.
            let inherited = session_of(&file).and_then(|session| {
                *sessions.entry(session).or_insert_with_key(|session| owner(session, owners).ok())
            });
            let inherited = inherited.filter(|owner| *owner != Owner::Unknown);
            let owner = inherited.map_or_else(|| owner(&file, owners), Ok);
            search.take(file, owner);
        }
        // Copied history counts for the first session that is read with it, so the oldest session
        // is read first. The sub-agents' files stay together, before the sessions.
        search.sources.sort_by_cached_key(|source| {
            let session = source.path().filter(|file| session_of(file).is_none())?;
            session.metadata().and_then(|file| file.created()).ok()
        });
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(ClaudeCode::default()))
    }

    fn sub_agents_beside(&self, session: &Path) -> Option<PathBuf> {
        Some(session.with_extension("").join(SUB_AGENTS)).filter(|folder| folder.is_dir())
    }

    fn is_part_of_a_transcript(&self, path: &Path) -> bool {
        path.ends_with("tool-results") || path.to_string_lossy().ends_with(".meta.json")
    }
}

fn owner(file: &Path, owners: &Owners<'_>) -> Result<Owner> {
    if owners.is_any() {
        return Ok(Owner::Ours);
    }
    let cwd = find_in_first_rows(file, |row| row["cwd"].as_str().map(PathBuf::from))?;
    Ok(owners.of(&RecordedAt { cwd, ..RecordedAt::default() }))
}

/// Finds the session file that a sub-agent's file belongs to. Older versions of Claude Code keep
/// both in one folder.
fn session_of(file: &Path) -> Option<PathBuf> {
    if let Some(folder) = file.ancestors().find(|folder| folder.ends_with(SUB_AGENTS)) {
        return Some(folder.parent()?.with_added_extension("jsonl"));
    }
    file.file_name()?.to_str()?.strip_prefix("agent-")?;
    let id =
        find_in_first_rows(file, |row| row["sessionId"].as_str().map(PathBuf::from)).ok()??;
    Some(file.with_file_name(id.file_name()?).with_added_extension("jsonl"))
}
