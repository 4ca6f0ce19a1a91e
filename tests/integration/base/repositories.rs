//! The whole loop, in each kind of repository that git can make.

use serde_json::json;

use crate::learning::gepa::with_suggestions;
use crate::support::runs;
use crate::support::sandbox::Sandbox;

/// Imports, promotes, mines, applies and accepts, then has the hook refuse a forged stage.
fn the_loop(repo: &Sandbox) {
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

/// A repository with some history and a skill, for clones to lack parts of.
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
fn in_a_subfolder() {
    the_loop(&origin().at("src"));
}

#[test]
fn in_a_linked_worktree() {
    let repo = origin();
    repo.git(&["switch", "-q", "--detach"]);
    repo.git(&["worktree", "add", "-q", "../linked", "main"]);
    the_loop(&repo.at("../linked"));
}

#[test]
fn in_a_submodule() {
    let outer = origin().at("../outer");
    outer.git(&["init", "-q"]);
    outer.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../repo", "inner"]);
    the_loop(&outer.at("inner"));
}

#[test]
fn in_a_shallow_clone() {
    the_loop(&origin().clone_as("shallow", &["--depth=1"]));
}

#[test]
fn in_partial_clones_that_lack_the_files() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        the_loop(&origin().clone_as("partial", &[filter, "--sparse"]));
    }
}

#[test]
fn with_a_sparse_index() {
    let repo = origin();
    repo.git(&["sparse-checkout", "set", "--sparse-index", "src"]);
    the_loop(&repo);
}

#[test]
fn with_a_split_index() {
    let repo = origin();
    repo.git(&["config", "core.splitIndex", "true"]);
    repo.git(&["update-index", "--split-index"]);
    the_loop(&repo);
}

#[test]
fn with_sha256() {
    the_loop(&Sandbox::with_git_options(&["--object-format=sha256"]));
}

#[test]
#[ignore = "needs git 2.45; .ci/run runs it"]
fn with_reftable() {
    the_loop(&Sandbox::with_git_options(&["--ref-format=reftable"]));
    the_loop(&Sandbox::with_git_options(&["--ref-format=reftable", "--object-format=sha256"]));
}

#[test]
fn with_line_endings_converted_on_checkout() {
    the_loop(&origin().clone_as("windows", &["--config", "core.autocrlf=true"]));
}
