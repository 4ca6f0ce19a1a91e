//! Tests that `--dry-run` writes nothing: it neither archives waiting hook events nor updates a
//! cache.

use serde_json::json;

use super::{ClaudeSession, with_notes_and_rules};
use crate::setup::install::leaves_no_trace;
use crate::support::runs;
use crate::support::sandbox::Sandbox;

const WAITING: &str = "runs from hooks are waiting";
const COMMANDS: [&[&str]; 6] = [
    &["install", "codex"],
    &["install", "git"],
    &["install", "github"],
    &["uninstall", "cursor"],
    &["uninstall", "git"],
    &["library", "prune", "--days", "0"],
];

/// Leaves a hook event waiting to be archived. The event is a sub-agent's start, because a stop
/// would begin the archiving by itself.
fn leave_an_event(repo: &Sandbox) {
    let started = json!({"agent_id": "a", "agent_type": "reader"});
    ClaudeSession { repo, session: "s" }.fire("SubagentStart", started);
}

#[track_caller]
fn each_leaves_no_trace(repo: &Sandbox, warns: bool) {
    for command in COMMANDS {
        leaves_no_trace(repo, || {
            let output = repo.penta(&[command, &["--dry-run"]].concat()).ok();
            assert_eq!(output.stderr.contains(WAITING), warns, "{command:?}: {output:?}");
        });
    }
}

#[test]
fn a_dry_run_leaves_waiting_events_and_says_so() {
    let repo = with_notes_and_rules();
    repo.penta(&["install", "cursor"]).ok();
    leave_an_event(&repo);
    each_leaves_no_trace(&repo, true);
    repo.penta(&["status"]).ok();
    each_leaves_no_trace(&repo, false);
}

#[test]
fn a_dry_run_answers_from_an_index_that_is_missing_or_behind_and_leaves_it_so() {
    let repo = with_notes_and_rules();
    let would_drop = || {
        let dry_run = ["library", "prune", "--days", "0", "--dry-run"];
        leaves_no_trace(&repo, || drop(repo.json(&dry_run)));
        repo.json(&dry_run)
    };
    repo.import(runs::successes("builder", 0..2));
    assert_eq!(would_drop()["pruned"], 2);
    assert_eq!(repo.run_count(), 2);
    repo.import(runs::successes("builder", 2..3));
    each_leaves_no_trace(&repo, false);
    assert_eq!(would_drop(), repo.json(&["library", "prune", "--days", "0"]));
}

#[test]
fn a_dry_tick_leaves_no_lock_result_index_or_object_and_finds_what_a_real_one_does() {
    let repo = with_notes_and_rules();
    repo.configure("watch: {scanners: {own: {command: 'echo Broken; exit 1'}}}");
    repo.commit("Scan");
    repo.penta(&["trust"]).ok();
    let others = runs::successes("replayed", 0..3) + &runs::successes("merged", 0..3);
    repo.import(runs::with_three_lessons() + &others);
    repo.penta(&["cluster", "promote", "replayed"]).ok();
    repo.penta(&["cluster", "promote", "merged"]).ok();
    repo.git(&["switch", "-q", "penta/stage/merged"]);
    repo.write("by-hand.txt", "Edited");
    repo.commit("Edit the branch");
    repo.git(&["switch", "-q", "main"]);
    repo.write("later.txt", "Later");
    repo.commit("Move on");
    // Change only the file's modification time, which would make git rewrite its index.
    let later = std::fs::File::options().write(true).open(repo.path("later.txt")).unwrap();
    later.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    leave_an_event(&repo);

    let found = |tick: &serde_json::Value| {
        assert_eq!(tick[0]["incomplete"], json!([]));
        crate::support::sandbox::column(&tick[0]["findings"], "id").join(" ")
    };
    let mut dry = json!(null);
    leaves_no_trace(&repo, || {
        dry = repo.penta(&["watch", "tick", "--dry-run", "--json"]).ok().says(WAITING).json();
    });
    let real = repo.json(&["watch", "tick"]);
    assert_eq!((found(&dry), &dry[0]["actions"]), (found(&real), &real[0]["actions"]));
    assert!(dry[0]["actions"].as_u64() > Some(0));
}
