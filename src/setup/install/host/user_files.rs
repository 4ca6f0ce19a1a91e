//! The parts that a host takes only from the user's folder. All repositories share them, so a list
//! there names those that use them, and they go with the last.

use std::path::{Path, PathBuf};

use super::part::{Job, Part};
use super::skills;
use crate::base::git::Repo;
use crate::base::{Error, Result, files};
use crate::setup::install::plan::Action;
use crate::setup::install::settings;
use crate::store::project::Project;

const USERS: &str = "penta-repositories.txt";

pub struct UserSide {
    pub folder: fn() -> Result<Folder>,
    pub parts: fn() -> Vec<Part>,
    /// Where the bundled skills go, for a host that loads none from a repository.
    pub skills: Option<&'static str>,
    /// The folders of skills that the user's settings name.
    pub named_skill_folders: fn() -> Result<Vec<PathBuf>>,
}

/// A host's folder among the user's files.
pub struct Folder {
    pub path: PathBuf,
    /// The folder above it that is never removed.
    base: PathBuf,
}

impl Folder {
    /// Where `variable` says, or else at `usual` in the home folder.
    pub fn find(variable: &str, usual: &str) -> Result<Self> {
        let moved = files::moved_by(variable).and_then(|it| std::path::absolute(it).ok());
        if let Some(path) = moved {
            return Ok(Self { base: path.parent().unwrap_or(&path).to_owned(), path });
        }
        let home = std::env::home_dir().ok_or_else(|| {
            Error::new("could not find your home folder").hint(format!("set HOME or {variable}"))
        })?;
        Ok(Self { path: home.join(usual), base: home })
    }

    /// Settings are often links into a folder of dotfiles, and have to stay so.
    pub fn file(&self, name: &str) -> PathBuf {
        let path = self.path.join(name);
        path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or(path)
    }

    fn users(&self) -> Result<Vec<String>> {
        let list = settings::read(&self.file(USERS))?.unwrap_or_default();
        Ok(list.lines().map(str::to_owned).collect())
    }

    fn list_users(&self, job: &mut Job, users: &[String]) {
        let text = users.iter().map(|root| format!("{root}\n")).collect();
        job.plan.step(&self.file(USERS), Action::Write { text, executable: false });
    }
}

impl UserSide {
    pub fn install(&self, job: &mut Job, project: &Project) -> Result<()> {
        let (folder, root) = ((self.folder)()?, project.repo.root().display().to_string());
        let mut users = folder.users()?;
        for part in (self.parts)() {
            part.put(job, &folder.file(part.path), users.is_empty())?;
        }
        if let Some(skills) = self.skills {
            for skill in skills::wanted(project) {
                job.write(&folder.file(&skills::path(skills, skill)), skill.text)?;
            }
        }
        if !users.contains(&root) {
            users.push(root);
            folder.list_users(job, &users);
        }
        Ok(())
    }

    pub fn serves(&self, repo: &Repo) -> bool {
        let users = (self.folder)().and_then(|folder| folder.users()).unwrap_or_default();
        users.iter().any(|root| Path::new(root) == repo.root())
    }

    pub fn uninstall(&self, job: &mut Job, repo: &Repo) -> Result<()> {
        let folder = (self.folder)()?;
        let (users, list) = (folder.users()?, folder.file(USERS));
        let is_other = |root: &Path| root != repo.root() && root.is_dir();
        let others: Vec<_> = users.iter().filter(|it| is_other(it.as_ref())).cloned().collect();
        if !others.is_empty() {
            if others != users {
                folder.list_users(job, &others);
            }
            job.plan.keep(&folder.path, "other repositories use what penta put there");
            return Ok(());
        }
        for part in (self.parts)() {
            let path = folder.file(part.path);
            remove_bytecode(job, &path);
            part.take(job, &path, &folder.base)?;
        }
        for path in self.skills.into_iter().flat_map(skills::all_paths) {
            job.remove(&folder.file(&path), &folder.base)?;
        }
        if list.exists() {
            job.plan.step(&list, Action::Remove);
            job.tidy_above(&list, &folder.base);
        }
        Ok(())
    }
}

/// What Python leaves beside a plugin that it has run.
fn remove_bytecode(job: &mut Job, source: &Path) {
    if source.ends_with("__init__.py") {
        let cache = source.with_file_name("__pycache__");
        for entry in cache.read_dir().into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with("__init__.") {
                job.plan.step(&entry.path(), Action::Remove);
            }
        }
        job.plan.step(&cache, Action::Tidy);
    }
}
