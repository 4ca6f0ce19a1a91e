//! pi, and PrimeAgent, which is built on it, in their RPC mode: JSON lines on stdin and stdout.
//!
//! Their sessions go to the scratch folder, where no import finds them a second time.

mod exchange;
mod protocol;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use self::exchange::{Exchange, Move};
use crate::base::process::{CommandLine, Dialogue, Heard, Job};
use crate::base::{Context, Error, Result, text};
use crate::hosts::common::kernel::command;
use crate::hosts::common::kernel::contract::{Assignment, Ending, Work};

pub const SESSIONS: &str = "sessions";
/// PrimeAgent puts it beside the sessions.
pub const ARTIFACTS: &str = "session-artifacts";
/// How long a silent host may take to exit once its work is over. PrimeAgent may still be refining.
const FAREWELL: Duration = Duration::from_secs(120);
/// For the exit code of a host that has closed its stdout.
const LAST_BREATH: Duration = Duration::from_secs(5);

/// Why the talk ended.
enum Parting {
    Left,
    TimeUp,
    GivenUp(String),
}

pub fn run(command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
    run_with_folder(command, assignment, assignment.scratch, &[])
}

pub fn run_with_folder(
    command: &CommandLine,
    assignment: &Assignment<'_>,
    store: &Path,
    env: &[(&str, &str)],
) -> Result<Work> {
    let (&Assignment { folder, timeout, .. }, sessions) = (assignment, store.join(SESSIONS));
    let command = &command.with(&["--mode", "rpc", "--session-dir", &sessions.to_string_lossy()]);
    let mut host = Dialogue::start(&Job { command, folder, input: &[], env, timeout })?;
    let (exchange, parting) = talk(&mut host, prompt(assignment))?;
    let patience = if matches!(parting, Parting::Left) { LAST_BREATH } else { Duration::ZERO };
    let finished = host.finish(patience)?;

    let ending = match (parting, exchange.ending()) {
        (Parting::GivenUp(why), _) => Ending::Failed(why),
        (_, Some(ending)) => ending,
        (Parting::TimeUp, None) => Ending::TimedOut(timeout),
        (Parting::Left, None) => match command::ending(&finished, assignment)? {
            failed @ Ending::Failed(_) => failed,
            _ if exchange.has_begun() => Ending::Failed("it left before its work was over".into()),
            _ => Ending::Failed(exchange.unanswered()),
        },
    };
    if let (Ending::Failed(why), false) = (&ending, exchange.has_begun()) {
        return Err(Error::new(format!("the kernel could not be started: {why}"))
            .hint("run it by hand, and check its version, its model and its login"));
    }
    if let Some(said) = exchange.refused_key() {
        return Err(Error::new(format!("the kernel is not logged in: {said}"))
            .hint("start it by hand, and log in or give it a valid key"));
    }

    let (mut transcripts, mut warnings) = (files_below(&sessions, is_session), Vec::new());
    if !transcripts.is_empty() {
        let is_childs =
            |path: &Path| is_session(path) && path.parent().is_some_and(is_childs_folder);
        transcripts.extend(files_below(&store.join(ARTIFACTS), is_childs));
    } else if ending == Ending::Completed {
        warnings.push(Error::new("the kernel kept no session, so its run has only the answer"));
    }
    if exchange.questions > 0 {
        let questions = text::count(exchange.questions, "question");
        warnings.push(Error::new(format!("nobody was there for {questions} of the kernel's")));
    }
    let answer = exchange.answer().filter(|_| ending == Ending::Completed);
    Ok(Work { ending, answer, tokens: None, transcripts, refinements: Vec::new(), warnings })
}

/// Keeps stdin open until all are done, since its end cuts the sub-agents off.
fn talk(host: &mut Dialogue, prompt: String) -> Result<(Exchange, Parting)> {
    let (mut exchange, greeting) = Exchange::open(prompt);
    let (mut next, mut last_line) = (Move::Say(greeting), Instant::now());
    loop {
        match next {
            Move::Wait => {}
            Move::Say(it) => host.say(&serde_json::to_string(&it).could_not("write JSON")?),
            Move::HangUp => host.hang_up(),
            Move::GiveUp(why) => return Ok((exchange, Parting::GivenUp(why))),
        }
        next = match host.listen() {
            Heard::Line(line) => {
                last_line = Instant::now();
                exchange.hear(&line)
            }
            Heard::Silence if last_line.elapsed() < FAREWELL || exchange.ending().is_none() => {
                exchange.hear_nothing(last_line.elapsed())
            }
            Heard::Silence | Heard::TimeUp => return Ok((exchange, Parting::TimeUp)),
            Heard::End => return Ok((exchange, Parting::Left)),
        };
    }
}

/// One that starts with a slash would be taken for a command of the host's.
fn prompt(assignment: &Assignment<'_>) -> String {
    let prompt = assignment.prompt();
    if prompt.trim_start().starts_with('/') { format!("# Your task\n\n{prompt}") } else { prompt }
}

/// By name, which for sessions is by age.
pub fn files_below(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let found = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = found.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|path| is_wanted(path)).collect()
}

pub fn is_session(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "jsonl")
}

fn is_childs_folder(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("sub-"))
}
