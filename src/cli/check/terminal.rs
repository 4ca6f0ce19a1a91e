//! Findings for a person, in the manner of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use crate::base::text;
use crate::cli::page::Page;
use crate::quality::check::{Checked, Finding, Severity};

pub fn render(page: &mut Page, checked: &Checked) {
    for diagnostic in checked.findings.par_iter().map(diagnostic).collect::<Vec<_>>() {
        page.rendered(&diagnostic).blank();
    }
    page.line(summary(checked));
    let fixable = checked.findings.iter().filter(|finding| finding.fixable).count();
    if fixable > 0 {
        page.next(&format!("To repair {}", text::number(fixable)), "penta check --fix");
    }
    if let Some(finding) = checked.findings.iter().min_by_key(|it| it.severity != Severity::Error) {
        page.next("More about a rule", format_args!("penta check --explain {}", finding.rule));
    }
}

pub fn summary(checked: &Checked) -> String {
    format!(
        "Checked {}: {}, {}.",
        text::count(checked.files, "file"),
        text::count(checked.count(Severity::Error), "error"),
        text::count(checked.count(Severity::Warning), "warning")
    )
}

/// The files that were rewritten.
pub fn fixed(checked: &Checked) -> Page {
    let mut page = Page::for_stderr();
    for path in &checked.fixed {
        page.line(format_args!("Fixed {}", text::line(path, usize::MAX)));
    }
    page
}

fn diagnostic(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let (path, message) = (text::line(&finding.path, usize::MAX), text::visible(&finding.message));
    let group = Group::with_title(level.primary_title(message).id(finding.rule));
    let group = match &finding.excerpt {
        Some(excerpt) => group.element(
            Snippet::source(&excerpt.text)
                .path(&path)
                .line_start(finding.line)
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
        ),
        None => group.element(Origin::path(&path).line(finding.line)),
    };
    let hint = finding.hint.as_deref().map(|hint| Level::HELP.message(text::visible(hint)));
    Renderer::styled().render(&[group.elements(hint)])
}
