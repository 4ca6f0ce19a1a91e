//! Defines `--since`, which every command that counts runs takes.

use jiff::{SignedDuration, Timestamp};

use crate::base::trace::lenient::parse_time;
use crate::cli::page::{self, DIM, Page};

/// The units in which `--since` takes an age, each with its number of hours.
const UNITS: [(char, i64); 3] = [('h', 1), ('d', 24), ('w', 7 * 24)];

#[derive(clap::Args)]
pub struct SinceArg {
    /// Only runs started at or after this date or time (UTC unless it has a zone), or this long
    /// ago, such as 12h, 7d or 2w
    #[arg(long, value_name = "DATE", value_parser = parse_since)]
    pub since: Option<Timestamp>,
}

impl SinceArg {
    /// Prints that only the runs since the time given with `--since` are counted, followed by a
    /// `remark` on which figures that does not affect. It prints nothing without `--since`.
    pub fn explain(&self, page: &mut Page, remark: &str) {
        if self.since.is_some() {
            let line = format!("Counted since {}. {remark}", page::time(self.since));
            page.styled(DIM, line.trim_end());
        }
    }
}

/// Parses the value of `--since`, which is a date, a time or an age.
pub fn parse_since(text: &str) -> Result<Timestamp, String> {
    let age_in_hours = UNITS.iter().find_map(|&(unit, hours)| {
        let count: u32 = text.trim().strip_suffix(unit)?.parse().ok()?;
        Some(i64::from(count) * hours)
    });
    let Some(hours) = age_in_hours else { return parse_time(text) };
    let time = Timestamp::now().checked_sub(SignedDuration::from_hours(hours));
    time.map_err(|_| format!("{} is too long ago; give a date, as YYYY-MM-DD", text.trim()))
}
