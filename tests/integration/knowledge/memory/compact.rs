//! Folding notes into their memory file.

use serde_json::{Value, json};

use super::holds;
use crate::support::sandbox::{Sandbox, column, pick};

fn notes(repo: &Sandbox) -> Vec<Value> {
    let keys = ["id", "text", "author", "date", "tags", "pinned", "expires", "supersedes"];
    let shown = repo.json(&["memory", "show", "project"]);
    let mut notes: Vec<_> =
        shown["notes"].as_array().unwrap().iter().map(|it| pick(it, &keys)).collect();
    notes.sort_by_key(Value::to_string);
    notes
}

#[test]
fn folded_notes_keep_their_words_and_keys_and_lapsed_ones_go() {
    let repo = Sandbox::new();
    let npm = repo.note("Use npm", &[]);
    let pnpm = repo.note("Use pnpm", &["--supersedes", &npm, "--pin", "--tag", "a-->b"]);
    repo.note("Staging is frozen", &["--expires", "2020-01-01"]);
    repo.note("# Release\n\n1. tag\n2. push\n\n```sh\nmake release\n```", &["--expires", "9d"]);
    let odd = repo.note("An unclosed block:\n\n```", &[]);
    repo.commit("Add notes");
    let uncommitted = repo.note("Not committed", &[]);
    let (before, status) = (notes(&repo), repo.status());

    let report = repo.json(&["memory", "compact"]);
    assert_eq!(column(&report["left"], "id"), [&odd, &uncommitted]);
    assert_eq!((report["folded"].as_array().unwrap().len(), repo.status()), (2, status));
    repo.penta(&["review", "accept", report["branch"].as_str().unwrap()]).ok();
    assert_eq!(notes(&repo), before);
    assert_eq!(repo.git(&["ls-files", ".memory/project-memory"]).lines().count(), 1);
    assert_eq!(repo.json(&["check"]), json!([]));
    repo.penta(&["memory", "compact"]).ok().says("nothing to compact");

    repo.note("Use bun", &["--supersedes", &pnpm]);
    repo.commit("Change again");
    repo.accept(&["memory", "compact"]);
    holds(&repo.read(".memory/project-memory.md"), &["Use bun", "make release"], &["Use pnpm"]);
}

#[test]
fn a_compaction_lands_after_other_notes_and_never_loses_an_edit() {
    let repo = Sandbox::new();
    let first = repo.json(&["memory", "add", "First"]);
    repo.commit("Add a note");
    repo.penta(&["memory", "compact"]).ok();
    let path = first["path"].as_str().unwrap();
    repo.write(path, repo.read(path) + "And a correction.\n");
    repo.commit("Correct it");
    repo.penta(&["review", "accept", "memory/compact"]).exits(1).says("has changed since");

    repo.penta(&["memory", "compact"]).ok();
    repo.note("Second", &[]);
    repo.commit("Add another");
    repo.penta(&["review", "accept", "memory/compact"]).ok();
    holds(&repo.penta(&["memory", "show"]).ok().stdout, &["And a correction.", "Second"], &[]);
}

#[test]
fn folding_stops_at_the_files_budget() {
    let repo = Sandbox::new();
    repo.configure("check: {budgets: {memory: 600}}");
    (0..6).for_each(|n| drop(repo.note(&format!("Note number {n}"), &[])));
    repo.commit("Add notes");
    repo.penta(&["memory", "compact"]).ok().says("check.budgets.memory");
    repo.penta(&["review", "accept", "memory/compact"]).ok();
    assert_eq!((notes(&repo).len(), repo.json(&["check"])), (6, json!([])));
}
