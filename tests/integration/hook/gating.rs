//! Tests the optional gate that reviews a sub-agent's work when the sub-agent stops.

use serde_json::{Value, json};

use super::ClaudeSession;
use crate::support::sandbox::{PENTA, Sandbox, pick, row, run};

const UNTESTED: &str = "```\nread_minutes()\n```";
const TESTED: &str = "```\nread_minutes()\n```\nIt is tested.";

/// Creates a repository with the given gate settings and one reviewer, which passes only work that
/// contains the word "tested".
fn gated(gate: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!("gate: {{{gate}}}"));
    repo.write(
        ".penta/gate/roles/proof.md",
        "---\ncommand: grep -q tested || { echo Run the tests; exit 1; }\n---\n",
    );
    repo.commit("Gate sub-agents");
    repo.penta(&["trust"]).ok();
    repo
}

fn stop(repo: &Sandbox, answer: &str) -> Value {
    let claude = ClaudeSession { repo, session: "s" };
    claude.write_transcript(Some(("a", "coder")), Some(answer));
    claude.fire(
        "SubagentStop",
        json!({"agent_id": "a", "agent_type": "coder", "last_assistant_message": answer}),
    )
}

fn outcome(repo: &Sandbox) -> Value {
    pick(row(&repo.json(&["library", "list"]), "agent", "coder"), &["outcome", "outcome_source"])
}

#[test]
fn a_child_is_sent_back_with_the_findings_and_its_pass_is_its_outcome() {
    let repo = gated("hooks: true");
    let answer = stop(&repo, UNTESTED);
    assert_eq!(answer["decision"], "block");
    assert!(answer["reason"].as_str().unwrap().contains("Run the tests"));
    assert_eq!(stop(&repo, TESTED), Value::Null);
    assert_eq!(outcome(&repo), json!(["success", "gate"]));
    assert_eq!(stop(&gated(""), UNTESTED), Value::Null);
}

#[test]
fn an_empty_answer_is_sent_back_and_so_is_a_short_one_that_fails_its_command() {
    let repo = gated("hooks: true");
    assert!(stop(&repo, " ")["reason"].as_str().unwrap().contains("is empty"));
    assert!(stop(&repo, "Done.")["reason"].as_str().unwrap().contains("Run the tests"));
    assert_eq!(stop(&repo, TESTED), Value::Null);
    assert_eq!(outcome(&repo), json!(["success", "gate"]));
}

#[test]
fn a_later_version_is_reviewed_by_roles_that_did_not_apply_to_the_first() {
    let repo = gated("hooks: true");
    let role = "---\nfor: [code]\ncommand: echo Lint failed; exit 1\n---\n";
    repo.write(".penta/gate/roles/lint.md", role);
    repo.commit("Lint code");
    repo.penta(&["trust"]).ok();
    assert_eq!(stop(&repo, &"It reads the minutes. ".repeat(12))["decision"], "block");
    assert!(stop(&repo, TESTED)["reason"].as_str().unwrap().contains("Lint failed"));
}

#[test]
fn the_fifth_stop_trips_the_breaker_and_the_person_is_told() {
    let repo = gated("hooks: true");
    for _ in 1..5 {
        assert_eq!(stop(&repo, UNTESTED)["decision"], "block");
    }
    assert!(stop(&repo, UNTESTED)["systemMessage"].as_str().unwrap().contains("breaker"));
    assert_eq!(outcome(&repo), json!(["failure", "gate"]));
}

#[test]
fn work_that_nothing_can_review_is_reported_as_degraded() {
    let repo = Sandbox::new();
    repo.configure("gate: {hooks: true}");
    assert!(stop(&repo, UNTESTED)["systemMessage"].as_str().unwrap().contains("degraded"));
    repo.penta(&["status"]).says("is not released");
}

#[test]
fn cursor_gets_a_follow_up_and_a_host_that_serves_as_a_model_gets_nothing() {
    let repo = gated("hooks: true");
    let payload = json!({"hook_event_name": "subagentStop", "conversation_id": "c", "subagent_type": "coder",
        "task": "Write the reader", "status": "completed", "summary": UNTESTED});
    assert!(
        repo.hook("cursor", &payload)["followup_message"]
            .as_str()
            .unwrap()
            .contains("Run the tests")
    );
    let mut command = repo.command(PENTA, &["hook", "cursor"]);
    assert_eq!(run(command.env("PENTA_INTERNAL", "1"), payload.to_string()).ok().json(), json!({}));
}

#[test]
fn what_a_person_denied_in_a_hooks_gate_waits_again_in_any_other() {
    let repo = gated("hooks: true, sensitive: [tested]");
    assert_eq!(stop(&repo, UNTESTED)["decision"], "block");
    stop(&repo, TESTED);
    let gate = repo.json(&["gate", "status"])[0].take();
    let [id, task] = ["id", "task"].map(|key| gate[key].as_str().unwrap());
    repo.penta(&["gate", "deny", id]).ok();
    repo.configure("gate: {hooks: true}");
    repo.penta(&["gate", "run", "--task", task, "--answer", TESTED])
        .exits(3)
        .says(&format!("gate {id} holds or has denied this work"));
}

#[test]
fn a_child_is_told_how_many_findings_were_left_off_the_list() {
    let repo = gated("hooks: true");
    for n in 10..23 {
        let role = format!("---\ncommand: echo Fault {n}; exit 1\n---\n");
        repo.write(&format!(".penta/gate/roles/strict-{n}.md"), role);
    }
    repo.commit("Ask for more");
    repo.penta(&["trust"]).ok();
    let answer = stop(&repo, UNTESTED);
    assert!(
        answer["reason"].as_str().unwrap().contains("- and 2 more, in `penta gate"),
        "{answer}"
    );
}

#[test]
fn a_pass_after_a_childs_own_repair_is_current_until_its_file_changes() {
    let repo = gated("hooks: true");
    let claude = ClaudeSession { repo: &repo, session: "s" };
    claude.write_transcript(Some(("a", "coder")), None);
    let path = "../home/t/s/subagents/agent-a.jsonl";
    let edit =
        json!({"type": "tool_use", "id": "3", "name": "Write", "input": {"file_path": "read.py"}});
    let edit = json!({"type": "assistant", "uuid": "9", "sessionId": "s", "isSidechain": true, "agentId": "a",
        "timestamp": "2026-01-01T00:00:00Z", "message": {"role": "assistant", "content": [edit]}});
    repo.write(path, format!("{}\n{edit}\n", repo.read(path).trim_end()));
    for text in [UNTESTED, TESTED] {
        repo.write("read.py", text);
        let stop = json!({"agent_id": "a", "agent_type": "coder", "last_assistant_message": text});
        claude.fire("SubagentStop", stop);
    }
    let gate = repo.json(&["gate", "status"])[0].take();
    assert_eq!(pick(&gate, &["verdict", "files"]), json!(["pass", ["read.py"]]));
    let status = || repo.penta(&["gate", "status", gate["id"].as_str().unwrap()]);
    status().ok();
    repo.write("read.py", UNTESTED);
    status().exits(3);
}

#[test]
fn a_secret_that_the_run_revealed_is_not_quoted_by_its_gate() {
    let repo = gated("hooks: true");
    repo.write("../role.sh", "echo Refused heron42lake; exit 1");
    let role = format!("---\ncommand: [sh, {:?}]\n---\n", repo.path("../role.sh"));
    repo.write(".penta/gate/roles/proof.md", role);
    repo.commit("Print a value");
    repo.penta(&["trust"]).ok();
    let answer = stop(&repo, "```\nDB_PASSWORD=heron42lake\n```");
    assert!(answer["reason"].as_str().unwrap().contains("Refused [redacted:"), "{answer}");
    assert!(!repo.all_objects().contains("heron42lake"));
}
