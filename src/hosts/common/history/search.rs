//! Goes through one host's history files, collects this repository's, and counts the others.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::History;
use super::owner::{Owner, Owners, RecordedAt};
use crate::base::{Error, Result};
use crate::hosts::common::transcript::compression;
use crate::hosts::common::transcript::input::Input;

/// How many rows of a transcript are searched for its working folder. Summaries and snapshots may
/// come before the first row that names the folder.
const FIRST_ROWS: usize = 200;

/// What a search of one host's history found, counted in transcripts.
#[derive(Debug, Default, Serialize)]
pub struct Searched {
    pub host: &'static str,
    pub looked_in: Vec<String>,
    /// How many transcripts belong to this repository.
    pub found: usize,
    pub other_projects: usize,
    /// The transcripts whose repository could not be determined.
    pub could_not_tell: Vec<String>,
    /// The errors of the files that could not be read. Those files may belong to any project, so
    /// they do not fail the import.
    pub unreadable: Vec<Error>,
    /// The files that may hold a conversation, but are in a form that penta does not read.
    pub left_out: Vec<String>,
}

/// A place from which transcripts are imported.
pub enum Source {
    /// The transcripts come from standard input, or from rows that are made as they are read.
    Stream { name: String, rows: Box<dyn Read> },
    /// The user named this file, so it has to be a transcript.
    Named(PathBuf),
    /// This file was found in a folder, so it may be something other than a transcript.
    Found(PathBuf),
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Stream { .. } => None,
            Self::Named(path) | Self::Found(path) => Some(path),
        }
    }
}

/// A search of one host's history, with the transcripts that it has collected so far.
pub struct Search<'a> {
    pub owners: &'a Owners<'a>,
    pub report: Searched,
    pub sources: Vec<Source>,
    history: &'a dyn History,
    /// The files that the search of a host's history has listed so far. They are remembered because
    /// a host's folders can lie within each other.
    listed: HashSet<PathBuf>,
}

impl<'a> Search<'a> {
    pub fn new(host: &'static str, history: &'a dyn History, owners: &'a Owners<'a>) -> Self {
        let report = Searched { host, ..Searched::default() };
        Self { owners, report, sources: Vec::new(), history, listed: HashSet::new() }
    }

    /// Records that a file or folder was searched. Returns `false` if that place surely does not
    /// exist.
    pub fn look_in(&mut self, place: &Path) -> bool {
        let name = place.display().to_string();
        if !self.report.looked_in.contains(&name) {
            self.report.looked_in.push(name);
        }
        place.try_exists().unwrap_or(true)
    }

    /// Lists the `.jsonl` files at any depth in a folder, compressed or not. Other files that may
    /// hold a conversation are reported as left out.
    pub fn files_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if !self.look_in(folder) {
            return files;
        }
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry.map(walkdir::DirEntry::into_path) {
                Ok(path) if path.is_dir() || !self.listed.insert(path.clone()) => {}
                Ok(path) if is_json_lines(&path) && path.is_file() => files.push(path),
                Ok(path) => self.leave_out(&path),
                Err(error) => self
                    .report
                    .unreadable
                    .push(Error::new(error).hint("check that it exists, and its permissions")),
            }
        }
        files
    }

    /// Reports a file as left out of the import if it is not read but may hold a conversation. A
    /// name such as `a.jsonl.xz` or `a.jsonl.bak` suggests that it does.
    fn leave_out(&mut self, file: &Path) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if name.contains(".jsonl") || self.history.may_hold_a_conversation(file) {
            self.report.left_out.push(file.display().to_string());
        }
    }

    /// Collects the transcripts in a folder that belong to this repository. `read` extracts from a
    /// row where the transcript was recorded, and the first row that tells this decides.
    pub fn take_from(&mut self, folder: &Path, read: fn(&Value) -> Option<RecordedAt>) {
        for file in self.files_in(folder) {
            let place = find_in_first_rows(&file, read).map(Option::unwrap_or_default);
            self.take(file, place.map(|place| self.owners.of(&place)));
        }
    }

    /// Counts a transcript as this repository's, another's, undetermined or unreadable, and
    /// collects it for import if it is this repository's.
    pub fn take(&mut self, file: PathBuf, owner: Result<Owner>) {
        match owner {
            Err(error) => self.report.unreadable.push(error),
            Ok(owner) => {
                self.count(file.display(), owner);
                self.sources.extend((owner == Owner::Ours).then_some(Source::Found(file)));
            }
        }
    }

    pub fn count(&mut self, name: impl ToString, owner: Owner) {
        match owner {
            Owner::Ours => self.report.found += 1,
            Owner::Other => self.report.other_projects += 1,
            Owner::Unknown => self.report.could_not_tell.push(name.to_string()),
        }
    }
}

fn is_json_lines(file: &Path) -> bool {
    compression::plain_path(file).extension().is_some_and(|it| it == "jsonl")
}

/// Returns the first value that `read` finds in a file's first rows. A broken row is an error only
/// if nothing is found.
pub fn find_in_first_rows<T>(file: &Path, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
    let mut input = Input::open(file)?;
    let mut fault = None;
    for _ in 0..FIRST_ROWS {
        let Some(row) = input.next_row()? else { break };
        match row.parse().map(|row| read(&row)) {
            Ok(None) => {}
            Ok(found) => return Ok(found),
            Err(error) => fault = fault.or(Some(error)),
        }
    }
    fault.map_or(Ok(None), Err)
}
