//! Copies of the bundled skills, for a host that does not load them from where they are.

use std::path::PathBuf;

use super::Agent;
use super::part::Job;
use crate::base::Result;
use crate::base::git::Repo;
use crate::knowledge::skill::{BUNDLED, Bundled};
use crate::setup::install::seal::Found;
use crate::store::project::Project;

pub fn wanted(project: &Project) -> impl Iterator<Item = &'static Bundled> {
    BUNDLED.iter().filter(|skill| project.config.is_on(skill.module))
}

pub fn path(folder: &str, skill: &Bundled) -> String {
    format!("{folder}/{}/SKILL.md", skill.name)
}

pub fn all_paths(folder: &str) -> impl Iterator<Item = String> {
    BUNDLED.iter().map(move |skill| path(folder, skill))
}

pub fn install(job: &mut Job, project: &Project, agent: &Agent) -> Result<()> {
    let (repo, Some(folder)) = (&project.repo, agent.skill_folders.first()) else { return Ok(()) };
    for skill in wanted(project) {
        match copies(repo, agent, skill).first() {
            Some(copy) if !Found::at(copy)?.is_sealed() => {}
            Some(copy) => job.write(copy, skill.text)?,
            None => job.write(&repo.file(&path(folder, skill))?, skill.text)?,
        }
    }
    Ok(())
}

pub fn uninstall(job: &mut Job, repo: &Repo, agent: &Agent, others: &[&Agent]) -> Result<()> {
    for skill in &BUNDLED {
        let mut gone = Vec::new();
        for copy in copies(repo, agent, skill) {
            if !Found::at(&copy)?.is_sealed() || gone.contains(&copy) {
                continue;
            }
            let is_last_of = |other: &&Agent| {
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

/// The files that a host loads under a skill's name, with links followed.
fn copies(repo: &Repo, agent: &Agent, skill: &Bundled) -> Vec<PathBuf> {
    let places = agent.skill_folders.iter().filter_map(|it| repo.file(&path(it, skill)).ok());
    places.filter(|file| file.is_file()).collect()
}
