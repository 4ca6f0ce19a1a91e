//! Implements `penta reference`, which generates the manual's reference pages from the source.
//! `commands`, `settings` and `rules` each write one page, with the Markdown helpers in this file.

mod commands;
mod rules;
mod settings;

use std::path::PathBuf;

use crate::base::{Result, files};
use crate::cli::{Exit, Invocation};

const NOTICE: &str = "<!-- Generated. To refresh: cargo run -- reference docs/reference -->";

/// Write the references of the commands, the settings and the rules, in Markdown
#[derive(clap::Args)]
#[command(hide = true, after_help = "Example:\n  penta reference docs/reference")]
pub struct Args {
    /// The folder to write the reference pages to
    dir: PathBuf,
}

/// The headings, paragraphs, tables and code blocks of a Markdown page.
type Blocks = Vec<String>;

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let mut written = Vec::new();
        for (name, blocks) in [
            ("cli.md", commands::page()),
            ("config.md", settings::page()?),
            ("rules.md", rules::page()),
        ] {
            let path = self.dir.join(name);
            files::replace(&path, format!("{NOTICE}\n\n{}\n", blocks.join("\n\n")).as_bytes())?;
            written.push(path);
        }
        invocation.show(&written, |page, written| {
            for path in written {
                page.line(format_args!("Wrote {}", path.display()));
            }
        })
    }
}

fn table<const N: usize>(titles: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        format!("| {} |", cells.map(|cell| prose(&cell).replace('|', r"\|")).join(" | "))
    };
    let head = [line(titles.map(str::to_owned)), "|---".repeat(N) + "|"];
    head.into_iter().chain(rows.into_iter().map(line)).collect::<Vec<_>>().join("\n")
}

/// Puts a text on one line, and escapes whatever could be taken for HTML outside a code span.
fn prose(text: &str) -> String {
    let parts = text.split('`').enumerate();
    let parts = parts.map(|(at, part)| part.replace('<', if at % 2 == 0 { "&lt;" } else { "<" }));
    parts.collect::<Vec<_>>().join("`").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn sentence(text: &str) -> String {
    if text.is_empty() || text.ends_with(['.', ']']) { text.to_owned() } else { format!("{text}.") }
}

fn code_block(language: &str, code: &str) -> String {
    let fence = if code.contains("```") { "````" } else { "```" };
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}
