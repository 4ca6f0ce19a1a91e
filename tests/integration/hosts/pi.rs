//! Tests the import of pi's and PrimeAgent's sessions.

use serde_json::{Value, json};

use super::{assert_grows, imported, only_run, step_summaries, with};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick, row};

fn header(depth: u64) -> Value {
    json!({"type": "session", "id": "s", "cwd": "/p", "rlmDepth": depth})
}

fn message(role: &str, content: impl Into<Value>, extra: Value) -> Value {
    json!({"type": "message", "message": with(json!({"role": role, "content": content.into()}), extra)})
}

fn says(role: &str, text: &str) -> Value {
    message(role, text, json!({}))
}

fn call() -> Value {
    let call =
        json!([{"type": "toolCall", "id": "1", "name": "ipython", "arguments": {"code": "x"}}]);
    message("assistant", call, json!({"model": "m", "usage": {"input": 7, "output": 3}}))
}

fn result(text: &str, extra: Value) -> Value {
    message("toolResult", text, with(json!({"toolCallId": "1", "isError": false}), extra))
}

fn task() -> Value {
    json!({"type": "custom_message", "customType": "agent_message", "content": "[task from parent]\n\nBuild it"})
}

#[test]
fn a_child_has_its_name_its_task_and_the_report_that_it_sent() {
    let sent = json!({"sentAgentMessages": [{"message": "Built", "receiverRole": "parent"}]});
    let rows = [
        header(1),
        json!({"type": "session_info", "name": "builder"}),
        json!({"type": "custom_message", "customType": "memory", "content": "Context"}),
        task(),
        call(),
        result("NameError", json!({"details": {"status": "error"}})),
        call(),
        result("sent", json!({"details": sent})),
        says("assistant", "Bye"),
        says("user", "Prove it"),
    ];
    let run = imported(rows.clone());
    assert_eq!(
        pick(&run, &["agent", "task", "model", "tokens"]),
        json!(["builder", "Build it", "m", 20])
    );
    assert_eq!(
        step_summaries(&run).join("|"),
        "context: Context|tool_call: ipython|error: NameError|tool_call: ipython|tool_result: sent|thinking: Bye|\
         final_answer: Built|correction: Prove it"
    );
    assert_grows(&rows, 5);
}

#[test]
fn the_sidecar_names_a_child_but_a_title_does_not_name_a_conversation() {
    let repo = Sandbox::empty();
    repo.write("../sub/x.jsonl", lines([header(1), task()]));
    repo.write("../sub/rlm-subagent.json", r#"{"type": "rlm_subagent", "sessionName": "builder"}"#);
    repo.penta(&["library", "import", "../sub"]).ok();
    assert_eq!(only_run(&repo)["agent"], "builder");
    let title = json!({"type": "session_info", "name": "Monday"});
    assert_eq!(imported([header(0), title, says("user", "Go")])["agent"], "main");
}

#[test]
fn a_name_that_the_host_made_up_is_no_agent() {
    for (name, agent) in [
        ("subagent-build-it-594ccf01", "general-purpose"),
        ("subagent-code-reviewer", "subagent-code-reviewer"),
    ] {
        let info = json!({"type": "session_info", "name": name});
        assert_eq!(imported([header(1), info, task()])["agent"], agent);
    }
}

#[test]
fn a_forks_copied_entries_count_once_and_are_kept_without_the_parent() {
    let at = |hour: u32, row| with(row, json!({"timestamp": format!("2026-01-31T{hour}:00:00Z")}));
    let turn = |hour, task| vec![at(hour, says("user", task)), at(hour, call())];
    let fork = json!({"id": "f", "parentSession": "/gone/2026-01-31T10-00-00-000Z_s.jsonl"});
    let fork = vec![at(12, with(header(0), fork))];
    let bare = lines([fork.clone(), turn(11, "First")].concat());
    let fork = lines([fork, turn(11, "First"), turn(13, "Forked")].concat());
    let parent = lines([vec![at(10, header(0))], turn(11, "First"), turn(14, "More")].concat());
    for (files, runs, calls) in [
        (vec![&bare], 1, 1),
        (vec![&fork], 2, 1),
        (vec![&fork, &parent], 2, 2),
        (vec![&parent, &fork], 2, 2),
    ] {
        let repo = Sandbox::empty();
        for file in files {
            assert_eq!(repo.import(file)["skipped"], json!([]));
        }
        let listed = repo.json(&["library", "list"]);
        assert_eq!(listed.as_array().unwrap().len(), runs);
        assert_eq!(row(&listed, "task", "First")["tool_calls"], calls);
    }
}

#[test]
fn a_line_may_end_in_any_kind_of_space() {
    let repo = Sandbox::empty();
    let rows = lines([header(0), says("user", "Go"), says("assistant", "Done")]);
    repo.import(rows.replace('\n', "\u{a0}\r\n"));
    assert_eq!(step_summaries(&only_run(&repo)), ["final_answer: Done"]);
}

#[test]
fn the_run_is_the_branch_of_the_last_entry() {
    let node =
        |id: &str, parent: Option<&str>, row| with(row, json!({"id": id, "parentId": parent}));
    let repo = Sandbox::empty();
    let rows = lines([
        header(0),
        node("a", None, says("user", "Go")),
        node("b", Some("a"), call()),
        node("c", Some("a"), says("assistant", "Again")),
        node("e", Some("lost"), says("user", "More")),
    ]);
    repo.penta_with_input(&["library", "import", "-"], rows).ok().says("abandoned branches");
    assert_eq!(step_summaries(&only_run(&repo)), ["final_answer: Again", "prompt: More"]);
}

#[test]
fn an_abort_or_an_api_error_leaves_the_outcome_unknown() {
    for (last, ending) in [
        (message("assistant", "So", json!({"stopReason": "aborted"})), "interrupted"),
        (message("assistant", "So", json!({"stopReason": "error"})), "api_error"),
        (result("a\n\nCommand aborted", json!({"isError": true})), "interrupted"),
    ] {
        let run = imported([header(1), task(), call(), last]);
        assert_eq!(pick(&run, &["outcome", "ending"]), json!(["unknown", ending]));
    }
}
