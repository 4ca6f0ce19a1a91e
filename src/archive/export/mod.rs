//! Writing stored traces out, one run at a time.

mod chat;

use std::collections::BTreeMap;

use serde::Serialize;

use super::query;
use crate::base::Result;
use crate::base::trace::to_lines;
use crate::store::cache::{Cache, Filter};
use crate::store::journal::traces::Shared;
use crate::store::project::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// The run format. Importing it gives the same runs again
    Run,
    /// OpenAI chat messages, one conversation on each line, for training
    #[value(alias = "openai-chat")]
    Openai,
}

#[derive(Debug, Default, Serialize)]
pub struct Exported {
    pub exported: usize,
    /// Runs that were left out because their full trace is gone, or on another machine.
    pub without_trace: usize,
    /// What the format has no place for, and how much of each there was.
    pub dropped: BTreeMap<&'static str, usize>,
}

/// Hands the lines of each run to `write`: of the runs named, or else of all that the filter lets through.
pub fn export(
    project: &Project,
    named: &[String],
    filter: &Filter,
    format: ExportFormat,
    write: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<Exported> {
    let (cache, store) = (Cache::open(project)?, Shared::open(project)?);
    let runs = match named {
        [] => cache.runs(filter)?,
        _ => named.iter().map(|id| cache.run(id)).collect::<Result<_>>()?,
    };
    let mut report = Exported::default();
    for state in runs {
        let Some(mut run) = query::any_trace(project, store.as_ref(), &state.record)? else {
            report.without_trace += 1;
            continue;
        };
        // A person's verdict travels as a stated outcome. An inferred one must not.
        run.header.outcome = state.mark.map(|mark| mark.outcome).or(run.header.outcome);
        run.header.given = state.record.given;
        write(&match format {
            ExportFormat::Run => run.to_lines()?,
            ExportFormat::Openai => to_lines([chat::conversation(&run, &mut report.dropped)])?,
        })?;
        report.exported += 1;
    }
    Ok(report)
}
