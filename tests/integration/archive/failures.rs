//! Tests that failures behind an exit code of 0 are found, and that digests keep what mining needs.

use serde_json::{Value, json};

use crate::support::runs::{self, lines};
use crate::support::sandbox::{Sandbox, column, pick};

const NO_BUNDLER: &str =
    "$ vite build\nsh: vite: command not found\nerror: script \"build\" exited with code 127";

/// Builds a run of shell calls, for none of which the host reported an error.
fn run_with_outputs(task: &str, calls: &[(&str, &str)]) -> String {
    let mut rows = vec![json!({"type": "run", "id": task, "agent": "a", "task": task})];
    for (id, (command, output)) in calls.iter().enumerate() {
        let input = json!({"command": command});
        rows.push(json!({"type": "tool_call", "id": id, "tool": "Bash", "input": input}));
        rows.push(json!({"type": "tool_result", "id": id, "output": output}));
    }
    rows.push(json!({"type": "final_answer", "text": "Done."}));
    lines(rows)
}

/// Returns the steps of one type in the journal's digest of a run.
fn digest_steps(repo: &Sandbox, run: &str, step_type: &str) -> Vec<Value> {
    let traces = repo.path(".git/penta/traces");
    if traces.exists() {
        std::fs::remove_dir_all(traces).unwrap();
    }
    let shown = repo.json(&["library", "show", run]);
    let steps = shown["timeline"].as_array().unwrap().iter();
    steps.filter(|step| step["type"] == step_type).cloned().collect()
}

#[test]
fn a_piped_failure_is_counted_apart_and_mined_by_its_cause() {
    let repo = Sandbox::new();
    let calls = [
        ("cat old.log", NO_BUNDLER),
        ("bun run build 2>&1 | tail", NO_BUNDLER),
        ("bun install", "12 packages installed"),
        ("bun run build 2>&1 | tail", "built in 1s"),
    ];
    repo.import(String::from_iter((0..12).map(|n| run_with_outputs(&format!("t{n}"), &calls))));

    let shown = repo.json(&["library", "show", "t0"]);
    assert_eq!((&shown["tool_errors"], &shown["hidden_failures"]), (&json!(0), &json!(1)));
    assert_eq!(shown["timeline"][3]["failed"], true);
    let repeated = &repo.json(&["library", "stats"])["repeated_errors"];
    assert_eq!(column(repeated, "error"), ["vite: command not found"]);
    assert_eq!(repeated[0]["times"], 12);
    repo.penta(&["gepa", "candidates"]).ok().says("bun install");
    let results = digest_steps(&repo, "t0", "tool_result");
    assert_eq!(pick(&results[1], &["output"]), pick(&shown["timeline"][3], &["output"]));
    assert!(results[0]["output"].is_null());
}

#[test]
fn shortened_inputs_keep_a_hash_unless_text_is_withheld() {
    let long = |end: &str| format!("make {}{end}", "target ".repeat(200));
    let (first, second) = (long("one"), long("two"));
    let calls = [(&*first, NO_BUNDLER), (&*second, ""), (&*first, ""), ("make", "")];
    let repo = Sandbox::new();
    repo.import(run_with_outputs("t", &calls));
    let kept = digest_steps(&repo, "t", "tool_call");
    assert_eq!(kept[0]["input"], kept[1]["input"]);
    assert_ne!(kept[0]["input_hash"], kept[1]["input_hash"]);
    assert_eq!(kept[0]["input_hash"], kept[2]["input_hash"]);
    assert!(kept[3]["input_hash"].is_null());

    let private = Sandbox::new();
    private.configure("library: {journal_text: false}");
    private.import(run_with_outputs("t", &calls));
    let journal = private.journal_text();
    assert!(journal.contains("hidden_failures: 1"));
    assert!(!journal.contains("input_hash") && !journal.contains("vite"));
}

#[test]
fn a_long_run_keeps_every_error_with_the_calls_around_it() {
    let call = |n: usize| match n % 20 {
        10 => format!("make step{n} => error: part {n} is broken"),
        _ => format!("make step{n}"),
    };
    let calls: Vec<_> = (0..2000).map(call).collect();
    let repo = Sandbox::new();
    repo.import(runs::run("a", "t", "success", &Vec::from_iter(calls.iter().map(String::as_str))));

    assert_eq!(digest_steps(&repo, "t", "error").len(), 100);
    let kept = digest_steps(&repo, "t", "tool_call");
    let is_kept =
        |n: usize| kept.iter().any(|it| it["input"]["command"] == format!("make step{n}"));
    assert!((1008..=1016).all(is_kept) && !is_kept(1000));
    let cuts = digest_steps(&repo, "t", "cut");
    let left_out: u64 = cuts.iter().map(|cut| cut["steps"].as_u64().unwrap()).sum();
    assert_eq!(left_out as usize, 2 * (calls.len() - kept.len()));
}
