//! Removes purged text from claims. A claim is the ref by which a worker takes a task, and its
//! commits hold copies of the task's steps.

use std::collections::BTreeMap;

use super::event_log::{LogKind, StepFile};
use super::step_text::StepText;
use super::{Journal, place, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::{Entry, Oid, Pack};

/// The prefix of the refs by which workers claim tasks. A task's id follows it.
pub const CLAIMS: &str = "refs/penta/claims/";

impl Journal<'_> {
    /// Makes a parentless commit to replace a task's claim, without the text that this journal has
    /// purged. Returns `None` if the claim holds no such text.
    pub fn purged_claim(&self, name: &str, tip: Oid) -> Result<Option<Oid>> {
        let repo = self.repo;
        let ours = self.step_files(LogKind::Tasks, name.trim_start_matches(CLAIMS))?;
        let tree = repo.tree_of(Some(tip))?;
        let purged = self.purged()?;

        let mut edits = BTreeMap::new();
        let mut unknown = Vec::new();
        let mut names_purged_run = false;
        for (file, entry) in repo.folder(tree)?.iter() {
            let bytes = repo.blob(entry.oid)?;
            let text = String::from_utf8_lossy(&bytes);
            names_purged_run |= purged.iter().any(|run| text.contains(run.short()));
            match ours.get(file) {
                Some(our_file) if our_file != entry => {
                    let our_loss = record::text_lost(file, &repo.blob(our_file.oid)?);
                    if our_loss >= record::text_lost(file, &bytes) {
                        edits.insert(file.clone(), Some(*our_file));
                    }
                }
                Some(_) => {}
                None => unknown.extend(StepFile::named(file, &text)),
            }
        }

        // A worker may have added steps to the claim that no journal has yet.
        let mut pack = Pack::new(repo)?;
        for StepFile { name, text } in unknown.into_iter().filter(|_| names_purged_run) {
            let step = StepText::of(&Document::parse(&place(&name), text)?)?;
            let bare = step.without_text();
            if bare != step {
                edits.insert(name, Some(Entry::file(pack.blob(bare.render()?.as_bytes())?)));
            }
        }
        if edits.is_empty() {
            return Ok(None);
        }
        let tree = pack.tree(tree, &edits)?;
        let commit = repo.commit_unsigned(&mut pack, tree, &[], "Start anew after a purge")?;
        pack.store()?;
        Ok(Some(commit))
    }
}
