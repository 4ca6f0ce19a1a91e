//! Finds and reads the files that only `penta search` covers: the instruction files and agent
//! definitions that hosts load, and the documents that the setting `docs` names.

use std::collections::BTreeMap;

use super::kind::Kind;
use crate::base::document::Document;
use crate::base::document::carriage_returns::as_line_feeds;
use crate::base::git::Snapshot;
use crate::base::{Result, text};
use crate::hosts::agent_files::{FileKind, SECTION_BEGIN, SECTION_END};
use crate::hosts::loaded;
use crate::knowledge::memory;
use crate::store::config::Config;

/// penta's own folders, whose files are never searched as instruction files or documents. Otherwise
/// an import, a symlink or a glob could bring another tenant's notes, a rejected rule or a
/// regression case's answer into a search.
const OWN_FOLDERS: [&str; 3] = [memory::FOLDER, ".penta", ".gepa"];
/// The most bytes of one file that are searched. A longer file is imported data, not prose.
const MAX_FILE: usize = 512 << 10;

/// Lists the instruction files, agent definitions and documents that `penta search` covers, by
/// their paths after following symlinks. Files that git ignores are left out.
pub fn find(files: &Snapshot<'_>, config: &Config) -> Result<BTreeMap<String, Kind>> {
    let all = files.unignored()?;
    let loaded = loaded::find(files, &all);
    let is_doc = |path: &&String| {
        loaded::is_markdown(path) && config.docs.matches(path) && !loaded.contains_key(*path)
    };
    let docs = all.iter().filter(is_doc).map(|path| (path, Kind::Docs));
    let of_hosts = loaded.iter().filter_map(|(path, kind)| match kind {
        FileKind::Instructions => Some((path, Kind::Instructions)),
        FileKind::Definition => Some((path, Kind::Agent)),
        FileKind::Skill => None,
    });
    let resolve = |(path, kind): (&String, Kind)| {
        let real = files.resolve(path).ok()?;
        let is_own = real.split_once('/').is_some_and(|(top, _)| OWN_FOLDERS.contains(&top));
        // Git still lists a tracked file that was deleted.
        let is_there = all.contains(&real) && files.exists(&real) == Ok(true);
        (is_there && !is_own).then_some((real, kind))
    };
    Ok(docs.chain(of_hosts).filter_map(resolve).collect())
}

/// Reads an instruction file, agent definition or document for `penta search`, without the section
/// that `penta install` writes. Returns `None` for a binary file, and for a file that holds nothing
/// but that section.
pub fn read(files: &Snapshot<'_>, path: &str) -> Result<Option<Document>> {
    let Some(bytes) = files.read(path)? else { return Ok(None) };
    let whole = text::decode(&bytes);
    if whole.contains('\0') {
        return Ok(None);
    }
    let own_text = without_installed_section(&as_line_feeds(text::head(&whole, MAX_FILE)));
    if own_text.trim().is_empty() {
        return Ok(None);
    }
    Document::parse_prose(path, own_text.into()).map(Some)
}

/// Empties the lines of the section that `penta install` writes, so that all other lines keep their
/// numbers. A section that is never closed stays, since its end is not known.
fn without_installed_section(text: &str) -> String {
    let mut lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
    let mut start = None;
    for at in 0..lines.len() {
        if lines[at].starts_with(SECTION_BEGIN) {
            start = Some(at);
        } else if let Some(start) = start.take_if(|_| lines[at].starts_with(SECTION_END)) {
            lines[start..=at].fill("");
        }
    }
    lines.join("\n") + "\n"
}
