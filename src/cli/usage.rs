//! Handles arguments that name nothing to run: a request for help or the version, or a mistake.

use clap::error::ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand};

use super::{Exit, Invocation, help};
use crate::base::Error;

/// Prints the help, the version or the usage error that clap gave, and returns the exit code.
pub fn answer(unparsed: clap::Error, json: bool) -> Exit {
    let unparsed = match unparsed.kind() {
        // The help by topic is built only here, so that other commands do not pay for laying it
        // out.
        DisplayHelp | DisplayHelpOnMissingArgumentOrSubcommand => {
            help::by_topic().try_get_matches().err().unwrap_or(unparsed)
        }
        _ => unparsed,
    };
    unparsed.print().ok();
    if !unparsed.use_stderr() {
        return Exit::Fine;
    }
    Invocation::new(json, false, None).show_error(&mistake(&unparsed));
    Exit::CouldNotRun
}

/// Tells whether `--json` is among the arguments, even if they do not parse.
pub fn asks_for_json() -> bool {
    std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json")
}

fn mistake(unparsed: &clap::Error) -> Error {
    let printed = unparsed.to_string();
    let first = printed.strip_prefix("error: ").and_then(|rest| rest.split("\n\n").next());
    let message = first.unwrap_or("a command is missing").split_whitespace().collect::<Vec<_>>();
    let tip = printed.lines().find_map(|line| line.trim().strip_prefix("tip: "));
    Error::new(message.join(" ")).hint(tip.unwrap_or("add `--help` to see what the command takes"))
}
