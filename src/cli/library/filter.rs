//! Defines the options by which several `library` commands select runs.

use jiff::{SignedDuration, Timestamp};

use crate::base::Result;
use crate::base::trace::lenient::parse_time;
use crate::base::trace::{AgentId, Outcome};
use crate::cli::since::SinceArg;
use crate::cli::{Invocation, parse};
use crate::store::cache::{Filter, Tenants};
use crate::store::project::Project;

/// How many runs a listing shows to a person, unless `--limit` is given.
const PAGE: usize = 30;

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Only this agent's runs
    #[arg(long, value_name = "ID", value_parser = parse::<AgentId>)]
    agent: Option<AgentId>,
    /// Only runs that ended in success, failure or unknown
    #[arg(long, value_parser = parse::<Outcome>)]
    outcome: Option<Outcome>,
    #[command(flatten)]
    since: SinceArg,
    /// Only runs started before this time, or up to the end of this date
    #[arg(long, value_name = "DATE", value_parser = parse_end)]
    until: Option<Timestamp>,
    /// At most N runs, newest first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl FilterArgs {
    pub fn into_filter(self, project: &Project) -> Filter {
        let Self { agent, outcome, since: SinceArg { since }, until, limit } = self;
        Filter { agent, outcome, since, until, limit, tenants: Tenants::listed_for(project) }
    }

    /// Calls `find` with the filter on runs that these options give, and returns the rows and
    /// whether more were left out. Without `--limit`, text output gets one page of rows and JSON
    /// gets them all.
    pub fn page<T>(
        self,
        invocation: &Invocation,
        find: impl FnOnce(&Filter) -> Result<Vec<T>>,
    ) -> Result<(Vec<T>, bool)> {
        let shown = if invocation.json { self.limit } else { self.limit.or(Some(PAGE)) };
        // One extra row is fetched, to learn whether there are more.
        let limit = shown.map(|shown| shown.saturating_add(1));
        let mut rows = find(&Filter { limit, ..self.into_filter(invocation.project()?) })?;
        let has_more = Some(rows.len()) == limit && rows.pop().is_some();
        Ok((rows, has_more))
    }
}

/// Parses the value of `--until`. A date without a time means the end of that day.
fn parse_end(text: &str) -> Result<Timestamp, String> {
    let time = parse_time(text)?;
    let is_date = !text.contains(':') && time.as_second() % (24 * 60 * 60) == 0;
    Ok(time.checked_add(SignedDuration::from_hours(if is_date { 24 } else { 0 })).unwrap_or(time))
}
