//! Reads and writes what agents remember, in `.memory/`.
//!
//! A [`Scope`] is one memory: a file, and a folder of the same name with a note in each file. Each
//! passage of the file is a [`Note`] too, so what a person writes there is treated like any other
//! note. [`note_status`] decides which notes still hold, and [`agent_file`] reads an agent's stage.
//! The other files implement the `penta memory` commands.

mod add;
mod agent_file;
mod compact;
mod forget;
mod note;
mod note_status;
mod overview;
mod scope;

pub use add::{Addition, Draft, MAX_NOTE, add};
pub use agent_file::{AgentFile, Evidence, Override, Stage};
pub use compact::{compact, plan_compaction};
pub use forget::forget;
pub use note::{About, Note};
pub use note_status::{NoteStatus, NoteStatuses, missing_file};
pub use overview::{IndexState, NoteWithStatus, index, show, status};
pub use scope::{Scope, agent_named, whose};

use crate::base::Result;
use crate::base::files::Lock;
use crate::base::git::Snapshot;
use crate::store::project::Project;

pub const FOLDER: &str = ".memory";
pub const PROJECT_MEMORY: &str = ".memory/project-memory.md";
/// The path of the generated list of notes, which git ignores.
pub const INDEX: &str = ".memory/INDEX.md";
/// The tag of the notes that describe an agent, as opposed to notes that the agent has learned.
pub const PROFILE_TAG: &str = "profile";
/// The tag of the notes, written at a promotion, that say how an agent recovers from its errors.
pub const RECOVERY_TAG: &str = "recovery";
/// The path and the content of the `.gitignore` file in `.memory`.
pub const IGNORE_FILE: (&str, &str) =
    (".memory/.gitignore", include_str!("../../../templates/memory.gitignore"));

/// Reads every note that the project's tenant may see. A file that cannot be read gives a warning.
pub fn notes(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Note>> {
    let paths = files.list_through(FOLDER)?;
    let open = paths.iter().filter(|path| Scope::is_open(path, project.tenant.as_ref()));
    Ok(open.filter_map(|path| project.or_warn(Note::read(files, path))).flatten().collect())
}

/// Takes the lock on memory. A change reads the notes and then writes them, so only one process may
/// change them at a time. The lock works even if its folder is read-only, as it may be in an
/// agent's sandbox.
fn lock(project: &Project) -> Result<Lock> {
    Lock::take_even_if_read_only(&project.repo.work_tree_dir().join("memory.lock"))
}
