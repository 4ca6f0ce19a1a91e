//! Joining two journals.
//!
//! A union would bring a purged run back through the other side's history. So a purge starts a
//! new root, and a journal that lacks that purge gives up its commits and keeps only its files.

use super::purge::let_go_of_history;
use super::quotes::Quotes;
use super::writer::Locked;
use super::{HEADER_PATH, Header, Journal, Tombstone, record};
use crate::base::git::{Change, Oid};
use crate::base::{Result, hash};

impl Locked<'_> {
    /// Makes the journal hold everything that `theirs` does. Returns its tip.
    pub fn unite(mut self, theirs: &Journal<'_>) -> Result<Option<Oid>> {
        let (ours, repo) = (self.journal, self.journal.repo);
        let Some(their_tip) = theirs.tip else { return Ok(ours.tip) };
        let (only_ours, only_theirs) = (ours.purges_not_in(theirs)?, theirs.purges_not_in(&ours)?);
        let (we_are_clean, they_are_clean) = (only_theirs.is_empty(), only_ours.is_empty());
        if let Some(our_tip) = ours.tip.filter(|_| we_are_clean)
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
                    (their_loss, they_are_clean) >= (our_loss, we_are_clean)
                }
            };
            if takes_theirs {
                self.writer.files.insert(path, new);
            }
        }
        let mut clean_sides = [(ours, we_are_clean), (*theirs, they_are_clean)]
            .map(|(journal, is_clean)| Some(journal).filter(|_| is_clean));
        let new_purges = [only_ours, only_theirs].concat();
        if !new_purges.is_empty()
            && self.finish_purges(&Quotes::of(&new_purges, &[ours, *theirs])?, &clean_sides)?
        {
            clean_sides = [None, None];
        }

        let clean_tips = clean_sides.map(|side| side?.tip);
        let parents: Vec<_> = match clean_tips {
            [Some(our_tip), Some(_)] if repo.is_ancestor(our_tip, their_tip)? => vec![their_tip],
            tips => tips.into_iter().flatten().collect(),
        };
        let epoch =
            ours.header.epoch.max(theirs.header.epoch).saturating_add(parents.is_empty().into());
        let tip = self.publish(Header { epoch, ..ours.header }, &parents, "Unite journals")?;
        if clean_sides[0].is_none() {
            let_go_of_history(repo)?;
        }
        Ok(Some(tip))
    }

    /// Removes the quotations that the purging clone could not, because it lacked a step or the
    /// run's trace. Returns whether one of them is in the history of a side that had the purge.
    fn finish_purges(
        &mut self,
        quotes: &Quotes,
        clean_sides: &[Option<Journal<'_>>],
    ) -> Result<bool> {
        let before = self.writer.files.clone();
        self.remove_quotes(quotes)?;
        let mut missed = Vec::new();
        for (path, new) in
            self.writer.files.iter().filter(|(path, new)| before.get(*path) != Some(new))
        {
            for side in clean_sides.iter().flatten() {
                if side.repo.entry(side.tree, path)?.is_some_and(|old| Some(old) != *new) {
                    missed.push(path.as_str());
                }
            }
        }
        if missed.is_empty() {
            return Ok(false);
        }
        // It names no run, and only makes every other clone give up its history once more.
        let tombstone = Tombstone { run: hash::of(&missed).parse()?, purge: true, steps: None };
        self.writer.add(tombstone.to_record()?).map(|()| true)
    }
}
