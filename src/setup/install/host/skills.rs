//! Copies penta's bundled skills into a folder that a host loads, and removes the copies again.

use std::path::PathBuf;

use super::part::Job;
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::HookHost;
use crate::knowledge::skill::{BUNDLED, Bundled};
use crate::setup::install::checksum::Found;
use crate::store::project::Project;

/// Lists the bundled skills whose modules are on in the project.
pub fn wanted(project: &Project) -> impl Iterator<Item = &'static Bundled> {
    BUNDLED.iter().filter(|skill| project.config.is_on(skill.module))
}

pub fn path(folder: &str, skill: &Bundled) -> String {
    format!("{folder}/{}/SKILL.md", skill.name)
}

pub fn all_paths(folder: &str) -> impl Iterator<Item = String> {
    BUNDLED.iter().map(move |skill| path(folder, skill))
}

/// Plans to write or renew each bundled skill for a host, unless the host loads a skill of the
/// user's under that name.
pub fn install(job: &mut Job, project: &Project, host: HookHost) -> Result<()> {
    let repo = &project.repo;
    let Some(folder) = host.install().skill_folders.first() else { return Ok(()) };
    for skill in wanted(project) {
        match copies(repo, host, skill).first() {
            Some(copy) if !Found::at(copy)?.is_written_by_penta() => {}
            Some(copy) => job.write(copy, skill.text)?,
            None => job.write(&repo.file(&path(folder, skill))?, skill.text)?,
        }
    }
    Ok(())
}

/// Plans to remove a host's copies of the bundled skills. A copy stays if another installed host
/// loads it and has no other copy of that skill.
pub fn uninstall(job: &mut Job, repo: &Repo, host: HookHost, others: &[HookHost]) -> Result<()> {
    for skill in &BUNDLED {
        let mut gone = Vec::new();
        for copy in copies(repo, host, skill) {
            if !Found::at(&copy)?.is_written_by_penta() || gone.contains(&copy) {
                continue;
            }
            let is_last_of = |&other: &HookHost| {
                let theirs = copies(repo, other, skill);
                theirs.contains(&copy) && theirs.iter().all(|it| *it == copy || gone.contains(it))
            };
            if others.iter().any(is_last_of) {
                job.plan.keep(&copy, "another host loads it");
            } else {
                job.remove(&copy, repo.root())?;
                gone.push(copy);
            }
        }
    }
    Ok(())
}

/// Lists the files that a host loads under a skill's name, with symlinks followed.
fn copies(repo: &Repo, host: HookHost, skill: &Bundled) -> Vec<PathBuf> {
    let places =
        host.install().skill_folders.iter().filter_map(|it| repo.file(&path(it, skill)).ok());
    places.filter(|file| file.is_file()).collect()
}
