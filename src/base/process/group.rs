//! A process and all that it starts, which end together.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{Stop, supervisor};

const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const KEEPERS_TIME: Duration = Duration::from_secs(5);

/// Killed when it is dropped.
pub struct Group {
    leader: Box<dyn ChildWrapper>,
    is_kept: bool,
    watchdog: Option<Child>,
}

impl Group {
    /// With no terminal, so a command that asks a question fails instead of waiting.
    pub fn start(command: Command) -> io::Result<Self> {
        let kept = supervisor::wrap(&command);
        let is_kept = kept.is_some();
        let mut command = CommandWrap::from(kept.unwrap_or(command));
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        let leader = command.spawn()?;
        let watchdog = if is_kept { None } else { watchdog(leader.id()) };
        Ok(Self { leader, is_kept, watchdog })
    }

    pub fn streams(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.leader.stdin().take(), self.leader.stdout().take(), self.leader.stderr().take())
    }

    /// How the first process ended, or `None` if it has not by then.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let (status, waited) = (self.leader.try_wait()?, started.elapsed());
            if status.is_some() || waited >= timeout || Stop::is_requested() {
                return Ok(status);
            }
            std::thread::sleep((waited / 4).clamp(Duration::from_millis(1), LONGEST_PAUSE));
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // A keeper whose command has died sees to the rest, and then ends.
        let started = Instant::now();
        while self.is_kept
            && matches!(self.leader.try_wait(), Ok(None))
            && started.elapsed() < KEEPERS_TIME
        {
            supervisor::kill_children(self.leader.id());
            std::thread::sleep(Duration::from_millis(5));
        }
        // Killing fails when all have ended already.
        if self.leader.start_kill().is_ok() {
            self.leader.wait().ok();
        }
        if let Some(watchdog) = &mut self.watchdog {
            watchdog.kill().and_then(|()| watchdog.wait()).ok();
        }
    }
}

/// Ctrl-C does not reach another session, and a killed penta drops nothing. So, with no keeper, a shell reads from
/// a pipe that only penta holds, and kills the group if that closes.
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
