//! Archiving runs that a host's hooks have told of. They are read from the same transcripts as an
//! import reads, and so get the same ids and count once.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Imported;
use super::batch::Batch;
use super::formats::{self, Formats, Sink};
use super::input::Input;
use crate::base::trace::{AgentId, Ending, Given, Header, Incoming, Run, Step};
use crate::base::{Error, Result};
use crate::store::project::Project;

/// What hooks know of a run. Where its transcript says otherwise, the transcript stands.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reported {
    /// The name of the host's transcript format, and the run's id in that.
    pub source: String,
    pub id: Option<String>,
    /// Absent for a main conversation.
    pub agent: Option<AgentId>,
    pub task: Option<String>,
    pub answer: Option<String>,
    pub ending: Option<Ending>,
    pub given: Option<Given>,
    pub user: Option<String>,
    pub started: Option<Timestamp>,
    pub transcript: Option<PathBuf>,
    /// Hook payloads, for a host whose transcript is missing or lacks the calls' results.
    pub log: Option<PathBuf>,
    /// Nothing more will be heard of it, so it is recorded even if no transcript is found.
    pub is_over: bool,
}

/// Archives the runs as one commit. A transcript that cannot be read is among the `errors`.
pub fn archive(project: &Project, reports: &[Reported]) -> Result<Imported> {
    let mut batch = Batch::new(project, Imported::default(), true)?.replacing_traces();
    for report in reports {
        let mut found = Found::default();
        report.read(&mut found);
        found.errors.into_iter().for_each(|error| batch.fail(error));
        for run in found.runs {
            batch.add(run.into(), &report.source, 1)?;
        }
    }
    batch.commit()
}

/// The runs in transcripts, and what could not be read.
pub fn read_runs(transcripts: &[PathBuf]) -> (Vec<Run>, Vec<Error>) {
    let mut found = Found::default();
    transcripts.iter().for_each(|file| found.read(file));
    (found.runs, found.errors)
}

impl Reported {
    /// Takes up what a later event says.
    pub fn update(&mut self, later: Self) {
        let earlier = std::mem::take(self);
        // Some events only know that it is a child.
        let named = later.agent.clone().filter(|agent| *agent != AgentId::unnamed());
        *self = Self {
            id: earlier.id.or(later.id),
            agent: named.or(earlier.agent).or(later.agent),
            task: earlier.task.or(later.task),
            answer: later.answer.or(earlier.answer),
            given: earlier.given.or(later.given),
            started: earlier.started.or(later.started),
            transcript: later.transcript.or(earlier.transcript),
            ..later
        };
    }

    /// The sub-agent's run as it stands.
    pub fn so_far(&self) -> Run {
        let mut found = Found::default();
        self.read(&mut found);
        found
            .runs
            .into_iter()
            .rfind(|run| !run.header.origin.conversation)
            .unwrap_or_else(|| self.outline())
    }

    fn read(&self, found: &mut Found) {
        let there = |path: &Option<PathBuf>| path.clone().filter(|path| path.is_file());
        let (transcript, log) = (there(&self.transcript), there(&self.log));
        let results = log.clone().filter(|_| self.source == formats::CURSOR);
        match transcript.or(log.filter(|_| results.is_none())) {
            Some(file) => found.read(&file),
            None if self.is_over && (self.agent.is_some() || results.is_some()) => {
                found.runs.push(self.outline());
                // A child that never ended may never have written one.
                let path = self.transcript.as_ref().filter(|_| self.ending.is_some());
                found.errors.extend(path.map(|path| {
                    Error::new(
                        "this transcript is missing, so the run is recorded without its calls",
                    )
                    .in_file(path.display())
                    .hint("let the host keep its transcripts")
                }));
            }
            None => {}
        }
        for run in &mut found.runs {
            run.header.user = run.header.user.take().or(self.user.clone());
            // An old transcript holds a conversation's children too.
            if run.header.origin.conversation == self.agent.is_none() {
                if let Some(Err(error)) = results.as_ref().map(|log| formats::add_results(run, log))
                {
                    found.errors.push(error);
                }
                self.complete(run);
            }
        }
    }

    /// The run as far as the events alone tell it.
    fn outline(&self) -> Run {
        let mut header =
            Header::new(&self.source, self.agent.clone().unwrap_or_else(AgentId::main));
        (header.id, header.task) = (self.id.clone(), self.task.clone());
        header.origin.conversation = self.agent.is_none();
        Run {
            header,
            steps: Vec::from_iter(self.answer.clone().map(|text| Step::FinalAnswer { text })),
        }
    }

    fn complete(&self, Run { header, steps }: &mut Run) {
        header.given.clone_from(&self.given);
        header.started = header.started.or(self.started);
        if let Some(agent) = self.agent.as_ref().filter(|_| header.agent == AgentId::unnamed()) {
            header.agent = agent.clone();
        }
        // A finished revision beats all others, so one that may lack steps must not claim it.
        let is_whole = steps.len() > 1 && matches!(steps.last(), Some(Step::FinalAnswer { .. }));
        let ending = self.ending.filter(|&ending| is_whole || ending != Ending::Completed);
        header.origin.ending = header.origin.ending.or(ending);
    }
}

#[derive(Default)]
struct Found {
    runs: Vec<Run>,
    errors: Vec<Error>,
}

impl Found {
    fn read(&mut self, file: &Path) {
        let mut read = || {
            let mut input = Input::open(file)?;
            match Formats::new(None).detect(&mut input)? {
                Some(format) => format.read(&mut input, self),
                // A conversation in which nothing has been said.
                None => Ok(()),
            }
        };
        if let Err(error) = read() {
            self.errors.push(error);
        }
    }
}

/// The host may be in the middle of a line, so what is left out of a run is no fault.
impl Sink for Found {
    fn run(&mut self, run: Incoming, _: usize) {
        match run.into_run() {
            Ok(run) => self.runs.push(run),
            Err(error) => self.fail(error),
        }
    }

    fn kernels_run(&mut self, run: Incoming, line: usize) {
        self.run(run, line);
    }

    fn fail(&mut self, error: Error) {
        self.errors.push(error);
    }

    fn warn(&mut self, _: Error) {}

    fn skip(&mut self, _: &str) {}
}
