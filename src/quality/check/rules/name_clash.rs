//! Checks that no two paths differ only in letter case or Unicode form.

use std::collections::BTreeMap;

use super::{Check, Context, Rule};
use crate::base::git::Snapshot;
use crate::base::{Diagnostic, Error, Result, text};

pub const RULE: Rule = Rule {
    name: "name-clash",
    summary: "No two files or folders differ only in letter case or Unicode form",
    explanation: "macOS and Windows take such names for one, so a checkout there loses one of the \
        files, and one agent or user gets the stage and the memory of the other. If two spellings \
        mean one agent, keep one file and join their runs with `library.aliases`.",
    bad: &[
        (".memory/agents/Reviewer.md", "---\nstage: transient\n---\n"),
        (".memory/agents/reviewer.md", "---\nstage: transient\n---\n"),
    ],
    good: &[(".memory/agents/reviewer.md", "---\nstage: transient\n---\n")],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let catalog = &context.catalog;
    // Files that are being checked come last, so that the finding goes to them.
    let mut paths: Vec<_> = catalog.paths().collect();
    paths.sort_by_key(|path| catalog.involvement(path));
    let mut spellings = BTreeMap::<String, Vec<&str>>::new();
    let mut diagnostics = Vec::new();
    for path in paths {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        for spelling in folders.chain([path]) {
            let seen = spellings.entry(Snapshot::folded(spelling)).or_default();
            if seen.contains(&spelling) {
                continue;
            }
            seen.push(spelling);
            if let [first, _, ..] = seen[..]
                && catalog.touches(path)
                && let Some(subject) = catalog.get(path)
            {
                let [this, other] = [spelling, first].map(|it| text::code(it, 200));
                let message =
                    format!("{this} and {other} differ only in letter case or Unicode form");
                let hint = "macOS and Windows cannot keep both; merge the two, or rename one";
                diagnostics.push(
                    subject.diagnostic(RULE.name, Error::new(message).at(path, 1).hint(hint)),
                );
                break;
            }
        }
    }
    Ok(diagnostics)
}
