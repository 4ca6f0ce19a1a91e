//! Tests listing, accepting and dropping review branches.

#[cfg(unix)]
mod failed_writes;
mod keys;

use serde_json::json;

use crate::learning::gepa::with_suggestions;
use crate::support::runs;
use crate::support::sandbox::{self, Sandbox, column, pick};

const BRANCH: &str = "penta/stage/a";
const FILE: &str = ".memory/agents/a.md";

fn with_promotion() -> Sandbox {
    let repo = Sandbox::new();
    repo.write("one", "1");
    repo.write("two", "2");
    repo.commit("Add files");
    repo.import(runs::successes("a", 0..10));
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo
}

#[test]
fn accepting_keeps_unrelated_staged_and_unstaged_work() {
    let repo = with_promotion();
    repo.git(&["config", "merge.autoStash", "true"]);
    repo.write("one", "staged");
    repo.git(&["add", "one"]);
    repo.write("one", "and more");
    repo.write("two", "unstaged");
    repo.write("three", "untracked");
    let work = || (repo.status(), repo.git(&["diff"]), repo.git(&["diff", "--cached"]));
    let before = work();
    repo.penta(&["review", "show", BRANCH]).ok().says("10 successes").says("+stage: permanent");
    repo.penta(&["review", "accept", BRANCH]).ok().says("Landed on main");
    assert_eq!(work(), before);
    assert!(repo.read(FILE).contains("stage: permanent"));
    assert_eq!(repo.json(&["review", "list"]), json!([]));
}

#[test]
fn accepting_refuses_where_it_would_overwrite_work_and_loses_nothing() {
    for state in ["untracked", "ignored", "staged"] {
        let repo = with_promotion();
        repo.write(FILE, "my notes");
        match state {
            "ignored" => repo.write(".git/info/exclude", "a.md"),
            "staged" => drop(repo.git(&["add", FILE])),
            _ => {}
        }
        let everything = || (repo.git(&["for-each-ref"]), repo.status(), repo.read(FILE));
        let before = everything();
        repo.penta(&["review", "accept", BRANCH]).exits(2).says(FILE).says("nothing was changed");
        assert_eq!(everything(), before, "{state}");
    }
}

#[test]
fn suggestions_for_one_skill_land_in_any_order() {
    for (order, committed) in [([0, 1, 2], false), ([2, 0, 1], true)] {
        let (repo, ids) = with_suggestions(Sandbox::new());
        if committed {
            repo.commit("Share the suggestions");
        }
        for id in &ids {
            repo.penta(&["gepa", "apply", id]).ok();
        }
        let landed = order.map(|n| repo.json(&["review", "accept", &ids[n]])["how"].clone());
        assert_eq!(landed, ["fast_forward", "replayed", "replayed"]);
        let skill = repo.read(".claude/skills/builder/SKILL.md");
        assert_eq!(
            [
                skill.matches("\n- When").count(),
                skill.matches("## Lessons").count(),
                skill.matches("name:").count()
            ],
            [3, 1, 1]
        );
        assert_eq!(repo.status() + &repo.git(&["ls-files", ".gepa/pending"]), "");
    }
}

#[test]
fn a_branch_lands_on_the_base_whatever_is_checked_out_and_the_output_says_where() {
    let repo = with_promotion();
    repo.git(&["switch", "-qc", "feature"]);
    repo.penta(&["review", "accept", BRANCH]).ok().says("main is not checked out");
    assert!(
        !repo.path(FILE).exists()
            && repo.git(&["show", &format!("main:{FILE}")]).contains("permanent")
    );

    let repo = with_promotion();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.at("../linked")
        .penta(&["review", "accept", BRANCH])
        .ok()
        .says("where main is checked out");
    assert!(repo.path(FILE).exists() && repo.status().is_empty());
}

#[test]
fn a_branch_that_a_person_edited_is_left_alone_and_merged() {
    for commit in
        [&["commit", "-qam", "Add a note"][..], &["commit", "-qa", "--amend", "--no-edit"]]
    {
        let repo = with_promotion();
        repo.git(&["switch", "-q", BRANCH]);
        repo.write(FILE, repo.read(FILE) + "By hand.\n");
        repo.git(commit);
        repo.git(&["switch", "-q", "main"]);
        repo.commit("Move on");
        assert_eq!(repo.json(&["cluster", "promote", "a"])["status"], "edited");
        assert_eq!(
            pick(&repo.json(&["review", "list"])[0], &["state", "title"]),
            json!(["edited", "Promote a to permanent"])
        );
        assert_eq!(repo.json(&["review", "accept", BRANCH])["how"], "merged");
        assert!(repo.read(FILE).ends_with("By hand.\n"));
    }
}

#[test]
fn a_promotion_does_not_undo_a_later_decision() {
    let repo = with_promotion();
    repo.write(FILE, "---\nstage: retired\n---\n");
    repo.commit("Retire a");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["conflict"]);
    repo.penta(&["review", "accept", BRANCH]).exits(1).says("`stage` has changed");
    repo.penta(&["review", "drop", "stage/a"]).ok().says("git branch penta/stage/a");
    repo.penta(&["review", "accept", BRANCH]).exits(2).says("no review branch matches");
}

#[test]
fn a_branch_that_was_squashed_in_counts_as_landed() {
    let repo = with_promotion();
    repo.git(&["merge", "-q", "--squash", BRANCH]);
    repo.commit("Squash");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["landed"]);
    assert_eq!(repo.json(&["review", "accept", BRANCH])["how"], "already_landed");
}

#[test]
fn a_checked_out_review_branch_and_other_branches_are_never_moved() {
    let repo = with_promotion();
    repo.git(&["switch", "-q", BRANCH]);
    repo.import(runs::successes("a", 10..11));
    repo.penta(&["cluster", "promote", "a"]).exits(2).says("is checked out");
    repo.penta(&["review", "drop", BRANCH]).exits(2).says("is checked out");
    repo.penta(&["review", "drop", "main"]).exits(2);
    assert_eq!(repo.status(), "");
}

#[test]
fn the_base_is_the_configured_or_the_only_branch() {
    let repo = Sandbox::empty();
    repo.import(runs::successes("a", 0..3));
    repo.penta(&["cluster", "promote", "a"]).exits(2).says("make a first commit");
    repo.git(&["switch", "-qc", "develop"]);
    repo.commit("First");
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.git(&["branch", "main"]);
    repo.configure("review: {base: develop}");
    assert_eq!(repo.json(&["review", "accept", "a"])["base"], "develop");
}

#[test]
fn a_clone_of_one_branch_does_not_take_it_for_the_default() {
    let repo = Sandbox::new();
    repo.git(&["switch", "-qc", "feature"]);
    repo.commit("Own work");
    repo.git(&["switch", "-q", "main"]);
    let clone = repo.clone_as("single", &["--single-branch", "--branch=feature"]);
    clone.import(runs::successes("a", 0..3));
    clone.penta(&["cluster", "promote", "a"]).exits(2).says("no default branch");
}

#[test]
fn review_commits_are_signed_when_git_is_set_to_and_a_missing_key_leaves_no_branch() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..3));
    let key = repo.home().join("key").display().to_string();
    for setting in [["commit.gpgsign", "true"], ["gpg.format", "ssh"], ["user.signingKey", &key]] {
        repo.git(&[&["config"], &setting[..]].concat());
    }
    repo.penta(&["cluster", "promote", "a"]).exits(2).says(&key).says("commit.gpgsign is on");
    assert_eq!(repo.git(&["for-each-ref", "refs/heads/penta"]), "");

    sandbox::run(
        &mut repo.command("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", &key]),
        "",
    )
    .ok();
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.commit("Move on");
    assert_eq!(repo.json(&["review", "accept", "a"])["how"], "replayed");
    assert!(repo.git(&["cat-file", "commit", "main"]).contains("BEGIN SSH SIGNATURE"));
}

#[test]
fn a_promotion_that_is_no_longer_earned_lands_only_when_forced() {
    let repo = with_promotion();
    let before = repo.git(&["rev-parse", "main", BRANCH]);
    repo.import(runs::each("a", 10..20, "failure", &[]));
    repo.penta(&["review", "accept", "a"])
        .exits(1)
        .says("not earn permanent now: rate 50% (needs 80%)");
    assert_eq!(repo.git(&["rev-parse", "main", BRANCH]), before);

    repo.penta(&["cluster", "promote", "a", "--to", "permanent", "--force", "--reason", "Outage"])
        .ok();
    repo.penta(&["review", "accept", "a"]).ok();
    assert!(repo.read(FILE).contains("stage: permanent"));
}

#[test]
fn a_promotion_whose_runs_this_clone_lacks_lands_with_a_warning() {
    let clone = with_promotion().clone_as("unsynced", &[]);
    clone.penta(&["review", "refresh"]).ok();
    clone.penta(&["review", "accept", "a"]).ok().says("could not verify that a earned permanent");
}

#[test]
fn a_protected_default_branch_is_protected_from_an_older_branch_too() {
    let repo = with_promotion();
    repo.git(&["branch", "older"]);
    repo.configure("review: {protected: true}");
    repo.commit("Protect main");
    repo.git(&["switch", "-q", "older"]);
    repo.penta(&["review", "accept", "a"]).exits(1).says("only pull requests");
}

#[test]
#[cfg_attr(windows, ignore = "needs the executable bit")]
fn show_describes_symlinks_and_modes_which_have_no_lines_to_compare() {
    let repo = with_promotion();
    repo.git(&["switch", "-q", BRANCH]);
    sandbox::symlink("../outside", repo.path("link")).unwrap();
    repo.write_program("one", "1");
    repo.commit("Edit");
    repo.penta(&["review", "show", "a"])
        .ok()
        .says("link was absent, and is now a symlink to ../outside")
        .says("one was a file, and is now an executable file");
}
