//! Imports runs from files, folders and streams. One bad input never stops the others.

use std::path::PathBuf;
use std::sync::Arc;

use super::batch::{Batch, Fork};
use super::import_report::Imported;
use super::prepare::PreparedRun;
use super::reading::{
    Collector, Dependencies, Item, Listed, Options, Planned, Progress, list_sources, read_into,
};
use super::unchanged::Readings;
use crate::base::Result;
use crate::base::trace::{Incoming, Run};
use crate::hosts::history::Source;
use crate::store::journal::RowOwners;
use crate::store::project::Project;

/// Imports files and folders, and standard input for `-`, as one commit to the journal.
pub fn import(
    project: &Project,
    paths: &[PathBuf],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Imported> {
    let Listed { sources, errors, warnings, skipped } = list_sources(paths);
    let report = Imported { errors, warnings, skipped, ..Imported::default() };
    import_sources(project, sources, report, options, progress)
}

/// Imports runs that are already in memory, as they would be imported from a file.
pub fn import_runs(project: &Project, runs: impl IntoIterator<Item = Run>) -> Result<Imported> {
    let mut batch = Batch::new(project, Imported::default(), true)?;
    runs.into_iter().try_for_each(|run| batch.add(run.into(), "<run>", 1))?;
    batch.commit()
}

/// Imports transcript files and streams as one commit to the journal, and returns `report` with the
/// results added.
pub(super) fn import_sources(
    project: &Project,
    sources: Vec<Source>,
    report: Imported,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Imported> {
    let batch = Batch::new(project, report, options.agent.is_none())?;
    let readings = Readings::load(project, batch.journal, &sources, options)?;
    let preparer = Arc::clone(&batch.preparer);
    let mut importer = Importer { batch, readings };
    read_into(sources, options, progress, &|run| preparer.prepare(run), &mut importer)?;
    let report = importer.batch.commit()?;
    project.or_warn(importer.readings.save(report.commit));
    Ok(report)
}

/// Adds the runs and problems from each transcript to an import, and remembers the results so that
/// the next import can skip unchanged files.
struct Importer<'p> {
    batch: Batch<'p>,
    readings: Readings<'p>,
}

impl<'p> Collector<'p, Result<PreparedRun>> for Importer<'p> {
    fn rows(&mut self) -> &mut RowOwners<'p> {
        &mut self.batch.rows
    }

    fn receive(&mut self, source: &Planned, item: Item<Result<PreparedRun>>) -> Result<()> {
        let report = &mut self.batch.report;
        let (warnings, skipped) = (report.warnings.len(), report.skipped.len());
        match item {
            Item::Fork(empty) => return self.add_fork(source, *empty),
            Item::Run(run, line) => self.add_run(source, run?, line)?,
            Item::Error(error) => self.batch.fail(error),
            Item::Warning(warning) => {
                let warning = self.batch.redacted(warning);
                self.batch.report.warnings.push(warning);
            }
            Item::Skipped(reason) => report.skip(&source.name, &reason),
        }
        if let Some(summary) = self.readings.summary(source.index) {
            let report = &self.batch.report;
            summary.warnings.extend_from_slice(&report.warnings[warnings..]);
            summary.skipped.extend(report.skipped[skipped..].iter().map(|it| it.reason.clone()));
        }
        Ok(())
    }

    fn receive_dependencies(&mut self, source: &Planned, dependencies: Dependencies) {
        self.readings.add_dependencies(source.index, dependencies);
    }

    fn is_remembered(&self, source: &Planned) -> bool {
        self.readings.is_remembered(source.index)
    }

    fn replay(&mut self, source: &Planned) -> Result<bool> {
        self.readings.replay(source.index, &source.name, &mut self.batch)
    }
}

impl Importer<'_> {
    fn add_run(&mut self, source: &Planned, run: PreparedRun, line: usize) -> Result<()> {
        if let Some(summary) = self.readings.summary(source.index) {
            summary.sessions.extend(run.session);
        }
        match self.batch.store(run, &source.name, line)? {
            Some(stored) => self.readings.add_run(source.index, stored),
            None => self.readings.leave_out(source.index),
        }
        Ok(())
    }

    /// Handles the empty run that marks a forked session. It is stored only if an older version of
    /// penta archived the fork's copied history as a run, which it then replaces.
    fn add_fork(&mut self, source: &Planned, mut empty: Incoming) -> Result<()> {
        let fork = Fork::of(&mut empty)?;
        if self.batch.has_copies_of(&fork)? {
            self.readings.leave_out(source.index);
            let prepared = self.batch.preparer.prepare(empty)?;
            return self.add_run(source, prepared, 1);
        }
        self.batch.skip_fork(&fork, &source.name);
        if let Some(summary) = self.readings.summary(source.index) {
            summary.forks.push(fork);
        }
        Ok(())
    }
}
