//! Tests `memory compact`, which folds single notes into their memory file.

use serde_json::{Value, json};

use super::assert_contains;
use crate::support::sandbox::{Sandbox, column, pick};

/// Returns the project's notes in a fixed order, with only the keys that compaction must keep.
fn notes(repo: &Sandbox) -> Vec<Value> {
    let keys = ["id", "text", "author", "date", "tags", "pinned", "expires", "supersedes"];
    let shown = repo.json(&["memory", "show", "project"]);
    let mut notes: Vec<_> =
        shown["notes"].as_array().unwrap().iter().map(|it| pick(it, &keys)).collect();
    notes.sort_by_key(Value::to_string);
    notes
}

#[test]
fn compaction_keeps_the_text_and_keys_of_notes_and_drops_expired_and_superseded_ones() {
    let repo = Sandbox::new();
    let npm = repo.add_note("Use npm", &[]);
    let pnpm = repo.add_note("Use pnpm", &["--supersedes", &npm, "--pin", "--tag", "a-->b"]);
    repo.add_note("Staging is frozen", &["--expires", "2020-01-01"]);
    repo.add_note("# Release\n\n1. tag\n2. push\n\n```sh\nmake release\n```", &["--expires", "9d"]);
    let unclosed_block = repo.add_note("An unclosed block:\n\n```", &[]);
    repo.commit("Add notes");
    let uncommitted = repo.add_note("Not committed", &[]);
    let before = notes(&repo);
    let status = repo.status();

    let report = repo.json(&["memory", "compact"]);
    assert_eq!(column(&report["left"], "id"), [&unclosed_block, &uncommitted]);
    assert_eq!(report["folded"].as_array().unwrap().len(), 2);
    assert_eq!(repo.status(), status);
    repo.penta(&["review", "accept", report["branch"].as_str().unwrap()]).ok();
    assert_eq!(notes(&repo), before);
    assert_eq!(repo.git(&["ls-files", ".memory/project-memory"]).lines().count(), 1);
    assert_eq!(repo.json(&["check"]), json!([]));
    repo.penta(&["memory", "compact"]).ok().says("nothing to compact");

    repo.add_note("Use bun", &["--supersedes", &pnpm]);
    repo.commit("Change again");
    repo.propose_and_accept(&["memory", "compact"]);
    assert_contains(
        &repo.read(".memory/project-memory.md"),
        &["Use bun", "make release"],
        &["Use pnpm"],
    );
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
    repo.add_note("Second", &[]);
    repo.commit("Add another");
    repo.penta(&["review", "accept", "memory/compact"]).ok();
    assert_contains(
        &repo.penta(&["memory", "show"]).ok().stdout,
        &["And a correction.", "Second"],
        &[],
    );
}

#[test]
fn compaction_stops_at_the_size_budget_of_the_memory_file() {
    let repo = Sandbox::new();
    repo.configure("check: {budgets: {memory: 600}}");
    for n in 0..6 {
        repo.add_note(&format!("Note number {n}"), &[]);
    }
    repo.commit("Add notes");
    repo.penta(&["memory", "compact"]).ok().says("check.budgets.memory");
    repo.penta(&["review", "accept", "memory/compact"]).ok();
    assert_eq!(notes(&repo).len(), 6);
    assert_eq!(repo.json(&["check"]), json!([]));
}
