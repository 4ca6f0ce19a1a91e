//! The folder that holds the daily reports.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Report, Saved};
use crate::document::Document;
use crate::kit::{Context, Result, files};
use crate::project::Project;
use crate::watch::local;

pub struct Shelf(PathBuf);

impl Shelf {
    /// Only the command line can name a folder outside the repository.
    pub fn new(project: &Project, chosen: Option<&Path>) -> Result<Self> {
        Ok(Self(match (chosen, &project.config.watch.reports) {
            (Some(folder), _) => folder.into(),
            (None, Some(folder)) => project.repo.file(folder.trim_end_matches('/'))?,
            (None, None) => local::folder(&project.repo).join("reports"),
        }))
    }

    /// It never replaces a report: a second one for a day gets a number.
    pub fn save(&self, report: Report) -> Result<Saved> {
        let date = report.head.date;
        let mut path = self.0.join(format!("{date}.md"));
        for number in 2.. {
            if !path.exists() {
                break;
            }
            path = self.0.join(format!("{date}_{number}.md"));
        }
        let text = Document::render(&report.head, &report.to_markdown())?;
        files::replace(&path, text.as_bytes()).map(|()| Saved { path, head: report.head })
    }

    /// The oldest first.
    pub fn list(&self) -> Result<Vec<PathBuf>> {
        let entries = files::absent_as_none(fs::read_dir(&self.0))
            .could_not(format_args!("read {}", self.0.display()))?;
        let is_report = |name: &str| {
            name.ends_with(".md")
                && name.get(..10).is_some_and(|it| it.parse::<jiff::civil::Date>().is_ok())
        };
        let entries = entries.into_iter().flatten().flatten();
        let reports = entries.filter(|it| is_report(&it.file_name().to_string_lossy()));
        let mut paths: Vec<_> = reports.map(|it| it.path()).collect();
        paths.sort();
        Ok(paths)
    }
}
