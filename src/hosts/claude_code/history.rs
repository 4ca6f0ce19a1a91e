//! Claude Code's history. Its folders are named by the working folder with dashes for all
//! punctuation, so `/a/app/old` and `/a/app-old` share one, and only the rows can tell them apart.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::moved_by;
use super::owner::{Owner, Owners, Whereabouts};
use super::search::{Search, in_opening};
use crate::base::Result;

const SUB_AGENTS: &str = "subagents";

pub fn find(search: &mut Search<'_>, home: &Path) {
    let folder = moved_by("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"));
    let owners = search.owners;
    let mut sessions = HashMap::new();
    for file in search.files_in(&folder.join("projects")) {
        if file.parent().is_some_and(|folder| folder.ends_with("tool-results")) {
            continue;
        }
        // A sub-agent goes with its session, wherever it worked. An orphan speaks for itself.
        let inherited = session_of(&file).and_then(|session| {
            *sessions.entry(session).or_insert_with_key(|session| owner(session, owners).ok())
        });
        let inherited = inherited.filter(|owner| *owner != Owner::Unknown);
        let owner = inherited.map_or_else(|| owner(&file, owners), Ok);
        search.take(file, owner);
    }
}

/// The folder that holds the sub-agents of a session's file, if there is one.
pub fn sub_agents_beside(session: &Path) -> Option<PathBuf> {
    Some(session.with_extension("").join(SUB_AGENTS)).filter(|folder| folder.is_dir())
}

fn owner(file: &Path, owners: &Owners<'_>) -> Result<Owner> {
    let cwd = in_opening(file, |row| row["cwd"].as_str().map(PathBuf::from))?;
    Ok(owners.of(&Whereabouts { cwd, ..Whereabouts::default() }))
}

/// The session file of a sub-agent's file, which older versions keep side by side.
fn session_of(file: &Path) -> Option<PathBuf> {
    if let Some(folder) = file.ancestors().find(|folder| folder.ends_with(SUB_AGENTS)) {
        return Some(folder.parent()?.with_added_extension("jsonl"));
    }
    file.file_name()?.to_str()?.strip_prefix("agent-")?;
    let id = in_opening(file, |row| row["sessionId"].as_str().map(PathBuf::from)).ok()??;
    Some(file.with_file_name(id.file_name()?).with_added_extension("jsonl"))
}
