//! Runs a command under a small supervisor process on Linux, so that none of the command's
//! descendants can outlive it.
//!
//! Hosts start daemons, and shells in sessions of their own, which killing a process group misses.
//! The supervisor is a subreaper, so the kernel makes it the parent of every orphan below it. It
//! kills them all when the command or penta exits.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{self, Pid, Signal, WaitOptions};

/// The first argument that makes penta run as a supervisor, which is a process that runs a command
/// and kills what the command leaves running. It is checked before the command line is parsed.
const SUPERVISOR_ARGUMENT: &str = "__supervise";
/// The path of the running program. Unlike its install path, it stays valid after an upgrade has
/// replaced the file.
const THIS_PROGRAM: &str = "/proc/self/exe";
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const COULD_NOT_START: u8 = 126;

/// Wraps `command` in a supervisor process, which kills all its descendants when it ends, and pipes
/// its streams. Returns `None` if the program does not exist, since starting it directly gives the
/// clearest error.
pub fn wrap(command: &Command) -> Option<Command> {
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    if !is_executable(command.get_program(), folder) || !Path::new(THIS_PROGRAM).exists() {
        return None;
    }
    let mut supervisor = Command::new(THIS_PROGRAM);
    supervisor
        .args([SUPERVISOR_ARGUMENT, &std::process::id().to_string()])
        .arg(command.get_program());
    supervisor.args(command.get_args()).current_dir(folder);
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => supervisor.env(name, value),
            None => supervisor.env_remove(name),
        };
    }
    supervisor.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Some(supervisor)
}

fn is_executable(program: &OsStr, folder: &Path) -> bool {
    let runs = |file: &Path| {
        file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
    };
    if program.as_encoded_bytes().contains(&b'/') {
        return runs(&folder.join(program));
    }
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|place| runs(&folder.join(place).join(program)))
}

/// If penta was started as a supervisor, runs the given command, kills what it leaves running, and
/// returns the exit code. Otherwise returns `None`.
pub fn serve_as_supervisor() -> Option<ExitCode> {
    let mut words = env::args_os().skip(1);
    words.next().filter(|word| word == SUPERVISOR_ARGUMENT)?;
    let parent = Pid::from_raw(words.next()?.to_str()?.parse().ok()?);
    Some(supervise(parent, &words.next()?, words))
}

fn supervise(
    parent: Option<Pid>,
    program: &OsStr,
    arguments: impl Iterator<Item = OsString>,
) -> ExitCode {
    process::set_child_subreaper(Some(process::getpid())).ok();
    let Ok(first) = Command::new(program).args(arguments).spawn().map(|it| Pid::from_child(&it))
    else {
        return COULD_NOT_START.into();
    };
    thread::spawn(move || {
        while process::getppid() == parent {
            thread::sleep(POLL_INTERVAL);
        }
        process::kill_process(first, Signal::KILL)
    });
    let mut ended = std::iter::from_fn(|| process::wait(WaitOptions::empty()).ok().flatten());
    let code = ended.find(|(pid, _)| *pid == first).and_then(|(_, status)| status.exit_status());
    // Killing a process makes its children the supervisor's, so repeat until none is left.
    while kill_children(std::process::id()) && ended.next().is_some() {}
    if code.is_none() || process::getppid() != parent {
        process::kill_current_process_group(Signal::KILL).ok();
    }
    code.and_then(|code| u8::try_from(code).ok()).unwrap_or(COULD_NOT_START).into()
}

/// Kills the direct children of a supervisor process, and returns whether it had any.
pub fn kill_children(supervisor: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{supervisor}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    let children = lists
        .iter()
        .flat_map(|it| it.split_whitespace())
        .filter_map(|it| Pid::from_raw(it.parse().ok()?));
    children.filter(|&child| process::kill_process(child, Signal::KILL).is_ok()).count() > 0
}
