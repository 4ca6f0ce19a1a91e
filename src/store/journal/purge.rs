//! Removes a run from the journal for good, along with what gates, tasks and findings quote of it.

use std::collections::{BTreeMap, BTreeSet};

use super::event_log::{LogId, LogKind, local_copy};
use super::quotes::Quotes;
use super::step_text::StepText;
use super::traces::{TraceName, Traces};
use super::writer::LockedWriter;
use super::{Header, Journal, REF, REMOTES, RunRecord, Tombstone, place, recheck, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::{Oid, Repo};
use crate::base::trace::RunId;

/// A step file of the journal, with the local copy that this machine keeps if the step's text is
/// withheld.
struct StoredStep {
    path: String,
    shared: Document,
    local: Option<Document>,
}

impl LockedWriter<'_> {
    /// Restarts the journal's history with a commit that has the tombstones and no other file about
    /// the purged runs. Returns the gates, tasks and findings that lost text.
    pub fn purge(mut self, tombstones: &[Tombstone], quotes: &Quotes) -> Result<BTreeSet<LogId>> {
        let before = self.journal;
        for tombstone in tombstones {
            self.writer.add(tombstone.to_record()?)?;
        }
        self.remove_runs(tombstones.iter().map(|tombstone| &tombstone.run))?;
        let changed = self.remove_quotes(quotes)?;
        let header = Header { epoch: before.header.epoch.saturating_add(1), ..before.header };
        self.publish(header, &[], "Start anew after a purge")?;
        release_old_commits(before.repo)?;
        Ok(changed)
    }

    /// Removes every journal file about the given runs, except their tombstones.
    pub(super) fn remove_runs<'a>(&mut self, runs: impl Iterator<Item = &'a RunId>) -> Result<()> {
        let paths = self.journal.files_of(runs)?.into_keys();
        let paths = paths.filter(|path| !path.starts_with(record::TOMBSTONES));
        self.writer.files.extend(paths.map(|path| (path, None)));
        Ok(())
    }

    /// Takes all text out of each gate, task or finding that names a purged run, and only the
    /// quotations out of the others. Returns those that lost text.
    pub(super) fn remove_quotes(&mut self, quotes: &Quotes) -> Result<BTreeSet<LogId>> {
        let repo = self.journal.repo;
        let mut changed = BTreeSet::new();
        let mut logs = Vec::new();
        for (log, files) in self.steps_by_log()? {
            let steps = read_steps(repo, files)?;
            let loses_all_text = quotes.logs.contains(&log)
                || steps.iter().any(|step| quotes.names_a_run(step.whole().text()));
            logs.push((log, steps, loses_all_text));
        }
        let purged_tasks: Vec<_> = logs
            .iter()
            .filter(|(log, _, loses_all_text)| *loses_all_text && log.kind == LogKind::Tasks)
            .map(|(log, ..)| log.id.as_str())
            .collect();

        for (log, steps, loses_all_text) in &logs {
            let without = |step: &StepText| match log.kind {
                _ if *loses_all_text => step.without_text(),
                LogKind::Tasks => step.with_each_prose(|text| quotes.remove_sentences(text)),
                _ => step.with_each_prose(|text| quotes.remove_all(text)),
            };
            for step in steps {
                if self.rewrite_step(step, without)? {
                    changed.insert(log.clone());
                }
            }
            // A task's retry is told why the last attempt failed, and a later task what an earlier
            // one found, so the runs of such tasks may quote the purged run too.
            let follows = |id: &&str| {
                log.id == *id || steps.iter().any(|step| step.shared.text().contains(id))
            };
            if log.kind == LogKind::Tasks && purged_tasks.iter().any(follows) {
                let runs = steps.iter().filter_map(|step| StepText::of(&step.shared).ok()?.run());
                for run in runs.collect::<BTreeSet<_>>() {
                    self.rewrite_run(&run, quotes)?;
                }
            }
        }
        Ok(changed)
    }

    /// Takes the quotations of a purged run's results out of another run's records and traces.
    fn rewrite_run(&mut self, id: &RunId, quotes: &Quotes) -> Result<()> {
        let repo = self.journal.repo;
        let traces = Traces::of(repo);
        let stored = self.journal.files_of([id].into_iter())?;
        let mut files: BTreeMap<_, _> =
            stored.into_iter().map(|(path, blob)| (path, Some(blob))).collect();
        let gathered = self.writer.files.iter().filter(|(path, _)| path.contains(id.as_str()));
        files.extend(gathered.map(|(path, entry)| (path.clone(), entry.map(|it| it.oid))));

        for (path, blob) in files.into_iter().filter(|(path, _)| path.starts_with(record::RUNS)) {
            let Some(blob) = blob else { continue };
            let file = Document::parse(&place(&path), repo.blob(blob)?)?;
            let old: RunRecord = file.data()?;
            let trace = traces.load(&old).ok().flatten();
            let Some(new) = recheck::run_without(&file, trace, |it| quotes.remove_results(it))?
            else {
                continue;
            };
            self.writer.replace(&path, &new.record)?;
            if let Some((trace, old_name)) = new.trace.zip(TraceName::of(&old)) {
                traces.save_run(id, &trace)?;
                self.replaced_traces.push(old_name);
            }
        }
        Ok(())
    }

    /// Applies `rewrite` to a step of a gate, task or finding, both in the journal and in this
    /// machine's copy of its withheld text. Returns whether either has changed.
    fn rewrite_step(
        &mut self,
        StoredStep { path, shared, local }: &StoredStep,
        rewrite: impl Fn(&StepText) -> StepText,
    ) -> Result<bool> {
        let repo = self.journal.repo;
        let rewritten = |file: &Document| -> Result<Option<StepText>> {
            let old = StepText::of(file)?;
            Ok(Some(rewrite(&old)).filter(|new| *new != old))
        };
        let new_shared = rewritten(shared)?;
        let new_local = match local {
            Some(local) => rewritten(local)?,
            None => None,
        };
        if let Some(new) = &new_shared {
            self.writer.replace(path, &new.render()?)?;
        }
        if let Some(new) = &new_local {
            local_copy::remove(repo, path, shared)?;
            local_copy::save(repo, path, new)?;
        }
        Ok(new_shared.is_some() || new_local.is_some())
    }

    /// Lists the step files of each gate, task and finding, as they will be after this writer's
    /// commit.
    fn steps_by_log(&self) -> Result<BTreeMap<LogId, BTreeMap<String, Oid>>> {
        let gathered = self.writer.files.iter();
        let gathered =
            gathered.filter_map(|(path, entry)| Some((path.clone(), entry.as_ref()?.oid)));
        let mut logs: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (path, blob) in self.journal.all_step_files()?.into_iter().chain(gathered) {
            if let Some(log) = LogId::at(&path) {
                logs.entry(log).or_default().insert(path, blob);
            }
        }
        Ok(logs)
    }
}

impl StoredStep {
    fn whole(&self) -> &Document {
        self.local.as_ref().unwrap_or(&self.shared)
    }
}

/// Reads steps of gates, tasks and findings, each with this machine's copy of any withheld text. A
/// damaged file is skipped, because it must not prevent a purge.
fn read_steps(repo: &Repo, files: BTreeMap<String, Oid>) -> Result<Vec<StoredStep>> {
    let mut steps = Vec::new();
    for (path, blob) in files {
        if let Ok(shared) = Document::parse(&place(&path), repo.blob(blob)?)
            && shared.strict_fields().is_ok()
        {
            let local = local_copy::read(repo, &path, &shared)?;
            steps.push(StoredStep { path, shared, local });
        }
    }
    Ok(steps)
}

impl Journal<'_> {
    /// Lists the runs that have a tombstone, each with whether it is purged and not just hidden.
    pub fn forgotten(&self) -> Result<BTreeMap<RunId, bool>> {
        let mut forgotten = BTreeMap::new();
        for Tombstone { run, purge, .. } in self.tombstones()? {
            *forgotten.entry(run).or_default() |= purge;
        }
        Ok(forgotten)
    }

    pub fn purged(&self) -> Result<BTreeSet<RunId>> {
        Ok(self.forgotten()?.into_iter().filter_map(|(id, purge)| purge.then_some(id)).collect())
    }

    /// Lists the tombstones of the purges that this journal has and the `other` journal lacks.
    pub fn purges_not_in(&self, other: &Self) -> Result<Vec<Tombstone>> {
        let known = other.purged()?;
        let mut tombstones = self.tombstones()?;
        tombstones.retain(|tombstone| tombstone.purge && !known.contains(&tombstone.run));
        Ok(tombstones)
    }

    fn tombstones(&self) -> Result<Vec<Tombstone>> {
        let names = self.repo.folder_at(self.tree, record::TOMBSTONES)?;
        let ids: BTreeSet<_> = names
            .keys()
            .filter_map(|name| record::run_of(&format!("{}/{name}", record::TOMBSTONES)))
            .collect();
        let mut tombstones = Vec::new();
        for id in ids {
            tombstones.extend(self.history(&id)?.tombstones.into_iter().map(|it| it.data));
        }
        Ok(tombstones)
    }

    /// Lists the path and the blob of every step of every gate, task and finding.
    fn all_step_files(&self) -> Result<Vec<(String, Oid)>> {
        let mut files = Vec::new();
        for root in LogKind::ALL.map(LogKind::root) {
            let folder = self.repo.entry(self.tree, root)?.map(|entry| entry.oid);
            for change in self.repo.changes(None, folder)? {
                files.extend(change.new.map(|file| (format!("{root}/{}", change.path), file.oid)));
            }
        }
        Ok(files)
    }
}

/// Lets git collect the journal's commits from before a purge, by deleting the reflog and the
/// journals fetched from remotes.
pub(super) fn release_old_commits(repo: &Repo) -> Result<()> {
    repo.clear_reflog(REF)?;
    repo.refs(&[REMOTES])?.into_iter().try_for_each(|(name, tip)| repo.delete_ref(&name, tip))
}
