//! Tests how `penta install git` puts the pre-commit hook into a clone's own hooks folder.

use std::fs;

use super::{HOOK, assert_hook_blocks_only_bad_commits, leaves_no_trace, try_commit};
use crate::support::runs;
use crate::support::sandbox::{self, Sandbox, symlink};

/// A git hook that fails and prints its own name whenever HOME holds a file with that name.
const BLOCKING_HOOK: &str =
    "#!/bin/sh\n[ ! -e \"$HOME/${0##*/}\" ] || { echo \"${0##*/} says no\" >&2; exit 1; }\n";

fn install(repo: &Sandbox) {
    repo.penta(&["install", "git"]).ok();
}

/// Creates a repository whose first commit, tagged `early`, is from before `penta init`.
fn with_history() -> Sandbox {
    let repo = Sandbox::empty();
    repo.commit("Early");
    repo.git(&["tag", "early"]);
    repo.penta(&["init"]).ok();
    repo.commit("Set up penta");
    repo
}

#[test]
fn the_hook_blocks_a_bad_file_in_every_work_tree_and_after_the_clone_is_moved() {
    let repo = Sandbox::new();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    install(&repo.at("../linked/deep"));
    assert_eq!(repo.status(), "");
    assert_hook_blocks_only_bad_commits(&repo.at("../linked"));
    let moved = repo.at("../a new place");
    fs::rename(&repo.dir, &moved.dir).unwrap();
    assert_hook_blocks_only_bad_commits(&moved);
}

#[test]
fn every_earlier_hook_still_blocks_wherever_it_did() {
    let repo = with_history();
    let hooks = ["pre-commit", "commit-msg", "pre-push"];
    hooks.iter().for_each(|hook| repo.write_program(&format!(".git/hooks/{hook}"), BLOCKING_HOOK));
    install(&repo);
    repo.penta(&["install", "git"]).ok().says("Nothing was changed");
    repo.git(&["init", "-q", "--bare", "../remote"]);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.git(&["worktree", "add", "-q", "-b", "old", "../old", "early"]);
    for place in [repo.clone(), repo.at("../linked"), repo.at("../old")] {
        for hook in hooks {
            fs::write(repo.home().join(hook), "").unwrap();
            let output = match hook {
                "pre-push" => place.try_git(&["push", "../remote", "HEAD"]),
                _ => try_commit(&place),
            };
            output.exits(1).says(&format!("{hook} says no"));
            fs::remove_file(repo.home().join(hook)).unwrap();
        }
        assert_hook_blocks_only_bad_commits(&place);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs the executable bit")]
fn an_earlier_hook_runs_as_git_would_have_run_it() {
    for (text, executable, code) in [
        ("#!/usr/bin/env perl\nprint STDERR 'mine'; exit 3;\n", true, 1),
        ("echo mine >&2; exit 1\n", true, 1),
        ("#!/bin/sh\n. \"$(dirname \"$0\")/.helper\"\n", true, 1),
        ("#!/bin/sh\nexec \"$0.d/first\"\n", true, 1),
        ("#!/bin/sh\necho mine; exit 1\n", false, 0),
    ] {
        let repo = Sandbox::new();
        if executable {
            repo.write_program(HOOK, text)
        } else {
            repo.write(HOOK, text)
        }
        install(&repo);
        for helper in [".git/hooks/.helper", ".git/hooks/pre-commit.d/first"] {
            repo.write_program(helper, "echo mine >&2; exit 1\n");
        }
        assert_eq!(try_commit(&repo).exits(code).stderr.trim() == "mine", executable, "{text}");
    }
}

#[test]
fn a_hook_that_is_a_link_still_runs_and_its_target_is_untouched() {
    for target in ["../../scripts/veto", "dispatcher"] {
        let repo = Sandbox::new();
        repo.write_program("scripts/veto", BLOCKING_HOOK);
        repo.write_program(".git/hooks/dispatcher", BLOCKING_HOOK);
        symlink(target, repo.path(HOOK)).unwrap();
        repo.write("../home/pre-commit", "");
        leaves_no_trace(&repo, || {
            install(&repo);
            repo.try_git(&["hook", "run", "pre-commit"]).exits(1).says("pre-commit says no");
            repo.penta(&["uninstall", "git"]).ok();
        });
    }
}

#[test]
fn a_dry_run_changes_nothing_and_uninstall_puts_everything_back() {
    for has_hook in [false, true] {
        let repo = Sandbox::new();
        if has_hook {
            repo.write_program(HOOK, BLOCKING_HOOK);
        }
        let unchanged = |args: &[&str], said| {
            leaves_no_trace(&repo, || drop(repo.penta(args).ok().says(said)));
        };
        unchanged(&["install", "git", "--dry-run"], "would write .git/hooks/pre-commit");
        leaves_no_trace(&repo, || {
            install(&repo);
            unchanged(&["install", "git"], "up to date");
            unchanged(&["uninstall", "git", "--dry-run"], "would ");
            repo.penta(&["uninstall", "git"]).ok();
        });
        unchanged(&["uninstall", "git"], "Nothing was changed");
    }
}

#[test]
fn no_hook_of_the_users_is_lost_when_ours_is_edited_or_replaced() {
    let repo = Sandbox::new();
    repo.write_program(HOOK, BLOCKING_HOOK);
    install(&repo);
    repo.write(HOOK, repo.read(HOOK) + "make lint\n");
    leaves_no_trace(&repo, || {
        repo.penta(&["install", "git"]).ok().says("has been edited");
        repo.penta(&["uninstall", "git"]).ok().says("hooks.before-penta/pre-commit");
    });
    repo.write(HOOK, "#!/bin/sh\nmake lint\n");
    leaves_no_trace(&repo, || {
        repo.penta(&["install", "git"]).exits(2).says("hooks.before-penta/pre-commit");
        repo.penta(&["uninstall", "git"]).ok().says("your earlier hook");
    });
    fs::remove_file(repo.path(HOOK)).unwrap();
    repo.configure("stages: broken");
    repo.penta(&["uninstall", "git"]).ok();
    assert_eq!(repo.read(HOOK), BLOCKING_HOOK);
}

#[test]
fn a_rebase_over_early_commits_finishes_with_or_without_penta() {
    let repo = with_history();
    install(&repo);
    let amend = "git commit -q --amend --allow-empty --no-edit";
    let rebase = ["rebase", "-q", "--root", "--exec", amend];
    assert_eq!(repo.try_git(&rebase).ok().stderr, "");

    let only_git = repo.git(&["--exec-path"]);
    let without_penta =
        |args: &[&str]| sandbox::run(repo.command("git", args).env("PATH", &only_git), "").ok();
    without_penta(&rebase);
    let output = without_penta(&["commit", "--allow-empty", "-qm", "Work"]);
    assert_eq!(output.says("not on the PATH").stderr.lines().count(), 1);
}

/// An unrelated commit must not read the journal, so that the hook's cost cannot grow with the
/// number of runs.
#[test]
fn an_unrelated_commit_reads_no_run_and_makes_no_cache() {
    let repo = Sandbox::new();
    install(&repo);
    repo.import(runs::successes("a", 0..10));
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.penta(&["review", "accept", "a"]).ok();
    // Clone only the branch, and point the journal's ref at objects that the clone lacks.
    let clone = repo.clone_as("clone", &["--config", "maintenance.auto=false"]);
    clone.write(".git/refs/penta/journal", repo.git(&["rev-parse", "refs/penta/journal"]) + "\n");
    clone.try_git(&["cat-file", "-e", "refs/penta/journal"]).exits(1);
    install(&clone);
    clone.write("src/main.rs", "fn main() {}\n");
    clone.git(&["add", "--all"]);
    assert_eq!(try_commit(&clone).ok().stderr, "");
    assert!(!clone.path(".git/penta").exists());
}
