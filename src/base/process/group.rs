//! Starts a process so that it can be killed together with all its descendants.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{Stop, supervisor};

const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const SUPERVISOR_TIMEOUT: Duration = Duration::from_secs(5);

/// A process and its descendants, which are all killed when this value is dropped.
pub struct Group {
    leader: Box<dyn ChildWrapper>,
    is_supervised: bool,
    watchdog: Option<Child>,
}

impl Group {
    /// Starts a command in a session of its own. It has no terminal there, so a command that
    /// prompts for input fails instead of waiting.
    pub fn start(command: Command) -> io::Result<Self> {
        let supervised = supervisor::wrap(&command);
        let is_supervised = supervised.is_some();
        let mut command = CommandWrap::from(supervised.unwrap_or(command));
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        let leader = command.spawn()?;
        let watchdog = if is_supervised { None } else { watchdog(leader.id()) };
        Ok(Self { leader, is_supervised, watchdog })
    }

    pub fn streams(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.leader.stdin().take(), self.leader.stdout().take(), self.leader.stderr().take())
    }

    /// Waits for the process that penta started to exit. Returns `None` if the timeout passes or a
    /// [`Stop`] is requested first.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.leader.try_wait()?;
            let waited = started.elapsed();
            if status.is_some() || waited >= timeout || Stop::is_requested() {
                return Ok(status);
            }
            std::thread::sleep((waited / 4).clamp(Duration::from_millis(1), LONGEST_PAUSE));
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Once its command is dead, the supervisor kills the remaining processes and exits.
        let started = Instant::now();
        while self.is_supervised
            && matches!(self.leader.try_wait(), Ok(None))
            && started.elapsed() < SUPERVISOR_TIMEOUT
        {
            supervisor::kill_children(self.leader.id());
            std::thread::sleep(Duration::from_millis(5));
        }
        // Killing fails if all processes have already exited.
        if self.leader.start_kill().is_ok() {
            self.leader.wait().ok();
        }
        if let Some(watchdog) = &mut self.watchdog {
            watchdog.kill().and_then(|()| watchdog.wait()).ok();
        }
    }
}

/// Starts a shell that kills a process group if penta dies, for use when there is no supervisor.
/// The shell reads from a pipe that only penta holds, and acts when the pipe closes. This is needed
/// because Ctrl-C does not reach another session, and a killed penta runs no `Drop` code.
#[cfg(unix)]
fn watchdog(group: u32) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let mut shell = Command::new("sh");
    shell.args(["-c", r#"read -r line; kill -s KILL -- "-$0""#, &group.to_string()]);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    shell.process_group(0).spawn().ok()
}

#[cfg(not(unix))]
fn watchdog(_: u32) -> Option<Child> {
    None
}
