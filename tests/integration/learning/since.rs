//! Tests `--since` in the commands that count runs.

use serde_json::{Value, json};

use super::topics::{conversations, titled, topics};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

#[test]
fn since_narrows_every_count_and_no_stage() {
    let repo = Sandbox::new();
    let run = |n: usize| {
        let (outcome, day) =
            if n < 8 { ("failure", "2025-01-01") } else { ("success", "2025-07-01") };
        json!({"type": "run", "id": n.to_string(), "agent": "sql", "task": format!("Task {n}"), "outcome": outcome, "started": day, "tokens": 10})
    };
    repo.import(lines((0..18).map(run)));
    let steps = [
        "> Build part {n}",
        "make app => make: protoc: command not found",
        "make tools",
        "make app",
    ];
    repo.import(conversations(0..6, &steps));
    // The last two conversations and the ten successes start at or after this time.
    let time = (1_750_000_000 + 4 * 3600).to_string();
    let since = |args: &[&str]| repo.json(&[args, &["--since", &time]].concat());

    let stats = since(&["library", "stats"]);
    assert_eq!((&stats["runs"], &stats["tokens"]["total"]), (&json!(12), &json!(100)));
    assert_eq!(since(&["library", "list"]).as_array().unwrap().len(), 12);
    assert_eq!(since(&["status"])["runs"]["runs"], 12);
    assert_eq!(since(&["report"])["runs"], 12);
    assert_eq!(since(&["cluster", "stats"])["runs"], 12);

    // Ten successes in ten runs would earn the permanent stage, and ten in eighteen do not.
    let stage = |agent: &Value| pick(agent, &["earned", "due", "next", "progress"]);
    let whole = repo.json(&["cluster", "show", "sql"]);
    assert_eq!(whole["earned"], "candidate");
    for agent in
        [&since(&["cluster", "show", "sql"]), row(&since(&["cluster", "list"]), "id", "sql")]
    {
        assert_eq!((&agent["runs"], &agent["rate"]), (&json!(10), &json!(1.0)));
        assert_eq!(stage(agent), stage(&whole));
    }

    let all = topics(&repo);
    let topic = titled(&all, "protoc");
    let id = topic["id"].as_str().unwrap();
    let listed = since(&["gepa", "candidates"]);
    let recent = row(&listed["topics"], "id", id);
    assert_eq!((&topic["sessions"], &recent["sessions"]), (&json!(6), &json!(2)));
    assert_eq!(recent["strong"], topic["strong"]);
    assert_eq!(since(&["gepa", "show", id])["sessions"], 2);
    repo.penta(&["gepa", "show", id, "--since", "1h"]).exits(2).says("has not come up since");

    repo.adopt_rule("r1", "sql", "sql", "Read the schema first.");
    repo.commit("Adopt a rule");
    assert_eq!(repo.json(&["gepa", "stats", "--since", "7d"])["applied"], 1);
    assert_eq!(repo.json(&["gepa", "stats", "--since", "2999-01-01"])["applied"], 0);
    repo.penta(&["library", "stats", "--since", "2w"]).ok().says("No run has started");
    repo.penta(&["status", "--since", "soon"]).exits(2);
}
