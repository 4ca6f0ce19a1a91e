//! Reads what a set of journal files holds, to preview a push and to search for secrets.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::before_push::Files;
use super::event_log::{LogId, LogKind};
use super::step_text::StepText;
use super::{CHUNK, Journal, place, recheck, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::Oid;
use crate::base::trace::RunId;
use crate::store::config::Config;

/// A set of journal files, grouped into revisions of runs, verdicts on runs, and the steps of
/// gates, tasks and findings.
#[derive(Default)]
pub struct Contents {
    /// The run id and the blob of each file that holds a revision of a run.
    pub revisions: Vec<(RunId, Oid)>,
    pub marks: Vec<Oid>,
    /// The blobs of each gate's, task's and finding's steps.
    pub steps: BTreeMap<LogId, Vec<Oid>>,
}

/// The runs, gates, tasks and findings in which the current redaction rules find a secret.
#[derive(Default)]
pub struct WithSecrets {
    pub runs: BTreeSet<RunId>,
    pub logs: BTreeSet<LogId>,
}

impl Contents {
    pub fn of(files: Files) -> Self {
        let mut contents = Self::default();
        for (path, blob) in files {
            if let Some(log) = LogId::at(&path) {
                contents.steps.entry(log).or_default().push(blob);
            } else if path.starts_with(record::MARKS) {
                contents.marks.push(blob);
            } else if path.starts_with(record::RUNS) {
                contents.revisions.extend(record::run_of(&path).map(|id| (id, blob)));
            }
        }
        contents
    }
}

impl Journal<'_> {
    /// Reads and parses a journal file, given the id of its blob.
    pub fn file(&self, blob: Oid) -> Result<Document> {
        Document::parse(&place(&blob.short()), self.repo.blob(blob)?)
    }

    /// Lists the free text in the given steps of gates, tasks or findings, without any text that is
    /// withheld from the journal.
    pub fn texts_of_steps(&self, steps: &[Oid]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for &blob in steps {
            texts.extend(StepText::of(&self.file(blob)?)?.texts());
        }
        Ok(texts)
    }

    /// Lists the runs that a task's steps report on.
    pub fn runs_of_task(&self, id: &str) -> Result<BTreeSet<RunId>> {
        let steps = self.steps(LogKind::Tasks, id)?.flatten();
        Ok(steps.filter_map(|file| StepText::of(&file).ok()?.run()).collect())
    }

    /// Searches the whole journal for secrets. A file that cannot be read is skipped.
    pub fn find_secrets(&self, config: &Config) -> Result<WithSecrets> {
        let contents = Contents::of(self.files_not_in(&Journal::at(self.repo, None)?)?);
        let mut found = WithSecrets::default();
        for chunk in contents.revisions.chunks(CHUNK) {
            let files: Vec<_> =
                chunk.iter().filter_map(|(id, blob)| Some((id, self.file(*blob).ok()?))).collect();
            let has_secret = |file| recheck::run_has_secret(file, config).unwrap_or(false);
            let runs = files.par_iter().filter(|(_, file)| has_secret(file));
            found.runs.par_extend(runs.map(|(id, _)| (*id).clone()));
        }
        for (log, blobs) in contents.steps {
            let mut steps = blobs.iter().flat_map(|&blob| StepText::of(&self.file(blob)?));
            if steps.any(|step| recheck::redacted_step(&step, config) != step) {
                found.logs.insert(log);
            }
        }
        Ok(found)
    }
}
