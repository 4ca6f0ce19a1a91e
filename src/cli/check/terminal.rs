//! Prints diagnostics for a person to read, in the style of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use crate::base::{Diagnostic, Severity, text};
use crate::cli::page::Page;
use crate::quality::check::Checked;

pub fn render(page: &mut Page, checked: &Checked) {
    let rendered: Vec<_> = checked.findings.par_iter().map(render_finding).collect();
    for finding in &rendered {
        page.rendered(finding).blank();
    }
    page.line(summary(checked));
    let fixable = checked.findings.iter().filter(|finding| finding.is_fixable()).count();
    if fixable > 0 {
        page.next(&format!("To repair {}", text::number(fixable)), "penta check --fix");
    }
    let first_error = checked.findings.iter().find(|finding| finding.is_error());
    if let Some(finding) = first_error.or(checked.findings.first()) {
        page.next("More about a rule", format_args!("penta check --explain {}", finding.rule));
    }
}

/// Returns the closing line, which counts the checked files, the errors and the warnings.
pub fn summary(checked: &Checked) -> String {
    format!(
        "Checked {}: {}, {}.",
        text::count(checked.files, "file"),
        text::count(checked.count(Severity::Error), "error"),
        text::count(checked.count(Severity::Warning), "warning")
    )
}

/// Lists the files that `--fix` rewrote, on a page for stderr.
pub fn fixed(checked: &Checked) -> Page {
    let mut page = Page::for_stderr();
    for path in &checked.fixed {
        page.line(format_args!("Fixed {}", text::line(path, usize::MAX)));
    }
    page
}

fn render_finding(finding: &Diagnostic) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note | Severity::Fine => Level::NOTE,
    };
    let path = text::line(finding.path(), usize::MAX);
    let message = text::visible(&finding.message);
    let group = Group::with_title(level.primary_title(message).id(finding.rule));
    let group = match &finding.excerpt {
        Some(excerpt) => group.element(
            Snippet::source(&excerpt.text)
                .path(&path)
                .line_start(finding.line())
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
        ),
        None => group.element(Origin::path(&path).line(finding.line())),
    };
    let hint = finding.hint.as_deref().map(|hint| Level::HELP.message(text::visible(hint)));
    Renderer::styled().render(&[group.elements(hint)])
}
