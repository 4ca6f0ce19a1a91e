//! Describes the commands, for the first page of help, the man pages, the completions and the
//! reference.

use clap::{Command, CommandFactory};

use super::Cli;
use super::page::{BOLD, Page};

pub const EXIT_CODES: &str =
    "0 is fine, 1 a check or gate failed, 2 could not run, 3 a gate waits for a person.";

/// The commands by topic, in the order in which a team comes to need them.
pub const TOPICS: [(&str, &[&str]); 6] = [
    (
        "Start",
        &["insights", "demo", "setup", "init", "install", "status", "digest", "doctor", "report"],
    ),
    ("Runs and agents", &["library", "cluster", "sync"]),
    ("What agents know", &["memory", "wiki", "search", "context", "gepa"]),
    ("Checking changes", &["review", "check", "gate", "eval"]),
    ("Unattended work", &["task", "watch", "model", "trust"]),
    ("Hosts and shells", &["mcp", "hook", "uninstall", "completions", "man"]),
];

/// Builds the command line with a help page that lists commands by topic, which clap cannot do by
/// itself.
pub fn by_topic() -> Command {
    let command = Cli::command();
    let heading = BOLD.underline();
    let mut topics = Page::for_stdout();
    for (topic, names) in TOPICS {
        topics.styled(heading, format_args!("{topic}:"));
        for command in names.iter().filter_map(|name| command.find_subcommand(name)) {
            topics.span(BOLD, format_args!("  {:<13}", command.get_name())).line(about(command));
        }
        topics.blank();
    }
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{}\
         {heading}Options:{heading:#}\n{{options}}{{after-help}}",
        topics.finish()
    ))
}

/// Builds the command line without its hidden commands, which clap's generators would offer too.
pub fn public() -> Command {
    let whole = Cli::command();
    let names = TOPICS.iter().flat_map(|(_, names)| *names);
    Command::new("penta")
        .version(env!("CARGO_PKG_VERSION"))
        .about(about(&whole))
        .long_about(long_about(&whole))
        .after_help(whole.get_after_help().cloned().unwrap_or_default())
        .args(whole.get_arguments().cloned())
        .subcommands(names.filter_map(|name| whole.find_subcommand(name)).cloned())
        .subcommand_required(true)
        .disable_help_subcommand(true)
}

/// Lists every public command, each followed by its subcommands.
pub fn every_command() -> Vec<Command> {
    fn with_subcommands(command: &Command) -> Vec<Command> {
        let below = command.get_subcommands().flat_map(with_subcommands);
        std::iter::once(command.clone()).chain(below).collect()
    }
    let mut root = public();
    root.build();
    with_subcommands(&root)
}

/// Returns a command's full name as it is typed, such as `penta library import`.
pub fn name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

pub fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

pub fn long_about(command: &Command) -> String {
    command.get_long_about().map_or_else(|| about(command), ToString::to_string)
}

pub fn usage(command: &Command) -> String {
    command.clone().render_usage().to_string().trim_start_matches("Usage: ").to_owned()
}

/// Returns a command's examples, which are the indented lines after its help.
pub fn examples(command: &Command) -> Vec<String> {
    let after = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    after.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
}
