//! Tests searching, marking, exporting, pruning and forgetting runs in a single clone.

use serde_json::{Value, json};

use crate::support::runs::{self, lines};
use crate::support::sandbox::{Sandbox, column, pick};

/// Builds two runs with start dates. The run `old` states its outcome, and the run `new` does not.
fn two_runs() -> String {
    lines([
        json!({"type": "run", "id": "old", "agent": "a", "task": "Migrate 数据库", "outcome": "failure", "started": "2020-01-31T23:00:00Z"}),
        json!({"type": "tool_call", "id": "1", "tool": "Bash", "input": {"command": "migrate --all"}}),
        json!({"type": "error", "id": "1", "output": "Connection (refused) 100%"}),
        json!({"type": "run", "id": "new", "agent": "b", "task": "Read", "started": "2999-01-01"}),
        json!({"type": "thinking", "text": "Both at once"}),
        json!({"type": "tool_call", "id": "1", "tool": "Read", "input": {"path": "x"}}),
        json!({"type": "tool_call", "id": "2", "tool": "Read", "input": "y"}),
        json!({"type": "tool_result", "id": "2", "output": "a connection pool"}),
        json!({"type": "tool_result", "id": "1", "output": "first"}),
        json!({"type": "tool_call", "id": "3", "tool": "Read"}),
        json!({"type": "final_answer", "text": "Done"}),
    ])
}

fn repo_with_two_runs() -> Sandbox {
    let repo = Sandbox::new();
    repo.import(two_runs());
    repo
}

fn outcome_of(repo: &Sandbox, run: &str) -> Value {
    pick(&repo.json(&["library", "show", run]), &["outcome", "outcome_source", "verified"])
}

#[test]
fn search_takes_text_tool_error_agent_outcome_and_date() {
    let repo = repo_with_two_runs();
    for (args, expected) in [
        (&["CONNECTION"][..], &["new", "old"][..]),
        (&["pool connection"], &["new"]),
        (&["(refused) 100%"], &["old"]),
        (&["数据"], &["old"]),
        (&["connection", "--tool", "bash"], &["old"]),
        (&["--error"], &["old"]),
        (&["--error", "pool"], &[]),
        (&["--agent", "b"], &["new"]),
        (&["--outcome", "Failure"], &["old"]),
        (&["--since", "2020-02-01"], &["new"]),
        (&["--until", "2020-01-31"], &["old"]),
        (&["migrate", "--limit", "1"], &["old"]),
    ] {
        assert_eq!(
            column(&repo.json(&[&["library", "search"], args].concat()), "source_id"),
            expected,
            "{args:?}"
        );
    }
    repo.penta(&["library", "search", "pool"]).ok().says("a connection pool");
    repo.penta(&["library", "list"]).ok().matches_snapshot("library_list");
}

#[test]
fn stats_list_repeated_errors() {
    let repo = repo_with_two_runs();
    repo.import(runs::each(
        "a",
        0..3,
        "failure",
        &["make => cannot open /tmp/f#", "make => cannot open /tmp/g#"],
    ));
    assert_eq!(
        repo.json(&["library", "stats"])["repeated_errors"],
        json!([{"error": "cannot open …", "times": 6, "runs": 3}])
    );
    repo.penta(&["library", "stats"]).ok().matches_snapshot("library_stats");
}

#[test]
fn a_mark_overrides_the_stated_outcome_and_survives_a_new_revision() {
    let repo = repo_with_two_runs();
    for outcome in ["success", "unknown", "success"] {
        repo.penta(&["library", "mark", "old", outcome]).ok();
        assert_eq!(outcome_of(&repo, "old"), json!([outcome, "mark", true]));
    }
    assert_eq!(repo.import(two_runs().replace("--all", "--some"))["updated"], 1);
    repo.penta(&["library", "show", "old"]).ok().says("success (marked by Test User)");
    assert_eq!(
        pick(&repo.json(&["library", "stats"]), &["successes", "failures", "unverified_successes"]),
        json!([2, 0, 1])
    );
}

#[test]
fn interactive_marking_asks_only_about_unverified_runs() {
    let repo = repo_with_two_runs();
    assert_eq!(outcome_of(&repo, "new"), json!(["success", "inferred", false]));
    repo.penta(&["library", "mark"]).ok().says("Marked 0 of 1 unverified run");
    repo.penta_with_input(&["library", "mark"], "what\nF\n")
        .ok()
        .says("answers     Done")
        .says("Marked 1 of 1");
    assert_eq!(outcome_of(&repo, "new"), json!(["failure", "mark", true]));
}

#[test]
fn an_export_in_the_run_format_round_trips() {
    let repo = repo_with_two_runs();
    repo.import(
        runs::run("a", "use password=hunter2x", "success", &["ls /home/ana"])
            + "{\"type\":\"run\",\"agent\":\"no-id\"}\n",
    );
    let exported = repo.penta(&["library", "export"]).ok().says("Exported 4 runs").stdout;
    assert_eq!(repo.import(&exported)["unchanged"], 4);

    let other = Sandbox::new();
    other.import(&exported);
    assert_eq!(other.json(&["library", "list"]), repo.json(&["library", "list"]));
    other.penta(&["library", "export", "--output", "out.jsonl"]).ok();
    assert_eq!(other.read("out.jsonl"), exported);
}

#[test]
fn an_export_as_chat_pairs_calls_with_results_and_says_what_it_dropped() {
    let output =
        repo_with_two_runs().penta(&["library", "export", "new", "--format", "openai"]).ok();
    let call = |id, arguments| json!({"type": "function", "id": id, "function": {"name": "Read", "arguments": arguments}});
    assert_eq!(
        output.says("calls with no result (1), run metadata (1), thinking (1)").json()["messages"],
        json!([
            {"role": "user", "content": "Read"},
            {"role": "assistant", "content": null, "tool_calls": [call("call_1", r#"{"path":"x"}"#), call("call_2", r#"{"input":"y"}"#)]},
            {"role": "tool", "tool_call_id": "call_1", "content": "first"},
            {"role": "tool", "tool_call_id": "call_2", "content": "a connection pool"},
            {"role": "assistant", "content": "Done"},
        ])
    );
}

#[test]
fn pruning_drops_old_traces_and_keeps_every_record() {
    let repo = repo_with_two_runs();
    repo.import(runs::successes("undated", 0..1));
    let stats = repo.json(&["library", "stats"]);
    repo.configure("traces: {keep_days: 99999}");
    assert_eq!(repo.json(&["library", "prune"])["pruned"], 0);
    repo.configure("");
    assert_eq!(repo.json(&["library", "prune", "--dry-run"])["pruned"], 1);
    assert_eq!(pick(&repo.json(&["library", "prune"]), &["pruned", "kept"]), json!([1, 2]));
    assert_eq!(repo.json(&["library", "stats"]), stats);
    repo.penta(&["library", "show", "old"])
        .ok()
        .says("Connection (refused)")
        .says("journal's digest");
    assert_eq!(column(&repo.json(&["library", "search", "migrate"]), "source_id"), ["old"]);
    repo.penta(&["library", "export"]).ok().says("Left out 1 run");
    repo.write("earlier.jsonl", "the only copy");
    repo.penta(&["library", "export", "old", "--output", "earlier.jsonl"])
        .exits(2)
        .says("left as it is");
    assert_eq!(repo.read("earlier.jsonl"), "the only copy");
}

#[test]
fn a_forgotten_run_is_hidden_for_good_and_can_still_be_purged() {
    let repo = repo_with_two_runs();
    let id = repo.json(&["library", "forget", "old"])["runs"][0].as_str().unwrap().to_owned();
    repo.penta_with_input(&["library", "import", "-"], two_runs()).ok().says("forgotten");
    assert_eq!(column(&repo.json(&["library", "list"]), "source_id"), ["new"]);
    assert!(repo.journal_text().contains("Migrate"));

    repo.penta(&["library", "forget", &id[..8], "--purge"]).ok().says("Purged 1 run");
    repo.git(&["gc", "-q", "--prune=now"]);
    assert!(!repo.all_objects().contains("Migrate") && repo.run_count() == 1);
    for file in walkdir::WalkDir::new(repo.path(".git/penta")).into_iter().flatten() {
        let content = std::fs::read(file.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&content).contains("Migrate")
                && !file.path().to_string_lossy().contains(&id)
        );
    }
}

#[test]
fn a_run_without_a_date_counts_from_when_it_was_archived() {
    let repo = Sandbox::new();
    let dated =
        |id: String, started| json!({"type": "run", "id": id, "agent": "a", "started": started});
    let old = (0..1000).map(|n| dated(format!("old {n}"), "2020-01-01T00:00:00Z"));
    let answered = |run| [run, json!({"type": "final_answer", "text": "Done."})];
    let future = dated("future".into(), "2999-01-01T00:00:00Z");
    repo.import(runs::lines(old.chain([future]).flat_map(answered)));
    for task in ["first", "second"] {
        repo.import(runs::run("a", task, "failure", &["make => error: the disk is full"]));
    }
    repo.penta(&["library", "mark", "first", "success"]).ok();
    let listed = repo.json(&["library", "list", "--limit", "3"]);
    assert_eq!(column(&listed, "source_id"), ["future", "second", "first"]);
    assert_eq!(repo.json(&["library", "stats"])["repeated_errors"][0]["runs"], 2);
}
