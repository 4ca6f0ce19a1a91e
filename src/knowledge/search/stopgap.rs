//! Gives a hook its notes when updating the search index would take too long.
//!
//! The hook reads the notes that matter most from their files, and leaves a mark. The process in the
//! background then finishes the index.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use super::entry::{self, Entry};
use crate::base::git::{Repo, Snapshot};
use crate::base::redact::Redactor;
use crate::base::{Error, Result, dry_run, files, text};
use crate::knowledge::memory::Note;
use crate::store::cache::texts::Text;
use crate::store::hook_log::{clear_fault, record_fault};

/// The most notes that a hook reads from their files while the search index is not ready. Notes
/// that are pinned or supersede another are always read, and do not count. Most projects have fewer
/// notes than this.
const MAX_OTHER_NOTES: usize = 300;
/// How long a hook waits for another process that is using the search index. That is enough for
/// many hooks that start at once, and leaves the hook time to read the notes from their files
/// instead.
const MAX_WAIT: Duration = Duration::from_secs(2);

/// A reader of notes for a hook that cannot use the search index. It reads every note that is
/// pinned or supersedes another, and a limited number of other notes.
pub(super) struct FirstNotes<'a> {
    files: &'a Snapshot<'a>,
    redactor: &'a Redactor<'a>,
    room: Cell<usize>,
}

impl<'a> FirstNotes<'a> {
    pub(super) fn new(files: &'a Snapshot<'a>, redactor: &'a Redactor<'a>) -> Self {
        Self { files, redactor, room: Cell::new(MAX_OTHER_NOTES) }
    }

    pub(super) fn read(&self, path: &str) -> Result<Vec<Text<Entry>>> {
        if self.room.get() == 0 {
            let bytes = self.files.read(path)?.unwrap_or_default();
            if !Note::may_pin_or_supersede(&text::decode(&bytes)) {
                return Ok(Vec::new());
            }
        }
        let mut notes = Note::read(self.files, path)?;
        notes.retain(|it| it.about.pinned || !it.about.supersedes.is_empty() || self.take_room());
        Ok(notes.into_iter().map(|note| entry::of_note(note, self.redactor)).collect())
    }

    fn take_room(&self) -> bool {
        self.room.replace(self.room.get().saturating_sub(1)) > 0
    }
}

/// Returns the path of the marker file which shows that this work tree's search index is
/// unfinished. A hook creates the file when it has to do without the index.
pub fn mark_of_unfinished_index(repo: &Repo) -> PathBuf {
    repo.work_tree_dir().join("context.unfinished")
}

/// Returns how long a hook should wait if another process is using the search index. That is zero
/// if the index is marked as unfinished, since building it is then known to take long.
pub(super) fn time_to_wait(repo: &Repo) -> Duration {
    if mark_of_unfinished_index(repo).exists() { Duration::ZERO } else { MAX_WAIT }
}

/// Records that a hook had to do without the search index, so that the background process finishes
/// the index and `penta status` reports it.
pub(super) fn mark_behind(repo: &Repo) -> Result<()> {
    record_fault(repo, None, &fault());
    files::replace_private(&mark_of_unfinished_index(repo), b"\n")
}

pub(super) fn mark_caught_up(repo: &Repo) {
    if !dry_run::is_on() && files::remove(&mark_of_unfinished_index(repo)) == Ok(true) {
        clear_fault(repo, &fault());
    }
}

fn fault() -> Error {
    Error::new("the search index is being built, so hooks leave out the wiki and may miss notes")
        .hint("it is finished in the background, or by `penta context main`")
}
