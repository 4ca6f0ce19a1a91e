//! Tests demoting, retiring and forcing the promotion of agents, and the checks on recorded stages.

use serde_json::json;

use crate::support::runs::{self, successes};
use crate::support::sandbox::{Sandbox, column, pick};

const AGENT_FILE: &str = ".memory/agents/a.md";

/// Runs a `cluster` subcommand, asserts that its branch passes `penta check`, and accepts the
/// branch. Returns the new stage of the agent `a`.
fn change_stage(repo: &Sandbox, args: &[&str]) -> String {
    let branch = repo.json(&[&["cluster"], args].concat())["branch"].as_str().unwrap().to_owned();
    repo.git(&["switch", "-q", &branch]);
    assert_eq!(repo.json(&["check", "--base", "main"]), json!([]));
    repo.git(&["switch", "-q", "main"]);
    repo.penta(&["review", "accept", &branch]).ok();
    repo.json(&["cluster", "show", "a"])["stage"].as_str().unwrap().to_owned()
}

fn with_permanent_agent() -> Sandbox {
    let repo = Sandbox::new();
    repo.import(successes("a", 0..10));
    change_stage(&repo, &["promote", "a"]);
    repo
}

#[test]
fn an_agent_below_its_thresholds_is_a_warning_that_suggests_demoting_it() {
    let repo = with_permanent_agent();
    repo.write(AGENT_FILE, repo.read(AGENT_FILE) + "What it knows.\n");
    repo.commit("Add memory");
    repo.penta(&["cluster", "check", "--strict"]).ok().says("supported");
    repo.import(runs::each("a", 10..20, "failure", &[]));
    repo.penta(&["cluster", "check"])
        .ok()
        .says("rate 50% (needs 80%)")
        .says("`penta cluster demote a`");
    repo.penta(&["cluster", "check", "--strict"]).exits(1);

    assert_eq!(change_stage(&repo, &["demote", "a"]), "candidate");
    assert!(
        repo.read(AGENT_FILE).contains("peak: permanent")
            && repo.read(AGENT_FILE).ends_with("What it knows.\n")
    );
    repo.penta(&["cluster", "check", "--strict"]).ok();
    assert_eq!(change_stage(&repo, &["demote", "a"]), "transient");
    repo.penta(&["cluster", "demote", "a"]).exits(1).says("penta cluster retire");
}

#[test]
fn raising_a_threshold_does_not_make_an_earned_stage_an_error() {
    let repo = with_permanent_agent();
    repo.configure("stages: {permanent: {successes: 50}}");
    assert_eq!(column(&repo.json(&["cluster", "check"]), "verdict"), ["fallen_below"]);
}

#[test]
fn an_unearned_stage_is_an_error_and_cannot_be_checked_without_a_journal() {
    let repo = Sandbox::new();
    repo.write(AGENT_FILE, "---\nstage: candidate\n---\n");
    repo.penta(&["cluster", "check"]).exits(2).says("penta sync");
    repo.import(successes("a", 0..2));
    repo.penta(&["cluster", "check"]).exits(1).says("a has not earned candidate: 2/3 successes");
}

#[test]
fn a_forced_promotion_records_who_and_why() {
    let repo = Sandbox::new();
    repo.import(successes("a", 0..1));
    repo.penta(&["cluster", "promote", "a", "--force"]).exits(2).says("--reason");
    repo.penta(&["cluster", "promote", "a", "--force", "--reason", " "])
        .exits(2)
        .says("the reason is empty");
    assert_eq!(
        change_stage(&repo, &["promote", "a", "--force", "--reason", "Proven: elsewhere"]),
        "candidate"
    );
    assert_eq!(
        repo.json(&["cluster", "show", "a"])["override"],
        json!({"by": "Test User", "reason": "Proven: elsewhere", "stage": "candidate"})
    );
    assert_eq!(
        change_stage(
            &repo,
            &["promote", "a", "--force", "--to", "evolved", "--reason", "Proven: elsewhere"]
        ),
        "evolved"
    );
    assert_eq!(column(&repo.json(&["cluster", "check", "--strict"]), "verdict"), ["overridden"]);
}

#[test]
fn retiring_is_not_undone_by_a_promotion_that_is_due() {
    let repo = Sandbox::new();
    repo.import(successes("a", 0..10));
    repo.penta(&["cluster", "retire", "a", "--reason", "Replaced"]).ok();
    assert_eq!(
        repo.penta(&["cluster", "promote", "--due", "--json"])
            .ok()
            .says("\"Retire a\" awaits review")
            .json(),
        json!([])
    );
    repo.penta(&["review", "accept", "a"]).ok();
    assert_eq!(
        pick(&repo.json(&["cluster", "show", "a"]), &["stage", "due"]),
        json!(["retired", false])
    );
    repo.penta(&["cluster", "promote", "a"]).exits(1).says("brings it back");
    assert_eq!(
        change_stage(&repo, &["promote", "a", "--force", "--reason", "Needed again"]),
        "permanent"
    );
}

#[test]
fn check_with_a_base_judges_only_promotions_and_uses_the_thresholds_of_the_base() {
    let repo = Sandbox::new();
    repo.import(successes("a", 0..3));
    repo.write(".memory/agents/old.md", "---\nstage: candidate\n---\n");
    repo.commit("A stage from before");
    repo.git(&["switch", "-qc", "change"]);
    repo.git(&["switch", "-q", "main"]);
    repo.write(".memory/agents/old.md", "---\nstage: transient\n---\n");
    repo.commit("Demote it meanwhile");
    repo.git(&["switch", "-q", "change"]);
    assert_eq!(repo.json(&["check", "--base", "main"]), json!([]));

    repo.configure("stages: {permanent: {successes: 3}}");
    repo.commit("Lower the bar");
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.git(&["checkout", "penta/stage/a", "--", AGENT_FILE]);
    repo.commit("And jump it");
    repo.penta(&["check", "--base", "main"]).exits(1).says("3/10 successes");
    repo.penta(&["check", "--base", "origin/none"]).exits(2).says("fetch it first");
}

#[test]
fn a_demotion_with_a_reason_holds_until_a_person_promotes_again() {
    let repo = with_permanent_agent();
    assert_eq!(change_stage(&repo, &["demote", "a", "--reason", "Too bold"]), "candidate");
    assert_eq!(repo.json(&["cluster", "promote", "--due"]), json!([]));
    assert_eq!(change_stage(&repo, &["promote", "a"]), "permanent");
}

#[test]
fn evidence_from_before_a_demotion_does_not_earn_the_stage_again() {
    let repo = with_permanent_agent();
    let earlier = repo.read(AGENT_FILE);
    repo.import(runs::each("a", 10..20, "failure", &[]));
    change_stage(&repo, &["demote", "a"]);
    repo.write(AGENT_FILE, earlier);
    repo.penta(&["check", "--base", "main"]).exits(1).says("has not earned permanent");
}

#[test]
fn an_unsynced_fork_can_merge_the_default_branch_from_another_remote_or_a_url() {
    let upstream = Sandbox::new();
    let [named, by_url] = upstream.team(["named", "by-url"]);
    upstream.import(successes("a", 0..10));
    change_stage(&upstream, &["promote", "a"]);
    named.git(&["remote", "add", "upstream", "../repo"]);
    for (fork, source) in [(named, "upstream"), (by_url, "../repo")] {
        fork.commit("Own work");
        fork.git(&["pull", "-q", "--no-rebase", "--no-commit", source, "main"]);
        fork.penta(&["check", "--staged"]).ok();
    }
}
