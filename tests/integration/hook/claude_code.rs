//! Tests the whole learning loop as Claude Code's hook events drive it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{ClaudeSession, with_notes_and_rules};
use crate::knowledge::memory::assert_contains;
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, row};

#[test]
fn a_child_gets_its_context_is_archived_once_and_its_record_says_what_it_got() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    host.fire("SessionStart", Value::Null);
    assert_eq!(host.delegate("reader", "Read the minutes"), Value::Null);
    assert_contains(
        &host.start("a1", "reader"),
        &["notes.txt", "List the folder", "--set-upstream"],
        &["Tuesdays"],
    );
    host.stop("a1", "reader", "They say hello.");
    host.stop("a1", "reader", "They say hello.");
    host.write_transcript(None, Some("Done."));
    host.fire("Stop", Value::Null);
    let expected = ["main success 2/1", "reader success 2/1"];
    assert_eq!(repo.archived(), expected);

    let imported = repo.json(&["library", "import", "../home/t"]);
    assert_eq!(
        (&imported["unchanged"], repo.archived()),
        (&json!(2), expected.map(String::from).into())
    );
    let given = row(&repo.json(&["library", "list"]), "agent", "reader")["given"].clone();
    assert_eq!(given, repo.json(&["context", "reader", "--task", "Read the minutes"])["given"]);
    assert_eq!(Vec::from_iter(given["rules"].as_object().unwrap().keys()), ["p1", "r1"]);

    let elsewhere = Sandbox::new();
    elsewhere.import(repo.penta(&["library", "export"]).ok().stdout);
    assert_eq!(row(&elsewhere.json(&["library", "list"]), "agent", "reader")["given"], given);
}

#[test]
fn the_main_conversation_is_told_the_rules_the_team_and_what_awaits_review() {
    let repo = with_notes_and_rules();
    repo.import(runs::with_three_lessons() + &runs::successes("junior", 0..3));
    repo.propose_and_accept(&["cluster", "promote", "builder"]);
    repo.penta(&["cluster", "promote", "junior"]).ok();
    repo.penta(&["gepa", "run"]).ok();
    let answer = ClaudeSession { repo: &repo, session: "s" }.fire("SessionStart", Value::Null);
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "SessionStart");
    assert_contains(
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap(),
        &[
            "--set-upstream",
            "`builder` is permanent",
            "1 review branch (`penta review list`) and 3 suggested rules",
        ],
        &["List the folder"],
    );
}

#[test]
fn children_get_their_own_tasks_and_their_finished_siblings_results() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    host.delegate("reader", "Read the minutes");
    host.delegate("reader", "When do releases go out?");
    assert_contains(&host.start("a1", "reader"), &["notes.txt"], &["Tuesdays", "Found earlier"]);
    assert_contains(&host.start("a2", "reader"), &["Tuesdays"], &["notes.txt"]);
    host.stop("a1", "reader", &format!("The reader saw a vote, and ghp_{}", "a1B2".repeat(9)));
    assert_contains(
        &host.start("a3", "writer"),
        &["## Project background", "saw a vote"],
        &["reader", "a1B2"],
    );
    assert_contains(
        &ClaudeSession { repo: &repo, session: "other" }.start("b1", "writer"),
        &[],
        &["vote"],
    );
    repo.configure("hooks: {relay: 0}");
    assert_contains(&host.start("a4", "writer"), &[], &["vote"]);
}

#[test]
fn a_retired_agent_is_refused_under_its_tag_too() {
    let repo = with_notes_and_rules();
    repo.set_stage("reader", "retired");
    let host = ClaudeSession { repo: &repo, session: "s" };
    for (agent, task) in [("reader", "Read"), ("general-purpose", "[agent: reader] Read")] {
        assert_eq!(host.delegate(agent, task)["hookSpecificOutput"]["permissionDecision"], "deny");
    }
}

#[test]
fn the_stop_that_earns_a_promotion_opens_its_branch_once_and_git_stays_clean() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    let work = |n: usize| {
        host.delegate("reader", "Read the minutes");
        host.start(&format!("a{n}"), "reader");
        host.stop(&format!("a{n}"), "reader", "Done.");
    };
    (0..3).for_each(work);
    // Only git runs while the test waits, so the hook's detached process must make the branch.
    let has_branch = || !repo.git(&["branch", "--list", "penta/stage/reader"]).is_empty();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_branch() {
        assert!(Instant::now() < deadline, "the promotion's branch was never made");
        std::thread::sleep(Duration::from_millis(100));
    }
    repo.penta(&["review", "drop", "stage/reader"]).ok();
    (3..7).for_each(work);
    for command in [
        "library list",
        "cluster list",
        "memory status",
        "wiki status",
        "search x",
        "gepa pending",
        "check",
    ] {
        repo.penta(&command.split(' ').collect::<Vec<_>>()).ok();
    }
    assert_eq!((repo.run_count(), has_branch(), repo.status()), (7, false, String::new()));
}

#[test]
fn runs_without_a_stop_event_are_still_archived() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    for (id, agent) in
        [("a1", "limited"), ("a2", "failing"), ("a3", "background"), ("a4", "silent")]
    {
        host.start(id, agent);
        host.write_transcript(Some((id, agent)), None);
    }
    host.delegate("unwritten", "A task");
    host.start("a5", "unwritten");
    let limit = json!({"agentId": "a1", "turnLimit": {"turns": 2}});
    host.fire("PostToolUse", json!({"tool_name": "Agent", "tool_input": {"subagent_type": "limited"}, "tool_response": limit}));
    host.fire("StopFailure", json!({"agent_id": "a2", "agent_type": "failing"}));
    host.fire("Stop", json!({"background_tasks": [{"id": "a3"}]}));
    let expected = [
        "failing unknown 2/1",
        "limited failure 2/1",
        "silent unknown 2/1",
        "unwritten unknown 0/0",
    ];
    assert_eq!(repo.archived(), expected);

    ClaudeSession { repo: &repo, session: "next" }.fire("SessionStart", Value::Null);
    assert_eq!(repo.archived()[0], "background unknown 2/1");
    host.stop("a3", "background", "Done.");
    host.write_transcript(Some(("a5", "unwritten")), Some("Done."));
    repo.penta(&["library", "import", "../home/t"]).ok();
    let all = repo.archived();
    assert_eq!(
        (all.len(), &*all[0], &*all[4]),
        (5, "background success 2/1", "unwritten success 2/1")
    );
}

#[test]
fn the_hosts_internal_sub_agents_are_not_recorded_as_agents() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    for (id, agent) in [("a1", ""), ("acompact-1", "general-purpose")] {
        host.fire("SubagentStop", json!({"agent_id": id, "agent_type": agent, "last_assistant_message": "Done. [SUCCESS]"}));
    }
    host.fire("SessionEnd", Value::Null);
    assert_eq!(repo.json(&["cluster", "list"]), json!([]));
}

#[test]
fn a_child_in_its_own_worktree_gets_the_checkouts_notes_and_a_tenant_its_own() {
    let repo = with_notes_and_rules();
    repo.git(&["worktree", "add", "-q", ".claude/worktrees/agent-a1"]);
    repo.add_note("Not committed yet", &["--pin", "--user", "ann"]);
    let cwd = repo.path(".claude/worktrees/agent-a1");
    let payload = json!({"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "a1", "agent_type": "reader", "cwd": cwd});
    let fire = |payload: &Value| {
        repo.at("../elsewhere")
            .penta_with_input(&["hook", "claude-code", "--user", "ann"], payload.to_string())
    };
    fire(&payload).ok().says("Not committed yet");
    fire(&json!({"hook_event_name": "SessionEnd", "session_id": "s", "cwd": repo.dir})).ok();
    assert_eq!(column(&repo.json(&["library", "list"]), "user"), ["ann"]);
}

#[test]
fn a_growing_conversation_keeps_one_trace() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    for answer in [None, Some("Done.")] {
        host.write_transcript(None, answer);
        host.fire("Stop", Value::Null);
        assert_eq!(repo.run_count(), 1);
    }
    let traces = walkdir::WalkDir::new(repo.path(".git/penta/traces")).into_iter().flatten();
    assert_eq!(traces.filter(|it| it.file_type().is_file()).count(), 1);
}

#[test]
fn a_teammate_is_given_and_archived_under_its_type_and_not_its_nickname() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    let input = json!({"name": "scout", "subagent_type": "reader", "prompt": "Read the minutes"});
    host.fire("PreToolUse", json!({"tool_name": "Agent", "tool_input": input}));
    assert_contains(&host.start("ascout-1f", "scout"), &["List the folder"], &[]);
    host.write_transcript(Some(("ascout-1f", "scout")), Some("They say hello."));
    let sidecar = json!({"agentType": "scout", "taskKind": "in_process_teammate", "customAgentType": "reader"});
    repo.write("../home/t/s/subagents/agent-ascout-1f.meta.json", sidecar.to_string());
    host.fire("SubagentStop", json!({"agent_id": "ascout-1f", "agent_type": "scout"}));
    assert_eq!(repo.archived(), ["reader success 2/1"]);
}

#[test]
fn hooks_propose_no_promotion_for_a_built_in_agent() {
    let repo = with_notes_and_rules();
    repo.import(runs::successes("reader", 0..3) + &runs::successes("Explore", 3..6));
    ClaudeSession { repo: &repo, session: "s" }.stop("a1", "Explore", "Done.");
    assert_eq!(repo.run_count(), 7);
    assert_eq!(column(&repo.json(&["review", "list"]), "branch"), ["penta/stage/reader"]);
}
