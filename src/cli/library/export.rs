//! Implements `penta library export`, which writes full traces to a file or to stdout.

use std::path::PathBuf;

use serde_json::value::RawValue;

use super::filter::FilterArgs;
use crate::archive::{self, ExportFormat, Exported};
use crate::base::files::Replacement;
use crate::base::{Context, Error, Result, text};
use crate::cli::page::Page;
use crate::cli::{Exit, Invocation};

/// Write full traces out, as the run format or as OpenAI chat
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta library export --agent sql-helper --output runs.jsonl
  penta library export --format openai --outcome success")]
pub struct Args {
    /// Export only the runs with these ids
    #[arg(value_name = "RUN", conflicts_with = "FilterArgs")]
    runs: Vec<String>,
    /// The format to write
    #[arg(long, value_enum, default_value_t = ExportFormat::Run)]
    format: ExportFormat,
    /// Write to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let filter = self.filter.into_filter(project);
        let export = |write: &mut dyn FnMut(&str) -> Result<()>| {
            archive::export(project, &self.runs, &filter, self.format, write)
        };
        if let Some(path) = &self.output {
            let mut file = Replacement::new(path)?;
            let report = export(&mut |lines| file.write(lines.as_bytes()))?;
            if report.exported == 0 && path.exists() {
                let error =
                    Error::new("there was nothing to export, so this file was left as it is");
                return Err(error
                    .in_file(path.display())
                    .hint("widen the choice of runs, or import their transcripts again"));
            }
            file.finish(true)?;
            return invocation.show(&report, render);
        }
        // The runs go to stdout, so the report goes to stderr.
        let mut all = String::new();
        let report = export(&mut |lines| {
            if !invocation.json {
                return invocation.print_data(lines);
            }
            all.push_str(lines);
            Ok(())
        })?;
        let mut page = Page::for_stderr();
        render(&mut page, &report);
        invocation.print_to_stderr(&mut page);
        let rows: Vec<&RawValue> = all
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()
            .could_not("write JSON")?;
        invocation.show(&rows, |_, _| {})
    }
}

fn render(page: &mut Page, report: &Exported) {
    page.line(format_args!("Exported {}.", text::count(report.exported, "run")));
    if report.without_trace > 0 {
        let runs = text::count(report.without_trace, "run");
        page.line(format_args!(
            "Left out {runs} whose full trace was pruned, or is on another machine."
        ));
    }
    if !report.dropped.is_empty() {
        let dropped: Vec<_> = report
            .dropped
            .iter()
            .map(|(what, n)| format!("{what} ({})", text::number(*n)))
            .collect();
        page.line(format_args!(
            "Dropped, as the format has no place for them: {}.",
            dropped.join(", ")
        ));
    }
}
