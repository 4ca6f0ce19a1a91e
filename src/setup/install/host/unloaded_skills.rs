//! Finds the project's skills that no installed host loads.

use std::path::PathBuf;

use super::Installer;
use super::reader::DiskReader;
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::hosts::install::{Install, SkillSetting};
use crate::knowledge::skill::{Skills, is_bundled, name_of};
use crate::store::project::Project;

/// Returns an error, with a hint, for each of the project's skills that no installed host loads.
pub fn unloaded_skills(project: &Project, installed: &[Installer]) -> Result<Vec<Error>> {
    let installs = || installed.iter().map(|installer| installer.host.install());
    let Some(first) = installs().min_by_key(|install| install.skill_folders.is_empty()) else {
        return Ok(Vec::new());
    };
    let repo = &project.repo;
    let files = project.files()?;
    let folders: Vec<_> = installs().flat_map(|install| loaded_folders(install, repo)).collect();
    let mut unloaded = Vec::new();
    // A bundled skill that a host lacks is reported as a gap in that host's install, and not here.
    for path in Skills::find(&files, &project.config)?.paths.iter().filter(|it| !is_bundled(it)) {
        let name = name_of(path);
        let file = repo.root().join(path).canonicalize().ok();
        let is_loaded = |folder: &PathBuf| {
            let linked = folder.join(name).join("SKILL.md").canonicalize().ok();
            let is_inside = file.as_ref().is_some_and(|file| file.starts_with(folder));
            (is_inside && path.ends_with("/SKILL.md")) || (linked.is_some() && linked == file)
        };
        if !folders.iter().any(is_loaded) {
            let error = Error::new("no installed host loads this skill").in_file(path);
            unloaded.push(error.hint(how_to_load(first, name)));
        }
    }
    Ok(unloaded)
}

/// Lists the folders from which a host loads skills, with symlinks followed.
fn loaded_folders(install: &Install, repo: &Repo) -> Vec<PathBuf> {
    let in_repo = install.skill_folders.iter().map(|folder| repo.root().join(folder));
    let in_setting = skill_setting(install).and_then(|setting| (setting.folders)(&DiskReader).ok());
    in_repo.chain(in_setting.unwrap_or_default()).filter_map(|it| it.canonicalize().ok()).collect()
}

fn how_to_load(install: &Install, skill: &str) -> String {
    match (install.skill_folders.first(), skill_setting(install)) {
        (Some(folder), _) => format!("move it to {folder}/{skill}/SKILL.md"),
        (None, Some(SkillSetting { key, .. })) => format!(
            "keep it as {skill}/SKILL.md, in a folder that `{key}` lists in the host's settings"
        ),
        (None, None) => "install a host that loads skills from the repository".to_owned(),
    }
}

fn skill_setting(install: &Install) -> Option<&SkillSetting> {
    install.user.as_ref()?.skill_setting.as_ref()
}
