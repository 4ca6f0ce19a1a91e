//! Tests that a failed write during `penta review accept` leaves the work tree, the index and the
//! branches unchanged.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::sandbox::{self, Output, Sandbox};

const BRANCH: &str = "penta/task/work";
const ACCEPT: &str = "penta review accept work";
/// A size in bytes that exceeds these tests' file size limit, whether the shell counts that limit
/// in blocks of 512 or 1,024 bytes.
const OVER_THE_LIMIT: usize = 20_000;

/// Creates a repository with staged, unstaged and untracked work, and a review branch that adds,
/// changes and removes files. The branch's file `last` has `size` bytes.
fn with_branch_and_own_work(size: usize) -> Sandbox {
    let repo = Sandbox::new();
    for path in ["changed", "old/removed", "becomes-a-folder", "last", "staged", "unstaged"] {
        repo.write(path, "Before.\n");
    }
    repo.write_program("run.sh", "#!/bin/sh\n");
    repo.commit("Add files");
    repo.git(&["switch", "-qc", BRANCH]);
    repo.git(&["rm", "-q", "old/removed", "becomes-a-folder"]);
    for path in ["changed", "added/deep/file", "becomes-a-folder/file", "run.sh"] {
        repo.write(path, "After.\n");
    }
    std::os::unix::fs::symlink("changed", repo.path("link")).unwrap();
    repo.write("last", "x".repeat(size));
    repo.commit("Work");
    repo.git(&["switch", "-q", "main"]);
    for path in ["staged", "unstaged", "untracked"] {
        repo.write(path, "Mine.\n");
    }
    repo.git(&["add", "staged"]);
    repo
}

/// Describes each file and folder of the work tree, the index, the branches, and git's lock files.
fn state(repo: &Sandbox) -> (BTreeMap<PathBuf, String>, String) {
    let is_compared = |path: &PathBuf| {
        let text = path.to_string_lossy();
        let is_gits_lock = text.ends_with(".lock") && !text.contains(".git/penta/");
        !path.starts_with(repo.path(".git")) || is_gits_lock || text.contains("penta-backup")
    };
    let describe = |path: PathBuf| {
        let about =
            (path.symlink_metadata().unwrap().permissions(), fs::read_to_string(&path).ok());
        (path, format!("{about:?}"))
    };
    let paths = walkdir::WalkDir::new(&repo.dir).into_iter().map(|it| it.unwrap().into_path());
    let in_git = repo.git(&["ls-files", "--stage"]) + &repo.git(&["for-each-ref"]);
    (paths.filter(is_compared).map(describe).collect(), in_git)
}

fn shell(repo: &Sandbox, script: &str) -> Output {
    sandbox::run(&mut repo.command("sh", &["-c", script]), "")
}

/// Asserts that accepting changes nothing under a file size limit, and succeeds without the limit.
/// Git is first killed by the limit's signal, and then, with the signal ignored, gets an error as
/// on a full disk.
#[track_caller]
fn fails_at_the_size_limit_and_then_lands(repo: &Sandbox) {
    let before = state(repo);
    for prelude in ["ulimit -c 0", "trap '' XFSZ"] {
        let output = shell(repo, &format!("{prelude}; ulimit -f 16; {ACCEPT}"));
        output.exits(2).says("git merge failed").says("nothing was changed");
        assert_eq!(state(repo), before, "{prelude}");
    }
    assert_lands(repo);
}

#[track_caller]
fn assert_lands(repo: &Sandbox) {
    shell(repo, ACCEPT).ok().says("Landed on main");
    assert_eq!(repo.status(), "M  staged\n M unstaged\n?? untracked");
    assert_eq!(repo.read("link"), "After.\n");
}

#[test]
fn nothing_changes_when_a_file_cannot_be_written() {
    fails_at_the_size_limit_and_then_lands(&with_branch_and_own_work(OVER_THE_LIMIT));
}

#[test]
fn nothing_changes_when_the_index_cannot_be_written() {
    let repo = with_branch_and_own_work(1);
    for number in 0..OVER_THE_LIMIT / 100 {
        repo.write(&format!("many/{number:0100}"), "");
    }
    repo.git(&["add", "many"]);
    repo.git(&["commit", "-qm", "Add many files", "many"]);
    fails_at_the_size_limit_and_then_lands(&repo);
}

#[test]
fn nothing_changes_when_the_branch_cannot_be_moved() {
    let repo = with_branch_and_own_work(1);
    let log = ".git/logs/refs/heads/main";
    repo.write(log, repo.read(log).repeat(OVER_THE_LIMIT / repo.read(log).len() + 1));
    fails_at_the_size_limit_and_then_lands(&repo);
}

#[test]
fn another_process_keeps_its_lock() {
    let repo = with_branch_and_own_work(1);
    for lock in [".git/index.lock", ".git/refs/heads/main.lock"] {
        repo.write(lock, "");
        let before = state(&repo);
        shell(&repo, ACCEPT).exits(2).says(".lock");
        assert_eq!(state(&repo), before, "{lock}");
        fs::remove_file(repo.path(lock)).unwrap();
    }
    assert_lands(&repo);
}

#[test]
fn an_edit_to_a_file_that_the_branch_changes_is_kept() {
    let repo = with_branch_and_own_work(1);
    repo.write("changed", "Mine too.\n");
    let before = state(&repo);
    shell(&repo, ACCEPT).exits(2).says("nothing was changed");
    assert_eq!(state(&repo), before);
}
