//! Tells whether a sub-agent that a parent's transcript names has a transcript of its own.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::hosts::common::transcript::side_files::SideFiles;

/// The length of the shortest random ids that Claude Code gives sub-agents. A shorter id is hand-made,
/// and may repeat in another session.
const RANDOM_ID_LENGTH: usize = 7;

/// Finds the transcripts of sub-agents.
#[derive(Default)]
pub struct OwnFiles {
    /// The names of the files in all the `subagents` folders of each project's folder that has been
    /// searched. They are cached because all the sessions of a project share that folder.
    listed: HashMap<PathBuf, HashSet<OsString>>,
    /// The files that have been searched for sub-agents' transcripts so far. An import has to read
    /// the parent's transcript again if they change.
    pub searched: Vec<SideFiles>,
}

impl OwnFiles {
    /// Tells whether a sub-agent's transcript is in any of the places that Claude Code has used.
    /// A fork's sub-agent may be in the folder of any session, since a fork need not name its parent.
    pub fn has(&mut self, parent: &Path, session: &str, child: &str) -> bool {
        let name = format!("agent-{}.jsonl", text::escape(child));
        let sessions = [parent.with_extension(""), parent.with_file_name(text::escape(session))];
        let in_sessions = sessions.map(|session| session.join("subagents").join(&name));
        let mut usual = in_sessions.into_iter().chain([parent.with_file_name(&name)]);
        if let Some(file) = usual.find(|file| file.is_file()) {
            self.searched.push(SideFiles::at(file));
            return true;
        }
        let folder = parent.with_file_name(".");
        self.searched.push(SideFiles::named(&name, folder.clone(), 1));
        self.searched.push(SideFiles::in_each_folder(&name, folder, "subagents"));
        child.len() >= RANDOM_ID_LENGTH && self.of_all_sessions(parent).contains(OsStr::new(&name))
    }

    fn of_all_sessions(&mut self, parent: &Path) -> &HashSet<OsString> {
        self.listed.entry(parent.with_file_name(".")).or_insert_with_key(|folder| {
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
