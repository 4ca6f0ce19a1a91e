//! On Linux, a small process between penta and a command, which no descendant can get away from.
//!
//! Hosts start daemons, and shells in sessions of their own, which killing a process group misses.
//! The keeper is a subreaper, so the kernel hands it every orphan below it. It kills them all when
//! the command ends, or when penta does.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{self, Pid, Signal, WaitOptions};

/// In place of a command's name. The keeper starts before the arguments are parsed.
const WORD: &str = "__keep";
/// Unlike a path, it still names this program after an upgrade has replaced the file.
const THIS_PROGRAM: &str = "/proc/self/exe";
const PAUSE: Duration = Duration::from_millis(50);
const COULD_NOT_START: u8 = 126;

/// The same command under a keeper, with its streams piped. `None` if there is no such program,
/// which starting the command itself says best.
pub fn wrap(command: &Command) -> Option<Command> {
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    if !is_there(command.get_program(), folder) || !Path::new(THIS_PROGRAM).exists() {
        return None;
    }
    let mut keeper = Command::new(THIS_PROGRAM);
    keeper.args([WORD, &std::process::id().to_string()]).arg(command.get_program());
    keeper.args(command.get_args()).current_dir(folder);
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => keeper.env(name, value),
            None => keeper.env_remove(name),
        };
    }
    keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Some(keeper)
}

fn is_there(program: &OsStr, folder: &Path) -> bool {
    let runs = |file: &Path| {
        file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
    };
    if program.as_encoded_bytes().contains(&b'/') {
        return runs(&folder.join(program));
    }
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|place| runs(&folder.join(place).join(program)))
}

/// Keeps a command, if that is what this process was started for.
pub fn serve() -> Option<ExitCode> {
    let mut words = env::args_os().skip(1);
    words.next().filter(|word| word == WORD)?;
    let parent = Pid::from_raw(words.next()?.to_str()?.parse().ok()?);
    Some(keep(parent, &words.next()?, words))
}

fn keep(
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
            thread::sleep(PAUSE);
        }
        process::kill_process(first, Signal::KILL)
    });
    let mut ended = std::iter::from_fn(|| process::wait(WaitOptions::empty()).ok().flatten());
    let code = ended.find(|(pid, _)| *pid == first).and_then(|(_, status)| status.exit_status());
    // Each death hands the keeper that process's children.
    while kill_children(std::process::id()) && ended.next().is_some() {}
    if code.is_none() || process::getppid() != parent {
        process::kill_current_process_group(Signal::KILL).ok();
    }
    code.and_then(|code| u8::try_from(code).ok()).unwrap_or(COULD_NOT_START).into()
}

/// Returns whether there was one to kill.
pub fn kill_children(keeper: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{keeper}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    let children = lists
        .iter()
        .flat_map(|it| it.split_whitespace())
        .filter_map(|it| Pid::from_raw(it.parse().ok()?));
    children.filter(|&child| process::kill_process(child, Signal::KILL).is_ok()).count() > 0
}
