//! The journal and its cache: nothing is lost, and nothing leaks.

use std::fs;

use crate::runs;
use crate::sandbox::Sandbox;

fn runs_in(repo: &Sandbox) -> u64 {
    repo.json(&["library", "stats"])["runs"].as_u64().unwrap()
}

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
    let objects = repo.at("../remote").git(&["cat-file", "--batch-all-objects", "--batch"]);
    assert!(objects.contains("penta settings") && !objects.contains("task 0"));
}

#[test]
fn sixteen_writers_at_once_lose_nothing_and_count_a_shared_run_once() {
    let repo = Sandbox::new();
    let added: u64 = std::thread::scope(|scope| {
        let repo = &repo;
        let write = |n| {
            scope.spawn(move || {
                let report =
                    repo.import(runs::successes("a", n..n + 1) + &runs::successes("shared", 0..1));
                assert!(runs_in(repo) >= 2);
                report["added"].as_u64().unwrap()
            })
        };
        (0..16)
            .map(write)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|writer| writer.join().unwrap())
            .sum()
    });
    assert_eq!((added, runs_in(&repo)), (17, 17));
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn a_damaged_or_deleted_cache_is_built_again() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..40));
    let listed = repo.json(&["library", "list"]);
    let cache = repo.path(".git/penta/cache-1.sqlite");
    let sound = fs::read(&cache).unwrap();
    let half = sound.len() / 2;
    for damaged in [
        b"not a database".to_vec(),
        sound[..half].to_vec(),
        [&sound[..half], &vec![7; half]].concat(),
    ] {
        fs::write(&cache, damaged).unwrap();
        assert_eq!(repo.json(&["library", "list"]), listed);
    }
    fs::remove_file(&cache).unwrap();
    assert_eq!(repo.json(&["library", "list"]), listed);
}

#[test]
fn the_cache_follows_a_journal_that_was_set_back() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    repo.import(runs::successes("a", 1..3));
    assert_eq!(runs_in(&repo), 3);
    repo.git(&["update-ref", "refs/penta/journal", "refs/penta/journal@{1}"]);
    assert_eq!(runs_in(&repo), 1);
}

#[test]
fn a_lock_file_left_by_a_crash_is_cleared() {
    let repo = Sandbox::new();
    repo.write(".git/refs/penta/journal.lock", "");
    repo.import(runs::successes("a", 0..1));
    assert_eq!(runs_in(&repo), 1);
}

#[test]
fn the_journal_is_by_the_user_unsigned_and_needs_no_identity() {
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
    assert_eq!(runs_in(&repo), 1);
    rewrite("journal.md", "---\nformat: 2\nepoch: 0\n---\n");
    repo.penta(&["library", "stats"]).exits(2).says("upgrade penta");
}
