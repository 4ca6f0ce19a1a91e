//! Reads one version of the project's skills, adopted rules, memory and wiki, and copies it into an
//! agent's worktree or an evaluator's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::git::{Oid, Snapshot};
use crate::base::{Result, files, hash};
use crate::hosts;
use crate::knowledge::case;
use crate::knowledge::memory::{self, Scope};
use crate::knowledge::skill::SuggestionState;
use crate::knowledge::wiki;
use crate::store::project::Project;

/// The files of the skills, adopted rules, memory and wiki, as one commit or the work tree has
/// them.
pub struct Version {
    files: BTreeMap<String, Vec<u8>>,
    /// The folders that the settings name for skills.
    skill_folders: Vec<String>,
}

impl Version {
    /// Reads the skills, adopted rules, memory and wiki from a commit. With no commit, it reads
    /// them from the work tree, with its uncommitted edits.
    pub fn of(project: &Project, commit: Option<Oid>) -> Result<Self> {
        let snapshot = match commit {
            Some(_) => Snapshot::of_commit(&project.repo, commit)?,
            None => project.files()?,
        };
        let list =
            |folder: &str| project.or_warn(snapshot.list_through(folder)).unwrap_or_default();
        let globs = &project.config.skills;
        let mut paths =
            [memory::FOLDER, wiki::FOLDER, SuggestionState::Applied.folder()].map(list).concat();
        paths.retain(|path| path != memory::INDEX && Scope::is_open(path, project.tenant.as_ref()));
        // Rules for everyone are in the instruction files, of which one may link to another.
        paths.extend(hosts::instruction_files().filter_map(|path| snapshot.resolve(path).ok()));
        for path in globs.folders().into_iter().flat_map(list) {
            // A skill's folder has its scripts too, and may be a symlink.
            let linked = format!("{path}/SKILL.md");
            match path.strip_suffix("/SKILL.md") {
                Some(folder) if globs.matches(&path) => paths.extend(list(folder)),
                _ if globs.matches(&path) => paths.push(path),
                _ if globs.matches(&linked) && snapshot.exists(&linked) == Ok(true) => {
                    paths.extend(list(&path))
                }
                _ => {}
            }
        }
        let read =
            |path: String| project.or_warn(snapshot.read(&path))?.map(|content| (path, content));
        let skill_folders = globs.folders().into_iter().map(str::to_owned).collect();
        Ok(Self { files: paths.into_iter().filter_map(read).collect(), skill_folders })
    }

    pub fn hash(&self) -> String {
        let file = |(path, content): (&String, &Vec<u8>)| {
            hash::of(&[path, &String::from_utf8_lossy(content)])
        };
        hash::of(&[&self.files.iter().map(file).collect::<String>()])
    }

    /// Lists the paths whose content differs between two versions of the skills, memory and wiki.
    pub fn paths_unlike(&self, other: &Self) -> Vec<String> {
        let paths: BTreeSet<_> = self.files.keys().chain(other.files.keys()).collect();
        paths
            .into_iter()
            .filter(|it| self.files.get(*it) != other.files.get(*it))
            .cloned()
            .collect()
    }

    /// Replaces the skills, adopted rules, memory and wiki in a temporary worktree with this
    /// version of them, and then writes the files in `overlay`. The evaluation cases are removed,
    /// since they hold answers.
    pub(super) fn replace_in(
        &self,
        worktree: &Project,
        overlay: &[(String, String)],
    ) -> Result<()> {
        let cases = worktree.files()?.list(case::FOLDER)?;
        let cases = cases.into_iter().filter(|path| case::name_of(path).is_some());
        let old =
            Self::of(worktree, None)?.files.into_keys().filter(|it| !self.files.contains_key(it));
        for path in old.chain(cases) {
            files::remove(&worktree.repo.file(&path)?)?;
        }
        self.with_overlay(overlay)
            .try_for_each(|(path, content)| put(&worktree.repo.file(path)?, content))
    }

    /// Lists the files of the skills, memory and wiki, followed by the files in `overlay`. Writing
    /// them in that order lets an `overlay` file replace one with the same path.
    fn with_overlay<'a>(
        &'a self,
        overlay: &'a [(String, String)],
    ) -> impl Iterator<Item = (&'a String, &'a [u8])> {
        let own = self.files.iter().map(|(path, content)| (path, content.as_slice()));
        own.chain(overlay.iter().map(|(path, text)| (path, text.as_bytes())))
    }

    /// Copies the skills, adopted rules, memory, wiki and `overlay` to `root`, and copies the
    /// skills again into the single folder `skills`. If two skills have the same name, the skill
    /// from the folder listed first in the settings wins.
    pub fn copy_to(&self, root: &Path, skills: &Path, overlay: &[(String, String)]) -> Result<()> {
        self.with_overlay(overlay)
            .try_for_each(|(path, content)| put(&root.join(path), content))?;
        for folder in self.skill_folders.iter().rev() {
            for (path, content) in self.with_overlay(overlay) {
                if let Ok(inside) = Path::new(path).strip_prefix(folder) {
                    put(&skills.join(inside), content)?;
                }
            }
        }
        Ok(())
    }
}

/// Writes a copy of a file, and makes the copy executable if it is a script.
pub fn put(path: &Path, content: &[u8]) -> Result<()> {
    files::replace_unsynced(path, content)?;
    if content.starts_with(b"#!") { files::make_executable(path) } else { Ok(()) }
}
