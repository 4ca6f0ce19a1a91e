//! What becomes of arguments that name nothing to run: help, the version, or a mistake.

use clap::error::ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand};

use super::{Door, Exit, help};
use crate::base::Error;

pub fn answer(unparsed: clap::Error, json: bool) -> Exit {
    let unparsed = match unparsed.kind() {
        // Only now, so that no other command pays for laying out the first page.
        DisplayHelp | DisplayHelpOnMissingArgumentOrSubcommand => {
            help::by_topic().try_get_matches().err().unwrap_or(unparsed)
        }
        _ => unparsed,
    };
    unparsed.print().ok();
    if !unparsed.use_stderr() {
        return Exit::Fine;
    }
    Door::new(json, false, None).show_error(&mistake(&unparsed));
    Exit::CouldNotRun
}

/// Whether `--json` is among the options, even if they do not parse.
pub fn asks_for_json() -> bool {
    std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json")
}

fn mistake(unparsed: &clap::Error) -> Error {
    let said = unparsed.to_string();
    let first = said.strip_prefix("error: ").and_then(|rest| rest.split("\n\n").next());
    let message = first.unwrap_or("a command is missing").split_whitespace().collect::<Vec<_>>();
    let tip = said.lines().find_map(|line| line.trim().strip_prefix("tip: "));
    Error::new(message.join(" ")).hint(tip.unwrap_or("add `--help` to see what the command takes"))
}
