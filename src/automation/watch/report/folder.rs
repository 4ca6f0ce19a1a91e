//! Saves daily reports in their folder, and lists the saved reports.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Report, Saved};
use crate::automation::watch::local;
use crate::base::document::Document;
use crate::base::{Context, Result, files};
use crate::store::project::Project;

/// The folder that holds the daily reports.
pub struct ReportFolder {
    folder: PathBuf,
    /// Whether the folder is inside the git folder, where only their owner may read the reports.
    is_private: bool,
}

impl ReportFolder {
    /// Picks the folder for daily reports: the one chosen on the command line, or else the one in
    /// the settings, or else one in the git folder. Only the command line can name a folder outside
    /// the repository.
    pub fn new(project: &Project, chosen: Option<&Path>) -> Result<Self> {
        let folder = match (chosen, &project.config.watch.reports) {
            (Some(folder), _) => folder.into(),
            (None, Some(folder)) => project.repo.file(folder.trim_end_matches('/'))?,
            (None, None) => local::folder(&project.repo).join("reports"),
        };
        Ok(Self { is_private: folder.starts_with(project.repo.local_dir()), folder })
    }

    /// Writes a report to a file named for its date. A second report for the same day gets a
    /// numbered name, so no report is ever replaced.
    pub fn save(&self, report: Report) -> Result<Saved> {
        let date = report.totals.date;
        let mut path = self.folder.join(format!("{date}.md"));
        for number in 2.. {
            if !path.exists() {
                break;
            }
            path = self.folder.join(format!("{date}_{number}.md"));
        }
        let text = Document::render(&report.totals, &report.to_markdown())?;
        let replace = if self.is_private { files::replace_private } else { files::replace };
        replace(&path, text.as_bytes())?;
        Ok(Saved { path, totals: report.totals })
    }

    /// Lists the files of the saved daily reports, the oldest first.
    pub fn list(&self) -> Result<Vec<PathBuf>> {
        let entries = files::absent_as_none(fs::read_dir(&self.folder))
            .could_not(format_args!("read {}", self.folder.display()))?;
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
