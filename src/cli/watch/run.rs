//! Runs `penta watch run`, the loop that ticks and writes daily reports until it is stopped.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::{Clock, Repositories, print_problems, tick};
use crate::automation::watch::{Turn, Watcher};
use crate::base::{Context, Result};
use crate::cli::page::{self, DIM, Page, YELLOW};
use crate::cli::{Exit, Invocation};

/// The longest that the watcher sleeps before it reads the clock again. It is short because a sleep
/// does not count the time for which the machine is suspended.
const MAX_SLEEP: Duration = Duration::from_secs(20);

/// Tick every 15 minutes and write a daily report at 21:00, or as the settings say
///
/// It runs until it is stopped. With --json, each turn is then one line.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch run ../api ../web
  penta watch run --once")]
#[command(mut_arg("now", |now| now.requires("once")))]
pub struct Args {
    #[command(flatten)]
    repositories: Repositories,
    /// Do what is due and exit, for cron and the like
    #[arg(long)]
    once: bool,
    /// The folder for the daily reports, in place of the first repository's
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let mut watcher = Watcher::new(self.reports);
        loop {
            let now = self.clock.now();
            let turn = watcher.turn(self.repositories.open(invocation), now);
            let exit = print_problems(invocation, &turn.ticks);
            if let Some(error) = &turn.error {
                invocation.print_error(error);
            }
            if invocation.json && !self.once {
                invocation
                    .print_data(&(serde_json::to_string(&turn).could_not("write JSON")? + "\n"))?;
            } else {
                invocation.show(&turn, |page, turn| render(page, turn, watcher.has_work()))?;
            }
            if self.once || !watcher.has_work() {
                return Ok(turn.error.map_or(exit, |_| Exit::CouldNotRun));
            }
            wait(now, turn.next);
        }
    }
}

/// Sleeps until the time `end`, or until the clock is set back to before `start`.
fn wait(start: Timestamp, end: Timestamp) {
    while let Some(now) = Some(Timestamp::now()).filter(|now| (start..end).contains(now)) {
        std::thread::sleep(end.duration_since(now).unsigned_abs().min(MAX_SLEEP));
    }
}

fn render(page: &mut Page, turn: &Turn, has_next_turn: bool) {
    turn.ticks.iter().for_each(|visit| tick::render(page, visit));
    if let Some(saved) = &turn.report {
        page.line(format_args!("Wrote {}", saved.path.display())).line(saved.totals.in_words());
        if saved.totals.idling {
            page.styled(YELLOW, "The watcher is idling; the report says how.");
        }
    }
    if has_next_turn {
        page.styled(DIM, format_args!("Next due at {}.", page::time(Some(turn.next))));
    }
}
