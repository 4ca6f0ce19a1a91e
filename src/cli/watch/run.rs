//! `penta watch run`.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::{Clock, Repositories, tell_problems, tick};
use crate::automation::watch::{Turn, Watcher};
use crate::base::{Context, Result};
use crate::cli::page::{self, DIM, Page, YELLOW};
use crate::cli::{Door, Exit};

/// A sleep does not count the time for which the machine is suspended, so the clock is read often.
const NAP: Duration = Duration::from_secs(20);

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
    pub fn run(self, door: &Door) -> Result<Exit> {
        let mut watcher = Watcher::new(self.reports);
        loop {
            let now = self.clock.now();
            let turn = watcher.turn(self.repositories.open(door), now);
            let exit = tell_problems(door, &turn.ticks);
            turn.error.as_ref().inspect(|error| door.print_error(error));
            if door.json && !self.once {
                door.print_data(&(serde_json::to_string(&turn).could_not("write JSON")? + "\n"))?;
            } else {
                door.show(&turn, |page, turn| render(page, turn, watcher.has_work()))?;
            }
            if self.once || !watcher.has_work() {
                return Ok(turn.error.map_or(exit, |_| Exit::CouldNotRun));
            }
            wait(now, turn.next);
        }
    }
}

/// Returns early if the clock is set back to before `start`.
fn wait(start: Timestamp, end: Timestamp) {
    while let Some(now) = Some(Timestamp::now()).filter(|now| (start..end).contains(now)) {
        std::thread::sleep(end.duration_since(now).unsigned_abs().min(NAP));
    }
}

fn render(page: &mut Page, turn: &Turn, goes_on: bool) {
    turn.ticks.iter().for_each(|visit| tick::render(page, visit));
    if let Some(saved) = &turn.report {
        page.line(format_args!("Wrote {}", saved.path.display())).line(saved.head.share());
        if saved.head.idling {
            page.styled(YELLOW, "The watcher is idling; the report says how.");
        }
    }
    if goes_on {
        page.styled(DIM, format_args!("Next due at {}.", page::time(Some(turn.next))));
    }
}
