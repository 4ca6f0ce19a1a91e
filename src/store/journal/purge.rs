//! Taking a run out of the journal for good, along with what gates, tasks and findings quote of it.

use std::collections::{BTreeMap, BTreeSet};

use super::event_log::{Member, Series, local_copy};
use super::quotes::Quotes;
use super::step_text::StepText;
use super::traces::{Name, Traces};
use super::writer::Locked;
use super::{Header, Journal, REF, REMOTES, RunRecord, Tombstone, place, recheck, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::{Oid, Repo};
use crate::base::trace::RunId;

/// A step in the journal, with the whole step if this machine keeps its text apart.
struct StoredStep {
    path: String,
    shared: Document,
    local: Option<Document>,
}

impl Locked<'_> {
    /// Starts a new root that has the tombstones, and nothing else of what they name. Returns the
    /// gates, tasks and findings that lost text.
    pub fn purge(mut self, tombstones: &[Tombstone], quotes: &Quotes) -> Result<BTreeSet<Member>> {
        let before = self.journal;
        for tombstone in tombstones {
            self.writer.add(tombstone.to_record()?)?;
        }
        self.remove_runs(tombstones.iter().map(|tombstone| &tombstone.run))?;
        let changed = self.remove_quotes(quotes)?;
        let header = Header { epoch: before.header.epoch.saturating_add(1), ..before.header };
        self.publish(header, &[], "Start anew after a purge")?;
        let_go_of_history(before.repo).map(|()| changed)
    }

    /// Takes away every file about these runs, except their tombstones.
    pub(super) fn remove_runs<'a>(&mut self, runs: impl Iterator<Item = &'a RunId>) -> Result<()> {
        let paths = self.journal.files_of(runs)?.into_keys();
        let paths = paths.filter(|path| !path.starts_with(record::TOMBSTONES));
        self.writer.files.extend(paths.map(|path| (path, None)));
        Ok(())
    }

    /// Takes all text out of a gate, task or finding that names a purged run, and only the
    /// quotations out of any other. Returns those that lost text.
    pub(super) fn remove_quotes(&mut self, quotes: &Quotes) -> Result<BTreeSet<Member>> {
        let (repo, mut changed) = (self.journal.repo, BTreeSet::new());
        let mut members = Vec::new();
        for (member, files) in self.steps_by_member()? {
            let steps = read_steps(repo, files)?;
            let loses_all_text = quotes.members.contains(&member)
                || steps.iter().any(|step| quotes.names_a_run(step.whole().text()));
            members.push((member, steps, loses_all_text));
        }
        let purged_tasks: Vec<_> = members
            .iter()
            .filter(|(member, _, loses_all_text)| *loses_all_text && member.series == Series::Tasks)
            .map(|(member, ..)| member.id.as_str())
            .collect();

        for (member, steps, loses_all_text) in &members {
            let without = |step: &StepText| match member.series {
                _ if *loses_all_text => step.without_text(),
                Series::Tasks => step.with_each_prose(|text| quotes.remove_sentences(text)),
                _ => step.with_each_prose(|text| quotes.remove_all(text)),
            };
            for step in steps {
                if self.rewrite_step(step, without)? {
                    changed.insert(member.clone());
                }
            }
            // A retry is told why the last attempt failed, and a later task what an earlier one found.
            let follows = |id: &&str| {
                member.id == *id || steps.iter().any(|step| step.shared.text().contains(id))
            };
            if member.series == Series::Tasks && purged_tasks.iter().any(follows) {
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
        let (repo, traces) = (self.journal.repo, Traces::of(self.journal.repo));
        let mut files: BTreeMap<_, _> = self
            .journal
            .files_of([id].into_iter())?
            .into_iter()
            .map(|it| (it.0, Some(it.1)))
            .collect();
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
            if let Some((trace, old_name)) = new.trace.zip(Name::of(&old)) {
                traces.save_run(id, &trace)?;
                traces.remove(&old_name)?;
            }
        }
        Ok(())
    }

    /// Rewrites a step and its local copy. Returns whether either has changed.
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
        let new_local = local.as_ref().map(rewritten).transpose()?.flatten();
        if let Some(new) = &new_shared {
            self.writer.replace(path, &new.render()?)?;
        }
        if let Some(new) = &new_local {
            local_copy::remove(repo, path, shared)?;
            local_copy::save(repo, path, new)?;
        }
        Ok(new_shared.is_some() || new_local.is_some())
    }

    /// Lists the step files that the journal will have, once the gathered files are laid over it.
    fn steps_by_member(&self) -> Result<BTreeMap<Member, BTreeMap<String, Oid>>> {
        let gathered = self.writer.files.iter();
        let gathered =
            gathered.filter_map(|(path, entry)| Some((path.clone(), entry.as_ref()?.oid)));
        let mut members: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (path, blob) in self.journal.all_step_files()?.into_iter().chain(gathered) {
            if let Some(member) = Member::at(&path) {
                members.entry(member).or_default().insert(path, blob);
            }
        }
        Ok(members)
    }
}

impl StoredStep {
    fn whole(&self) -> &Document {
        self.local.as_ref().unwrap_or(&self.shared)
    }
}

/// Reads steps. A damaged one is passed over, since it must not keep a run from being purged.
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
    /// The runs that have a tombstone, and whether it asks for a purge.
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

    /// Lists the purges that this journal has and `other` lacks.
    pub fn purges_not_in(&self, other: &Self) -> Result<Vec<Tombstone>> {
        let (known, mut tombstones) = (other.purged()?, self.tombstones()?);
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
        for root in Series::ALL.map(Series::root) {
            let folder = self.repo.entry(self.tree, root)?.map(|entry| entry.oid);
            for change in self.repo.changes(None, folder)? {
                files.extend(change.new.map(|file| (format!("{root}/{}", change.path), file.oid)));
            }
        }
        Ok(files)
    }
}

/// Drops what else keeps the old commits alive: the reflog, and the copies fetched from remotes.
pub(super) fn let_go_of_history(repo: &Repo) -> Result<()> {
    repo.clear_reflog(REF)?;
    repo.refs(&[REMOTES])?.into_iter().try_for_each(|(name, tip)| repo.delete_ref(&name, tip))
}
