//! Reads one source, and passes its runs and problems on as items.

use std::collections::HashSet;
use std::io::Read;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Item, Options, Progress};
use crate::archive::formats::Formats;
use crate::base::trace::Incoming;
use crate::base::{Error, Result};
use crate::hosts::history::Source;
use crate::hosts::transcript::claims::{RowClaims, RowId};
use crate::hosts::transcript::input::{Input, open_file};
use crate::hosts::transcript::side_files::SideFiles;
use crate::hosts::transcript::{NO_CONVERSATION, Sink};
use crate::store::journal::{RowQuery, SessionKey};

/// What is known of a transcript source before it is read. Unlike an open stream, this can be
/// shared between threads.
pub struct Planned {
    /// The position of this transcript source among all the sources that are to be read.
    pub index: usize,
    pub name: String,
    /// The path of the transcript file, or `None` if the source is a stream.
    pub path: Option<PathBuf>,
    pub size: u64,
    /// Whether the source is a regular file, which unlike a pipe can be read twice.
    pub is_file: bool,
    /// Whether the file was found in a folder, so that it need not be a transcript.
    may_be_anything: bool,
    /// How many of the source's bytes have been reported as progress.
    reported: AtomicU64,
}

/// Receives the runs and problems of the transcript that is being read, and answers the reader's
/// queries about which session owns a row.
pub trait Output {
    /// Tells whether every earlier transcript source has been read. Some formats must be read in
    /// order, because their runs' ids depend on earlier files.
    fn is_in_turn(&self) -> bool;
    fn push(&mut self, item: Item<Incoming>);
    fn answer(&mut self, query: RowQuery) -> Result<RowQuery>;
}

/// How the attempt to read a source ended.
pub enum Attempt {
    /// The transcript source has been read. What else its results depend on is included if that is
    /// known and there was no error.
    Read(Option<Dependencies>),
    /// The transcript source was not read, because its format can only be read after all the
    /// earlier sources.
    NeedsTurn,
}

/// What the results of reading a transcript depend on, besides the transcript itself and the
/// import's options.
pub struct Dependencies {
    pub side_files: Vec<SideFiles>,
    /// The reader's queries about which session owns each transcript row, with their answers.
    /// Queries by which the transcript's own conversations took ownership are left out, since their
    /// answers cannot change once the journal has them.
    pub rows: Vec<RowQuery>,
}

/// Reads one transcript source after another on one thread.
pub struct Reader<'a> {
    formats: Formats,
    options: &'a Options,
    progress: &'a dyn Progress,
}

impl Planned {
    pub fn new(index: usize, source: &Source) -> Self {
        let file = source.path().and_then(|path| path.metadata().ok());
        Self {
            index,
            name: match source {
                Source::Stream { name, .. } => name.clone(),
                Source::Named(path) | Source::Found(path) => path.display().to_string(),
            },
            path: source.path().map(PathBuf::from),
            size: file.as_ref().map_or(0, |file| file.len()),
            is_file: file.is_some_and(|file| file.is_file()),
            may_be_anything: matches!(source, Source::Found(_)),
            reported: AtomicU64::new(0),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self { formats: Formats::new(options.agent.clone()), options, progress }
    }

    /// Reads a source into `output`, from `stream` if it has one and otherwise from its path.
    pub fn read(
        &mut self,
        plan: &Planned,
        stream: Option<Box<dyn Read>>,
        output: &mut dyn Output,
    ) -> Attempt {
        let mut sink = ItemSink {
            output,
            options: self.options,
            is_accounted_for: false,
            warned: HashSet::new(),
            has_failed: false,
            sessions: HashSet::new(),
            answers: Vec::new(),
        };
        self.read_into(plan, stream, &mut sink).unwrap_or_else(|error| {
            sink.fail(error);
            Attempt::Read(None)
        })
    }

    fn read_into(
        &mut self,
        plan: &Planned,
        stream: Option<Box<dyn Read>>,
        sink: &mut ItemSink<'_>,
    ) -> Result<Attempt> {
        let bytes: Box<dyn Read> = match (stream, &plan.path) {
            (Some(stream), _) => stream,
            (None, Some(path)) => Box::new(open_file(path)?),
            (None, None) => Box::new(std::io::empty()),
        };
        let bytes = ProgressReader { bytes, position: 0, plan, progress: self.progress };
        let mut input = Input::new(&plan.name, plan.path.as_deref(), bytes)?;
        let mut side_files = Some(Vec::new());
        match (self.formats.detect_with_order(&mut input)?, input.peek(0)?) {
            (Some(found), _) if found.is_ordered && !sink.output.is_in_turn() => {
                return Ok(Attempt::NeedsTurn);
            }
            (Some(found), _) => {
                found.format.read(&mut input, sink)?;
                side_files = found.format.side_files();
            }
            (None, None) => sink.skip("empty"),
            (None, Some(_)) if plan.may_be_anything => {
                sink.skip("not in a known transcript format");
            }
            (None, Some(row)) => {
                let hint = r#"give a host's transcript, or the run format, which opens with {"type":"run","agent":"NAME"}"#;
                let error = row.error("this is JSON, but not in a known transcript format");
                return Err(error.hint(hint));
            }
        }
        if !sink.is_accounted_for {
            sink.skip(NO_CONVERSATION);
        }
        if let Some(warning) = input.encoding_warning() {
            sink.warn(warning);
        }
        Ok(Attempt::Read(side_files.and_then(|files| sink.dependencies(files))))
    }
}

/// Receives the runs and problems that a format's reader finds in one transcript, and passes each
/// on as an [`Item`].
struct ItemSink<'a> {
    output: &'a mut dyn Output,
    options: &'a Options,
    /// Whether the source has given a run, an error or a reason to skip it.
    is_accounted_for: bool,
    /// The file and the message of each warning about this transcript so far, so that repeats can
    /// be left out.
    warned: HashSet<(String, String)>,
    /// Whether reading has met an error. The result is then not cached, since a retry may work.
    has_failed: bool,
    /// The sessions whose main conversations have been read from this transcript source.
    sessions: HashSet<SessionKey>,
    /// The queries so far about which session owns each row of the transcript, with their answers.
    answers: Vec<RowQuery>,
}

impl ItemSink<'_> {
    fn account(&mut self, item: Item<Incoming>) {
        self.is_accounted_for = true;
        self.output.push(item);
    }

    fn ask_if_taken(&mut self, query: RowQuery) -> Result<bool> {
        let answer = self.output.answer(query).inspect_err(|_| self.has_failed = true)?;
        self.answers.push(answer);
        Ok(answer.is_taken())
    }

    fn dependencies(&self, side_files: Vec<SideFiles>) -> Option<Dependencies> {
        let may_change =
            |it: &RowQuery| it.claimant().is_none_or(|by| !self.sessions.contains(&by));
        let rows = self.answers.iter().copied().filter(may_change).collect();
        (!self.has_failed).then_some(Dependencies { side_files, rows })
    }
}

impl Sink for ItemSink<'_> {
    fn run(&mut self, mut run: Incoming, line: usize) {
        run.header.agent = self.options.agent.clone().unwrap_or(run.header.agent);
        run.header.user = run.header.user.or_else(|| self.options.user.clone());
        self.sessions.extend(SessionKey::of_run(&run.header));
        self.account(Item::Run(run, line));
    }

    fn fork(&mut self, mut empty: Incoming) {
        empty.header.user.clone_from(&self.options.user);
        self.account(Item::Fork(Box::new(empty)));
    }

    fn row_claims(&mut self) -> Option<&mut dyn RowClaims> {
        Some(self)
    }

    fn fail(&mut self, error: Error) {
        self.has_failed = true;
        self.account(Item::Error(error));
    }

    /// Passes a warning on. A warning that repeats within one file is kept only for its first line.
    fn warn(&mut self, warning: Error) {
        if self.warned.insert((warning.path().to_owned(), warning.message.clone())) {
            self.output.push(Item::Warning(warning));
        }
    }

    fn skip(&mut self, reason: &str) {
        self.account(Item::Skipped(reason.to_owned()));
    }
}

impl RowClaims for ItemSink<'_> {
    fn is_taken(&mut self, row: &RowId<'_>) -> Result<bool> {
        self.ask_if_taken(RowQuery::new(row, false))
    }

    fn owner(&self, _: &RowId<'_>) -> Option<String> {
        self.answers.last()?.owner()
    }

    fn claim(&mut self, row: &RowId<'_>) -> Result<bool> {
        Ok(!self.ask_if_taken(RowQuery::new(row, true))?)
    }
}

/// A reader that reports how far a source has been read. Bytes that are read twice count once.
struct ProgressReader<'a> {
    bytes: Box<dyn Read>,
    position: u64,
    plan: &'a Planned,
    progress: &'a dyn Progress,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        self.position += read as u64;
        let reported = self.plan.reported.fetch_max(self.position, Ordering::Relaxed);
        self.progress.advance(self.position.saturating_sub(reported));
        Ok(read)
    }
}
