//! What becomes of a rule once it is decided on.

use serde_json::json;

use crate::support::runs::{each, lines};
use crate::support::sandbox::{Sandbox, column};

const CURED: [&str; 3] = ["make app => error: the database is down", "make db-up", "make app"];

/// The agent has twelve runs with one lesson, which is pending.
fn taught(agent: &str) -> (Sandbox, String) {
    let repo = Sandbox::new();
    repo.import(each(agent, 0..12, "success", &CURED));
    let id = repo.json(&["gepa", "run"])["suggestions"][0]["id"].as_str().unwrap().to_owned();
    (repo, id)
}

fn land(repo: &Sandbox, command: &[&str]) {
    let branch = repo.json(command)["branch"].as_str().unwrap().to_owned();
    repo.penta(&["review", "accept", &branch]).ok();
}

fn is_told(repo: &Sandbox, agent: &str) -> bool {
    repo.json(&["context", agent, "--task", "make app"]).to_string().contains("make db-up` before")
}

#[test]
fn reverting_takes_out_the_copy_in_memory_and_the_empty_skill() {
    for hand_written in [false, true] {
        let (repo, id) = taught("builder");
        if hand_written {
            repo.write(".memory/agents/builder.md", "---\nstage: transient\n---\nBe brief.\n");
            repo.git(&["add", ".memory"]);
            repo.git(&["commit", "-qm", "Brief the builder"]);
        }
        land(&repo, &["cluster", "promote", "builder"]);
        land(&repo, &["gepa", "apply", &id]);
        assert!(is_told(&repo, "builder"));

        land(&repo, &["gepa", "revert", &id]);
        assert!(!is_told(&repo, "builder"));
        assert!(!repo.git(&["ls-files"]).contains("builder/SKILL.md"));
        assert!(repo.git(&["grep", "Usual tools"]).contains(".memory/agents/builder"));
    }
}

#[test]
fn a_skill_that_a_person_has_written_in_outlives_its_last_rule() {
    let (repo, id) = taught("builder");
    land(&repo, &["gepa", "apply", &id]);
    let skill = repo.json(&["gepa", "history"])[0]["target"].as_str().unwrap().to_owned();
    repo.write(&skill, repo.read(&skill).replace("# builder\n", "# builder\n\nBuild twice.\n"));
    repo.commit("Say more");
    land(&repo, &["gepa", "revert", &id]);
    assert!(repo.read(&skill).contains("Build twice.") && !is_told(&repo, "builder"));
}

#[test]
fn rejecting_names_the_copy_in_memory() {
    let (repo, id) = taught("builder");
    land(&repo, &["cluster", "promote", "builder"]);
    repo.penta(&["gepa", "reject", &id]).ok().says("penta memory forget recovery-");
}

#[test]
fn a_run_that_got_the_copy_is_no_control() {
    let (repo, id) = taught("builder");
    land(&repo, &["cluster", "promote", "builder"]);
    let given = &repo.json(&["context", "builder", "--task", "make app"])["given"];
    assert_eq!(given["rules"], json!({}));
    repo.import(lines([json!({"type": "run", "agent": "builder", "id": "told", "given": given})]));
    land(&repo, &["gepa", "apply", &id]);
    assert_eq!(repo.json(&["gepa", "impact"])[0]["given"], 1);
}

#[test]
fn a_squashed_branch_has_landed_though_its_pending_file_came_in_meanwhile() {
    let (repo, id) = taught("builder");
    let branch = repo.json(&["gepa", "apply", &id])["branch"].as_str().unwrap().to_owned();
    repo.commit("Share the suggestion");
    repo.git(&["merge", "--squash", &branch]);
    repo.commit("Teach the builder");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["landed"]);
}

#[test]
fn agents_that_need_anothers_rule_are_named_until_they_get_it() {
    let (repo, id) = taught("builder");
    land(&repo, &["gepa", "apply", &id]);
    repo.import(each("packer", 20..32, "success", &CURED));
    let path = format!(".gepa/applied/{id}.md");
    repo.penta(&["gepa", "run"]).ok().says("would also serve packer").says(&path);

    let widened = repo.read(&path).replacen("- builder", "- builder\n  - packer", 1);
    repo.write(&path, widened);
    repo.commit("Pass it on");
    assert!(is_told(&repo, "packer"));
    assert_eq!(repo.json(&["gepa", "run"])["unreached"], json!([]));
}

#[test]
fn a_new_skill_names_an_agent_that_its_own_name_cannot() {
    let (repo, id) = taught("校对员");
    repo.penta(&["gepa", "show", &id]).ok().says("Use for 校对员 tasks").says("# 校对员");
}

#[test]
fn a_second_copy_of_a_promotion_does_not_bring_a_reverted_rule_back() {
    let (repo, id) = taught("builder");
    let branch = repo.json(&["cluster", "promote", "builder"])["branch"].clone();
    let branch = branch.as_str().unwrap();
    let twin = repo.git(&["rev-parse", branch]);
    repo.git(&["merge", "--squash", branch]);
    repo.git(&["commit", "-qm", "Promote the builder"]);
    land(&repo, &["gepa", "apply", &id]);
    land(&repo, &["gepa", "revert", &id]);
    assert_eq!(repo.git(&["rev-parse", branch]), twin);
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["landed"]);
}
