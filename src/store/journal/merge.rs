//! Merges another clone's journal into this one.
//!
//! A plain merge would bring a purged run back through the other side's history. So a purge starts
//! a new root commit, and a journal that lacks the purge contributes its files but none of its
//! commits.

use super::purge::release_old_commits;
use super::quotes::Quotes;
use super::writer::LockedWriter;
use super::{HEADER_PATH, Header, Journal, Tombstone, record};
use crate::base::git::{Change, Oid};
use crate::base::{Result, hash};

impl LockedWriter<'_> {
    /// Merges the journal `theirs` into this clone's journal, and returns the new tip.
    pub fn merge(mut self, theirs: &Journal<'_>) -> Result<Option<Oid>> {
        let ours = self.journal;
        let repo = ours.repo;
        let Some(their_tip) = theirs.tip else { return Ok(ours.tip) };
        let only_ours = ours.purges_not_in(theirs)?;
        let only_theirs = theirs.purges_not_in(&ours)?;
        let we_have_all_purges = only_theirs.is_empty();
        let they_have_all_purges = only_ours.is_empty();
        if we_have_all_purges
            && let Some(our_tip) = ours.tip
            && repo.is_ancestor(their_tip, our_tip)?
        {
            return Ok(ours.tip);
        }

        let purged = &ours.purged()? | &theirs.purged()?;
        self.remove_runs(purged.iter())?;
        for Change { path, old, new } in repo.changes(ours.tree, theirs.tree)? {
            let is_purged = record::run_of(&path).is_some_and(|id| purged.contains(&id))
                && !path.starts_with(record::TOMBSTONES);
            let takes_theirs = match (old, new) {
                _ if is_purged || path == HEADER_PATH => false,
                (_, None) => false,
                (None, Some(_)) => true,
                // Text is only ever taken out of a file, so the version that has lost more wins.
                (Some(our_file), Some(their_file)) => {
                    let our_loss = record::text_lost(&path, &repo.blob(our_file.oid)?);
                    let their_loss = record::text_lost(&path, &repo.blob(their_file.oid)?);
                    (their_loss, they_have_all_purges) >= (our_loss, we_have_all_purges)
                }
            };
            if takes_theirs {
                self.writer.files.insert(path, new);
            }
        }
        // Only the history of a side that has every purge may become a parent of the merge.
        let mut kept_histories =
            [we_have_all_purges.then_some(ours), they_have_all_purges.then_some(*theirs)];
        let new_purges = [only_ours, only_theirs].concat();
        if !new_purges.is_empty()
            && self.finish_purges(&Quotes::of(&new_purges, &[ours, *theirs])?, &kept_histories)?
        {
            kept_histories = [None, None];
        }

        let kept_tips = kept_histories.map(|side| side?.tip);
        let parents: Vec<_> = match kept_tips {
            [Some(our_tip), Some(_)] if repo.is_ancestor(our_tip, their_tip)? => vec![their_tip],
            tips => tips.into_iter().flatten().collect(),
        };
        let epoch =
            ours.header.epoch.max(theirs.header.epoch).saturating_add(parents.is_empty().into());
        let tip = self.publish(Header { epoch, ..ours.header }, &parents, "Unite journals")?;
        if kept_histories[0].is_none() {
            release_old_commits(repo)?;
        }
        Ok(Some(tip))
    }

    /// Removes the quotations of purged runs that the clone which made the purge missed, because it
    /// lacked the quoting step of a gate, task or finding, or the run's trace. Returns whether any
    /// such quotation is in a git history that merging the journals would have kept.
    fn finish_purges(
        &mut self,
        quotes: &Quotes,
        kept_histories: &[Option<Journal<'_>>],
    ) -> Result<bool> {
        let before = self.writer.files.clone();
        self.remove_quotes(quotes)?;
        let mut missed = Vec::new();
        for (path, new) in
            self.writer.files.iter().filter(|(path, new)| before.get(*path) != Some(new))
        {
            for side in kept_histories.iter().flatten() {
                if side.repo.entry(side.tree, path)?.is_some_and(|old| Some(old) != *new) {
                    missed.push(path.as_str());
                }
            }
        }
        if missed.is_empty() {
            return Ok(false);
        }
        // This tombstone names no run. It only makes every other clone drop its history once more.
        let tombstone = Tombstone { run: hash::of(&missed).parse()?, purge: true, steps: None };
        self.writer.add(tombstone.to_record()?)?;
        Ok(true)
    }
}
