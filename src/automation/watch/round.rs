//! Going round several repositories, of which any may be unreadable.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::report::{Part, Report};
use super::tick::{Tick, tick};
use crate::base::{Error, Result};
use crate::store::project::Project;

/// The repositories that are watched together, each with its settings as they are now.
pub struct Round(Vec<(PathBuf, Result<Project>)>);

/// What came of one repository: a result or an error.
#[derive(Debug, Serialize)]
pub struct Visit<T> {
    pub repository: PathBuf,
    #[serde(flatten)]
    pub result: Option<T>,
    pub error: Option<Error>,
    pub warnings: Vec<Error>,
}

impl Round {
    /// No folder means the current one. A repository that is named twice is visited once.
    pub fn open(folders: &[PathBuf], open: impl Fn(&Path) -> Result<Project>) -> Self {
        let (here, mut round) = ([PathBuf::from(".")], Self(Vec::new()));
        for folder in if folders.is_empty() { &here } else { folders } {
            let project = match folder.is_dir() {
                true => open(folder),
                false => Err(Error::new("there is no such folder").hint("name a git work tree")),
            };
            let path = match &project {
                Ok(new)
                    if round.projects().any(|it| it.repo.local_dir() == new.repo.local_dir()) =>
                {
                    continue;
                }
                Ok(new) => new.repo.root().into(),
                Err(_) => std::path::absolute(folder).unwrap_or(folder.clone()),
            };
            round.0.push((path, project));
        }
        round
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, _)| path.as_path())
    }

    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.0.iter().filter_map(|(_, project)| project.as_ref().ok())
    }

    /// The first that can be read, whose settings say when and where to report.
    pub fn leader(&self) -> Result<&Project> {
        self.projects().next().ok_or_else(|| {
            let error = self.visit(|_| Ok(())).into_iter().find_map(|it| it.located_error());
            error.unwrap_or_else(|| Error::new("there is no repository to watch"))
        })
    }

    /// Treats a repository as unreadable if `admit` refuses it.
    pub(super) fn admitting(mut self, mut admit: impl FnMut(&Project) -> Result<()>) -> Self {
        for (_, project) in &mut self.0 {
            if let Ok(Err(refusal)) = project.as_ref().map(&mut admit) {
                *project = Err(refusal);
            }
        }
        self
    }

    pub fn visit<T>(&self, work: impl Fn(&Project) -> Result<T>) -> Vec<Visit<T>> {
        let visit = |(path, project): &(PathBuf, Result<Project>)| {
            let result = project.as_ref().map_err(Error::clone).and_then(&work);
            Visit {
                repository: path.clone(),
                error: result.as_ref().err().cloned(),
                result: result.ok(),
                warnings: project.iter().flat_map(Project::take_warnings).collect(),
            }
        };
        self.0.iter().map(visit).collect()
    }

    pub fn tick(&self, now: Timestamp, dry_run: bool) -> Vec<Visit<Tick>> {
        self.visit(|project| tick(project, now, dry_run))
    }

    /// The next daily report as far as it has got. Nothing is written.
    pub fn report(&self, now: Timestamp) -> Report {
        let today = TimeZone::system().to_datetime(now).date();
        Report::new(today, 0, now, self.visit(|project| Part::of(project, now)))
    }
}

impl<T> Visit<T> {
    /// The error, saying which repository it is about.
    pub fn located_error(&self) -> Option<Error> {
        self.error.as_ref().map(|error| self.locate(error))
    }

    pub fn locate(&self, error: &Error) -> Error {
        let placed = Error { message: error.to_string(), ..error.clone() };
        placed.in_file(self.repository.display())
    }
}
