//! Implements `penta insights`. `summary` prints its one screen with a `chart`, and `tables` what
//! `--by` asks for.

mod chart;
mod summary;
mod tables;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::base::{Error, Result, text};
use crate::cli::page::{self, DIM, Page};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation, progress};
use crate::overview::insights::{self, Insights, Query, Setup};
use tables::By;

/// How many errors `penta insights` prints. `--json` lists them all.
const ERRORS_SHOWN: usize = 5;
/// How many characters of a warning `penta insights` quotes.
const WARNING_SHOWN: usize = 160;

/// Show what your agents have spent, what of it was lost, and on what
///
/// Reads the history that your hosts keep for this repository. It needs no `penta init` and no
/// network, and it writes nothing. Cost is at API list prices, whatever plan you are on.
///
/// If a path that you gave cannot be read, the rest is still shown, and the exit code is 2.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta insights
  penta insights --all --since 30d
  penta insights --by model
  penta insights transcripts --json")]
pub struct Args {
    /// Read these files or folders in place of the hosts' history, or `-` for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read the history of every project, and find each one's own topics
    #[arg(long)]
    all: bool,
    /// Show a table of tokens and cost in place of the chart and the topics. JSON always has all four
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let query = Query { paths: self.paths, all: self.all, since: self.since.since };
        let found = insights::gather(&query, &progress::of_reading())?;
        // A host's own files are not the user's to correct, so they do not fail the command.
        let has_failed = !query.paths.is_empty() && !found.problems.errors.is_empty();
        let unreadable = found.hosts.iter().flat_map(|host| &host.unreadable);
        for error in found.problems.errors.iter().chain(unreadable).take(ERRORS_SHOWN) {
            if has_failed { invocation.print_error(error) } else { invocation.print_warning(error) }
        }
        invocation.show(&found, |page, found| {
            if found.runs == 0 {
                return no_history(page, found, &query);
            }
            summary::totals(page, found, &query);
            match self.by {
                Some(by) => tables::render(page.blank(), found, by),
                None => summary::details(page, found, &query),
            }
            remarks(page.blank(), found, &query);
            next_step(page, found.setup, &query);
        })?;
        Ok(if has_failed { Exit::CouldNotRun } else { Exit::Fine })
    }
}

/// Explains why `penta insights` found no runs: where it looked for transcripts, and what else to
/// try.
fn no_history(page: &mut Page, found: &Insights, query: &Query) {
    if found.earlier_runs > 0 {
        let (since, earlier) = (page::time(query.since), text::count(found.earlier_runs, "run"));
        page.line(format_args!("No run has started since {since}. `--since` left out {earlier}."));
        return;
    }
    if query.paths.is_empty() {
        let whose = if query.all { "" } else { " of this repository" };
        page.line(format_args!("Found no history{whose}.")).blank();
        let rows = found.hosts.iter().map(|host| {
            let places = Vec::from_iter(host.looked_in.iter().map(|it| page::from_home(it)));
            [host.host.to_owned(), places.join(", ")]
        });
        page.table(["HOST", "LOOKED IN"], rows).blank();
    } else {
        let paths = Vec::from_iter(query.paths.iter().map(|path| path.to_string_lossy()));
        page.line(format_args!("Found no runs in {}.", paths.join(", ")));
    }
    if let Some(first) = found.problems.skipped.first() {
        page.line(format_args!("Skipped, as {}: {}", first.reason, page::from_home(&first.path)));
    }
    let others: usize =
        found.hosts.iter().map(|it| it.other_projects + it.could_not_tell.len()).sum();
    if others > 0 {
        let others = text::count(others, "transcript");
        page.next(&format!("Read other projects' history ({others})"), "penta insights --all");
    } else if query.paths.is_empty() {
        page.next("If the transcripts are elsewhere", "penta insights PATH");
    }
    page.next("To try penta on made-up history", "penta demo");
}

/// Prints remarks on what the figures of `penta insights` leave out, such as input that could not
/// be read.
fn remarks(page: &mut Page, found: &Insights, query: &Query) {
    if let Some(caveat) = found.spending.cost.caveat() {
        page.styled(DIM, caveat);
    }
    let searched = found.waste.searched.runs;
    if searched < found.runs {
        let newest = text::count(searched, "run");
        page.styled(
            DIM,
            format_args!("Only the newest {newest} were searched for topics and losses."),
        );
    }
    let (hosts, problems) = (found.hosts.iter(), &found.problems);
    let unreadable = hosts.clone().map(|it| it.unreadable.len() + it.left_out.len()).sum::<usize>();
    let unknown = hosts.map(|it| it.could_not_tell.len()).sum();
    let counts = [
        (problems.errors.len() + unreadable, "unreadable input", ""),
        (unknown, "transcript", " of an unknown project left out"),
        (problems.warnings.len(), "warning", ""),
    ];
    let named = counts.into_iter().filter(|(count, ..)| *count > 0);
    let named = Vec::from_iter(named.map(|(count, noun, rest)| text::count(count, noun) + rest));
    if !named.is_empty() {
        let about = commonest(&problems.warnings).unwrap_or_default();
        page.styled(DIM, format_args!("`--json` lists {}{about}.", named.join(", ")));
    }
    if query.since.is_some() {
        let since = page::time(query.since);
        page.styled(DIM, format_args!("Only the runs that started since {since} are counted."));
    }
}

/// Returns the words that follow a count of warnings, which quote the commonest one.
fn commonest(warnings: &[Error]) -> Option<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for warning in warnings {
        *counts.entry(&warning.message).or_default() += 1;
    }
    let (message, _) = counts.iter().max_by_key(|(_, count)| **count)?;
    let lead = if counts.len() > 1 { ", such as" } else { "" };
    Some(format!("{lead}: {}", text::line(message, WARNING_SHOWN)))
}

/// Prints the command to run next, which depends on how far penta has been set up.
fn next_step(page: &mut Page, setup: Setup, query: &Query) {
    let paths = query.paths.iter().map(|path| text::shell_word(&path.to_string_lossy()));
    let import = paths.fold("penta library import".to_owned(), |line, path| line + " " + &path);
    match setup {
        _ if query.all || setup == Setup::NoRepository => page
            .next("To turn what recurs into rules, run in a project's repository", "penta setup"),
        Setup::NoRepository | Setup::NotInitialised => {
            page.next("To turn what recurs into rules that your agents follow", "penta setup")
        }
        Setup::Archived if query.paths.is_empty() => {
            page.next("See every topic, and the rules that are ready", "penta gepa candidates")
        }
        Setup::Archived | Setup::NothingArchived => {
            page.next("Archive this history, to turn what recurs into rules", import)
        }
    };
}
