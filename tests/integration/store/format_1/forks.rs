//! Tests that importing again corrects the runs that the first release read from forks.

use std::fs;

use serde_json::{Value, json};

use super::ask;
use crate::support::sandbox::{Sandbox, pick, row, run};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/format-1-forks");

fn restore_journal(repo: &Sandbox) {
    let commits = fs::read(format!("{FIXTURE}/journal.fi")).unwrap();
    run(&mut repo.command("git", &["fast-import", "--quiet"]), commits).ok();
}

fn import_again(repo: &Sandbox) -> Value {
    let imported = repo.json(&["library", "import", &format!("{FIXTURE}/transcripts")]);
    pick(&imported, &["added", "updated"])
}

fn calls(repo: &Sandbox) -> Value {
    let all = ask(repo, "library list");
    json!(["parent", "fork", "unused", "gone"].map(|id| &row(&all, "source_id", id)["tool_calls"]))
}

fn cut_off_fork() -> String {
    let fork = fs::read_to_string(format!("{FIXTURE}/transcripts/fork.jsonl")).unwrap();
    fork.split_inclusive('\n').take(5).collect()
}

#[test]
fn importing_again_updates_old_runs_once_and_keeps_marks_and_context() {
    let repo = Sandbox::new();
    restore_journal(&repo);
    let before = ask(&repo, "library show fork");
    assert!(before["given"].is_object());
    repo.import(cut_off_fork());
    assert_eq!(calls(&repo), json!([1, 2, 1, 1]));

    assert_eq!(import_again(&repo), json!([0, 3]));
    assert_eq!(calls(&repo), json!([1, 1, 0, 1]));
    let kept = ["id", "given", "outcome", "marked_by"];
    assert_eq!(pick(&ask(&repo, "library show fork"), &kept), pick(&before, &kept));
    assert_eq!(ask(&repo, "library show gone")["timeline"][0]["input"]["command"], "ls");

    let tip = repo.git(&["rev-parse", "refs/penta/journal"]);
    assert_eq!(import_again(&repo), json!([0, 0]));
    repo.import(cut_off_fork());
    assert_eq!(repo.git(&["rev-parse", "refs/penta/journal"]), tip);
}

#[test]
fn a_longer_reading_by_an_older_clone_loses_in_every_clone() {
    let [upgraded, older] = Sandbox::new().team(["upgraded", "older"]);
    restore_journal(&upgraded);
    restore_journal(&older);
    older.git(&["update-ref", "refs/penta/journal", "refs/older-clone"]);
    assert_eq!(calls(&older), json!([1, 3, 1, 1]));

    import_again(&upgraded);
    for clone in [&older, &upgraded, &older] {
        clone.penta(&["sync", "--yes"]).ok();
    }
    assert_eq!(calls(&upgraded), json!([1, 1, 0, 1]));
    assert_eq!(calls(&older), calls(&upgraded));
}
