//! Runs a command that the user has configured, with a timeout, and leaves no process behind.
//!
//! [`Job`] is the entry point. `group` and `supervisor` kill all that a command started, `capture`
//! collects its output, and `interactive` exchanges lines with it while it runs. `start_fault`
//! tells a command that could not start from one that ran and failed.

mod capture;
mod command_line;
mod group;
mod interactive;
mod start_fault;
mod stop;
#[cfg_attr(not(target_os = "linux"), path = "no_supervisor.rs")]
mod supervisor;

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

pub use capture::MAX_OUTPUT;
pub use command_line::CommandLine;
pub use interactive::{InteractiveJob, Polled};
pub use start_fault::{ChangedFile, StartFault};
pub use stop::Stop;
pub use supervisor::serve_as_supervisor;

use self::capture::Capture;
use self::group::Group;
use crate::base::git::LOCATION_VARIABLES;
use crate::base::{Context, Result, text};

/// The environment variable that penta sets for every command it runs, so that a host which penta
/// started does not trigger penta's hooks again.
pub const INTERNAL_VARIABLE: &str = "PENTA_INTERNAL";
/// The exit code with which a user's check command says that it cannot tell whether an agent's work
/// is good. It is the code that `git bisect run` uses for the same purpose.
pub const CANNOT_JUDGE: i32 = 125;
/// How long penta waits for more output after a command has ended. Only a process that left the
/// command's process group can still be writing by then.
const OUTPUT_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// A command to run, with its working folder, its input and its timeout.
pub struct Job<'a> {
    pub command: &'a CommandLine,
    pub folder: &'a Path,
    pub input: &'a [u8],
    /// Environment variables to set for the command, in addition to those that penta inherited.
    pub env: &'a [(&'a str, &'a str)],
    pub timeout: Duration,
}

/// The exit status and output of a command. Of a stream longer than [`MAX_OUTPUT`], the start and
/// the end are kept, with a marker between them.
#[derive(Debug, Clone)]
pub struct Finished {
    /// The command's exit code, or `None` if the command was killed.
    pub code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Job<'_> {
    /// Runs the command until it exits or times out, and then kills all processes that it started.
    /// Returns an error only if the command could not be run.
    pub fn run(&self) -> Result<Finished> {
        let mut group = self.start()?;
        let (stdin, stdout, stderr) = group.streams();
        let input = self.input.to_vec();
        // A failed write is ignored, since a command need not read its input.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
        let stdout = Capture::start(stdout);
        let stderr = Capture::start(stderr);
        let status = group.wait(self.timeout).could_not("wait for a command")?;
        drop(group);

        let until = Instant::now() + OUTPUT_GRACE_PERIOD;
        Ok(Finished {
            code: status.and_then(|status| status.code()),
            timed_out: status.is_none(),
            stdout: stdout.finish(until),
            stderr: stderr.finish(until),
        })
    }

    fn start(&self) -> Result<Group> {
        let mut command = self.command.to_command();
        command.current_dir(self.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        command.envs(self.env.iter().copied()).env(INTERNAL_VARIABLE, "1");
        let program = text::code(&command.get_program().to_string_lossy(), 100);
        Group::start(command)
            .could_not(format_args!("start {program}"))
            .map_err(|error| error.hint("check that it is installed and on the PATH"))
    }
}
