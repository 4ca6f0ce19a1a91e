//! Tests that the history which Claude Code copies into a fork counts once.

use serde_json::{Value, json};

use super::with;
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, column, pick, row};

/// The ways in which a copied row can tell, or not tell, where it came from.
#[derive(Clone, Copy, Debug)]
enum Style {
    KeepsSession,
    ForkedFrom,
    RequestSession,
    SaysNothing,
}

fn uuid(n: u32) -> String {
    format!("00000000-0000-4000-8000-{n:012}")
}

/// Makes the rows of a turn with one call and 200 tokens. Each turn is in an hour of its own.
fn turn(session: u32, n: u32) -> Vec<Value> {
    let call = format!("call{n}");
    let contents = [
        json!(format!("Question {n}")),
        json!([{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "ls"}}]),
        json!([{"type": "tool_result", "tool_use_id": call, "content": "a"}]),
        json!([{"type": "text", "text": "There is one file."}]),
    ];
    let to_row = |(at, content): (u32, Value)| {
        let id = uuid(100 * n + at);
        let usage = json!({"input_tokens": 90, "output_tokens": 10});
        let (role, message) = match at % 2 {
            0 => ("user", json!({"content": content})),
            _ => ("assistant", json!({"id": id, "model": "m", "usage": usage, "content": content})),
        };
        json!({"type": role, "sessionId": uuid(session), "uuid": id, "message": message,
            "timestamp": format!("2026-01-01T{n:02}:00:0{at}Z")})
    };
    (0..).zip(contents).map(to_row).collect()
}

/// Copies some turns of session 1 into another session.
fn copies(session: u32, turns: &[u32], style: Style) -> Vec<Value> {
    let copy = |row: Value| {
        let origin = match style {
            Style::KeepsSession => json!({"sessionId": uuid(1)}),
            Style::ForkedFrom => json!({"forkedFrom": {"sessionId": uuid(1)}}),
            Style::RequestSession if row["type"] == "assistant" => {
                json!({"requestSessionId": uuid(1)})
            }
            _ => json!({"slug": "changed-in-the-copy"}),
        };
        with(row, origin)
    };
    turns.iter().flat_map(|&n| turn(session, n)).map(copy).collect()
}

fn write(repo: &Sandbox, session: u32, rows: &[Vec<Value>]) -> String {
    let path = format!("{}.jsonl", uuid(session));
    repo.write(&path, lines(rows.concat()));
    path
}

fn import(repo: &Sandbox, files: &[&str]) -> Value {
    repo.json(&[&["library", "import"], files].concat())
}

/// Returns the calls and the tokens of all runs together.
fn totals(repo: &Sandbox) -> [u64; 2] {
    let all = repo.json(&["library", "list"]);
    let sum = |key| all.as_array().unwrap().iter().filter_map(|run| run[key].as_u64()).sum();
    ["tool_calls", "tokens"].map(sum)
}

#[test]
fn copied_steps_and_tokens_count_once_in_any_order_and_without_the_parent() {
    use Style::*;
    for style in [KeepsSession, ForkedFrom, RequestSession, SaysNothing] {
        let [parent_first, parent_last] = [Sandbox::new(), Sandbox::new()];
        let files = |repo| {
            [
                write(repo, 1, &[turn(1, 1), turn(1, 2), turn(1, 3)]),
                write(repo, 2, &[copies(2, &[1], style), turn(2, 4)]),
                write(repo, 3, &[copies(3, &[1, 2], style), turn(3, 5)]),
            ]
        };
        let [parent, early, late] = files(&parent_first);
        files(&parent_last);

        assert_eq!(import(&parent_first, &[&parent, &early, &late])["added"], 3, "{style:?}");
        import(&parent_last, &[&late]);
        import(&parent_last, &[&early]);
        assert_eq!(totals(&parent_last), [4, 800], "{style:?}");
        import(&parent_last, &[&parent]);

        for repo in [&parent_first, &parent_last] {
            assert_eq!(totals(repo), [5, 1000], "{style:?}");
            let all = repo.json(&["library", "list"]);
            assert_eq!(row(&all, "source_id", &uuid(2))["task"], "Question 4", "{style:?}");
            assert_eq!(row(&all, "source_id", &uuid(1))["partial"], Value::Null, "{style:?}");
            let linked =
                all.as_array().unwrap().iter().filter(|it| it["conversation_id"].is_string());
            assert!(linked.count() >= 2, "{style:?}");
            let again = import(repo, &[&late, &parent, &early]);
            assert_eq!(again["commit"], Value::Null, "{style:?}");
        }
    }
}

#[test]
fn a_partial_reading_loses_to_a_shorter_one_from_the_runs_own_file() {
    let repo = Sandbox::new();
    let fork = write(&repo, 2, &[copies(2, &[1, 2], Style::ForkedFrom)]);
    let parent = || pick(&repo.json(&["library", "show", &uuid(1)]), &["tool_calls", "partial"]);
    import(&repo, &[&fork]);
    assert_eq!(parent(), json!([2, true]));
    import(&repo, &[&write(&repo, 1, &[turn(1, 1)]), &fork]);
    assert_eq!(parent(), json!([1, null]));
}

#[test]
fn a_session_of_nothing_but_copies_is_named_as_skipped_until_it_goes_on() {
    let repo = Sandbox::new();
    import(&repo, &[&write(&repo, 1, &[turn(1, 1), turn(1, 2)])]);
    // A fork that is made after a compaction starts in the middle of its parent.
    let copied = copies(2, &[2], Style::SaysNothing);
    let imported = import(&repo, &[&write(&repo, 2, &[copied.clone(), copied.clone()])]);
    assert_eq!(
        column(&imported["skipped"], "reason"),
        ["only history copied from another session"]
    );

    std::fs::remove_dir_all(repo.path(".git/penta")).unwrap();
    import(&repo, &[&write(&repo, 2, &[copied, turn(2, 3)])]);
    assert_eq!(totals(&repo), [3, 600]);
}

#[test]
fn hooks_archive_a_fork_without_its_copied_history() {
    for style in [Style::RequestSession, Style::SaysNothing] {
        let repo = Sandbox::new();
        for (session, rows) in
            [(1, vec![turn(1, 1)]), (2, vec![copies(2, &[1], style), turn(2, 2)])]
        {
            let transcript = repo.path(&write(&repo, session, &rows));
            let stop = json!({"hook_event_name": "Stop", "session_id": uuid(session),
                "transcript_path": transcript, "cwd": repo.dir});
            repo.penta_with_input(&["hook", "claude-code"], stop.to_string()).ok();
            assert_eq!(repo.run_count(), u64::from(session), "{style:?}");
        }
        assert_eq!(totals(&repo), [2, 400], "{style:?}");
    }
}

#[test]
fn a_copied_delegation_is_not_archived_beside_the_sub_agents_own_file() {
    let repo = Sandbox::new();
    let mut delegation = turn(2, 1);
    let task = json!({"subagent_type": "reader", "prompt": "Question 2"});
    delegation[1]["message"]["content"][0]["name"] = json!("Agent");
    delegation[1]["message"]["content"][0]["input"] = task;
    delegation[2]["toolUseResult"] = json!({"status": "completed", "agentId": "a1b2c3d"});
    let fork = write(&repo, 2, &[delegation]);
    let without_own_file = Sandbox::new();
    assert_eq!(without_own_file.import(repo.read(&fork))["added"], 2);

    let own_file = format!("{}/subagents/agent-a1b2c3d.jsonl", uuid(1));
    let as_child = |row| with(row, json!({"isSidechain": true, "agentId": "a1b2c3d"}));
    repo.write(&own_file, lines(turn(1, 2).into_iter().map(as_child)));
    assert_eq!(import(&repo, &[&fork, &own_file])["added"], 2);
}
