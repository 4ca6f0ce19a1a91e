//! `penta check`.

use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::check::{self, Change, Finding, Scope, Severity};
use crate::cli::{Door, Exit};
use crate::kit::{Result, text};

/// Validate settings, agent files, memory, suggestions and skills
///
/// Exits with 1 if there is an error. Warnings alone exit with 0.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  penta check\n  penta check --staged")]
pub struct Args {
    /// Check only these files or folders
    paths: Vec<PathBuf>,
    /// Check what the next commit changes, as it is in the index
    #[arg(long)]
    staged: bool,
    /// Check the work tree as a change to REF, whose thresholds then apply
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    base: Option<String>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let project = door.unconfigured_project()?;
        let paths =
            self.paths.iter().map(|path| project.repo.project_path(path)).collect::<Result<_>>()?;
        let change = self
            .base
            .map_or(if self.staged { Change::Staged } else { Change::Uncommitted }, Change::Since);
        let checked = check::check(project, &Scope { paths, change })?;
        let (errors, warnings) = (checked.count(Severity::Error), checked.count(Severity::Warning));
        door.show(&checked.findings, |page, findings| {
            for finding in findings {
                page.rendered(&render(finding)).blank();
            }
            // A hook with nothing to say stays silent.
            if !self.staged || !findings.is_empty() {
                let (errors, warnings) =
                    (text::count(errors, "error"), text::count(warnings, "warning"));
                page.line(format_args!(
                    "Checked {}: {errors}, {warnings}.",
                    text::count(checked.files, "file")
                ));
            }
        })?;
        Ok(if errors > 0 { Exit::SaidNo } else { Exit::Fine })
    }
}

fn render(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let (path, message) = (text::line(&finding.path, usize::MAX), text::visible(&finding.message));
    let source = finding.source.as_deref().map(text::visible);
    let mut group = Group::with_title(level.primary_title(message).id(finding.rule));
    group = match &source {
        Some(source) => {
            let marked = AnnotationKind::Primary
                .span(source.len() - source.trim_start().len()..source.len());
            group.element(
                Snippet::source(&**source).path(&path).line_start(finding.line).annotation(marked),
            )
        }
        None => group.element(Origin::path(&path).line(finding.line)),
    };
    let hint = finding.hint.as_deref().map(|hint| Level::HELP.message(text::visible(hint)));
    Renderer::styled().render(&[group.elements(hint)])
}
