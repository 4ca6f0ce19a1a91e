//! Imports real transcripts, and compares each with counts that are made without the importers'
//! code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::only_run;
use crate::archive::outside_data::{data, files_in};
use crate::support::sandbox::{Sandbox, pick, row};

fn rows(file: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(file).unwrap();
    let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>().map(Result::unwrap);
    values.flat_map(|value| value.as_array().cloned().unwrap_or(vec![value])).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Lists the JSON and JSONL files in the data folders whose path below the folder contains `part`.
fn files(folders: &[&str], part: &str) -> Vec<PathBuf> {
    let below = |folder: &&str| {
        let top = data(folder);
        let mut all = [files_in(folder, "jsonl"), files_in(folder, "json")].concat();
        all.retain(|file| file.strip_prefix(&top).unwrap().to_string_lossy().contains(part));
        all
    };
    folders.iter().flat_map(below).collect()
}

/// Asserts that importing each file gives as many tool calls and errors as `count` finds in the
/// file's rows.
#[track_caller]
fn assert_counts(files: &[PathBuf], count: impl Fn(&[Value]) -> [usize; 2]) {
    assert!(!files.is_empty());
    for file in files {
        let repo = Sandbox::empty();
        let report = repo.json(&["library", "import", file.to_str().unwrap()]);
        assert_eq!(pick(&report, &["warnings", "skipped"]), json!([[], []]), "{file:?}");
        let counts = pick(&repo.json(&["library", "stats"]), &["tool_calls", "tool_errors"]);
        assert_eq!(counts, json!(count(&rows(file))), "{file:?}");
    }
}

fn chat_counts<'a>(messages: impl Iterator<Item = &'a Value>, error: &str) -> [usize; 2] {
    messages.fold([0, 0], |[calls, errors], message| {
        let failed =
            message["role"] == "tool" && message["content"].as_str().unwrap().contains(error);
        [calls + items(&message["tool_calls"]).count(), errors + usize::from(failed)]
    })
}

#[test]
#[ignore = "needs outside data"]
fn codex_rollouts_match_a_count_of_their_items() {
    let mut files =
        [files(&["transcripts/codex"], ""), files(&["hosts/codex"], "rollout-")].concat();
    // The two files of this case give one run, which the next test checks.
    files.retain(|file| !file.to_string_lossy().contains("edited-prompt"));
    assert_counts(&files, |rows| {
        let own = || rows.iter().map(|row| &row["payload"]);
        let calls = own()
            .filter(|it| it["type"] == "function_call" || it["type"] == "custom_tool_call")
            .filter(|it| it["name"] != "write_stdin");
        let errors = own().filter(|it| {
            it["item"]["exit_code"].as_i64().is_some_and(|code| code != 0)
                || it["output"].to_string().contains("verification failed")
        });
        [calls.count(), errors.count()]
    });
}

#[test]
#[ignore = "needs outside data"]
fn codex_captures_give_their_right_results() {
    let import = |case: &str, task: &str, calls: usize| {
        let repo = Sandbox::empty();
        let folder = data(&format!("hosts/codex/{case}/transcripts"));
        let report = repo.json(&["library", "import", &folder]);
        assert_eq!(pick(&report, &["warnings", "skipped"]), json!([[], []]), "{case}");
        let run = only_run(&repo);
        let keys = ["agent", "task", "tool_calls", "tool_errors", "outcome"];
        assert_eq!(pick(&run, &keys), json!(["main", task, calls, 1, "success"]), "{case}");
        run
    };
    let texts = |run: &Value, kind: &str| -> Vec<Value> {
        let steps = items(&run["timeline"]).filter(|step| step["type"] == kind);
        steps.map(|step| step["text"].clone()).collect()
    };

    let slow = import("slow-command", "@@p@@ build part 1", 2);
    let error = row(&slow["timeline"], "type", "error");
    let call = row(&slow["timeline"], "id", error["id"].as_str().unwrap());
    assert_eq!(call["input"]["cmd"], "bin/build");

    let edited = import("edited-prompt", "@@p@@ first task", 6);
    assert_eq!(texts(&edited, "prompt"), ["@@r@@ the edited prompt"]);
    assert_eq!(texts(&edited, "final_answer"), ["done", "third"]);

    let hinted = import("hint-after-failure", "@@p@@ go", 2);
    assert!(texts(&hinted, "correction").is_empty() && texts(&hinted, "prompt").is_empty());
    assert!(texts(&hinted, "context").contains(&json!("FAILCTX-HINT")));
}

#[test]
#[ignore = "needs outside data"]
fn hermes_sessions_match_a_count_of_their_messages_or_tool_events() {
    const FAILED: &str = "\"exit_code\": 1";
    assert_counts(&files(&["hosts/hermes"], "sessions"), |rows| {
        chat_counts(rows.iter().flat_map(|row| items(&row["messages"])), FAILED)
    });
    assert_counts(&files(&["hosts/hermes"], "hook-payloads"), |rows| {
        let calls = || rows.iter().filter(|row| row["hook_event_name"] == "post_tool_call");
        let results = calls().filter_map(|row| row.get("extra").unwrap_or(row)["result"].as_str());
        [calls().count(), results.filter(|result| result.contains(FAILED)).count()]
    });
}

#[test]
#[ignore = "needs outside data"]
fn pi_sessions_match_a_count_of_their_blocks() {
    let mut files =
        [files(&["transcripts/pi"], ""), files(&["hosts/prime-agent"], "session")].concat();
    files.retain(|file| file.extension().unwrap() == "jsonl");
    assert_counts(&files, |rows| {
        let messages = || rows.iter().map(|row| &row["message"]);
        let calls =
            messages().flat_map(|it| items(&it["content"])).filter(|it| it["type"] == "toolCall");
        let errors =
            messages().filter(|it| it["isError"] == true || it["details"]["status"] == "error");
        [calls.count(), errors.count()]
    });
}

#[test]
#[ignore = "needs outside data"]
fn formats_with_no_error_flag_match_a_count_of_their_calls() {
    assert_counts(&files(&["transcripts/openai-chat"], ""), |rows| {
        chat_counts(rows.iter(), "Error")
    });
    assert_counts(&files(&["transcripts/atif"], ""), |rows| {
        [items(&rows[0]["steps"]).flat_map(|step| items(&step["tool_calls"])).count(), 0]
    });
    assert_counts(&files(&["transcripts/cursor"], ""), |rows| {
        let blocks = rows.iter().flat_map(|row| items(&row["message"]["content"]));
        [blocks.filter(|block| block["type"] == "tool_use").count(), 0]
    });
}

#[test]
#[ignore = "needs outside data"]
fn whole_folders_give_each_session_once() {
    let repo = Sandbox::empty();
    let import = || repo.json(&["library", "import", &data("transcripts"), &data("hosts")]);
    assert_eq!(import()["failed"], 0);
    assert_eq!(pick(&import(), &["added", "updated"]), json!([0, 0]));
    let runs = repo.json(&["library", "list"]);
    let count = |source: &str| items(&runs).filter(|run| run["source"] == source).count();
    let sources = ["codex", "hermes", "pi", "cursor", "atif", "openai-chat", "sharegpt"];
    assert_eq!(sources.map(count), [12, 8, 5, 1, 4, 3, 0]);
}

/// Asserts the two runs of the capture in which a parent and its sub-agent each fail to list a folder.
#[track_caller]
fn assert_parent_and_child(repo: &Sandbox) {
    let runs = repo.json(&["library", "list"]);
    assert_eq!(runs.as_array().unwrap().len(), 2);
    for (agent, expected) in [
        ("main", json!(["PARENTTASK go", 2, 1, "success", 36])),
        ("general-purpose", json!(["CHILDTASK go", 1, 1, "failure", 24])),
    ] {
        let listed = row(&runs, "agent", agent);
        let run = repo.json(&["library", "show", listed["id"].as_str().unwrap()]);
        let keys = ["task", "tool_calls", "tool_errors", "outcome", "tokens"];
        assert_eq!(pick(listed, &keys), expected);
        let error = row(&run["timeline"], "type", "error")["output"].as_str().unwrap();
        assert!(error.starts_with("Exit code 2\nls: cannot access '/nonexistent-"), "{error}");
    }
}

#[test]
#[ignore = "needs outside data"]
fn a_copilot_session_gives_its_own_run_and_its_sub_agents() {
    let repo = Sandbox::empty();
    repo.penta(&["library", "import", &data("hosts/copilot/foreground/transcripts")]).ok();
    assert_parent_and_child(&repo);
    let error = |id: &str| repo.json(&["library", "show", id])["timeline"].to_string();
    let runs = repo.json(&["library", "list"]);
    assert!(items(&runs).all(|run| !error(run["id"].as_str().unwrap()).contains("MARK_")));
}

#[test]
#[ignore = "needs outside data"]
fn an_opencode_database_gives_a_run_for_each_session() {
    let repo = Sandbox::empty();
    let dump = data("hosts/opencode/foreground/transcripts/opencode.sql");
    let dump = std::fs::read_to_string(dump).unwrap();
    let dump = dump.replace("/home/dev/project", repo.dir.to_str().unwrap());
    let db = super::opencode::create(&repo);
    db.execute_batch(&format!("PRAGMA foreign_keys = off; {dump}")).unwrap();
    repo.penta(&["library", "import"]).ok();
    assert_parent_and_child(&repo);
}
