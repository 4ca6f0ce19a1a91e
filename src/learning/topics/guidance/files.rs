//! Finds and reads the files in which a project instructs its agents.

use std::collections::BTreeSet;

use crate::base::git::Snapshot;
use crate::base::{Result, text};
use crate::hosts::agent_files::FileKind;
use crate::hosts::loaded;
use crate::knowledge::skill::{self, Skills};
use crate::store::project::Project;

/// The most bytes that are read of one instruction file or skill. Hosts load far less, so a longer
/// file is imported data and holds no instructions.
const MAX_FILE: usize = 512 << 10;

/// Reads the project's instruction files and then its skills, each as its path and its text. The
/// files nearest to the root come first, since more agents read them. A file that cannot be read
/// becomes a warning. `all` has the paths of all the project's files.
pub fn read(
    project: &Project,
    files: &Snapshot<'_>,
    all: &BTreeSet<String>,
) -> Result<Vec<(String, String)>> {
    let mut instructions = Vec::new();
    let mut skills = BTreeSet::from_iter(Skills::find(files, &project.config)?.paths);
    for (path, kind) in loaded::find(files, all) {
        match kind {
            FileKind::Instructions => instructions.push(path),
            FileKind::Skill if path.ends_with("/SKILL.md") => drop(skills.insert(path)),
            FileKind::Skill | FileKind::Definition => {}
        }
    }
    instructions.sort_by_key(|path| path.matches('/').count());
    skills.retain(|path| !skill::is_bundled(path));

    let mut seen = BTreeSet::new();
    let read = |path: String| {
        // A link that leads out of the repository is no file of the project's.
        let path = files.resolve(&path).ok().filter(|real| seen.insert(real.clone()))?;
        let bytes = project.or_warn(files.read(&path))??;
        Some((path, text::head(&text::decode(&bytes), MAX_FILE).to_owned()))
    };
    Ok(instructions.into_iter().chain(skills).filter_map(read).collect())
}
