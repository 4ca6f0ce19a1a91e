//! Turns the diagnostics of a checker, such as `penta check`, into the watcher's observations. All
//! the diagnostics of one checker rule in one file become one observation, so that one task can fix
//! them together.

use std::collections::BTreeMap;

use super::observation::in_full;
use super::{Observation, Remedy, Scan, Severity};
use crate::base::git::Snapshot;
use crate::base::{Diagnostic, Result, text};

/// The most items that an observation lists. It only counts the rest.
const MAX_LISTED: usize = 20;

/// How the watcher reports the diagnostics of one checker, such as `penta wiki lint`.
pub struct Checker {
    /// The prefix of the watcher's rule names for this checker, such as `wiki` in `wiki/orphan`.
    pub name: &'static str,
    /// The command with which a person can see the checker's diagnostics.
    pub command: &'static str,
    /// Rates a diagnostic on the watcher's own scale of low, medium and high.
    pub urgency: fn(&Diagnostic) -> Severity,
    /// Says what a diagnostic means for its file, in words that follow the path in a title, such
    /// as "has a broken link".
    pub summary: fn(&Diagnostic) -> String,
    /// Names the task template with which an agent can fix a diagnostic, or gives `None` if only a
    /// person should.
    pub template: fn(&Diagnostic) -> Option<&'static str>,
}

impl Checker {
    /// Reports the diagnostics that `find` returns for the work tree. Tasks start from the default
    /// branch, so a task is offered only for diagnostics that `find` also returns for that branch.
    pub(super) fn observe(
        &self,
        scan: &Scan<'_>,
        find: impl Fn(&Snapshot<'_>) -> Result<Vec<Diagnostic>>,
    ) -> Result<Vec<Observation>> {
        let in_work_tree = find(&scan.project.files()?)?;
        let wants_task = in_work_tree.iter().any(|it| (self.template)(it).is_some());
        let committed = if wants_task { scan.default_branch_files()? } else { None };
        // The work tree's diagnostics are reported even if the default branch cannot be checked.
        let on_branch = committed.as_ref().and_then(|files| scan.project.or_warn(find(files)));
        let mut on_branch = by_rule_and_file(on_branch.iter().flatten());
        let mut observations = Vec::new();
        for ((rule, path), diagnostics) in by_rule_and_file(&in_work_tree) {
            let mut in_both = on_branch.remove(&(rule, path)).unwrap_or_default();
            in_both.retain(|it| diagnostics.iter().any(|ours| ours.message == it.message));
            let may_send = || committed.as_ref().is_some_and(|files| scan.may_send(files, path));
            let remedy = self.task(&in_both).filter(|_| may_send());
            let urgencies = diagnostics.iter().map(|it| (self.urgency)(it));
            let urgency = urgencies.max().unwrap_or(Severity::Low);
            let rule = format!("{}/{rule}", self.name);
            let observation = Observation::new(&rule, path, urgency, self.title(diagnostics[0]))
                .path(path)
                .detail(list(&diagnostics))
                .next(self.command);
            observations.push(Observation { remedy, ..observation });
        }
        Ok(observations)
    }

    /// Describes a task that would fix the diagnostics of one checker rule in one file. Returns
    /// `None` if there are no diagnostics, or if only a person should fix them.
    fn task(&self, diagnostics: &[&Diagnostic]) -> Option<Remedy> {
        let first = diagnostics.first()?;
        let template = (self.template)(first)?;
        let text = format!("{}\n\n{}", self.title(first), list(diagnostics));
        Some(Remedy::Task { template: template.into(), text })
    }

    fn title(&self, diagnostic: &Diagnostic) -> String {
        format!("{} {}", diagnostic.path(), (self.summary)(diagnostic))
    }
}

impl Scan<'_> {
    /// Tells whether a task may send an agent to a file. The agent's model would read the file, so
    /// the file must hold no secret.
    pub(super) fn may_send(&self, files: &Snapshot<'_>, path: &str) -> bool {
        let is_clean = |bytes: Option<Vec<u8>>| {
            // Dropping the zero bytes lets the redactor find secrets in UTF-16 text too.
            let bytes: Vec<_> = bytes.into_iter().flatten().filter(|&byte| byte != 0).collect();
            self.project.redactor().secrets(&String::from_utf8_lossy(&bytes)).is_empty()
        };
        files.read(path).is_ok_and(is_clean)
    }
}

fn by_rule_and_file<'a>(
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> BTreeMap<(&'a str, &'a str), Vec<&'a Diagnostic>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for diagnostic in diagnostics {
        groups.entry((diagnostic.rule, diagnostic.path())).or_default().push(diagnostic);
    }
    groups
}

fn list(diagnostics: &[&Diagnostic]) -> String {
    listed(diagnostics.iter().map(|it| in_full(&it.detail())).collect())
}

/// Formats items as a Markdown list. A long list is cut, and ends with how many items are left out.
pub fn listed(mut items: Vec<String>) -> String {
    if items.len() > MAX_LISTED {
        let more = items.split_off(MAX_LISTED).len();
        items.push(format!("and {} more", text::number(more)));
    }
    items.iter().map(|it| format!("- {}", text::line(it, 500))).collect::<Vec<_>>().join("\n")
}
