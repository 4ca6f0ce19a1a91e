//! Tests that the journal and its cache lose no run, and publish none by accident.

use std::fs;

use crate::support::runs;
use crate::support::sandbox::Sandbox;

#[test]
fn a_run_outlives_the_worktree_that_recorded_it() {
    let repo = Sandbox::new();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.at("../linked").import(runs::successes("a", 0..1));
    repo.git(&["worktree", "remove", "--force", "../linked"]);
    assert_eq!(repo.json(&["library", "show", "task 0"])["full_trace"], true);
}

#[test]
fn pushing_all_branches_publishes_no_run() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    repo.git(&["init", "-q", "--bare", "../remote"]);
    repo.git(&["push", "-q", "--all", "../remote"]);
    let objects = repo.at("../remote").all_objects();
    assert!(objects.contains("penta settings") && !objects.contains("task 0"));
}

#[test]
fn the_cache_follows_a_journal_that_was_set_back() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    repo.import(runs::successes("a", 1..3));
    assert_eq!(repo.run_count(), 3);
    repo.git(&["update-ref", "refs/penta/journal", "refs/penta/journal@{1}"]);
    assert_eq!(repo.run_count(), 1);
}

#[test]
fn journal_commits_are_unsigned_and_use_the_users_name_if_git_has_one() {
    let repo = Sandbox::new();
    repo.git(&["config", "commit.gpgsign", "true"]);
    repo.import(runs::successes("a", 0..1));
    fs::write(repo.home().join(".gitconfig"), "[user]\nuseConfigOnly = true\n").unwrap();
    repo.import(runs::successes("a", 1..2));
    assert_eq!(
        repo.git(&["log", "--format=%an %G?", "refs/penta/journal"]),
        "penta N\nTest User N"
    );
}

#[test]
fn a_damaged_record_is_reported_and_a_newer_format_is_refused() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..2));
    repo.git(&["worktree", "add", "-q", "--detach", "../journal", "refs/penta/journal"]);
    let journal = repo.at("../journal");
    let rewrite = |path: &str, text: &str| {
        journal.write(path, text);
        journal.commit("Edit by hand");
        journal.git(&["update-ref", "refs/penta/journal", "HEAD"]);
    };
    rewrite(journal.git(&["ls-files", "runs"]).lines().next().unwrap(), "---\nid: [\n---\n");
    repo.penta(&["library", "stats"]).ok().says("this record is left out");
    assert_eq!(repo.run_count(), 1);
    rewrite("journal.md", "---\nformat: 2\nepoch: 0\n---\n");
    repo.penta(&["library", "stats"]).exits(2).says("upgrade penta");
}

#[test]
fn steps_are_replayed_by_number_and_only_a_finding_outlives_a_damaged_one() {
    let repo = Sandbox::new();
    let task = repo.json(&["task", "add", "Tidy up"])["id"].as_str().unwrap().to_owned();
    repo.git(&["worktree", "add", "-q", "--detach", "../journal", "refs/penta/journal"]);
    let journal = repo.at("../journal");
    let write_step = |folder: &str, number: &str, fields: &str| {
        let text = format!("---\nat: 2026-01-01T00:00:00Z\n{fields}\n---\n");
        journal.write(&format!("{folder}/{number}.0.md"), text);
    };
    let finding = "findings/ab/abcdef012345";
    let opened =
        "step: opened\nscanner: s\nrule: r\nsubject: s\nseverity: low\ntitle: t\ndetail: d";
    write_step(finding, "0000", opened);
    write_step(finding, "0001", "step: [");
    write_step(finding, "9999", "step: closed");
    write_step(finding, "10000", opened);
    write_step(&format!("tasks/{}/{task}", &task[..2]), "0001", "step: [");
    journal.commit("Edit by hand");
    journal.git(&["update-ref", "refs/penta/journal", "HEAD"]);

    let findings = repo.penta(&["watch", "findings", "--all", "--json"]).ok().says("0001.0.md");
    assert_eq!(findings.json()[0]["state"], "open");
    assert_eq!(findings.json()[0]["reopened"], 1);
    let tasks = repo.penta(&["task", "list", "--json"]).ok().says("0001.0.md");
    assert_eq!(tasks.json(), serde_json::json!([]));
}
