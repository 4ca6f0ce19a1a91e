//! Tests describing agents by their history, choosing an agent for a task, and sharing skills.

use serde_json::json;

use super::assert_contains;
use crate::support::runs::run;
use crate::support::sandbox::{Sandbox, column, pick};

/// Returns an agent's runs on numbered variants of one task: first the successes, then the
/// failures.
fn history(agent: &str, task: &str, successes: usize, failures: usize) -> String {
    let outcome = |n| if n < successes { "success" } else { "failure" };
    (0..successes + failures)
        .map(|n| run(agent, &format!("{task} {n}"), outcome(n), &["psql -c x"]))
        .collect()
}

#[test]
fn routing_weighs_relevance_stage_and_a_rate_that_allows_for_sample_size() {
    let repo = Sandbox::new();
    let sql = "Tune the slow orders query";
    repo.import(
        history("lucky", sql, 3, 0) + &history("proven", sql, 27, 3) + &history("poor", sql, 5, 25),
    );
    repo.import(history("twin", sql, 27, 3) + &history("web", "Restyle the login page", 40, 0));
    repo.import(history("main", sql, 9, 0));
    let route = |task| column(&repo.json(&["cluster", "route", task]), "id").join(" ");
    repo.set_stage("twin", "permanent");
    assert_eq!(route("Why are these queries slow?"), "twin proven lucky poor");
    repo.add_note("Kafka lag clears after a rebalance", &["--agent", "twin"]);
    assert_eq!(
        [route("kafka is lagging"), route("the login page"), route("zebra")],
        ["twin", "web", ""]
    );
    repo.set_stage("twin", "retired");
    assert_eq!(route("slow query"), "proven lucky poor");
}

#[test]
fn show_and_stats_summarise_the_history() {
    let repo = Sandbox::new();
    repo.import(history("a", "请检查数据库迁移 of the orders", 9, 1) + &history("b", "x", 1, 1));
    let shown = repo.json(&["cluster", "show", "a"]);
    assert_eq!(
        pick(&shown["profile"], &["domains", "tools"]),
        json!([["orders", "检查数据库迁移"], ["Bash(psql)"]])
    );
    assert_eq!(shown["recent_tasks"].as_array().unwrap().len(), 5);
    repo.set_stage("a", "candidate");
    let stats = repo.json(&["cluster", "stats"]);
    assert_eq!(stats["mean_rate"], json!(0.7));
    assert_eq!(stats["shares"]["candidate"], json!(0.5));
}

#[test]
fn only_an_evolved_agent_shares_its_skill_and_only_through_review() {
    let repo = Sandbox::new();
    repo.import(history("sql", "Query", 12, 0) + &history("report", "Write", 1, 0));
    repo.adopt_rule("a1", "sql", "sql", "Read the schema first.");
    repo.adopt_rule("a2", "sql", "tuning", "Explain before you index.");
    repo.commit("Adopt rules");
    repo.penta(&["cluster", "share", "sql", "report"]).exits(1).says("2/5 adopted suggestions");
    repo.set_stage("sql", "evolved");
    repo.commit("Evolve");

    let first = repo.json(&["cluster", "share", "sql", "report"]);
    assert_eq!(repo.context("report", "", &[]), "");
    assert_eq!(repo.status(), "");
    repo.propose_and_accept(&["cluster", "share", "sql", "report", "--skill", "tuning"]);
    repo.penta(&["review", "accept", first["branch"].as_str().unwrap()]).ok();
    assert_contains(
        &repo.context("report", "", &[]),
        &["All about sql.", "Read the schema", "Explain before"],
        &[],
    );
    repo.penta(&["cluster", "share", "sql", "report"]).exits(1).says("already");
    assert_eq!(repo.json(&["check"]), json!([]));
}
