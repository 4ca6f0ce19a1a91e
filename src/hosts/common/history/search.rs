//! Going through one host's files, and keeping count of what became of each.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::owner::{Owner, Owners, RecordedAt};
use crate::base::{Error, Result};
use crate::hosts::common::transcript::input::Input;

/// How far into a transcript its folder is looked for. Summaries and snapshots may come first.
const OPENING_ROWS: usize = 200;

/// What was found of one host, in transcripts.
#[derive(Debug, Default, Serialize)]
pub struct Searched {
    pub host: &'static str,
    pub looked_in: Vec<String>,
    /// This repository's.
    pub found: usize,
    pub other_projects: usize,
    pub could_not_tell: Vec<String>,
    /// These may be anyone's, so they do not fail the import.
    pub unreadable: Vec<Error>,
}

pub enum Source {
    /// Standard input, or rows that are made as they are read.
    Stream { name: String, rows: Box<dyn Read> },
    /// A file that was asked for by name, and so has to be a transcript.
    Named(PathBuf),
    /// A file in a folder, which may be anything.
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

pub struct Search<'a> {
    pub owners: &'a Owners<'a>,
    pub report: Searched,
    pub sources: Vec<Source>,
}

impl<'a> Search<'a> {
    pub fn new(host: &'static str, owners: &'a Owners<'a>) -> Self {
        Self { owners, report: Searched { host, ..Searched::default() }, sources: Vec::new() }
    }

    /// Notes a place as looked in. Returns whether it may be there.
    pub fn look_in(&mut self, place: &Path) -> bool {
        self.report.looked_in.push(place.display().to_string());
        place.try_exists().unwrap_or(true)
    }

    /// The `.jsonl` files at any depth in a folder.
    pub fn files_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if !self.look_in(folder) {
            return files;
        }
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry.map(walkdir::DirEntry::into_path) {
                Ok(path) if path.extension().is_some_and(|it| it == "jsonl") && path.is_file() => {
                    files.push(path);
                }
                Ok(_) => {}
                Err(error) => self
                    .report
                    .unreadable
                    .push(Error::new(error).hint("check that it exists, and its permissions")),
            }
        }
        files
    }

    /// Takes the files in a folder that are ours, by the first row in which `read` finds a place.
    pub fn take_from(&mut self, folder: &Path, read: fn(&Value) -> Option<RecordedAt>) {
        for file in self.files_in(folder) {
            let place = find_in_first_rows(&file, read).map(Option::unwrap_or_default);
            self.take(file, place.map(|place| self.owners.of(&place)));
        }
    }

    /// Counts a file, and takes it if it is ours.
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

/// The first thing that `read` finds in a file's opening rows. A broken row is an error only if
/// nothing is found.
pub fn find_in_first_rows<T>(file: &Path, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
    let (mut input, mut fault) = (Input::open(file)?, None);
    for _ in 0..OPENING_ROWS {
        let Some(row) = input.next_row()? else { break };
        match row.parse().map(|row| read(&row)) {
            Ok(None) => {}
            Ok(found) => return Ok(found),
            Err(error) => fault = fault.or(Some(error)),
        }
    }
    fault.map_or(Ok(None), Err)
}
