//! Works out which of the commands on a shell line gave an error.

use super::Class;
use crate::base::text;
use crate::base::trace::action::Action;
use crate::base::trace::failure::{self, CheckKind};
use crate::base::trace::shell::{self, Command};
use crate::base::trace::wrappers;
use crate::learning::topics::history::PastCall;

/// Returns the name of the command that gave an error, such as `git push`, or the name of the tool
/// if the call was not to a shell. `name` is what the error complains of, and may be empty.
pub fn of(call: &PastCall, class: Class, error: &str, name: &str) -> String {
    let commands = call.shell_line.as_deref().map(shell::split).unwrap_or_default();
    // A wrapper such as `timeout` is itself the culprit if it is the one that is missing.
    if commands.iter().any(|it| wrappers::split_prefix(&it.words).0.iter().any(|word| word == name))
    {
        return name.to_owned();
    }
    let speaker = error.split_once(':').map_or("", |(speaker, _)| speaker);
    let speaks = |it: &&Command| words(it).first().is_some_and(|program| program == speaker);
    let has_name = |it: &&Command| !name.is_empty() && words(it).iter().any(|word| word == name);
    let is_check = |it: &&Command| {
        let kind = failure::check_kind(&it.words.join(" "));
        match class {
            Class::Lint => kind == Some(CheckKind::Lint),
            Class::Format => kind == Some(CheckKind::Format),
            _ => false,
        }
    };
    let all = || commands.iter();
    let found =
        all().find(speaks).or_else(|| all().find(has_name)).or_else(|| all().find(is_check));
    let name = found.map_or_else(|| call.action.head.clone(), head);
    // A launcher such as `bundle exec` says nothing without the program that it runs.
    let launched = call.action.text.split_once(&format!("{name} ")).map(|(_, rest)| rest);
    match launched.and_then(|it| it.split(' ').next()) {
        Some(next)
            if name.ends_with(" exec") && name != "docker exec" && !next.starts_with('-') =>
        {
            format!("{name} {next}")
        }
        _ => name,
    }
}

/// Returns a command's words from its program on.
fn words(command: &Command) -> &[String] {
    wrappers::split_prefix(&command.words).1
}

/// Returns a command's program with its subcommands.
fn head(command: &Command) -> String {
    let quoted: Vec<_> = words(command).iter().map(|it| text::shell_word(it)).collect();
    Action::shell("", &quoted.join(" ")).head
}
