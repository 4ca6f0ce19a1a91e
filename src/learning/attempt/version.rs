//! One version of the project's skills, adopted rules, memory and wiki.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::git::{Oid, Snapshot};
use crate::base::{Result, files, hash};
use crate::knowledge::case;
use crate::knowledge::memory::{self, Scope};
use crate::knowledge::skill::Shelf;
use crate::knowledge::wiki;
use crate::store::project::Project;

pub struct Version {
    files: BTreeMap<String, Vec<u8>>,
    /// The folders that the settings name for skills.
    skill_folders: Vec<String>,
}

impl Version {
    /// A commit's, or else the work tree's with its uncommitted edits.
    pub fn of(project: &Project, commit: Option<Oid>) -> Result<Self> {
        let snapshot = match commit {
            Some(_) => Snapshot::of_commit(&project.repo, commit)?,
            None => project.files()?,
        };
        let list =
            |folder: &str| project.or_warn(snapshot.list_through(folder)).unwrap_or_default();
        let (globs, mut paths) = (
            &project.config.skills,
            [memory::FOLDER, wiki::FOLDER, Shelf::Applied.folder()].map(list).concat(),
        );
        paths.retain(|path| path != memory::INDEX && Scope::is_open(path, project.tenant.as_ref()));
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

    pub fn paths_unlike(&self, other: &Self) -> Vec<String> {
        let paths: BTreeSet<_> = self.files.keys().chain(other.files.keys()).collect();
        paths
            .into_iter()
            .filter(|it| self.files.get(*it) != other.files.get(*it))
            .cloned()
            .collect()
    }

    /// Makes it the version that a temporary worktree has. Cases go too, since they hold answers.
    pub(super) fn replace_in(&self, there: &Project, overlay: &[(String, String)]) -> Result<()> {
        let cases = there.files()?.list(case::FOLDER)?;
        let cases = cases.into_iter().filter(|path| case::name_of(path).is_some());
        let old =
            Self::of(there, None)?.files.into_keys().filter(|it| !self.files.contains_key(it));
        for path in old.chain(cases) {
            files::remove(&there.repo.file(&path)?)?;
        }
        self.under(overlay).try_for_each(|(path, content)| put(&there.repo.file(path)?, content))
    }

    fn under<'a>(
        &'a self,
        overlay: &'a [(String, String)],
    ) -> impl Iterator<Item = (&'a String, &'a [u8])> {
        let own = self.files.iter().map(|(path, content)| (path, content.as_slice()));
        own.chain(overlay.iter().map(|(path, text)| (path, text.as_bytes())))
    }

    /// Copies all to `root`, and the skills again to `skills`, whichever folders they are from.
    /// Of two skills with one name, that of the earlier folder wins.
    pub fn copy_to(&self, root: &Path, skills: &Path, overlay: &[(String, String)]) -> Result<()> {
        self.under(overlay).try_for_each(|(path, content)| put(&root.join(path), content))?;
        for folder in self.skill_folders.iter().rev() {
            for (path, content) in self.under(overlay) {
                if let Ok(inside) = Path::new(path).strip_prefix(folder) {
                    put(&skills.join(inside), content)?;
                }
            }
        }
        Ok(())
    }
}

/// Writes a copy of a file. A script stays one that can be run.
pub fn put(path: &Path, content: &[u8]) -> Result<()> {
    files::replace_unsynced(path, content)?;
    if content.starts_with(b"#!") { files::make_executable(path) } else { Ok(()) }
}
