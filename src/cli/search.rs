//! Runs `penta search`, which searches what agents can be told.

use crate::base::Result;
use crate::cli::page::{CYAN, DIM, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::search::{Kind, search};

/// Search memory, the wiki, skills, instruction files and agent definitions
///
/// Give a few words or a whole question, in English, Chinese or Japanese. Punctuation has no
/// special meaning. With the setting `docs`, the project's documents are searched too.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta search 'how do I roll back a deploy?'
  penta search 回滚 --in wiki --limit 3")]
pub struct Args {
    /// What to look for
    #[arg(required = true)]
    query: Vec<String>,
    /// Search only one kind of file
    #[arg(long = "in", value_name = "PLACE")]
    place: Option<Kind>,
    /// Show at most N results, best first
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.reading_runs(false).project()?;
        let hits = search(project, &self.query.join(" "), self.place, self.limit)?;
        invocation.show(&hits, |page, hits| {
            if hits.is_empty() {
                page.next(
                    "Nothing in memory, the wiki, skills or instruction files matches. For past runs",
                    "penta library search",
                );
            }
            for hit in hits {
                page.span(CYAN, format_args!("{}:{}", hit.path, hit.line));
                if !hit.path.contains(&hit.title) {
                    page.span(DIM, format_args!("  {}", hit.title));
                }
                page.styled(
                    YELLOW,
                    if hit.stale { "  stale: a file that it cites is missing" } else { "" },
                );
                page.line(format_args!("  {}", hit.snippet));
            }
        })
    }
}
