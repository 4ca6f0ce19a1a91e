//! Applies the current redaction and privacy settings to the journal before it is pushed.
//!
//! A push sends the history as well as the files. So when text is taken out of a file that the
//! remote lacks, the commits that the remote lacks are replaced by a single one.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::event_log::{LogId, local_copy};
use super::step_text::StepText;
use super::traces::{TraceName, Traces};
use super::writer::LockedWriter;
use super::{CHUNK, HEADER_PATH, Journal, RunRecord, Writer, place, recheck, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::Oid;
use crate::base::trace::RunId;
use crate::store::config::Config;
use crate::store::project::Project;

/// A set of journal files, as a map from each path to its blob.
pub type Files = BTreeMap<String, Oid>;

impl<'r> Journal<'r> {
    /// Applies the current redaction and privacy settings to every file that the remote's journal
    /// lacks, and leaves no older version of those files in the history. Returns the journal to
    /// push, and how many files changed.
    pub fn ready_to_push(project: &'r Project, theirs: &Journal<'_>) -> Result<(Self, usize)> {
        let repo = &project.repo;
        let mut locked = Writer::new(repo)?.lock()?;
        let ours = locked.journal;
        let Some(tip) = ours.tip else { return Ok((ours, 0)) };
        let mut outgoing = ours.files_not_in(theirs)?;
        let has_replaced_files = ours.has_replaced_files(tip, theirs, &outgoing)?;

        // Of a run that was forgotten before it was shared, only the tombstone is sent.
        let forgotten = ours.forgotten()?;
        let is_forgotten = |path: &String, _: &mut Oid| {
            !path.starts_with(record::TOMBSTONES)
                && record::run_of(path).is_some_and(|id| forgotten.contains_key(&id))
        };
        let unwanted = outgoing.extract_if(.., is_forgotten);
        locked.writer.files.extend(unwanted.map(|(path, _)| (path, None)));

        let changed = locked.clean(project, &outgoing)?;
        if locked.writer.files.is_empty() && !has_replaced_files {
            return Ok((ours, 0));
        }
        // After a purge, the remote's tip is no ancestor, and its history must not come back.
        let parent = match theirs.tip {
            Some(their_tip) if repo.is_ancestor(their_tip, tip)? => vec![their_tip],
            _ => Vec::new(),
        };
        let tip = locked.publish(ours.header, &parent, "Record what was not yet shared")?;
        Ok((Self::at(repo, Some(tip))?, changed))
    }

    /// Applies the current redaction and privacy settings to the files that `choose` picks, for a
    /// caller that shares them without pushing the journal. Returns how many files changed.
    pub fn clean_files(
        project: &Project,
        choose: impl FnOnce(&Journal<'_>) -> Result<Files>,
    ) -> Result<usize> {
        let mut locked = Writer::new(&project.repo)?.lock()?;
        let files = choose(&locked.journal)?;
        let changed = locked.clean(project, &files)?;
        locked.commit("Apply today's redaction and privacy settings")?;
        Ok(changed)
    }

    /// Lists this journal's files that the `other` journal lacks, or has in another version.
    pub fn files_not_in(&self, other: &Journal<'_>) -> Result<Files> {
        let changes = self.repo.changes(other.tree, self.tree)?.into_iter();
        let files = changes.filter_map(|change| Some((change.path, change.new?.oid)));
        Ok(files.filter(|(path, _)| path != HEADER_PATH).collect())
    }

    /// Lists every journal file about the given runs.
    pub fn files_of<'a>(&self, runs: impl Iterator<Item = &'a RunId>) -> Result<Files> {
        let mut files = Files::new();
        for id in runs {
            files.extend(
                self.raw_history(id)?.files.into_iter().map(|(path, blob, _)| (path, blob)),
            );
        }
        Ok(files)
    }

    /// Tells whether a commit that the remote lacks holds a file that has since been replaced or
    /// removed.
    fn has_replaced_files(&self, tip: Oid, theirs: &Journal<'_>, outgoing: &Files) -> Result<bool> {
        let current: HashSet<_> = outgoing.values().collect();
        for (blob, path) in self.repo.objects_since(theirs.tip, tip)? {
            if path.ends_with(".md")
                && path != HEADER_PATH
                && !current.contains(&blob)
                && self.repo.entry(self.tree, &path)?.is_none_or(|entry| entry.oid != blob)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl LockedWriter<'_> {
    /// Adds to the next journal commit a new version of each of `files` that the current redaction
    /// and privacy settings change. Returns how many such files there are.
    fn clean(&mut self, project: &Project, files: &Files) -> Result<usize> {
        let Project { repo, config, .. } = project;
        let traces = Traces::of(repo);
        let mut changed = 0;

        let runs: Vec<_> =
            files.iter().filter(|(path, _)| path.starts_with(record::RUNS)).collect();
        for chunk in runs.chunks(CHUNK) {
            // Git's objects are read on one thread, and redacted on all.
            let read = chunk.iter().map(|&(path, blob)| Ok((path, repo.blob(*blob)?)));
            let results: Vec<_> = read
                .collect::<Result<Vec<_>>>()?
                .into_par_iter()
                .map(|(path, bytes)| (path, clean_run(path, bytes, &traces, config)))
                .collect();
            for (path, result) in results {
                if let Some((text, old_trace)) =
                    result.map_err(|error| error.hint(purge_hint(path)))?
                {
                    self.writer.replace(path, &text)?;
                    self.replaced_traces.extend(old_trace);
                    changed += 1;
                }
            }
        }

        for (path, blob) in files.iter().filter(|(path, _)| LogId::at(path).is_some()) {
            let shared = Document::parse(&place(path), repo.blob(*blob)?)?;
            let old = StepText::of(&shared)?;
            let new = match config.library.journal_text {
                true => recheck::redacted_step(&old, config),
                false => old.without_text(),
            };
            if new == old {
                continue;
            }
            if new.is_withheld() {
                let whole = local_copy::read(repo, path, &shared)?.unwrap_or(shared);
                local_copy::save(repo, path, &StepText::of(&whole)?)?;
            }
            self.writer.replace(path, &new.render()?)?;
            changed += 1;
        }
        Ok(changed)
    }
}

/// Redacts a run's record again. Returns its new text and the name of any trace that was replaced,
/// or `None` if nothing changes.
fn clean_run(
    path: &str,
    bytes: Vec<u8>,
    traces: &Traces,
    config: &Config,
) -> Result<Option<(String, Option<TraceName>)>> {
    let file = Document::parse(&place(path), bytes)?;
    let record: RunRecord = file.data()?;
    // Without its trace, a record is still checked by itself.
    let trace = traces.load(&record).ok().flatten();
    let Some(new) = recheck::run(&file, trace, config)? else { return Ok(None) };
    new.trace.iter().try_for_each(|run| traces.save_run(&record.id, run))?;
    Ok(Some((new.record, new.trace.and(TraceName::of(&record)))))
}

fn purge_hint(path: &str) -> String {
    let id = record::run_of(path).map(|id| id.to_string()).unwrap_or_default();
    format!(
        "nothing was pushed; if this record is damaged, `penta library forget {id}` leaves it out"
    )
}
