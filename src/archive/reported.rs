//! Archives the runs that a host's hooks have reported. The runs are read from the same transcripts
//! as an import reads, and so get the same ids and count only once.

use std::fs::File;
use std::path::PathBuf;

use super::batch::Batch;
use super::formats::Formats;
use super::import_report::Imported;
use crate::base::trace::{AgentId, Ending, Header, Incoming, Run, Step};
use crate::base::{Context, Error, Result};
use crate::hosts;
use crate::hosts::hook::Reported;
use crate::hosts::transcript::Sink;
use crate::hosts::transcript::claims::RowClaims;
use crate::hosts::transcript::input::Input;
use crate::store::project::Project;

/// Archives the runs that hooks have reported, as one commit to the journal. A transcript that
/// cannot be read is listed in the result's `errors`, and does not stop the others.
pub fn archive(project: &Project, reports: &[Reported]) -> Result<Imported> {
    let mut batch = Batch::new(project, Imported::default(), true)?.replacing_traces();
    // The readers are shared, so that a parent's transcript is searched once for all its sub-agents.
    let mut formats = Formats::new(None);
    for report in reports {
        let Found { runs, errors, .. } = read_reported(report, &mut formats, Some(&mut batch.rows));
        errors.into_iter().for_each(|error| batch.fail(error));
        for run in runs {
            batch.add(run.into(), &report.source, 1)?;
        }
    }
    batch.commit()
}

/// Reads the runs in transcript files without archiving them, and lists the errors that were met.
/// Partial runs come last, and only if their own transcript is not among the files.
pub fn read_runs(transcripts: &[PathBuf]) -> (Vec<Run>, Vec<Error>) {
    let mut found = Found::default();
    transcripts.iter().for_each(|file| found.read(Input::open(file), &mut Formats::new(None)));
    let (mut partial, mut runs): (Vec<Run>, Vec<Run>) =
        found.runs.into_iter().partition(|run| run.header.origin.partial);
    partial.retain(|part| runs.iter().all(|whole| whole.header.id != part.header.id));
    runs.append(&mut partial);
    (runs, found.errors)
}

/// Reads a sub-agent's run as far as it has got, without archiving it.
pub fn run_so_far(report: &Reported) -> Run {
    let mut runs = read_reported(report, &mut Formats::new(None), None).runs.into_iter();
    let is_own = |run: &Run| !run.header.origin.conversation && !run.header.origin.partial;
    runs.rfind(is_own).unwrap_or_else(|| run_from_events(report))
}

/// Reads the runs in the transcript that hooks have reported, and adds what only the hooks know.
fn read_reported<'c>(
    report: &Reported,
    formats: &mut Formats,
    claims: Option<&'c mut dyn RowClaims>,
) -> Found<'c> {
    let existing = |path: &Option<PathBuf>| path.clone().filter(|path| path.is_file());
    let history = hosts::named(&report.source).map(|host| host.history);
    let log = existing(&report.log);
    // A log of hook payloads holds either the tool results that a host's transcript lacks, or the
    // whole conversation.
    let add_results = history.and_then(|history| history.logged_results());
    let results = add_results.zip(log.clone());
    let logged_conversation = log.filter(|_| results.is_none());

    let mut found = Found { claims, ..Found::default() };
    let file = || existing(&report.transcript).or(logged_conversation);
    let from_database = || history?.open_from_database(report.id.as_deref()?);
    match open_backup(report).or_else(|| Some(Input::open(&file()?))).or_else(from_database) {
        Some(input) => found.read(input, formats),
        None if report.is_over && (report.agent.is_some() || results.is_some()) => {
            found.runs.push(run_from_events(report));
            // A sub-agent that never ended may never have written a transcript.
            if let (Some(path), Some(_)) = (&report.transcript, report.ending) {
                let message =
                    "this transcript is missing, so the run is recorded without its calls";
                let error = Error::new(message).in_file(path.display());
                found.errors.push(error.hint("let the host keep its transcripts"));
            }
        }
        None => {}
    }
    if report.agent.is_some() && history.is_some_and(|it| it.keeps_sub_agents_in_one_transcript()) {
        found.runs.retain(|run| run.header.id == report.id);
    }
    for run in &mut found.runs {
        run.header.user = run.header.user.take().or(report.user.clone());
        // In older versions of a host, a conversation's transcript holds its sub-agents too.
        let origin = &run.header.origin;
        let is_the_reported_run = !origin.partial && origin.conversation == report.agent.is_none();
        if is_the_reported_run {
            if let Some((add_results, log)) = &results {
                found.errors.extend(add_results(run, log).err());
            }
            fill_in(run, report);
        }
    }
    found
}

/// Opens the backup of a report's transcript, if it has one. The input has the transcript's own path,
/// from which readers take ids and find related files.
fn open_backup(report: &Reported) -> Option<Result<Input<'static>>> {
    let backup = report.backup.as_ref()?;
    let name = backup.display().to_string();
    let file = File::open(backup).could_not(format_args!("read {name}"));
    Some(file.and_then(|file| Input::new(&name, report.transcript.as_deref(), file)))
}

/// Builds a run from hooks' events alone, for a run that has no transcript.
fn run_from_events(report: &Reported) -> Run {
    let agent = report.agent.clone().unwrap_or_else(AgentId::main);
    let mut header = Header::new(&report.source, agent);
    header.id.clone_from(&report.id);
    header.belongs_to(report.conversation_id.as_deref());
    header.task.clone_from(&report.task);
    header.origin.conversation = report.agent.is_none();
    let answer = report.answer.clone().map(|text| Step::FinalAnswer { text });
    Run { header, steps: Vec::from_iter(answer) }
}

/// Fills in the parts of a run's header that the transcript lacks and that hooks have reported.
fn fill_in(Run { header, steps }: &mut Run, report: &Reported) {
    header.given.clone_from(&report.given);
    if let Some(given) = &mut header.given {
        let calls = report.triggered.iter();
        given.calls.extend(calls.filter_map(|(id, it)| Some((id.clone(), it.position_in(steps)?))));
    }
    header.started = header.started.or(report.started);
    header.belongs_to(report.conversation_id.as_deref());
    if let Some(agent) = report.agent.as_ref().filter(|_| header.agent == AgentId::unnamed()) {
        header.agent = agent.clone();
    }
    // A completed revision of a run wins over all others, so a revision that may lack steps must
    // not be marked as completed.
    let is_whole = steps.len() > 1 && matches!(steps.last(), Some(Step::FinalAnswer { .. }));
    let ending = report.ending.filter(|&ending| is_whole || ending != Ending::Completed);
    header.origin.ending = header.origin.ending.or(ending);
}

/// Collects the runs that are read from transcripts, and the errors that are met.
#[derive(Default)]
struct Found<'c> {
    claims: Option<&'c mut dyn RowClaims>,
    runs: Vec<Run>,
    errors: Vec<Error>,
}

impl Found<'_> {
    fn read(&mut self, input: Result<Input<'_>>, formats: &mut Formats) {
        let read = || {
            let mut input = input?;
            match formats.detect(&mut input)? {
                Some(format) => format.read(&mut input, self),
                // A transcript in no known format is a conversation in which nothing has been said
                // yet.
                None => Ok(()),
            }
        };
        if let Err(error) = read() {
            self.errors.push(error);
        }
    }
}

/// Collects the runs and errors from reading a transcript. Warnings are dropped, since a host that
/// is still running may be in the middle of writing a line.
impl Sink for Found<'_> {
    fn run(&mut self, run: Incoming, _: usize) {
        match run.into_run() {
            Ok(run) => self.runs.push(run),
            Err(error) => self.fail(error),
        }
    }

    fn kernels_run(&mut self, run: Incoming, line: usize) {
        self.run(run, line);
    }

    fn row_claims(&mut self) -> Option<&mut dyn RowClaims> {
        Some(&mut **self.claims.as_mut()?)
    }

    fn fail(&mut self, error: Error) {
        self.errors.push(error);
    }

    fn warn(&mut self, _: Error) {}

    fn skip(&mut self, _: &str) {}
}
