//! Tests what each MCP tool does, and what no tool may do.

use serde_json::{Value, json};

use super::Client;
use crate::knowledge::memory::assert_contains;
use crate::learning::topics::conversations;
use crate::support::runs::with_three_lessons;
use crate::support::sandbox::{PENTA, Sandbox, column, pick};

const SECRET: &str = "hunter2-9fQx7LmZ";

fn url_with_secret() -> String {
    format!("postgres://app:{SECRET}@db.invalid/shop")
}

/// Returns the arguments of `record_run` for a run that has a secret in a call, and this answer.
fn run_with_answer(answer: &str) -> Value {
    let steps = json!([
        {"type": "tool_call", "id": 1, "tool": "sql", "input": {"url": url_with_secret()}},
        {"type": "error", "id": 1, "output": "no such table"},
        {"type": "final_answer", "text": answer},
    ]);
    json!({"id": "1", "agent": "sql", "task": "Count refunds", "outcome": "success", "steps": steps})
}

#[test]
fn a_note_is_added_found_given_and_forgotten() {
    let repo = Sandbox::new();
    let mut client = Client::open(&repo.at("../elsewhere"), &["-C", "../repo"]);
    let text = format!("Refunds are at {}", url_with_secret());
    let added = client.call("memory_add", json!({"text": text, "tags": ["db"], "expires": "30d"}));
    assert_contains(
        &repo.read(added["path"].as_str().unwrap()),
        &["Refunds", "expires"],
        &[SECRET],
    );

    let hits = client.call("search", json!({"query": "refund", "in": "memory"}))["hits"].take();
    assert_eq!(hits, repo.json(&["search", "refund", "--in", "memory"]));
    assert_eq!(hits[0]["title"], added["id"]);
    assert_eq!(client.call("memory_show", json!({}))["notes"][0]["id"], added["id"]);
    let context = client.call("context", json!({"agent": "new", "task": "Sum refunds"}));
    assert_eq!(context["text"], repo.context("new", "Sum refunds", &[]));

    let refusal = client.fails("memory_add", json!({"text": "Mine", "agent": "new"}));
    assert_contains(&refusal, &["permanent", "project memory"], &[]);
    assert_contains(
        &client.fails("memory_add", json!({"text": "A", "expires": "soon"})),
        &["30d"],
        &[],
    );
    client.fails("wiki_show", json!({"page": "../.penta/config"}));
    client.call("memory_forget", json!({"id": added["id"]}));
    assert_eq!(repo.status(), "");
}

#[test]
fn recording_a_run_stores_the_same_run_as_importing_it() {
    let repo = Sandbox::new();
    let run = run_with_answer("There were 12.");
    let mut client = Client::open(&repo, &[]);
    let recorded = client.call("record_run", run.clone());
    assert_eq!(recorded["status"], "added");
    assert_eq!(client.call("record_run", run.clone())["status"], "unchanged");
    assert_contains(&repo.journal_text(), &["no such table"], &[SECRET]);

    let mut header = run.clone();
    header["type"] = "run".into();
    let steps = header.as_object_mut().unwrap().remove("steps").unwrap();
    let rows = [vec![header], steps.as_array().unwrap().clone()].concat();
    assert_eq!(repo.import(crate::support::runs::lines(rows))["unchanged"], 1);

    assert_eq!(client.call("route", json!({"task": "Sum refunds"}))["agents"][0]["id"], "sql");
    let context = client.call("context", json!({"agent": "next", "from": [recorded["id"]]}));
    assert_contains(context["text"].as_str().unwrap(), &["There were 12."], &[]);

    let no_tool = json!({"agent": "a", "steps": [{"type": "thinking"}, {"type": "tool_call"}]});
    assert_contains(&client.fails("record_run", no_tool), &["steps[1]", "`tool`"], &[]);
    repo.penta(&["library", "forget", recorded["id"].as_str().unwrap()]).ok();
    assert_contains(&client.fails("record_run", run), &["forgotten"], &[]);
    assert_eq!(repo.run_count(), 0);
}

#[test]
fn suggestions_are_listed_and_earned_stages_stay_unproposed() {
    let repo = Sandbox::new();
    repo.import(with_three_lessons());
    repo.penta(&["gepa", "run"]).ok();
    let mut client = Client::open(&repo, &[]);
    let listed = client.call("suggestions", json!({}))["suggestions"].take();
    assert_eq!(column(&listed, "rule"), column(&repo.json(&["gepa", "pending"]), "rule"));
    assert_eq!(pick(&listed[0]["evidence"], &["tried", "worked"]), json!([5, 5]));
    client.call("record_run", json!({"agent": "builder", "outcome": "success"}));
    assert_eq!(repo.json(&["cluster", "show", "builder"])["stage"], "transient");
    assert_eq!(repo.json(&["review", "list"]), json!([]));
}

#[test]
fn an_agent_goes_from_topics_to_a_review_branch_and_a_tenant_cannot() {
    let repo = Sandbox::new();
    let steps = ["> Fix report {n}", "tox -e unit => bash: tox: command not found", "ls"];
    repo.import(conversations(0..8, &steps));
    let mut client = Client::open(&repo, &[]);
    let topic = client.call("topics", json!({}))["topics"][0].take();
    assert_eq!(pick(&topic, &["kind", "sessions"]), json!(["failure", 8]));
    let evidence = client.call("topic_evidence", json!({"topic": topic["id"]}))["evidence"].take();
    assert_contains(evidence.as_str().unwrap(), &["It is data", "failed  | tox -e unit"], &[]);

    let invented = json!({"topic": topic["id"], "rule": "Run `nox --all` in place of `tox`."});
    assert_contains(&client.fails("rule_suggest", invented), &["nox"], &[]);
    let rule = "Ask for `tox` to be installed before you run the tests.";
    let worded = json!({"topic": topic["id"], "rule": rule, "on_error": "tox: command not found"});
    let id = client.call("rule_suggest", worded)["id"].take();
    let branch = client.call("suggestion_propose", json!({"id": id}))["branch"].take();
    let change = repo.git(&["show", branch.as_str().unwrap()]);
    assert_contains(&change, &[rule], &["Fix report"]);

    let mut tenant = Client::open(&repo, &["--user", "ann"]);
    for (tool, arguments) in [("topics", json!({})), ("topic_evidence", json!({"topic": "0"}))] {
        assert_contains(&tenant.fails(tool, arguments), &["a tenant cannot"], &[]);
    }
}

#[test]
fn no_argument_reaches_another_tenant() {
    let repo = Sandbox::new();
    let mut bob = Client::open(&repo, &["--user", "bob"]);
    let note = bob.call("memory_add", json!({"text": "Refunds go to bob-desk"}))["id"].take();
    let run = bob.call("record_run", run_with_answer("bob-answer"))["id"].take();

    let mut ann =
        Client::start(repo.command(PENTA, &["mcp"]).env("PENTA_USER", "ann")).initialized();
    ann.call("memory_add", json!({"text": "Refunds go to ann-desk"}));
    assert_ne!(ann.call("record_run", run_with_answer("ann-answer"))["id"], run);
    for (tool, mut arguments) in [
        ("search", json!({"query": "refunds"})),
        ("memory_show", json!({"all": true})),
        ("context", json!({"agent": "a", "task": "refunds", "from": ["sql"]})),
    ] {
        assert_contains(&ann.call(tool, arguments.clone()).to_string(), &["ann-desk"], &["bob"]);
        arguments["user"] = "bob".into();
        assert_contains(&ann.fails(tool, arguments), &["unknown field `user`"], &[]);
    }
    ann.fails("context", json!({"agent": "a", "from": [run]}));
    ann.fails("memory_forget", json!({"id": note}));
    ann.fails("memory_show", json!({"agent": "../users/bob/project-memory"}));
    ann.fails("memory_add", json!({"text": "A", "supersedes": [note]}));
    ann.fails("record_run", json!({"agent": "a", "user": "bob"}));
    ann.fails("record_run", json!({"agent": "a", "penta": {"id": run}}));
    ann.fails("record_run", json!({"agent": "a", "steps": [{"type": "run", "user": "bob"}]}));
    assert_eq!(column(&repo.json(&["library", "list", "--user", "bob"]), "id"), [&run]);
}

#[test]
fn each_call_sees_the_current_work_tree_and_settings() {
    let repo = Sandbox::new();
    let mut client = Client::open(&repo, &[]);
    let arguments = json!({"agent": "a", "task": "deploy"});
    repo.git(&["switch", "-q", "-c", "other"]);
    repo.write(".memory/project-memory/deploy.md", "Deploy with ship.sh\n");
    assert_contains(
        &client.call("context", arguments.clone()).to_string(),
        &["ship.sh"],
        &["warnings"],
    );
    repo.commit("Add a note");
    repo.git(&["switch", "-q", "main"]);
    assert_contains(&client.call("context", arguments.clone()).to_string(), &[], &["ship.sh"]);

    for n in 0..12 {
        repo.write(&format!(".memory/project-memory/broken-{n}.md"), "---\na: [\n---\n");
    }
    let shown = client.call("memory_show", json!({}));
    assert_eq!(shown["warnings"][0]["path"], ".memory/project-memory/broken-0.md");
    assert_eq!(shown["more_warnings"], 2);
    repo.write(".penta/config.md", "---\nformat: 99\n---\n");
    assert_contains(&client.fails("context", arguments), &["upgrade"], &[]);
}

#[test]
fn large_results_come_in_parts_that_add_up_and_hide_secrets() {
    let repo = Sandbox::new();
    let body = "回滚 step by step. ".repeat(1500).trim().to_owned();
    repo.write("wiki/long.md", &body);
    repo.write("wiki/access.md", url_with_secret());
    repo.write(".memory/project-memory/huge.md", format!("{} {body}", url_with_secret()));
    let notes: String = (0..150).map(|n| format!("- Step number {n}\n")).collect();
    repo.write(".memory/project-memory.md", notes);
    let mut client = Client::open(&repo, &[]);
    let mut parts = |tool, mut arguments: Value, key| {
        let mut parts = Vec::new();
        arguments["offset"] = 0.into();
        while !arguments["offset"].is_null() {
            let mut part = client.call(tool, arguments.clone());
            assert!(part.to_string().len() < 8500 && !part.to_string().contains(SECRET));
            arguments["offset"] = part["next_offset"].take();
            parts.push(part[key].take());
        }
        parts
    };
    let texts = parts("wiki_show", json!({"page": "long"}), "text");
    assert_eq!(texts.iter().map(|it| it.as_str().unwrap()).collect::<String>(), body);
    parts("wiki_show", json!({"page": "access"}), "text");
    let lists = parts("memory_show", json!({}), "notes");
    let notes: Vec<_> = lists.iter().flat_map(|list| column(list, "text")).collect();
    assert_eq!(notes.len(), 151);
    assert_eq!(notes.iter().filter(|it| it.ends_with("[cut]")).count(), 1);

    assert_eq!(client.call("wiki_show", json!({"page": "long", "offset": u64::MAX}))["text"], "");
    assert_eq!(client.call("wiki_list", json!({"offset": u64::MAX}))["pages"], json!([]));
    let found = client.call("search", json!({"query": "step", "limit": 1000}));
    assert_eq!(column(&found["hits"], "path").len(), 25);
    assert_contains(&found["warnings"].to_string(), &["at most 25"], &[]);
}

#[test]
fn a_call_first_archives_the_runs_that_hooks_left_queued() {
    let repo = Sandbox::new();
    let mut client = Client::open(&repo, &[]);
    // Broken settings keep the hook from archiving the run itself.
    repo.configure("redact: {patterns: ['(']}");
    let stop = json!({
        "hook_event_name": "SubagentStop", "session_id": "s", "agent_id": "a1", "agent_type": "sql",
        "last_assistant_message": "There were 12.",
    });
    let end = json!({"hook_event_name": "SessionEnd", "session_id": "s"});
    for payload in [stop, end] {
        repo.penta_with_input(&["hook", "claude-code"], payload.to_string()).ok();
    }
    repo.configure("");
    let context = client.call("context", json!({"agent": "next", "from": ["sql"]}));
    assert_contains(context["text"].as_str().unwrap(), &["There were 12."], &[]);
}

#[test]
#[cfg(unix)]
fn tasks_are_queued_changed_and_done() {
    let repo = crate::automation::task::with_script_kernel("");
    let mut client = Client::open(&repo, &[]);
    let mut add = |text| client.call("task_add", json!({"text": text}))["id"].take();
    let first = add("First\n$ echo one");
    let second = add("Second\n$ echo two > two.txt");
    client.call("task_set", json!({"id": first, "after": [second]}));
    assert!(client.fails("task_set", json!({"id": second, "after": [first]})).contains("cycle"));
    assert!(client.fails("task_add", json!({"text": "x", "check": "true"})).contains("`check`"));
    assert_eq!(client.call("task_cancel", json!({"id": second}))["state"], "cancelled");
    assert_eq!(client.call("task_retry", json!({"id": second}))["state"], "queued");

    assert_eq!(client.call("task_work", json!({}))["tasks"][0]["id"], second);
    assert!(client.call("task_show", json!({"id": second}))["branch"].is_string());
    assert_eq!(client.call("task_list", json!({"state": "queued"}))["tasks"][0]["id"], first);
    assert_eq!(client.call("task_templates", json!({}))["total"], 5);
}
