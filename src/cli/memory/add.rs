//! Implements `penta memory add`.

use std::io::Read;
use std::path::Path;

use jiff::Timestamp;

use crate::base::document::carriage_returns::as_line_feeds;
use crate::base::trace::lenient::parse_expiry;
use crate::base::{Context, Result, text};
use crate::cli::page::{self, CYAN, PLAIN, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory::{self, About, Addition, Draft};
use crate::learning::cluster;

/// The most bytes that are read from stdin. It is far above a note's limit, so that too large a
/// note is refused and not cut.
const MAX_INPUT: u64 = 1 << 20;

/// Write a note to the project's memory, or to a permanent agent's
///
/// The note is a new file for you to commit. Secrets are taken out of it, and adding the same words
/// again adds nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta memory add 'Install with pnpm, never npm' --tag js --cite package.json
  penta memory add 'Staging is frozen' --pin --expires 14d
  penta memory add 'Orders are in shop.orders' --agent sql-helper --supersedes orders-are")]
pub struct Args {
    /// The note: one point, in a sentence or two; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Write to this agent's specialist memory
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// A word to find the note by; repeatable
    #[arg(long, alias = "tags", value_delimiter = ',')]
    tag: Vec<String>,
    /// Give the note to agents whatever their task
    #[arg(long, alias = "pinned")]
    pin: bool,
    /// A file that the note is about; if that is deleted, the note is flagged and held back
    #[arg(long, alias = "file", value_name = "PATH")]
    cite: Vec<String>,
    /// The run in which the note was learned
    #[arg(long)]
    run: Option<String>,
    /// When the note stops being true: a date, or a span such as 30d
    #[arg(long, value_name = "WHEN", value_parser = parse_expiry)]
    expires: Option<Timestamp>,
    /// A note that this note replaces; repeatable
    #[arg(long, value_name = "NOTE")]
    supersedes: Vec<String>,
    /// Who wrote the note [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.reading_runs(self.run.is_some()).project()?;
        let scope = cluster::writable_memory(project, self.agent.as_deref())?;
        let Self { mut text, tag: tags, pin: pinned, run, expires, supersedes, author, .. } = self;
        if text == "-" {
            let piped = std::io::read_to_string(std::io::stdin().take(MAX_INPUT));
            text = as_line_feeds(&piped.could_not("read the note")?);
        }
        // A path that is not found from the current folder may be relative to the repository's
        // root.
        let from_root =
            |typed: String| project.repo.project_path(Path::new(&typed)).unwrap_or(typed);
        let files = self.cite.into_iter().map(from_root).collect();
        let about = About { author, date: None, tags, pinned, files, run, expires, supersedes };
        invocation.show(&memory::add(project, &scope, &Draft { text, about })?, |page, added| {
            let verb = match added.status {
                Addition::Added => "Added ",
                Addition::Updated => "Updated ",
                Addition::Unchanged => "Already there: ",
            };
            page.span(PLAIN, verb).span(CYAN, &added.id).line(format_args!(" in {scope}"));
            page.field("File", format_args!("{}, to commit", added.path));
            if !added.supersedes.is_empty() {
                page.field("Replaces", added.supersedes.join(", "));
            }
            if added.redacted {
                page.styled(YELLOW, "A secret or a home folder was redacted from it.");
            }
            for note in &added.similar {
                page.span(YELLOW, "Similar    ").line(format_args!(
                    "{}: {}",
                    note.id,
                    page::brief(&note.text, 80)
                ));
            }
            if let Some(nearest) = added.similar.first() {
                let id = text::shell_word(&nearest.id);
                page.next(
                    "If this replaces it, repeat the command with",
                    format_args!("--supersedes {id}"),
                );
            }
        })
    }
}
