//! Installs and uninstalls the files and settings that a host reads only from its folder in the
//! user's home, and not from a repository. All of a user's repositories share them, so a list there
//! names the repositories, and they are removed with the last repository.

use std::path::Path;

use super::part::{Job, PartEditor};
use super::reader::DiskReader;
use super::skills;
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::HookHost;
use crate::hosts::install::{UserFolder, UserInstall};
use crate::knowledge::skill::BUNDLED;
use crate::setup::install::plan::Action;
use crate::setup::install::settings;
use crate::setup::needed;
use crate::store::project::Project;

/// The file, in the user's folder of a host, that lists the repositories which use penta there.
const REPOSITORIES: &str = "penta-repositories.txt";

/// Plans to put penta's files and settings into the user's own folder of a host, and to list this
/// repository there as using them.
pub fn install(job: &mut Job, project: &Project, host: HookHost, user: &UserInstall) -> Result<()> {
    let folder = (user.folder)(&DiskReader)?;
    let mut repositories = read_repositories(&folder)?;
    for part in user.parts {
        PartEditor::new(host, part).put(job, &folder.file(part.path), repositories.is_empty())?;
    }
    if let Some(skills) = user.skills {
        let needed = needed::skills(&project.files()?, &project.config);
        for skill in &BUNDLED {
            let file = folder.file(&skills::path(skills, skill));
            if file.exists() || needed.iter().any(|it| it.name == skill.name) {
                job.write(&file, skill.text)?;
            }
        }
    }
    let root = project.repo.root().display().to_string();
    if !repositories.contains(&root) {
        repositories.push(root);
        write_repositories(job, &folder, &repositories);
    }
    Ok(())
}

/// Tells whether the user's folder of a host lists this repository.
pub fn lists_repository(user: &UserInstall, repo: &Repo) -> bool {
    let repositories = (user.folder)(&DiskReader).and_then(|folder| read_repositories(&folder));
    repositories.unwrap_or_default().iter().any(|root| Path::new(root) == repo.root())
}

/// Plans to take this repository off the list in the user's folder of a host, and to remove penta's
/// files and settings from that folder if no other repository uses them.
pub fn uninstall(job: &mut Job, repo: &Repo, host: HookHost, user: &UserInstall) -> Result<()> {
    let folder = (user.folder)(&DiskReader)?;
    let repositories = read_repositories(&folder)?;
    let is_other = |root: &Path| root != repo.root() && root.is_dir();
    let others: Vec<_> = repositories.iter().filter(|it| is_other(it.as_ref())).cloned().collect();
    if !others.is_empty() {
        if others != repositories {
            write_repositories(job, &folder, &others);
        }
        job.plan.keep(&folder.path, "other repositories use what penta put there");
        return Ok(());
    }
    for part in user.parts {
        let path = folder.file(part.path);
        remove_bytecode(job, &path);
        PartEditor::new(host, part).take(job, &path, &folder.base)?;
    }
    for path in user.skills.into_iter().flat_map(skills::all_paths) {
        job.remove(&folder.file(&path), &folder.base)?;
    }
    let list = folder.file(REPOSITORIES);
    if list.exists() {
        job.plan.step(&list, Action::Remove);
        job.tidy_above(&list, &folder.base);
    }
    Ok(())
}

fn read_repositories(folder: &UserFolder) -> Result<Vec<String>> {
    let list = settings::read(&folder.file(REPOSITORIES))?.unwrap_or_default();
    Ok(list.lines().map(str::to_owned).collect())
}

fn write_repositories(job: &mut Job, folder: &UserFolder, repositories: &[String]) {
    let text = repositories.iter().map(|root| format!("{root}\n")).collect();
    job.plan.step(&folder.file(REPOSITORIES), Action::Write { text, executable: false });
}

/// Plans to remove the bytecode that Python leaves beside a plugin that it has run.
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
