//! Opens the repositories that are watched together, and works on each in turn. A repository that
//! cannot be read does not stop the others.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::report::{RepoReport, Report};
use super::tick::{Tick, tick};
use super::visit::RepoOutcome;
use crate::base::{Error, Result};
use crate::store::project::Project;

/// The repositories that are watched together, each with its settings as they are now.
pub struct WatchedRepos {
    /// Each repository's path, with its project or the reason why it could not be opened.
    repositories: Vec<(PathBuf, Result<Project>)>,
}

impl WatchedRepos {
    /// Opens the repository in each folder, or in the current folder if none is given. A repository
    /// that is named twice is opened once.
    pub fn open(folders: &[PathBuf], open: impl Fn(&Path) -> Result<Project>) -> Self {
        let here = [PathBuf::from(".")];
        let mut watched = Self { repositories: Vec::new() };
        for folder in if folders.is_empty() { &here } else { folders } {
            let project = match folder.is_dir() {
                true => open(folder),
                false => Err(Error::new("there is no such folder").hint("name a git work tree")),
            };
            let path = match &project {
                Ok(new)
                    if watched.projects().any(|it| it.repo.local_dir() == new.repo.local_dir()) =>
                {
                    continue;
                }
                Ok(new) => new.repo.root().into(),
                Err(_) => std::path::absolute(folder).unwrap_or(folder.clone()),
            };
            watched.repositories.push((path, project));
        }
        watched
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.repositories.iter().map(|(path, _)| path.as_path())
    }

    /// Lists the projects of the watched repositories that could be opened.
    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.repositories.iter().filter_map(|(_, project)| project.as_ref().ok())
    }

    /// Returns the first watched repository that can be read. Its settings say when and where the
    /// daily report is written.
    pub fn first_readable(&self) -> Result<&Project> {
        self.projects().next().ok_or_else(|| {
            let error = self.visit(|_| Ok(())).into_iter().find_map(|it| it.located_error());
            error.unwrap_or_else(|| Error::new("there is no repository to watch"))
        })
    }

    /// Runs a check on each watched repository, and treats a repository that fails it as
    /// unreadable.
    pub(super) fn checked_by(mut self, mut check: impl FnMut(&Project) -> Result<()>) -> Self {
        for (_, project) in &mut self.repositories {
            if let Ok(Err(refusal)) = project.as_ref().map(&mut check) {
                *project = Err(refusal);
            }
        }
        self
    }

    /// Does some work in each watched repository, and collects the results, errors and warnings.
    pub fn visit<T>(&self, work: impl Fn(&Project) -> Result<T>) -> Vec<RepoOutcome<T>> {
        let visit = |(path, project): &(PathBuf, Result<Project>)| {
            let result = project.as_ref().map_err(Error::clone).and_then(&work);
            RepoOutcome {
                repository: path.clone(),
                error: result.as_ref().err().cloned(),
                result: result.ok(),
                warnings: project.iter().flat_map(Project::take_warnings).collect(),
            }
        };
        self.repositories.iter().map(visit).collect()
    }

    pub fn tick(&self, now: Timestamp, dry_run: bool) -> Vec<RepoOutcome<Tick>> {
        self.visit(|project| tick(project, now, dry_run))
    }

    /// Returns what the next daily report would say now, without saving it.
    pub fn report(&self, now: Timestamp) -> Report {
        let today = TimeZone::system().to_datetime(now).date();
        Report::new(today, 0, now, self.visit(|project| RepoReport::of(project, now)))
    }
}
