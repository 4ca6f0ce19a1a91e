//! Imports runs from files, folders and streams. One bad input never stops the others.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::batch::Batch;
use super::formats::Formats;
use super::import_report::Imported;
use crate::base::trace::{AgentId, Incoming, Run};
use crate::base::{Error, Result, text};
use crate::hosts::HOSTS;
use crate::hosts::history::Source;
use crate::hosts::transcript::claims::RowClaims;
use crate::hosts::transcript::input::{Input, open_file};
use crate::hosts::transcript::{NO_CONVERSATION, Sink, compression};
use crate::store::project::Project;

const EXTENSIONS: [&str; 3] = ["jsonl", "json", "ndjson"];

#[derive(Default)]
pub struct Options {
    /// The agent that every imported run counts for, whatever its transcript says, if the user has
    /// named one.
    pub agent: Option<AgentId>,
    /// The tenant to assign to the imported runs that name none, if the user has given one.
    pub user: Option<String>,
}

/// Receives an import's progress, counted in bytes of input.
pub trait Progress {
    fn expect(&self, total: u64);
    fn advance(&self, bytes: u64);
}

/// Imports files and folders, and standard input for `-`, as one commit to the journal.
pub fn import(
    project: &Project,
    paths: &[PathBuf],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Imported> {
    let mut report = Imported::default();
    let sources: Vec<_> = paths.iter().flat_map(|path| sources(path, &mut report)).collect();
    report.warnings.extend(sources.iter().filter_map(|it| sub_agents_left_out(it, &sources)));
    import_sources(project, sources, report, options, progress)
}

/// Imports runs that are already in memory, as they would be imported from a file.
pub fn import_runs(project: &Project, runs: impl IntoIterator<Item = Run>) -> Result<Imported> {
    let mut batch = Batch::new(project, Imported::default(), true)?;
    runs.into_iter().try_for_each(|run| batch.add(run.into(), "<run>", 1))?;
    batch.commit()
}

/// Imports transcript files and streams as one commit to the journal, and returns `report` with the
/// results added.
pub(super) fn import_sources(
    project: &Project,
    sources: Vec<Source>,
    report: Imported,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Imported> {
    let batch = Batch::new(project, report, options.agent.is_none())?;
    let mut importer =
        Importer { batch, options, name: String::new(), is_accounted_for: false, fault: None };
    progress.expect(
        sources
            .iter()
            .filter_map(|source| source.path()?.metadata().ok())
            .map(|file| file.len())
            .sum(),
    );

    let mut formats = Formats::new(options.agent.clone());
    for source in sources {
        if let Err(error) = importer.read(source, &mut formats, progress) {
            importer.fail(error);
        }
        importer.fault.take().map_or(Ok(()), Err)?;
    }
    importer.batch.commit()
}

/// Lists the inputs to import for a path: standard input for `-`, one file, or the JSON files at
/// any depth in a folder.
fn sources(path: &Path, report: &mut Imported) -> Vec<Source> {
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
                report.errors.push(Error::new(error).hint("check the folder's permissions"))
            }
            Ok(folder) if folder.is_dir() && (folder == path || !folder.is_symlink()) => {}
            Ok(file) => match reason_to_skip(&file) {
                Some(reason) => report.skip(&file.display().to_string(), reason),
                None => found.push(Source::Found(file)),
            },
        }
    }
    if found.is_empty() {
        report.skip(&path.display().to_string(), "a folder with no .jsonl or .json file");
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

struct Importer<'a> {
    batch: Batch<'a>,
    options: &'a Options,
    /// The name of the input that is being read.
    name: String,
    /// Whether the input that is being read has given a run, an error or a reason to skip it.
    is_accounted_for: bool,
    /// The error in storing a run, such as a full disk, if there was one. It ends the whole import.
    fault: Option<Error>,
}

impl Importer<'_> {
    fn read(
        &mut self,
        source: Source,
        formats: &mut Formats,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.is_accounted_for = false;
        let path = source.path().map(Path::to_owned);
        let may_be_anything = matches!(source, Source::Found(_));
        let bytes: Box<dyn Read>;
        (self.name, bytes) = match source {
            Source::Stream { name, rows } => (name, rows),
            Source::Named(path) | Source::Found(path) => {
                (path.display().to_string(), Box::new(open_file(&path)?) as _)
            }
        };
        let mut input =
            Input::new(&self.name, path.as_deref(), ProgressReader { bytes, progress })?;
        match (formats.detect(&mut input)?, input.peek(0)?) {
            (Some(format), _) => format.read(&mut input, self)?,
            (None, None) => self.skip("empty"),
            (None, Some(_)) if may_be_anything => self.skip("not in a known transcript format"),
            (None, Some(row)) => {
                let hint = r#"give a host's transcript, or the run format, which opens with {"type":"run","agent":"NAME"}"#;
                return Err(row
                    .error("this is JSON, but not in a known transcript format")
                    .hint(hint));
            }
        }
        if !self.is_accounted_for {
            self.skip(NO_CONVERSATION);
        }
        if let Some(warning) = input.encoding_warning() {
            self.warn(warning);
        }
        Ok(())
    }
}

impl Sink for Importer<'_> {
    fn run(&mut self, mut run: Incoming, line: usize) {
        self.is_accounted_for = true;
        run.header.agent = self.options.agent.clone().unwrap_or(run.header.agent);
        run.header.user = run.header.user.or_else(|| self.options.user.clone());
        if self.fault.is_none() {
            self.fault = self.batch.add(run, &self.name, line).err();
        }
    }

    fn fork(&mut self, mut empty: Incoming) {
        self.is_accounted_for = true;
        empty.header.user.clone_from(&self.options.user);
        if self.fault.is_none() {
            self.fault = self.batch.add_fork(empty, &self.name).err();
        }
    }

    fn row_claims(&mut self) -> Option<&mut dyn RowClaims> {
        Some(&mut self.batch.rows)
    }

    fn fail(&mut self, error: Error) {
        self.is_accounted_for = true;
        self.batch.fail(error);
    }

    /// Records a warning. A warning that repeats within one file is kept only for its first line.
    fn warn(&mut self, warning: Error) {
        let warning = self.batch.redacted(warning);
        let warnings = &mut self.batch.report.warnings;
        let mut about_this_file = warnings
            .iter()
            .rev()
            .take_while(|it| it.place.as_ref().is_some_and(|at| at.path == self.name));
        if !about_this_file.any(|given| given.message == warning.message) {
            warnings.push(warning);
        }
    }

    fn skip(&mut self, reason: &str) {
        self.is_accounted_for = true;
        self.batch.report.skip(&self.name, reason);
    }
}

/// A reader that reports how many bytes have been read through it.
struct ProgressReader<'a> {
    bytes: Box<dyn Read>,
    progress: &'a dyn Progress,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.bytes.read(buffer).inspect(|&read| self.progress.advance(read as u64))
    }
}
