//! Tests `penta init`, and the behaviour that all commands share.

use serde_json::json;

use crate::support::runs;
use crate::support::sandbox::{Sandbox, pick};

#[test]
fn init_overwrites_nothing_commits_nothing_and_can_be_repeated() {
    let repo = Sandbox::empty();
    repo.write(".memory/project-memory.md", "mine");
    repo.at("src/deep")
        .penta(&["init"])
        .ok()
        .says("created .penta/config.md")
        .says("penta library import");
    assert_eq!(repo.read(".memory/project-memory.md"), "mine");
    assert_eq!(repo.git(&["rev-list", "--all"]) + &repo.git(&["ls-files"]), "");
    assert_eq!(repo.json(&["init"])["created"], json!([]));
    assert_eq!(repo.json(&["check"]), json!([]));
}

#[test]
fn init_with_only_sets_up_the_named_modules_and_remembers_them() {
    let repo = Sandbox::empty();
    repo.penta(&["init", "--only", "library,gepa"]).ok();
    repo.penta(&["init"]).ok();
    assert!(repo.path(".gepa").exists() && !repo.path(".memory").exists());
    repo.penta(&["init", "--only", "memory"]).ok().says("add it to `modules`");
}

#[test]
fn init_points_at_install_until_commits_are_checked() {
    let repo = Sandbox::empty();
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nmake lint\n");
    repo.penta(&["init"]).ok().says("penta install git");
    repo.penta(&["install", "git"]).ok();
    assert!(!repo.penta(&["init"]).ok().stdout.contains("penta install git"));
}

#[test]
fn the_settings_listed_in_the_template_are_valid() {
    let repo = Sandbox::new();
    let template = repo.read(".penta/config.md");
    repo.configure(template.split("```yaml").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(repo.json(&["check"]), json!([]));
}

#[test]
fn outside_a_repository_the_error_says_what_to_do() {
    let output =
        Sandbox::no_repository().penta(&["cluster", "list", "--json"]).exits(2).says("git init");
    assert!(output.json()["error"]["message"].as_str().unwrap().contains("not a git repository"));
}

#[test]
fn broken_or_newer_settings_stop_a_command_with_their_line() {
    let repo = Sandbox::new();
    repo.configure("stages:\n  permanent:\n    rate: 80");
    repo.penta(&["cluster", "list"]).exits(2).says(".penta/config.md:5").says("write 80% as 0.8");
    repo.configure("redact:\n  patterns: ['(']");
    repo.penta(&["cluster", "list"]).exits(2).says("is not a regular expression");
    repo.configure("redact:\n  pattern: [x]");
    repo.penta(&["cluster", "list"]).ok().says("config.md:4: `redact.pattern` is not a setting");
    repo.write(".penta/config.md", "---\nformat: 2\nstages: changed\n---\n");
    repo.penta(&["cluster", "list"]).exits(2).says("upgrade penta");
}

#[test]
fn every_command_takes_a_folder_and_reading_leaves_the_work_tree_clean() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..3));
    for group in [
        ["library", "list"],
        ["library", "stats"],
        ["cluster", "list"],
        ["cluster", "stats"],
        ["gepa", "pending"],
        ["gepa", "history"],
        ["review", "list"],
    ] {
        let args = [&group[..], &["-C", "../repo"]].concat();
        assert!(!repo.at("../elsewhere").penta(&args).ok().stdout.is_empty());
        assert!(!repo.at("../elsewhere").json(&args).is_null());
    }
    assert_eq!(pick(&repo.json(&["cluster", "stats"]), &["agents", "due"]), json!([1, 1]));
    assert_eq!(repo.status(), "");
}

#[test]
fn a_folder_of_skills_is_not_taken_for_another_whose_name_it_starts_with() {
    let repo = Sandbox::empty();
    repo.configure("skills: [skills/*/SKILL.md, skills-team/*/SKILL.md]");
    repo.write("skills/README.md", "See skills-team.");
    repo.write("skills-team/sql/SKILL.md", "---\nname: sql\ndescription: Queries.\n---\n");
    repo.penta(&["init"])
        .ok()
        .says("created skills-team/gepa/SKILL.md")
        .says(" skills-team/gepa skills-team/memory-system &&");
}
