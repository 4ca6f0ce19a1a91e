//! The command line. Each command parses its arguments, calls one feature, and renders text or
//! JSON from the value that comes back.

mod check;
mod cluster;
mod context;
mod demo;
mod doctor;
mod door;
mod eval;
mod gate;
mod gepa;
mod hook;
mod init;
mod install;
mod library;
mod mcp;
mod memory;
mod model;
mod page;
mod report;
mod review;
mod search;
mod status;
mod sync;
mod task;
mod trust;
mod uninstall;
mod watch;
mod wiki;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::kit::{Context, Error, Result};
use door::{Door, Exit};

/// Gives AI sub-agents a career inside a git repository.
///
/// Runs are archived, agents earn stages, and lessons become skill edits on review branches.
#[derive(Parser)]
#[command(name = "penta", version, max_term_width = 100)]
#[command(
    after_help = "Example:\n  penta demo\n\nExit codes: 0 fine, 1 a check said no, 2 could not run."
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = "Global options")]
    folder: Option<PathBuf>,
    /// Print one JSON value instead of text
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Use the places that the settings name without `penta trust`, as in CI
    #[arg(long, global = true, help_heading = "Global options")]
    trust: bool,
    /// The tenant: whose memory to use, whose runs to list, and whose an imported run is
    #[arg(long, global = true, env = "PENTA_USER", help_heading = "Global options")]
    user: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Status(status::Args),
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
    /// Archive what hooks have left. Every command does this first
    #[command(hide = true)]
    Drain,
}

/// Runs penta with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(exit) = crate::process::serve_as_keeper() {
        return exit;
    }
    // Hosts read an exit code of 2 as "block", so a hook has none, whatever is wrong.
    let is_hook = hook::is_called(std::env::args_os().skip(1));
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if is_hook => {
            error.print().ok();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let door = Door::new(cli.json && !is_hook, cli.trust, cli.user.clone());
    let result = cli.run(&door);
    let exit = door.close(result);
    ExitCode::from(if is_hook { Exit::Fine } else { exit } as u8)
}

impl Cli {
    fn run(self, door: &Door) -> Result<Exit> {
        if let Some(folder) = &self.folder {
            std::env::set_current_dir(folder)
                .could_not(format_args!("enter {}", folder.display()))?;
        }
        match self.command {
            Command::Init(args) => args.run(door),
            Command::Install(args) => args.run(door),
            Command::Uninstall(args) => args.run(door),
            Command::Status(args) => args.run(door),
            Command::Report(args) => args.run(door),
            Command::Doctor(args) => args.run(door),
            Command::Demo(args) => args.run(door),
            Command::Library(command) => command.run(door),
            Command::Cluster(command) => command.run(door),
            Command::Memory(command) => command.run(door),
            Command::Wiki(command) => command.run(door),
            Command::Search(args) => args.run(door),
            Command::Context(args) => args.run(door),
            Command::Gepa(command) => command.run(door),
            Command::Review(command) => command.run(door),
            Command::Model(command) => command.run(door),
            Command::Gate(command) => command.run(door),
            Command::Watch(command) => command.run(door),
            Command::Task(command) => command.run(door),
            Command::Eval(command) => command.run(door),
            Command::Check(args) => args.run(door),
            Command::Sync(args) => args.run(door),
            Command::Trust(args) => args.run(door),
            Command::Mcp(args) => args.run(door),
            Command::Hook(args) => args.run(door),
            Command::Drain => door.project().map(|_| Exit::Fine),
        }
    }
}

/// Reads an argument into one of our own types.
fn parse<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| error.message)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    /// Every command's help has an example, and every example parses.
    #[test]
    fn help_examples_are_real_commands() {
        let mut commands = vec![super::Cli::command()];
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands().cloned());
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> =
                help.lines().filter(|line| line.starts_with("  penta ")).collect();
            assert!(
                command.has_subcommands() || command.is_hide_set() || !examples.is_empty(),
                "{} has no example",
                command.get_name()
            );
            for example in examples {
                let example = example.split(" < ").next().unwrap_or_default();
                let words = example.split('\'').enumerate().flat_map(|(at, part)| match at % 2 {
                    0 => part.split_whitespace().collect(),
                    _ => vec![part],
                });
                assert!(super::Cli::command().try_get_matches_from(words).is_ok(), "{example}");
            }
        }
    }
}
