//! Tests Copilot CLI's hooks, also where it calls those in Claude Code's settings.

use serde_json::{Value, json};

use super::with_notes_and_rules;
use crate::hosts::copilot::{prompt, says, shell, start, sub_agent};
use crate::support::runs::lines;
use crate::support::sandbox::{PENTA, Sandbox, row, run};

const TRANSCRIPT: &str = "../home/.copilot/session-state/s/events.jsonl";

/// Calls the hook of `host` as Copilot CLI does, and returns what it prints.
fn fire(repo: &Sandbox, host: &str, mut payload: Value) -> String {
    payload["cwd"] = json!(repo.dir);
    payload["timestamp"] = 1.into();
    let mut hook = repo.command(PENTA, &["hook", host]);
    run(hook.env("COPILOT_CLI", "1"), payload.to_string()).ok().stdout
}

#[test]
fn each_sub_agent_of_one_transcript_is_archived_with_its_own_context() {
    let repo = with_notes_and_rules();
    let mut rows = vec![start("s", json!({})), prompt("Go")];
    for (id, agent) in [("a", "reader"), ("b", "writer")] {
        let started =
            json!({"sessionId": "s", "agentName": agent, "agent_id": id, "agent_type": agent});
        let context = fire(&repo, "copilot", started);
        assert_eq!(context.contains("List the folder first."), agent == "reader");
        let work = shell("c", "cat x", "no x\n<shellId: 0 completed with exit code 1>");
        rows.extend(sub_agent(id, agent, [&[prompt(id)], &work[..], &[says("No x")]].concat()));
        repo.write(TRANSCRIPT, lines(rows.clone()));
        let stopped = json!({"hook_event_name": "SubagentStop", "session_id": "s", "agent_id": id, "agent_type": agent});
        fire(&repo, "copilot", stopped);
    }
    fire(&repo, "copilot", json!({"hook_event_name": "SessionEnd", "session_id": "s"}));

    assert_eq!(repo.archived(), ["main unknown 0/0", "reader failure 1/1", "writer failure 1/1"]);
    let runs = repo.json(&["library", "list"]);
    let has_the_rule = |agent| {
        let id = row(&runs, "agent", agent)["id"].as_str().unwrap();
        repo.json(&["library", "show", id])["given"]["rules"].get("r1").is_some()
    };
    assert_eq!(["reader", "writer"].map(has_the_rule), [true, false]);
}

#[test]
fn claude_codes_hook_answers_only_until_copilot_has_its_own() {
    let repo = with_notes_and_rules();
    let opened = json!({"hook_event_name": "SessionStart", "session_id": "s", "source": "new"});
    let is_answered = |host| fire(&repo, host, opened.clone()).starts_with("{\"additionalContext");
    assert!(is_answered("claude-code"));
    repo.penta(&["install", "copilot"]).ok();
    assert_eq!(fire(&repo, "claude-code", opened.clone()), "");
    assert!(is_answered("copilot"));
}

#[test]
fn doctor_reports_hooks_that_are_switched_off() {
    let repo = Sandbox::new();
    repo.penta(&["install", "copilot"]).ok();
    repo.write("../home/.copilot/settings.json", "// Mine\n{\"disableAllHooks\": true}");
    repo.penta(&["doctor"]).says("`disableAllHooks` is on");
}
