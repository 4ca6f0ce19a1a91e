//! Implements the command line. Each command parses its arguments, calls one feature, and prints
//! the value that comes back as text or JSON.
//!
//! Start with [`main`] and the list of commands below, then read a short command such as `init`.
//! Each command has a file, and a command with subcommands has a folder. Commands open the current
//! project and print through `Invocation`, and lay out text with `page`.

mod automatic_sync;
mod check;
mod cluster;
mod completions;
mod context;
mod demo;
mod digest;
mod doctor;
mod eval;
mod gate;
mod gepa;
mod help;
mod hook;
mod init;
mod insights;
mod install;
mod invocation;
mod library;
mod man;
mod mcp;
mod memory;
mod model;
mod page;
mod progress;
mod reference;
mod report;
mod review;
mod search;
mod setup;
mod since;
mod status;
mod sync;
mod task;
mod trust;
mod uninstall;
mod usage;
mod watch;
mod wiki;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::base::document::carriage_returns::as_line_feeds;
use crate::base::{Context, Error, Result, dry_run};
use invocation::{Exit, Invocation};

/// The environment variable that stands in for `--user`.
const USER_VARIABLE: &str = "PENTA_USER";

/// Makes a team's AI agents learn from their own history, inside a git repository
///
/// penta archives the runs of Claude Code, Codex and other hosts, promotes the agents that earn it,
/// and turns the errors they keep meeting into skill edits. Those wait for you on review branches.
#[derive(Parser)]
#[command(name = "penta", version, max_term_width = 100)]
#[command(after_help = format!(
    "Examples:
  penta insights
  penta demo
  penta setup
  penta status

`penta COMMAND --help` explains one command.
Exit codes: {}",
    help::EXIT_CODES
))]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = "Global options")]
    folder: Option<PathBuf>,
    /// Print one JSON value instead of text
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Use the commands and addresses in the settings without `penta trust`, as in CI
    #[arg(long, global = true, help_heading = "Global options")]
    trust: bool,
    /// The tenant whose memory is used, whose runs are listed, and who owns imported runs
    #[arg(long, global = true, env = USER_VARIABLE, help_heading = "Global options")]
    user: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Insights(insights::Args),
    Setup(setup::Args),
    Init(init::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Status(status::Args),
    Digest(digest::Args),
    Report(report::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    #[command(subcommand)]
    Library(library::Command),
    #[command(subcommand)]
    Cluster(cluster::Command),
    #[command(subcommand)]
    Memory(memory::Command),
    #[command(subcommand)]
    Wiki(wiki::Command),
    Search(search::Args),
    Context(context::Args),
    #[command(subcommand)]
    Gepa(gepa::Command),
    #[command(subcommand)]
    Review(review::Command),
    #[command(subcommand)]
    Model(model::Command),
    #[command(subcommand)]
    Gate(gate::Command),
    #[command(subcommand)]
    Watch(watch::Command),
    #[command(subcommand)]
    Task(task::Command),
    #[command(subcommand)]
    Eval(eval::Command),
    Check(check::Args),
    Sync(sync::Args),
    Trust(trust::Args),
    Mcp(mcp::Args),
    Hook(hook::Args),
    Completions(completions::Args),
    Man(man::Args),
    Reference(reference::Args),
    /// Archive what hooks have left, then sync and mine if that is due. Hooks start this
    #[command(hide = true, after_help = "Example:\n  penta drain")]
    Drain,
}

/// Runs penta with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(exit) = crate::base::process::serve_as_supervisor() {
        return exit;
    }
    if let Some(exit) = hook::run_if_plain(std::env::args_os().skip(1)) {
        return ExitCode::from(exit as u8);
    }
    // Hosts read an exit code of 2 as "block", so a hook exits with 0 whatever goes wrong.
    let is_hook = hook::is_called(std::env::args_os().skip(1));
    let parsed = Cli::command()
        .try_get_matches()
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, has_dry_run_flag(&matches))));
    let exit = match parsed {
        Ok((cli, is_dry_run)) => {
            let invocation = Invocation::new(cli.json && !is_hook, cli.trust, cli.user.clone());
            invocation.close(cli.run(&invocation, is_dry_run))
        }
        Err(unparsed) => usage::answer(unparsed, usage::asks_for_json() && !is_hook),
    };
    ExitCode::from(if is_hook { Exit::Fine } else { exit } as u8)
}

/// Tells whether `--dry-run` was given to the subcommand that is being run.
fn has_dry_run_flag(matches: &ArgMatches) -> bool {
    match matches.subcommand() {
        Some((_, inner)) => has_dry_run_flag(inner),
        None => matches!(matches.try_get_one("dry_run"), Ok(Some(true))),
    }
}

impl Cli {
    fn run(self, invocation: &Invocation, is_dry_run: bool) -> Result<Exit> {
        let typed = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
        crate::hook::refuse_if_unattended(&Vec::from_iter(typed))?;
        let _temporary_files = if is_dry_run { Some(dry_run::begin()?) } else { None };
        if let Some(folder) = &self.folder {
            std::env::set_current_dir(folder)
                .could_not(format_args!("enter {}", folder.display()))?;
        }
        match self.command {
            Command::Insights(args) => args.run(invocation),
            Command::Setup(args) => args.run(invocation),
            Command::Init(args) => args.run(invocation),
            Command::Install(args) => args.run(invocation),
            Command::Uninstall(args) => args.run(invocation),
            Command::Status(args) => args.run(invocation),
            Command::Digest(args) => args.run(invocation),
            Command::Report(args) => args.run(invocation),
            Command::Doctor(args) => args.run(invocation),
            Command::Demo(args) => args.run(invocation),
            Command::Library(command) => command.run(invocation),
            Command::Cluster(command) => command.run(invocation),
            Command::Memory(command) => command.run(invocation),
            Command::Wiki(command) => command.run(invocation),
            Command::Search(args) => args.run(invocation),
            Command::Context(args) => args.run(invocation),
            Command::Gepa(command) => command.run(invocation),
            Command::Review(command) => command.run(invocation),
            Command::Model(command) => command.run(invocation),
            Command::Gate(command) => command.run(invocation),
            Command::Watch(command) => command.run(invocation),
            Command::Task(command) => command.run(invocation),
            Command::Eval(command) => command.run(invocation),
            Command::Check(args) => args.run(invocation),
            Command::Sync(args) => args.run(invocation),
            Command::Trust(args) => args.run(invocation),
            Command::Mcp(args) => args.run(invocation),
            Command::Hook(args) => args.run(invocation),
            Command::Completions(args) => args.run(invocation),
            Command::Man(args) => args.run(invocation),
            Command::Reference(args) => args.run(invocation),
            Command::Drain => {
                let project = invocation.reading_runs(false).project()?;
                crate::automation::background::run(&project.repo).map(|()| Exit::Fine)
            }
        }
    }
}

/// Parses an argument into one of penta's types, with the error in the form that clap expects.
fn parse<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| error.message)
}

/// Returns an argument as it was typed, or reads standard input if the argument is `-`.
fn or_stdin(typed: String) -> Result<String> {
    if typed != "-" {
        return Ok(typed);
    }
    let text = std::io::read_to_string(std::io::stdin()).could_not("read standard input")?;
    Ok(as_line_feeds(&text))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::{Cli, help};

    #[test]
    fn every_help_has_examples_of_its_own_command_that_parse() {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let mut commands = vec![&root];
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands());
            let (name, examples) = (help::name(command), help::examples(command));
            assert!(examples.iter().any(|it| it.contains(name)), "{name} has no example");
            for arg in command.get_arguments() {
                assert!(arg.get_help().is_some(), "{name} does not explain {arg}");
            }
            for example in examples {
                let typed = example.rsplit(" | ").next().unwrap();
                let typed = typed.split(['<', '>']).next().unwrap();
                let words = typed.split('\'').enumerate().flat_map(|(at, part)| match at % 2 {
                    0 => part.split_whitespace().collect(),
                    _ => vec![part],
                });
                assert!(root.clone().try_get_matches_from(words).is_ok(), "{example}");
            }
        }
    }

    #[test]
    fn every_command_is_under_one_topic() {
        let root = Cli::command();
        let shown = root.get_subcommands().filter(|command| !command.is_hide_set());
        let mut names: Vec<_> = shown.map(clap::Command::get_name).collect();
        let mut listed = help::TOPICS.map(|(_, names)| names).concat();
        names.sort_unstable();
        listed.sort_unstable();
        assert_eq!(names, listed);
    }
}
