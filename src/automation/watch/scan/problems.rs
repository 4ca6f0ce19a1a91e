//! From problems in files to observations: one for each file and rule, so that one task mends them.

use std::collections::BTreeMap;

use super::observation::in_full;
use super::{Observation, Remedy, Scan, Severity};
use crate::base::git::Snapshot;
use crate::base::{Error, Result, text};

const MOST_LISTED: usize = 20;

pub struct Problem {
    pub rule: String,
    pub severity: Severity,
    /// What is wrong with the file, as in "has a broken link".
    pub gist: String,
    pub error: Error,
    /// The task's template, if an agent could mend it.
    pub template: Option<&'static str>,
}

/// What `find` finds in the work tree. A task is offered for what it finds on the default branch too.
pub fn observe(
    scan: &Scan<'_>,
    next: &str,
    find: impl Fn(&Snapshot<'_>) -> Result<Vec<Problem>>,
) -> Result<Vec<Observation>> {
    let here = find(&scan.project.files()?)?;
    let wants_task = here.iter().any(|it| it.template.is_some());
    let committed = if wants_task { scan.committed()? } else { None };
    // A task is an extra: what is wrong here is reported whatever state that branch is in.
    let there = committed.as_ref().and_then(|files| scan.project.or_warn(find(files)));
    let mut there = by_file(there.iter().flatten());
    let mut observations = Vec::new();
    for (key @ (_, path), problems) in by_file(&here) {
        let mut shared = there.remove(&key).unwrap_or_default();
        shared.retain(|it| problems.iter().any(|ours| ours.error.message == it.error.message));
        let is_safe = |_: &&Problem| committed.as_ref().is_some_and(|it| scan.may_send(it, path));
        let task = shared.first().copied().filter(is_safe).and_then(|first| {
            let text = format!("{}\n\n{}", title(first), list(&shared));
            Some(Remedy::Task { template: first.template?.into(), text })
        });
        let severity = problems.iter().map(|it| it.severity).max().unwrap_or(Severity::Low);
        let seen = Observation::new(&problems[0].rule, path, severity, title(problems[0]));
        let seen = seen.path(path).detail(list(&problems)).next(next);
        observations.push(Observation { remedy: task, ..seen });
    }
    Ok(observations)
}

impl Scan<'_> {
    /// Whether an agent may be sent to a file, which its model will then read.
    pub(super) fn may_send(&self, files: &Snapshot<'_>, path: &str) -> bool {
        let is_clean = |bytes: Option<Vec<u8>>| {
            // Without its zeros, UTF-16 shows what it holds.
            let bytes: Vec<_> = bytes.into_iter().flatten().filter(|&byte| byte != 0).collect();
            self.project.redactor().secrets(&String::from_utf8_lossy(&bytes)).is_empty()
        };
        files.read(path).is_ok_and(is_clean)
    }
}

fn by_file<'a>(
    problems: impl IntoIterator<Item = &'a Problem>,
) -> BTreeMap<(&'a str, &'a str), Vec<&'a Problem>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    problems
        .into_iter()
        .for_each(|it| groups.entry((&*it.rule, it.error.path())).or_default().push(it));
    groups
}

fn title(problem: &Problem) -> String {
    format!("{} {}", problem.error.path(), problem.gist)
}

fn list(problems: &[&Problem]) -> String {
    listed(problems.iter().map(|it| in_full(&it.error)).collect())
}

/// A Markdown list that says how much it leaves out.
pub fn listed(mut items: Vec<String>) -> String {
    if items.len() > MOST_LISTED {
        let more = items.split_off(MOST_LISTED).len();
        items.push(format!("and {} more", text::number(more)));
    }
    items.iter().map(|it| format!("- {}", text::line(it, 500))).collect::<Vec<_>>().join("\n")
}
