//! Tests `penta install git` where a hook manager or `core.hooksPath` controls git's hooks.

use super::{HOOK, assert_hook_blocks_only_bad_commits, leaves_no_trace, try_commit};
use crate::support::sandbox::{self, Sandbox, symlink};

/// Returns the text that `penta install git` asks the user to add to a file, and asserts that the
/// command itself writes nothing.
#[track_caller]
fn requested_text(repo: &Sandbox, file: &str) -> String {
    let mut text = String::new();
    leaves_no_trace(repo, || {
        repo.penta(&["install", "git"]).ok().says("Left for you to do").says(file);
        let task = &repo.json(&["install", "git"])["by_hand"][0];
        assert!(task["path"].as_str().unwrap().ends_with(file), "{task}");
        text = task["text"].as_str().unwrap().to_owned();
    });
    text
}

#[track_caller]
fn assert_commits_are_checked(repo: &Sandbox) {
    assert_hook_blocks_only_bad_commits(repo);
    leaves_no_trace(repo, || {
        repo.penta(&["install", "git"]).ok().says("runs penta's check already");
        repo.penta(&["uninstall", "git"]).ok().says("still runs penta");
    });
}

fn pre_commit(repo: &Sandbox, args: &[&str]) -> sandbox::Output {
    sandbox::run(&mut repo.command("pre-commit", args), "")
}

#[test]
fn with_husky_install_names_the_script_that_the_user_maintains() {
    for folder in [".husky", ".husky/_"] {
        let repo = Sandbox::new();
        repo.git(&["config", "core.hooksPath", folder]);
        repo.write_program(".husky/_/pre-commit", "#!/bin/sh\nsh -e .husky/pre-commit\n");
        repo.write_program(".husky/pre-commit", "# penta check --staged\n");
        repo.write(".husky/pre-commit", requested_text(&repo, ".husky/pre-commit") + "true\n");
        assert_commits_are_checked(&repo);
    }
}

#[test]
fn a_shared_hooks_folder_is_never_written_to() {
    for by_link in [false, true] {
        let repo = Sandbox::new();
        let shared = repo.at("../shared").dir;
        if by_link {
            std::fs::remove_dir_all(repo.path(".git/hooks")).ok();
            symlink(&shared, repo.path(".git/hooks")).unwrap();
        } else {
            repo.git(&["config", "--global", "core.hooksPath", shared.to_str().unwrap()]);
        }
        let text = requested_text(&repo, "shared/pre-commit");
        repo.write("../shared/pre-commit", &text);
        assert!(requested_text(&repo, "shared/pre-commit").starts_with("chmod +x"));
        repo.write_program("../shared/pre-commit", &text);
        assert_commits_are_checked(&repo);
    }
}

#[test]
fn a_clone_that_runs_the_projects_own_folder_needs_nothing() {
    let repo = Sandbox::new();
    repo.git(&["config", "core.hooksPath", ".githooks"]);
    assert_commits_are_checked(&repo);
    repo.penta(&["uninstall", "git"]).ok().says("git config --unset core.hooksPath");
}

#[test]
fn with_lefthook_install_suggests_text_in_the_format_of_its_settings_file() {
    for (file, start) in [("lefthook.yml", "pre-commit:"), (".lefthook.toml", "[pre-commit.")] {
        let repo = Sandbox::new();
        repo.write(file, "");
        // Until lefthook has installed its hook, penta installs a hook of its own.
        repo.penta(&["install", "git"]).ok().says("wrote").says(file);
        std::fs::rename(repo.path(HOOK), repo.path(".git/hooks/pre-commit.old")).unwrap();
        repo.write_program(HOOK, "#!/bin/sh\ncall_lefthook run \"pre-commit\" \"$@\"\n");
        assert!(requested_text(&repo, file).starts_with(start));
        repo.penta(&["uninstall", "git"]).ok().says("removed .git/hooks/pre-commit.old");
    }
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn pre_commit_runs_what_install_asks_for() {
    let repo = Sandbox::new();
    let file = ".pre-commit-config.yaml";
    repo.write(file, "repos: []\n");
    pre_commit(&repo, &["install"]).ok();
    repo.write(file, format!("repos:\n{}", requested_text(&repo, file)));
    assert_commits_are_checked(&repo);
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn pre_commit_can_be_installed_after_pentas_hook() {
    let repo = Sandbox::new();
    repo.write_program(HOOK, "#!/bin/sh\necho mine\n");
    repo.penta(&["install", "git"]).ok();
    repo.write(".pre-commit-config.yaml", "repos: []\n");
    pre_commit(&repo, &["install"]).ok();
    assert_hook_blocks_only_bad_commits(&repo);
    try_commit(&repo).ok().says("mine");
    repo.penta(&["uninstall", "git"]).ok();
    assert_eq!(repo.read(".git/hooks/pre-commit.legacy"), "#!/bin/sh\necho mine\n");
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn pre_commit_runs_the_hook_that_this_repository_offers() {
    let repo = Sandbox::new();
    let source = repo.at("../source");
    source.git(&["init", "-q"]);
    source.write(".pre-commit-hooks.yaml", include_str!("../../../../.pre-commit-hooks.yaml"));
    source.commit("Offer hooks");
    let url = source.dir.display();
    let rev = source.git(&["rev-parse", "HEAD"]);
    let settings = format!("repos:\n- repo: {url}\n  rev: '{rev}'\n  hooks:\n  - id: penta\n");
    repo.write(".pre-commit-config.yaml", settings);
    pre_commit(&repo, &["install"]).ok();
    assert_commits_are_checked(&repo);
}
