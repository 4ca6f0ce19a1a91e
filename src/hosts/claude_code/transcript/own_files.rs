//! Tells whether a sub-agent that a parent's transcript names has a transcript of its own.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use crate::base::text;

/// The length of the shortest random ids that Claude Code gives sub-agents. A shorter id is hand-made,
/// and may repeat in another session.
const RANDOM_ID_LENGTH: usize = 7;

/// Finds the transcripts of sub-agents.
#[derive(Default)]
pub struct OwnFiles {
    /// The names of the files in all the `subagents` folders of each project's folder that has been
    /// searched. They are cached because all the sessions of a project share that folder.
    searched: HashMap<PathBuf, HashSet<OsString>>,
}

impl OwnFiles {
    /// Tells whether a sub-agent's transcript is in any of the places that Claude Code has used.
    /// A fork's sub-agent may be in the folder of any session, since a fork need not name its parent.
    pub fn has(&mut self, parent: &Path, session: &str, child: &str) -> bool {
        let name = OsString::from(format!("agent-{}.jsonl", text::escape(child)));
        let sessions = [parent.with_extension(""), parent.with_file_name(text::escape(session))];
        let is_in = |session: PathBuf| session.join("subagents").join(&name).is_file();
        parent.with_file_name(&name).is_file()
            || sessions.into_iter().any(is_in)
            || (child.len() >= RANDOM_ID_LENGTH && self.of_all_sessions(parent).contains(&name))
    }

    fn of_all_sessions(&mut self, parent: &Path) -> &HashSet<OsString> {
        self.searched.entry(parent.with_file_name(".")).or_insert_with_key(|folder| {
            let sessions = entries(folder).map(|it| it.path());
            let sessions = sessions.filter(|it| it.extension().is_none());
            let files = sessions.flat_map(|session| entries(&session.join("subagents")));
            files.map(|file| file.file_name()).collect()
        })
    }
}

/// Lists a folder. A folder that cannot be read is taken to be empty.
fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}
