//! Finds the files of a thread whose rollout is in several.
//!
//! When a person takes back a prompt, Codex goes on in a new file, `rollout-TIME-THREAD_PART.jsonl`.
//! That file's header names the file before it, and says how many of its rows still stand.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::super::HISTORY_FOLDERS;
use super::entry::{Body, Entry};
use super::rows::Meta;
use crate::base::{Error, Result};
use crate::hosts::common::transcript::input::Input;
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Sink, compression};

/// How many levels of folders Codex keeps its transcripts in: by year, month and day.
const DATE_LEVELS: usize = 3;

/// One file of a Codex session's transcript. Codex goes on in a new file when a person takes back a
/// prompt.
pub struct Part {
    pub file: PathBuf,
    /// The number of the first row in this Codex transcript file that a person has undone, or
    /// `None` for the session's last file.
    pub end: Option<u64>,
}

/// Finds all the files of a Codex session whose transcript is split over several files.
#[derive(Default)]
pub struct Folders {
    /// The Codex transcript files in each set of folders that has been listed, cached so that an
    /// import lists those folders only once.
    listed: HashMap<History, RolloutFiles>,
    /// The files that were searched for further parts of the last Codex transcript read.
    pub searched: Vec<SideFiles>,
}

/// The folders that may hold the transcript files of one Codex session, and how many levels of
/// subfolders they have.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct History {
    folders: Vec<PathBuf>,
    levels: usize,
}

struct RolloutFiles {
    all: Vec<RolloutFile>,
    /// The Codex transcript files whose names suggest that they continue an earlier file of the
    /// same session.
    continuations: Vec<RolloutFile>,
}

#[derive(Clone)]
struct RolloutFile {
    path: PathBuf,
    /// A Codex transcript's file name without its extensions. It ends in the id by which other
    /// files refer to this file.
    stem: String,
}

impl Folders {
    /// Lists in order the files that make up the Codex session to which `input` belongs. The list
    /// is empty if `input` is to be read by itself. Every file of a session gives the same list, so
    /// the order of imports does not matter.
    pub fn parts_of(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<Vec<Part>> {
        self.searched.clear();
        let Some(mut meta) = header(input)? else { return Ok(Vec::new()) };
        let thread = meta.id.clone().unwrap_or_default();
        let path = input.path.as_deref().and_then(|path| std::path::absolute(path).ok());
        let history = path.as_deref().map(History::around).unwrap_or_default();
        let files = &*self.listed.entry(history.clone()).or_insert_with(|| history.files());

        let mut parts = Vec::new();
        let mark = format!("{thread}_");
        self.searched.extend(history.files_named(&mark));
        let continuations =
            files.continuations.iter().filter_map(|it| Some((it.stem.split_once(&mark)?.1, it)));
        // The parts' ids sort by time, while the times in the names are local.
        let last = continuations.max_by_key(|(part, _)| *part).map(|(_, file)| &file.path);
        match last.and_then(|file| Some((file, header_of(file)?))) {
            Some((file, latest)) if latest.id == meta.id => {
                meta = latest;
                parts.push(Part { file: file.clone(), end: None });
            }
            _ => parts.extend(path.clone().map(|file| Part { file, end: None })),
        }
        while let Some(base) = meta.history_base.take() {
            self.searched.extend(history.files_named(&base.thread_id));
            let mut named = files.all.iter().filter(|it| it.stem.ends_with(&base.thread_id));
            let file = named.find(|it| parts.iter().all(|part| part.file != it.path));
            match file.and_then(|file| Some((file, header_of(&file.path)?))) {
                Some((file, earlier)) if earlier.id == meta.id => {
                    let end = Some(base.end_ordinal_exclusive);
                    parts.insert(0, Part { file: file.path.clone(), end });
                    meta = earlier;
                }
                None if meta.forked_from_id.is_none() || base.thread_id == thread => {
                    sink.warn(missing_start(&input.name, &base.thread_id));
                }
                // A fork refers to its parent's rows in the same way, and those are the parent's run.
                _ => {}
            }
        }
        let is_only_the_input = parts.iter().all(|part| Some(&part.file) == path.as_ref());
        Ok(if is_only_the_input { Vec::new() } else { parts })
    }
}

impl History {
    /// Returns the folders to search for a Codex transcript's other files: Codex's history folders
    /// if the file is in one, and otherwise the file's own folder, above any folders named by date.
    fn around(file: &Path) -> Self {
        let is_date = |folder: &&Path| {
            folder.file_name().is_some_and(|it| it.to_string_lossy().parse::<u16>().is_ok())
        };
        let levels = file.ancestors().skip(1).take(DATE_LEVELS).take_while(is_date).count();
        let top = file.ancestors().nth(levels + 1).unwrap_or(file);
        if HISTORY_FOLDERS.iter().any(|name| top.ends_with(name)) {
            let folders = HISTORY_FOLDERS.map(|name| top.with_file_name(name));
            Self { folders: folders.into(), levels: DATE_LEVELS }
        } else {
            Self { folders: vec![top.to_owned()], levels }
        }
    }

    fn files(&self) -> RolloutFiles {
        let all: Vec<_> =
            self.folders.iter().flat_map(|folder| rollout_files(folder, self.levels)).collect();
        let continuations = all.iter().filter(|it| it.stem.contains('_')).cloned().collect();
        RolloutFiles { all, continuations }
    }

    fn files_named(&self, name_part: &str) -> impl Iterator<Item = SideFiles> {
        let depth = self.levels + 1;
        self.folders.iter().map(move |folder| SideFiles::named(name_part, folder.clone(), depth))
    }
}

/// Lists the `.jsonl` files in a folder and in `levels` levels of folders below it. A file that
/// cannot be listed is reported by the import itself.
fn rollout_files(folder: &Path, levels: usize) -> Vec<RolloutFile> {
    let entries = WalkDir::new(folder).max_depth(levels + 1).sort_by_file_name().into_iter();
    let file = |entry: walkdir::DirEntry| {
        let path = compression::plain_path(entry.path());
        let stem = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
        Some(RolloutFile { path, stem })
    };
    entries.flatten().filter_map(file).collect()
}

/// Returns the header of a Codex transcript if its rows are numbered. Without row numbers, a
/// session has only one file.
fn header(input: &mut Input<'_>) -> Result<Option<Meta>> {
    Ok(match input.peek(0)?.map(Entry::parse) {
        Some(Ok(Some(Entry { body: Body::Meta(meta), ordinal: Some(_), .. }))) => Some(*meta),
        _ => None,
    })
}

fn header_of(file: &Path) -> Option<Meta> {
    header(&mut Input::open(file).ok()?).ok()?
}

fn missing_start(input: &str, part: &str) -> Error {
    Error::new("this conversation begins in another file, which was not found")
        .at(input, 1)
        .hint(format!("put the rollout whose name ends in {part} beside it, and import again"))
}
