//! Finds the sessions whose entries a forked session has copied. A fork names its parent only by the
//! parent's file, and the copied entries keep their times.
//!
//! pi names a parent only by its file. If that file is absent, the parent's id is taken from the
//! file's name. Copied steps then count twice if the file turns up with another id in its header,
//! or if the absent parent was itself a fork of an archived session.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::rows::{Body, Entry};
use crate::hosts::common::transcript::input::Input;
use crate::hosts::common::transcript::side_files::SideFiles;

/// The most ancestors of a forked pi session that are looked up. The limit prevents an endless loop
/// if session files name each other as parents.
const MOST_GENERATIONS: usize = 100;

/// A session that a fork descends from.
pub struct Ancestor {
    pub id: String,
    /// The time at which the next descendant was forked from this pi session. The descendant's
    /// entries from before that time are copies.
    pub until: Timestamp,
    pub has_file: bool,
}

/// Finds the files of the sessions that one session descends from.
pub struct ParentFiles<'a> {
    /// The file of the session whose ancestors are wanted, if it has one.
    pub child: Option<&'a Path>,
    /// The files that have been searched for a forked pi session's ancestors.
    pub searched: &'a mut Vec<SideFiles>,
}

/// Lists the ancestors of the session that has the given header, oldest first. The list
/// starts with the first ancestor whose file is absent, if there is one.
pub fn of(header: &Entry, body: &Body, files: &mut ParentFiles<'_>) -> Vec<Ancestor> {
    let mut ancestors = Vec::new();
    let mut next = fork(header, body);
    while let Some((parent, until)) = next.take().filter(|_| ancestors.len() < MOST_GENERATIONS) {
        let found = files.header(&parent);
        next = found.as_ref().and_then(|(header, body)| fork(header, body));
        let has_file = found.is_some();
        let id = found.and_then(|(header, _)| header.id).unwrap_or_else(|| id_in_name(&parent));
        ancestors.insert(0, Ancestor { id, until, has_file });
    }
    ancestors
}

/// Returns the id of the session that started a sub-agent, if the header is a sub-agent's.
pub fn of_sub_agent(body: &Body, files: &mut ParentFiles<'_>) -> Option<String> {
    let Body::Session { rlm_depth: Some(1..), parent_session: Some(parent) } = body else {
        return None;
    };
    let stated = files.header(parent).and_then(|(header, _)| header.id);
    Some(stated.unwrap_or_else(|| id_in_name(parent)))
}

impl ParentFiles<'_> {
    /// Reads the header of the session file `parent`, which a pi session names as its parent.
    fn header(&mut self, parent: &str) -> Option<(Entry, Body)> {
        // The sessions may have been moved together since.
        let beside = self.child.map(|file| file.with_file_name(name_in(parent)));
        beside.into_iter().chain([PathBuf::from(parent)]).find_map(|place| {
            // The file is looked for by name, so that its compressed forms count too.
            self.searched.push(SideFiles::named(name_in(parent), place.with_file_name("."), 1));
            header_of(&place)
        })
    }
}

fn name_in(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Returns the parent's file and the time of the fork, if a header is a fork's. A sub-agent names
/// its parent too, but copies nothing.
fn fork(header: &Entry, body: &Body) -> Option<(String, Timestamp)> {
    match body {
        Body::Session { rlm_depth: None | Some(0), parent_session } => {
            parent_session.clone().zip(header.timestamp)
        }
        _ => None,
    }
}

fn header_of(file: &Path) -> Option<(Entry, Body)> {
    // The path comes from a transcript, and reading a pipe or a device might never end.
    if file.exists() && !file.is_file() {
        return None;
    }
    let row = Input::open(file).ok()?.next_row().ok()??;
    let body = row.parse().ok().filter(|body| matches!(body, Body::Session { .. }))?;
    Some((row.parse().ok()?, body))
}

/// Returns the session's id in the path of a file such as `TIME_ID.jsonl` or `ID.jsonl`.
pub fn id_in_name(path: &str) -> String {
    let name = name_in(path);
    let stem = name.strip_suffix(".jsonl").unwrap_or(name);
    stem.split_once("Z_").map_or(stem, |(_, id)| id).to_owned()
}
