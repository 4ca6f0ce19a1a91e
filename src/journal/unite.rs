//! Joining two journals, and purging runs from one.
//!
//! A union would bring a purged run back through the other side's history. So a purge starts a
//! new root, and a journal that lacks that purge gives up its commits and keeps only its files.

use std::collections::{BTreeMap, BTreeSet};

use super::writer::Locked;
use super::{Header, Journal, REF, record};
use crate::git::{Entry, Oid};
use crate::kit::Result;
use crate::trace::RunId;

/// Where each remote's journal is fetched to, as `<remote>/journal`.
pub const REMOTES: &str = "refs/penta/remotes/";

impl Locked<'_> {
    /// Makes the journal hold everything that `theirs` does. Returns its tip.
    pub fn unite(mut self, theirs: &Journal<'_>) -> Result<Option<Oid>> {
        let (ours, repo) = (self.journal, self.journal.repo);
        let Some(their_tip) = theirs.tip else { return Ok(ours.tip) };
        let (we_purged, they_purged) = (ours.purged()?, theirs.purged()?);
        let (we_are_clean, they_are_clean) =
            (we_purged.is_superset(&they_purged), they_purged.is_superset(&we_purged));
        if let Some(our_tip) = ours.tip.filter(|_| we_are_clean)
            && repo.is_ancestor(their_tip, our_tip)?
        {
            return Ok(ours.tip);
        }
        let purged = &we_purged | &they_purged;
        let mut files = removals(&ours, &purged)?;
        for change in repo.changes(ours.tree, theirs.tree)? {
            let is_purged = record::run_of(&change.path).is_some_and(|id| purged.contains(&id));
            if change.old.is_none() && (!is_purged || change.path.starts_with(record::TOMBSTONES)) {
                files.insert(change.path, change.new);
            }
        }
        self.writer.files.extend(files);

        let clean_tips = [ours.tip.filter(|_| we_are_clean), theirs.tip.filter(|_| they_are_clean)];
        let parents: Vec<_> = match clean_tips {
            [Some(our_tip), Some(_)] if repo.is_ancestor(our_tip, their_tip)? => vec![their_tip],
            tips => tips.into_iter().flatten().collect(),
        };
        let epoch =
            ours.header.epoch.max(theirs.header.epoch).saturating_add(parents.is_empty().into());
        let tip = self.publish(Header { epoch, ..ours.header }, &parents, "Unite journals")?;
        if !we_are_clean {
            let_go_of_history(&ours)?;
        }
        Ok(Some(tip))
    }

    /// Starts a new root that has the gathered records, and nothing else about `runs`.
    pub fn purge(mut self, runs: &BTreeSet<RunId>) -> Result<Oid> {
        let before = self.journal;
        self.writer.files.extend(removals(&before, runs)?);
        let header = Header { epoch: before.header.epoch.saturating_add(1), ..before.header };
        let tip = self.publish(header, &[], "Start anew after a purge")?;
        let_go_of_history(&before).map(|()| tip)
    }
}

impl Journal<'_> {
    /// The runs that have a tombstone, and whether it asks for a purge.
    pub fn forgotten(&self) -> Result<BTreeMap<RunId, bool>> {
        let names = self.repo.folder_at(self.tree, record::TOMBSTONES)?;
        let ids = names
            .keys()
            .filter_map(|name| record::run_of(&format!("{}/{name}", record::TOMBSTONES)));
        ids.map(|id| Ok((id.clone(), self.history(&id)?.tombstones.iter().any(|it| it.data.purge))))
            .collect()
    }

    pub fn purged(&self) -> Result<BTreeSet<RunId>> {
        Ok(self.forgotten()?.into_iter().filter_map(|(id, purge)| purge.then_some(id)).collect())
    }
}

/// The edits that take away every file about these runs, except their tombstones.
fn removals(
    journal: &Journal<'_>,
    runs: &BTreeSet<RunId>,
) -> Result<BTreeMap<String, Option<Entry>>> {
    let mut removals = BTreeMap::new();
    for id in runs {
        let paths = journal.raw_history(id)?.files.into_iter().map(|(path, ..)| path);
        removals.extend(
            paths.filter(|path| !path.starts_with(record::TOMBSTONES)).map(|path| (path, None)),
        );
    }
    Ok(removals)
}

/// Drops what else keeps the old commits alive: the reflog, and the copies fetched from remotes.
fn let_go_of_history(Journal { repo, .. }: &Journal<'_>) -> Result<()> {
    repo.clear_reflog(REF)?;
    repo.refs(&[REMOTES])?.into_iter().try_for_each(|(name, tip)| repo.delete_ref(&name, tip))
}
