//! Exports stored traces, one run at a time. `chat` converts a run to OpenAI's format.

mod chat;

use std::collections::BTreeMap;

use serde::Serialize;

use super::query;
use crate::base::Result;
use crate::base::trace::to_lines;
use crate::store::cache::{Cache, Filter};
use crate::store::journal::traces::SharedTraces;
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
    /// How many runs were left out because their full trace was deleted or is on another machine.
    pub without_trace: usize,
    /// How many items of each kind were left out because the export format cannot represent them.
    pub dropped: BTreeMap<&'static str, usize>,
}

/// Exports the `named` runs, or all that match `filter` if none is named, by passing each run's
/// lines to `write`.
pub fn export(
    project: &Project,
    named: &[String],
    filter: &Filter,
    format: ExportFormat,
    write: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<Exported> {
    let cache = Cache::open(project)?;
    let store = SharedTraces::open(project)?;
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
        // A verdict marked on the run is exported as a stated outcome. An inferred outcome must not
        // be.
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
