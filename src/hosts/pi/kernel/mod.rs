//! Runs pi, or PrimeAgent, as a kernel in RPC mode, which exchanges JSON lines on stdin and stdout.
//!
//! [`protocol`] defines the messages, [`exchange`] decides what to send next, and this file does
//! the input and output. Sessions are saved in the scratch folder, where no import finds them a
//! second time.

mod exchange;
mod protocol;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use self::exchange::{Action, Exchange};
use crate::base::process::{CommandLine, InteractiveJob, Job, Polled};
use crate::base::{Context, Error, Result, text};
use crate::hosts::common::kernel::command;
use crate::hosts::common::kernel::contract::{Assignment, Ending, Work};

/// The name of the folder in which the host saves its sessions.
pub const SESSIONS: &str = "sessions";
/// The name of the folder, beside the sessions, in which PrimeAgent saves its sub-agents' sessions.
pub const ARTIFACTS: &str = "session-artifacts";
/// How long a silent host may take to exit once its work is over. PrimeAgent may still be refining
/// its notes.
const EXIT_TIMEOUT: Duration = Duration::from_secs(120);
/// How long penta waits for the exit code of a host that has closed its stdout.
const EXIT_CODE_TIMEOUT: Duration = Duration::from_secs(5);

/// Why the exchange of messages with the host ended.
enum StopCause {
    Exited,
    TimeUp,
    GivenUp(String),
}

/// Runs pi on an assignment, and collects its work.
pub fn run(command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
    run_with_folder(command, assignment, assignment.scratch, &[])
}

/// Runs a host that speaks pi's RPC protocol, with its sessions saved below the folder `store`.
pub fn run_with_folder(
    command: &CommandLine,
    assignment: &Assignment<'_>,
    store: &Path,
    env: &[(&str, &str)],
) -> Result<Work> {
    let &Assignment { folder, timeout, .. } = assignment;
    let sessions = store.join(SESSIONS);
    let command = &command.with(&["--mode", "rpc", "--session-dir", &sessions.to_string_lossy()]);
    let mut host = InteractiveJob::start(&Job { command, folder, input: &[], env, timeout })?;
    let (exchange, stop_cause) = exchange_messages(&mut host, prompt(assignment))?;
    let exit_wait =
        if matches!(stop_cause, StopCause::Exited) { EXIT_CODE_TIMEOUT } else { Duration::ZERO };
    let finished = host.finish(exit_wait)?;

    let ending = match (stop_cause, exchange.ending()) {
        (StopCause::GivenUp(why), _) => Ending::Failed(why),
        (_, Some(ending)) => ending,
        (StopCause::TimeUp, None) => Ending::TimedOut(timeout),
        (StopCause::Exited, None) => match command::ending(&finished, assignment)? {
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

    let mut transcripts = files_below(&sessions, is_session);
    let mut warnings = Vec::new();
    if !transcripts.is_empty() {
        let is_sub_agent =
            |path: &Path| is_session(path) && path.parent().is_some_and(is_sub_agent_folder);
        transcripts.extend(files_below(&store.join(ARTIFACTS), is_sub_agent));
    } else if ending == Ending::Completed {
        warnings.push(Error::new("the kernel kept no session, so its run has only the answer"));
    }
    if exchange.questions > 0 {
        let questions = text::count(exchange.questions, "question");
        warnings.push(Error::new(format!(
            "the kernel asked {questions}, which nobody was there to answer"
        )));
    }
    let answer = exchange.answer().filter(|_| ending == Ending::Completed);
    Ok(Work { ending, answer, tokens: None, transcripts, refinements: Vec::new(), warnings })
}

/// Sends the prompt and follows the host's events until the work is over. Stdin stays open until
/// all agents are done, since closing it cuts the sub-agents off.
fn exchange_messages(host: &mut InteractiveJob, prompt: String) -> Result<(Exchange, StopCause)> {
    let (mut exchange, greeting) = Exchange::open(prompt);
    let mut next = Action::Send(greeting);
    let mut last_line = Instant::now();
    loop {
        match next {
            Action::Wait => {}
            Action::Send(it) => {
                host.send_line(&serde_json::to_string(&it).could_not("write JSON")?)
            }
            Action::CloseInput => host.close_input(),
            Action::GiveUp(why) => return Ok((exchange, StopCause::GivenUp(why))),
        }
        next = match host.poll() {
            Polled::Line(line) => {
                last_line = Instant::now();
                exchange.on_line(&line)
            }
            Polled::NoLineYet
                if last_line.elapsed() < EXIT_TIMEOUT || exchange.ending().is_none() =>
            {
                exchange.on_silence(last_line.elapsed())
            }
            Polled::NoLineYet | Polled::TimedOut => return Ok((exchange, StopCause::TimeUp)),
            Polled::End => return Ok((exchange, StopCause::Exited)),
        };
    }
}

/// Returns the prompt to send. A prompt that starts with a slash gets a heading, since the host
/// would take it for a slash command.
fn prompt(assignment: &Assignment<'_>) -> String {
    let prompt = assignment.prompt();
    if prompt.trim_start().starts_with('/') { format!("# Your task\n\n{prompt}") } else { prompt }
}

/// Lists the files at any depth in a folder that `is_wanted` accepts, sorted by name. For pi's
/// session files, that is oldest first.
pub fn files_below(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let found = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = found.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|path| is_wanted(path)).collect()
}

pub fn is_session(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "jsonl")
}

fn is_sub_agent_folder(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("sub-"))
}
