//! Tests what happens to a rule after it has been applied, rejected or reverted.

use serde_json::json;

use crate::support::runs::{each, lines};
use crate::support::sandbox::{Sandbox, column};

/// The calls of a run that meets an error, starts the database, and retries with success.
const RECOVERY: [&str; 3] = ["make app => error: the database is down", "make db-up", "make app"];

/// Makes a repository in which twelve runs of the agent gave one pending suggestion. Returns the
/// repository and the suggestion's id.
fn with_pending_rule(agent: &str) -> (Sandbox, String) {
    let repo = Sandbox::new();
    repo.import(each(agent, 0..12, "success", &RECOVERY));
    let id = repo.json(&["gepa", "run"])["suggestions"][0]["id"].as_str().unwrap().to_owned();
    (repo, id)
}

/// Says whether the agent's context contains the rule to run `make db-up`.
fn context_has_rule(repo: &Sandbox, agent: &str) -> bool {
    repo.json(&["context", agent, "--task", "make app"]).to_string().contains("make db-up` before")
}

#[test]
fn reverting_takes_out_the_copy_in_memory_and_the_empty_skill() {
    for hand_written in [false, true] {
        let (repo, id) = with_pending_rule("builder");
        if hand_written {
            repo.write(".memory/agents/builder.md", "---\nstage: transient\n---\nBe brief.\n");
            repo.git(&["add", ".memory"]);
            repo.git(&["commit", "-qm", "Brief the builder"]);
        }
        repo.propose_and_accept(&["cluster", "promote", "builder"]);
        repo.propose_and_accept(&["gepa", "apply", &id]);
        assert!(context_has_rule(&repo, "builder"));

        repo.propose_and_accept(&["gepa", "revert", &id]);
        assert!(!context_has_rule(&repo, "builder"));
        assert!(!repo.git(&["ls-files"]).contains("builder/SKILL.md"));
        assert!(repo.git(&["grep", "Usual tools"]).contains(".memory/agents/builder"));
    }
}

#[test]
fn a_hand_edited_skill_is_kept_when_its_last_rule_is_reverted() {
    let (repo, id) = with_pending_rule("builder");
    repo.propose_and_accept(&["gepa", "apply", &id]);
    let skill = repo.json(&["gepa", "history"])[0]["target"].as_str().unwrap().to_owned();
    repo.write(&skill, repo.read(&skill).replace("# builder\n", "# builder\n\nBuild twice.\n"));
    repo.commit("Say more");
    repo.propose_and_accept(&["gepa", "revert", &id]);
    assert!(repo.read(&skill).contains("Build twice.") && !context_has_rule(&repo, "builder"));
}

#[test]
fn rejecting_names_the_copy_in_memory() {
    let (repo, id) = with_pending_rule("builder");
    repo.propose_and_accept(&["cluster", "promote", "builder"]);
    repo.penta(&["gepa", "reject", &id]).ok().says("penta memory forget recovery-");
}

#[test]
fn a_run_that_got_the_rule_from_memory_counts_as_given_the_rule() {
    let (repo, id) = with_pending_rule("builder");
    repo.propose_and_accept(&["cluster", "promote", "builder"]);
    let given = &repo.json(&["context", "builder", "--task", "make app"])["given"];
    assert_eq!(given["rules"], json!({}));
    repo.import(lines([json!({"type": "run", "agent": "builder", "id": "told", "given": given})]));
    repo.propose_and_accept(&["gepa", "apply", &id]);
    assert_eq!(repo.json(&["gepa", "impact"])[0]["given"], 1);
}

#[test]
fn a_squashed_branch_has_landed_though_its_pending_file_came_in_meanwhile() {
    let (repo, id) = with_pending_rule("builder");
    let branch = repo.json(&["gepa", "apply", &id])["branch"].as_str().unwrap().to_owned();
    repo.commit("Share the suggestion");
    repo.git(&["merge", "--squash", &branch]);
    repo.commit("Teach the builder");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["landed"]);
}

#[test]
fn agents_that_need_anothers_rule_are_named_until_they_get_it() {
    let (repo, id) = with_pending_rule("builder");
    repo.propose_and_accept(&["gepa", "apply", &id]);
    repo.import(each("packer", 20..32, "success", &RECOVERY));
    let path = format!(".gepa/applied/{id}.md");
    repo.penta(&["gepa", "run"]).ok().says("would also serve packer").says(&path);

    let widened = repo.read(&path).replacen("- builder", "- builder\n  - packer", 1);
    repo.write(&path, widened);
    repo.commit("Pass it on");
    assert!(context_has_rule(&repo, "packer"));
    assert_eq!(repo.json(&["gepa", "run"])["unreached"], json!([]));
}

#[test]
fn a_new_skill_names_its_agent_even_if_the_name_is_not_ascii() {
    let (repo, id) = with_pending_rule("校对员");
    repo.penta(&["gepa", "show", &id]).ok().says("Use for 校对员 tasks").says("# 校对员");
}

#[test]
fn a_squash_merged_promotion_stays_landed_after_its_rule_is_reverted() {
    let (repo, id) = with_pending_rule("builder");
    let branch = repo.json(&["cluster", "promote", "builder"])["branch"].clone();
    let branch = branch.as_str().unwrap();
    let branch_tip = repo.git(&["rev-parse", branch]);
    repo.git(&["merge", "--squash", branch]);
    repo.git(&["commit", "-qm", "Promote the builder"]);
    repo.propose_and_accept(&["gepa", "apply", &id]);
    repo.propose_and_accept(&["gepa", "revert", &id]);
    assert_eq!(repo.git(&["rev-parse", branch]), branch_tip);
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["landed"]);
}
