//! Packs the loose objects that commits to the journal leave, whoever made the commits.

use crate::base::git::Repo;
use crate::store::hook_log::record_fault;

/// A check for too many loose objects, which runs when this value is dropped. A journal writer
/// holds one, so that packing begins only once other writers no longer wait for the lock.
pub(super) struct RepackOnDrop<'r>(pub &'r Repo);

impl Drop for RepackOnDrop<'_> {
    fn drop(&mut self) {
        // The commit has been made, so a failure is only logged for `penta status`.
        if let Err(error) = self.0.repack_if_needed() {
            record_fault(self.0, None, &error.hint("run `git gc` to pack the loose objects"));
        }
    }
}
