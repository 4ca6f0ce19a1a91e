//! Runs penta's whole learning loop in each kind of repository that git can make.

use serde_json::json;

use crate::learning::gepa::with_suggestions;
use crate::support::runs;
use crate::support::sandbox::Sandbox;

/// Imports runs, promotes an agent, learns a rule and accepts both changes. Then asserts that
/// `penta check --staged` refuses a stage that was not earned.
fn assert_loop_works(repo: &Sandbox) {
    repo.import(runs::successes("filler", 0..60));
    let (repo, ids) = with_suggestions(repo.clone());
    repo.penta(&["cluster", "promote", "builder"]).ok();
    repo.penta(&["gepa", "apply", &ids[0]]).ok();
    repo.penta(&["review", "accept", "penta/stage/builder"]).ok();
    repo.penta(&["review", "accept", &ids[0]]).ok();
    assert_eq!(repo.json(&["cluster", "show", "builder"])["stage"], "permanent");
    assert!(repo.git(&["show", "main:.claude/skills/builder/SKILL.md"]).contains("deps sync"));
    assert_eq!(repo.json(&["check"]), json!([]));

    let root = repo.at(&repo.git(&["rev-parse", "--show-toplevel"]));
    root.write(".memory/agents/forged.md", "---\nstage: evolved\n---\n");
    root.git(&["add", "--sparse", ".memory/agents/forged.md"]);
    repo.penta(&["check", "--staged"]).exits(1).says("forged has not earned evolved");
    repo.git(&["fsck"]);
}

/// Creates a repository with two commits and a skill, so that a shallow or partial clone of it
/// lacks something.
fn origin() -> Sandbox {
    let repo = Sandbox::new();
    repo.write(
        ".claude/skills/builder/SKILL.md",
        "---\nname: builder\ndescription: Builds.\n---\n",
    );
    repo.write("src/main.c", "");
    repo.commit("Add a skill");
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo
}

#[test]
fn the_loop_works_in_a_subfolder() {
    assert_loop_works(&origin().at("src"));
}

#[test]
fn the_loop_works_in_a_linked_worktree() {
    let repo = origin();
    repo.git(&["switch", "-q", "--detach"]);
    repo.git(&["worktree", "add", "-q", "../linked", "main"]);
    assert_loop_works(&repo.at("../linked"));
}

#[test]
fn the_loop_works_in_a_submodule() {
    let outer = origin().at("../outer");
    outer.git(&["init", "-q"]);
    outer.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../repo", "inner"]);
    assert_loop_works(&outer.at("inner"));
}

#[test]
fn the_loop_works_in_a_shallow_clone() {
    assert_loop_works(&origin().clone_as("shallow", &["--depth=1"]));
}

#[test]
fn the_loop_works_in_partial_clones_that_lack_the_files() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        assert_loop_works(&origin().clone_as("partial", &[filter, "--sparse"]));
    }
}

#[test]
fn the_loop_works_with_a_sparse_index() {
    let repo = origin();
    repo.git(&["sparse-checkout", "set", "--sparse-index", "src"]);
    assert_loop_works(&repo);
}

#[test]
fn the_loop_works_with_a_split_index() {
    let repo = origin();
    repo.git(&["config", "core.splitIndex", "true"]);
    repo.git(&["update-index", "--split-index"]);
    assert_loop_works(&repo);
}

#[test]
fn the_loop_works_with_sha256() {
    assert_loop_works(&Sandbox::with_git_options(&["--object-format=sha256"]));
}

#[test]
#[ignore = "needs git 2.45; .ci/run runs it"]
fn the_loop_works_with_reftable() {
    assert_loop_works(&Sandbox::with_git_options(&["--ref-format=reftable"]));
    assert_loop_works(&Sandbox::with_git_options(&[
        "--ref-format=reftable",
        "--object-format=sha256",
    ]));
}

#[test]
fn the_loop_works_with_line_endings_converted_on_checkout() {
    assert_loop_works(&origin().clone_as("windows", &["--config", "core.autocrlf=true"]));
}
