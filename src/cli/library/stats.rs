//! Implements `penta library stats`, which counts the archive's runs, errors, tokens and cost.

use std::cmp::Reverse;

use crate::archive::{self, LISTED_ERRORS, RECENT_RUNS, Repeat, Stats};
use crate::base::cost::{self, Cost, Spending};
use crate::base::trace::Tokens;
use crate::base::{Result, text};
use crate::cli::page::{self, DIM, Page};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::store::cache::Tally;

/// Count runs, outcomes, calls, errors, tokens and cost, and list the errors that keep coming back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library stats --json")]
pub struct Args {
    /// List every repeated error, and not only the first five
    #[arg(long)]
    all_errors: bool,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let mut stats = archive::stats(project, self.since.since)?;
        if self.all_errors {
            let all = archive::all_repeated_errors(project, self.since.since)?;
            stats.repeated_errors = all.into_iter().map(|it| it.repeat).collect();
        }
        invocation.show(&stats, |page, stats| {
            self.since.explain(page, "");
            if stats.total.runs == 0 && self.since.since.is_some() {
                page.line("No run has started since then.");
            } else {
                render(page, stats);
            }
            if !self.all_errors && stats.repeated_errors.len() == LISTED_ERRORS {
                page.styled(DIM, "These are the commonest errors; --all-errors lists them all.");
            }
        })
    }
}

fn render(page: &mut Page, stats: &Stats) {
    if stats.total.runs == 0 {
        page.next("There are no runs yet. Archive some", "penta library import");
        return;
    }
    agents(page, stats);
    tokens(page, stats);
    repeats(page, &stats.repeated_errors, stats.total.runs);
}

/// Prints a table of each agent's outcomes, calls, errors and cost.
fn agents(page: &mut Page, stats: &Stats) {
    let cells = |name: &str, tally: &Tally, spending: &Spending| {
        [
            name.to_owned(),
            text::number(tally.runs),
            text::number(tally.successes),
            text::number(tally.failures),
            text::number(tally.unknown),
            text::number(tally.tool_calls),
            text::number(tally.tool_errors),
            text::number(tally.hidden_failures),
            spending.brief(),
            page::rate(tally),
        ]
    };
    let rows =
        stats.agents.iter().map(|(agent, it)| cells(agent.as_str(), &it.tally, &it.spending));
    let titles = [
        "AGENT",
        ">RUNS",
        ">SUCCESSES",
        ">FAILURES",
        ">UNKNOWN",
        ">CALLS",
        ">ERRORS",
        ">HIDDEN",
        "?>COST",
        "RATE",
    ];
    page.table(titles, rows.chain([cells("(all)", &stats.total, &stats.spending)]));
    if stats.total.hidden_failures > 0 {
        page.styled(DIM, "HIDDEN counts calls that failed although the host reported no error.");
    }
}

/// Prints a table of the tokens and their cost by model, with the most used model first.
fn tokens(page: &mut Page, stats: &Stats) {
    let all = &stats.spending.tokens;
    if all.total == 0 {
        return;
    }
    let cells = |name: &str, kinds: Option<Tokens>, total: u64, cost: &Cost| {
        let counts = kinds.map(|it| [it.input, it.output, it.cache_read, it.cache_write]);
        let [input, output, read, write] =
            counts.map(|it| it.map(text::number)).unwrap_or_default();
        [page::brief(name, 60), input, output, read, write, text::number(total), cost.brief()]
    };
    let mut models = Vec::from_iter(&stats.models);
    models.sort_by_key(|(_, used)| Reverse(used.total));
    let rows = models.iter().map(|(name, it)| cells(name, Some(it.kinds), it.total, &it.cost));
    let mut rows = Vec::from_iter(rows);
    if all.not_broken_down > 0 {
        rows.push(cells(cost::NOT_BROKEN_DOWN, None, all.not_broken_down, &stats.estimate));
    }
    if rows.len() > 1 {
        rows.push(cells("(all)", Some(all.kinds), all.total, &stats.spending.cost));
    }
    let titles = ["MODEL", ">INPUT", ">OUTPUT", ">CACHE READ", ">CACHE WRITE", ">TOKENS", ">COST"];
    page.blank().table(titles, rows);
    page.styled(DIM, format_args!("COST is at the API list prices of {}.", cost::date_of_prices()));
    if let Some(caveat) = stats.spending.cost.caveat() {
        page.styled(DIM, caveat);
    }
}

/// Prints a table of the errors that keep coming back. `runs` is the size of the archive.
pub fn repeats(page: &mut Page, repeats: &[Repeat], runs: u64) {
    if !repeats.is_empty() {
        let title = match runs > RECENT_RUNS as u64 {
            true => format!("REPEATED ERROR (in the newest {})", text::count(RECENT_RUNS, "run")),
            false => "REPEATED ERROR".to_owned(),
        };
        let cells = |it: &Repeat| {
            [text::number(it.runs), text::number(it.times), page::brief(&it.error, 100)]
        };
        page.blank().table([">RUNS", ">TIMES", &title], repeats.iter().map(cells));
    }
}
