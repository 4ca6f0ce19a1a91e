//! Checks penta against real files that this project did not write and does not ship. Run these
//! tests with `PENTA_TEST_DATA=DIR cargo test -- --ignored`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, column, pick, row};

/// Returns the absolute path of a file or folder below `PENTA_TEST_DATA`.
pub fn data(path: &str) -> String {
    let folder = std::env::var("PENTA_TEST_DATA").expect("PENTA_TEST_DATA names the data folder");
    std::path::absolute(Path::new(&folder).join(path)).unwrap().display().to_string()
}

/// Lists the files with an extension, at any depth in a folder below `PENTA_TEST_DATA`.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths =
        walkdir::WalkDir::new(data(folder)).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

fn totals(repo: &Sandbox) -> Value {
    pick(&repo.json(&["library", "stats"]), &["runs", "successes", "tool_calls", "tool_errors"])
}

fn rules(repo: &Sandbox) -> Vec<String> {
    column(&repo.json(&["gepa", "run", "--limit", "99"])["suggestions"], "rule")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// Asserts whether repeating a failed call is found to be a pitfall in the imported runs, and that
/// no habit survives a fair comparison.
#[track_caller]
fn assert_pitfall_and_no_habit(repo: &Sandbox, has_pitfall: bool) {
    let ready = repo.json(&["gepa", "candidates"])["ready"].clone();
    let rules = column(&ready, "rule").join("\n");
    assert_eq!(rules.contains("never repeat it unchanged"), has_pitfall, "{rules}");
    assert!(
        ready.as_array().unwrap().iter().all(|it| it["evidence"]["measure"].is_null()),
        "{rules}"
    );
}

#[test]
#[ignore = "needs outside data"]
fn the_loop_promotes_an_agent_and_teaches_it_to_look_at_the_schema() {
    let repo = Sandbox::new();
    repo.penta(&["library", "import", &data("runs/sql.jsonl")]).ok();
    assert_eq!(totals(&repo), json!([5015, 1541, 37716, 29801]));
    assert_pitfall_and_no_habit(&repo, true);
    repo.penta(&["library", "import", &data("runs/coding.jsonl")]).ok();
    assert_eq!(totals(&repo), json!([5015 + 158, 1541 + 122, 37716 + 6455, 29801 + 474]));

    let promotions = repo.json(&["cluster", "promote", "--due"]);
    repo.penta(&["gepa", "run"]).ok();
    let pending = repo.json(&["gepa", "pending"]);
    let lesson = pending
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["rule"].as_str().unwrap().contains("doesn't exist"))
        .unwrap();
    let applied = repo.json(&["gepa", "apply", lesson["id"].as_str().unwrap()]);
    for branch in [&applied["branch"], &row(&promotions, "agent", "sql-gpt-4")["branch"]] {
        repo.penta(&["review", "accept", branch.as_str().unwrap()]).ok();
    }
    assert_eq!(repo.json(&["cluster", "show", "sql-gpt-4"])["stage"], "candidate");
    assert!(repo.read(lesson["target"].as_str().unwrap()).contains("`DESC …`"));
    assert_eq!(repo.json(&["check"]), json!([]));
}

#[test]
#[ignore = "needs outside data"]
fn the_other_data_sets_give_their_counts_and_no_false_lesson() {
    for (file, counts) in [
        ("shell", [829, 255, 4907, 1693]),
        ("airline", [120, 53, 678, 63]),
        ("coding", [158, 122, 6455, 474]),
    ] {
        let repo = Sandbox::new();
        repo.penta(&["library", "import", &data(&format!("runs/{file}.jsonl"))]).ok();
        assert_eq!(totals(&repo), json!(counts));
        assert_pitfall_and_no_habit(&repo, file == "shell");
        let rules = rules(&repo).join("\n");
        assert!(
            !["not available", "transfer", "When `grep`"].iter().any(|decoy| rules.contains(decoy)),
            "{rules}"
        );
        assert_eq!(
            rules.contains("use `bin/test` instead for paths under `sympy/`"),
            file == "coding",
            "{rules}"
        );
    }
}

#[test]
#[ignore = "needs outside data"]
fn a_few_real_sessions_give_only_weak_topics() {
    let repo = Sandbox::new();
    repo.penta(&["library", "import", &data("transcripts/claude-code")]).ok();
    let found = repo.json(&["gepa", "candidates"]);
    let titles = column(&found["topics"], "title").join("\n");
    assert!(titles.contains("has no upstream branch; pass `--set-upstream origin`"), "{titles}");
    assert!(found["topics"].as_array().unwrap().iter().all(|it| it["strong"] == false), "{titles}");
}

#[test]
#[ignore = "needs outside data"]
fn claude_code_transcripts_match_a_count_of_their_blocks() {
    let transcripts =
        [files_in("transcripts/claude-code", "jsonl"), files_in("hosts/claude-code", "jsonl")]
            .concat();
    let (mut runs, mut calls, mut errors) = (0, 0, 0);
    let mut seen = std::collections::HashSet::new();
    for file in transcripts.iter().filter(|file| file.iter().any(|part| part == "transcripts")) {
        // Compaction transcripts and a workflow's journal are in the same folders, but are not
        // runs.
        let is_run =
            !file.to_string_lossy().contains("acompact") && !file.ends_with("journal.jsonl");
        runs += usize::from(is_run);
        for line in std::fs::read_to_string(file).unwrap().lines() {
            let row: Value = serde_json::from_str(line).unwrap();
            // A forked session repeats its parent's rows.
            if row["uuid"].is_string()
                && row["isSidechain"] == false
                && !seen.insert(row["uuid"].to_string())
            {
                continue;
            }
            // A forked sub-agent's file repeats the parent's call that started it.
            calls -= usize::from(row["type"] == "fork-context-ref");
            let blocks = row["message"]["content"]
                .as_array()
                .filter(|_| row["type"] == "user" || row["type"] == "assistant");
            calls +=
                blocks.into_iter().flatten().filter(|block| block["type"] == "tool_use").count();
            errors +=
                blocks.into_iter().flatten().filter(|block| block["is_error"] == true).count();
        }
    }
    let repo = Sandbox::new();
    repo.penta(&[
        "library",
        "import",
        &data("transcripts/claude-code"),
        &data("hosts/claude-code"),
    ])
    .ok();
    assert_eq!(
        pick(&repo.json(&["library", "stats"]), &["runs", "tool_calls", "tool_errors"]),
        json!([runs, calls, errors])
    );
    let agents = repo.json(&["cluster", "list"]);
    assert_eq!(
        pick(row(&agents, "id", "note-reader"), &["successes", "failures", "unknown"]),
        json!([10, 2, 1])
    );
    assert_eq!(
        [&row(&agents, "id", "Explore")["runs"], &row(&agents, "id", "claude-code-guide")["runs"]],
        [1, 1]
    );
}

#[test]
#[ignore = "needs outside data"]
fn published_markdown_gives_no_error() {
    let repo = Sandbox::new();
    let files = files_in("markdown", "md");
    for (n, file) in files.iter().enumerate() {
        repo.write(&format!("skills/s{n}/SKILL.md"), std::fs::read(file).unwrap());
    }
    assert!(files.len() > 100);
    repo.penta(&["check"]).ok().says(" 0 errors");
}
