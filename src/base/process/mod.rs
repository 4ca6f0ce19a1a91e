//! Running a command that the user has named: for a bounded time, and leaving nothing behind.

mod capture;
mod command_line;
mod interactive;
mod group;
#[cfg_attr(not(target_os = "linux"), path = "no_supervisor.rs")]
mod supervisor;
mod start_fault;
mod stop;

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

pub use capture::MAX_OUTPUT;
pub use command_line::CommandLine;
pub use interactive::{Dialogue, Heard};
pub use supervisor::serve as serve_as_keeper;
pub use start_fault::{ChangedFile, StartFault};
pub use stop::Stop;

use self::capture::Capture;
use self::group::Group;
use crate::base::git::LOCATION_VARIABLES;
use crate::base::{Context, Result, text};

/// Set in every job, so that a host which penta has started does not start penta's work again.
pub const INTERNAL_VARIABLE: &str = "PENTA_INTERNAL";
/// The exit code with which a check says that it cannot judge, as for `git bisect run`.
pub const CANNOT_JUDGE: i32 = 125;
/// How long output is waited for after the end. Only a process that left the group can hold it up.
const LAST_OUTPUT: Duration = Duration::from_secs(1);

pub struct Job<'a> {
    pub command: &'a CommandLine,
    pub folder: &'a Path,
    pub input: &'a [u8],
    /// Added to penta's own environment.
    pub env: &'a [(&'a str, &'a str)],
    pub timeout: Duration,
}

/// Of a stream longer than [`MAX_OUTPUT`], both ends are kept, with a mark between them.
#[derive(Debug, Clone)]
pub struct Finished {
    /// None if it was killed.
    pub code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Job<'_> {
    /// Fails only if the command could not be run. Whatever it has started ends with it.
    pub fn run(&self) -> Result<Finished> {
        let mut group = self.start()?;
        let (stdin, stdout, stderr) = group.streams();
        let input = self.input.to_vec();
        // A command need not read its input.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
        let (stdout, stderr) = (Capture::start(stdout), Capture::start(stderr));
        let status = group.wait(self.timeout).could_not("wait for a command")?;
        drop(group);

        let until = Instant::now() + LAST_OUTPUT;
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
