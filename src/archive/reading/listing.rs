//! Lists the sources of transcripts for the paths that a user has given.

use std::path::{Path, PathBuf};

use crate::archive::import_report::Skipped;
use crate::base::{Error, text};
use crate::hosts::HOSTS;
use crate::hosts::history::Source;
use crate::hosts::transcript::compression;

const EXTENSIONS: [&str; 3] = ["jsonl", "json", "ndjson"];

/// The transcript sources that were found at the paths which a user gave, with what was left out
/// and why.
#[derive(Default)]
pub struct Listed {
    pub sources: Vec<Source>,
    pub errors: Vec<Error>,
    pub warnings: Vec<Error>,
    pub skipped: Vec<Skipped>,
}

impl Listed {
    fn skip(&mut self, path: &Path, reason: &str) {
        self.skipped.push(Skipped { path: path.display().to_string(), reason: reason.to_owned() });
    }
}

/// Lists the sources to read for files, folders, and `-` for standard input.
pub fn list_sources(paths: &[PathBuf]) -> Listed {
    let mut listed = Listed::default();
    let sources: Vec<_> = paths.iter().flat_map(|path| sources_at(path, &mut listed)).collect();
    listed.warnings.extend(sources.iter().filter_map(|it| sub_agents_left_out(it, &sources)));
    Listed { sources, ..listed }
}

/// Lists the inputs to import for a path: standard input for `-`, one file, or the JSON files at
/// any depth in a folder.
fn sources_at(path: &Path, listed: &mut Listed) -> Vec<Source> {
    if path == Path::new("-") {
        return vec![Source::Stream { name: "<stdin>".into(), rows: Box::new(std::io::stdin()) }];
    }
    if !path.is_dir() {
        return vec![Source::Named(path.to_owned())];
    }
    let mut found = Vec::new();
    let walk = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    let may_be_transcript = |entry: &walkdir::DirEntry| {
        entry.file_name() != ".git"
            && !HOSTS.iter().any(|host| host.history.is_part_of_a_transcript(entry.path()))
    };
    for entry in walk.filter_entry(may_be_transcript) {
        match entry.map(walkdir::DirEntry::into_path) {
            Err(error) => {
                listed.errors.push(Error::new(error).hint("check the folder's permissions"))
            }
            Ok(folder) if folder.is_dir() && (folder == path || !folder.is_symlink()) => {}
            Ok(file) => match reason_to_skip(&file) {
                Some(reason) => listed.skip(&file, reason),
                None => found.push(Source::Found(file)),
            },
        }
    }
    if found.is_empty() {
        listed.skip(path, "a folder with no .jsonl or .json file");
    }
    found
}

/// Returns why an import does not open something that it has found in a folder, or `None` for a
/// JSON file, which may be compressed.
fn reason_to_skip(path: &Path) -> Option<&'static str> {
    if path.is_dir() {
        return Some("a link to a folder, which is imported only if it is named");
    }
    if !path.is_file() {
        return Some("a broken link or a special file");
    }
    let plain = compression::plain_path(path);
    let ending = plain.extension().unwrap_or_default();
    let is_json = EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known));
    (!is_json).then_some("not a .jsonl or .json file")
}

/// Returns a warning if a session's file was named without the folder of its sub-agents, since a
/// user may well expect the sub-agents to come with the session.
fn sub_agents_left_out(source: &Source, all: &[Source]) -> Option<Error> {
    let Source::Named(session) = source else { return None };
    let folder = HOSTS.iter().find_map(|host| host.history.sub_agents_beside(session))?;
    let is_taken = all.iter().filter_map(Source::path).any(|path| path.starts_with(&folder));
    let command = format!("penta library import {}", text::shell_word(&folder.to_string_lossy()));
    let warning =
        Error::new("this session's sub-agents are in a folder beside it, and were not imported");
    (!is_taken).then(|| warning.in_file(session.display()).hint(format!("run `{command}`")))
}
