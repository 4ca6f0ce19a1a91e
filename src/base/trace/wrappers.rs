//! Lists the programs that run another command, such as `sudo`, `timeout` and `npx`, and finds
//! where that command can start.
//!
//! All code that reads shell commands takes these programs from one table, but not all of it looks
//! behind every [`Kind`]. Code that stops dangerous commands looks behind more kinds than code that
//! mines lessons, because mistaking a word for the command does less harm there.

use crate::base::word_list::has;

/// Where a wrapper, which is a program that runs another command as `sudo` does, takes that command
/// among its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The wrapper only changes how the command runs, as in `timeout 60 make`. [`split_prefix`]
    /// strips this kind, so adding a program to it changes which command a recorded call is taken
    /// to run.
    Prefix,
    /// The command follows the wrapper's own options, as in `npx --yes tsc`.
    AfterOptions,
    /// The command follows operands of the wrapper's own, as in `flock app.lock make`.
    AfterOperands,
    /// The program has other uses too, and runs a command in some of them, as in `ssh db reboot`.
    Sometimes,
}

/// The programs, such as `env` and `timeout`, that only change how the command after them runs
/// ([`Kind::Prefix`]).
const PREFIXES: &str = "command env exec nice nohup sudo time timeout";

/// The programs that run another command, grouped by where they take it, with white space between
/// their names.
const WRAPPERS: [(Kind, &str); 4] = [
    (Kind::Prefix, PREFIXES),
    (
        Kind::AfterOptions,
        "builtin bun bunx caffeinate doas ionice mise npm npx parallel pipx pixi pnpm pnpx poetry \
         setsid stdbuf unbuffer uv uvx watch xargs yarn",
    ),
    (Kind::AfterOperands, "chroot chrt dotenv flock taskset"),
    (
        Kind::Sometimes,
        "aws-vault bundle busybox cmd docker docker-compose doppler eval find gosu k3s kubectl \
         microk8s minikube oc php pipenv podman powershell pwsh python python3 retry runuser ssh su",
    ),
];

/// For each wrapper such as `env` or `timeout` ([`Kind::Prefix`]), the options that take the next
/// word as their value.
const OPTIONS_WITH_VALUE: [(&str, &str); 6] = [
    ("env", "-C -u --chdir --unset"),
    ("exec", "-a"),
    ("nice", "-n --adjustment"),
    ("sudo", "-C -D -R -T -U -g -h -p -r -t -u --chdir --group --host --prompt --user"),
    ("time", "-f -o --format --output"),
    ("timeout", "-k -s --kill-after --signal"),
];

/// The subcommands that stand between some wrappers and their command, as in `uv tool run`.
const SUBCOMMANDS: [&str; 4] = ["dlx", "run", "tool", "x"];

/// The subcommands with which any program is taken to run a command after operands of its own, as
/// in `conda run -n app`, `nix develop .#app -c` and `direnv exec .`.
const LAUNCHING_SUBCOMMANDS: [&str; 4] = ["develop", "exec", "run", "shell"];

/// Returns how a program takes a command to run, or `None` if it is not known to run one. `program`
/// is its name without a folder.
pub fn kind_of(program: &str) -> Option<Kind> {
    WRAPPERS.into_iter().find(|(_, names)| has(names, program)).map(|(kind, _)| kind)
}

/// Splits a command's words where its program starts. The words before the program are variable
/// assignments, wrappers of the kind [`Kind::Prefix`] with their options, and numbers such as a time
/// limit.
pub fn split_prefix(words: &[String]) -> (&[String], &[String]) {
    let (mut wrapper, mut at) = ("", 0);
    while let Some(word) = words.get(at) {
        if has(PREFIXES, word) {
            wrapper = word;
        } else if word.starts_with('-') && !["", "command"].contains(&wrapper) {
            // `command -v make` only looks a program up, so its options end the prefix.
            at += usize::from(takes_value(wrapper, word));
        } else if !is_assignment(word) && !word.starts_with(|c: char| c.is_ascii_digit()) {
            break;
        }
        at += 1;
    }
    words.split_at(at.min(words.len()))
}

/// Tells whether the word after a wrapper's option is that option's value.
fn takes_value(wrapper: &str, option: &str) -> bool {
    let mut rows = OPTIONS_WITH_VALUE.into_iter();
    rows.any(|(name, options)| name == wrapper && has(options, option))
}

/// Tells whether a word after a wrapper may be the wrapper's own argument, and not its command: an
/// option, the value of the `previous` option, a number, or a subcommand such as `run`.
pub fn may_be_own_argument(previous: &str, word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || previous.starts_with('-')
        || SUBCOMMANDS.contains(&word)
}

/// Tells whether a subcommand makes any program a wrapper, as `run` does in `conda run -n app make`.
pub fn is_launching_subcommand(word: &str) -> bool {
    LAUNCHING_SUBCOMMANDS.contains(&word)
}

/// Tells whether a word sets a variable, as `CI=1` does.
pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
