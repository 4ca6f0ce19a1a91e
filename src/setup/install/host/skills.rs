//! Copies penta's bundled skills into a folder that a host loads, and removes the copies again.

use std::path::{Path, PathBuf};

use super::part::Job;
use super::places::locate_or_warn;
use crate::base::Result;
use crate::base::git::Repo;
use crate::hosts::HookHost;
use crate::knowledge::skill::{BUNDLED, Bundled};
use crate::setup::install::checksum::Found;
use crate::setup::install::plan::Action;
use crate::setup::install::renewal;
use crate::setup::needed;
use crate::store::project::Project;

pub fn path(folder: &str, skill: &Bundled) -> String {
    format!("{folder}/{}/SKILL.md", skill.name)
}

pub fn all_paths(folder: &str) -> impl Iterator<Item = String> {
    BUNDLED.iter().map(move |skill| path(folder, skill))
}

/// Plans to write each bundled skill that the project needs, unless the host loads a skill of that
/// name or will once the `planned` files are written. Every unedited copy is renewed.
pub fn install(job: &mut Job, project: &Project, host: HookHost, planned: &[String]) -> Result<()> {
    let repo = &project.repo;
    let folders = host.install().skill_folders;
    let Some(first_folder) = folders.first() else { return Ok(()) };
    let needed = needed::skills(&project.files()?, &project.config);
    for skill in &BUNDLED {
        if let Some(copy) = copies(repo, host, skill).first() {
            renew(job, copy, skill)?;
            continue;
        }
        let is_needed = needed.iter().any(|it| it.name == skill.name);
        let is_planned = folders.iter().any(|folder| planned.contains(&path(folder, skill)));
        if is_needed
            && !is_planned
            && let Some(file) = locate_or_warn(repo, &path(first_folder, skill), &mut job.plan)
        {
            job.write(&file, skill.text)?;
        }
    }
    Ok(())
}

/// Plans to bring a copy of a bundled skill up to date, if `penta install` or `penta init` wrote it.
fn renew(job: &mut Job, copy: &Path, skill: &Bundled) -> Result<()> {
    if Found::at(copy)?.is_written_by_penta() {
        return job.write(copy, skill.text);
    }
    if let Some(text) = renewal::renewed(copy, skill.text)? {
        job.plan.step(copy, Action::Write { text, executable: false });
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
