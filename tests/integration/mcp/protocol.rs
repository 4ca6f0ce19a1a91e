//! Tests opening an MCP session, the list of tools, and malformed input.

use serde_json::{Value, json};

use super::{Client, initialize, session_of};
use crate::knowledge::memory::assert_contains;
use crate::support::sandbox::{PENTA, Sandbox, column, pick, row, run};

/// Returns the request parameters with which a client describes itself in place of `initialize`.
fn inline_session_params() -> Value {
    json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }})
}

#[test]
fn the_list_of_tools_is_fixed_and_matches_the_docs() {
    let repo = Sandbox::new();
    let tools = Client::open(&repo, &[]).ask("tools/list", json!({}))["result"]["tools"].take();
    // Never add a tool for a decision that a person has to make, such as accepting a review. Each
    // entry is a tool's name and whether the tool only reads.
    let expected = [
        ("context", true),
        ("route", true),
        ("search", true),
        ("memory_add", false),
        ("memory_show", true),
        ("memory_forget", false),
        ("wiki_list", true),
        ("wiki_show", true),
        ("record_run", false),
        ("topics", true),
        ("topic_evidence", true),
        ("rule_suggest", false),
        ("suggestions", true),
        ("suggestion_propose", false),
        ("task_add", false),
        ("task_list", true),
        ("task_show", true),
        ("task_templates", true),
        ("task_set", false),
        ("task_cancel", false),
        ("task_retry", false),
        ("task_work", false),
    ];
    assert_eq!(column(&tools, "name"), expected.map(|(name, _)| name));
    assert_contains(&tools.to_string(), &[], &["$ref", "oneOf", "anyOf", "\"format\""]);
    for (name, is_read_only) in expected {
        let tool = row(&tools, "name", name);
        let is_destructive = ["memory_forget", "task_cancel"].contains(&name);
        let hints = pick(&tool["annotations"], &["readOnlyHint", "destructiveHint"]);
        assert_eq!(hints, json!([is_read_only, is_destructive]));
        assert!(tool["description"].as_str().unwrap().len() > 40, "{tool}");
        let schema = &tool["inputSchema"];
        assert_eq!(pick(schema, &["type", "additionalProperties"]), json!(["object", false]));
        let as_in_docs = |(key, argument): (&String, &Value)| {
            assert!(argument["description"].is_string(), "{name}: {key}");
            let required = schema["required"].as_array().is_some_and(|it| it.contains(&json!(key)));
            if required { format!("**`{key}`**") } else { format!("`{key}`") }
        };
        let keys: Vec<_> =
            schema["properties"].as_object().unwrap().iter().map(as_in_docs).collect();
        let line = format!("| `{name}` | {} |", keys.join(", "));
        assert_contains(include_str!("../../../docs/frameworks.md"), &[&line], &[]);
    }
}

#[test]
fn after_discovery_a_client_may_initialize_call_a_tool_directly_or_disconnect() {
    let repo = Sandbox::new();
    let discovered = || {
        let mut client = Client::start(&mut repo.command(PENTA, &["mcp"]));
        let found = client.ask("server/discover", inline_session_params());
        assert!(found["result"]["capabilities"]["tools"].is_object(), "{found}");
        client
    };
    for version in ["2024-11-05", "2025-06-18", "2025-11-25"] {
        let mut client = discovered();
        let opened = client.ask("initialize", initialize(version))["result"].take();
        assert_eq!(opened["protocolVersion"], version);
        assert_eq!(opened["serverInfo"]["name"], "penta");
        client.call("wiki_list", json!({}));
    }
    let mut call = inline_session_params();
    call["name"] = "wiki_list".into();
    assert_eq!(discovered().ask("tools/call", call)["result"]["isError"], false);
    drop(discovered());
}

#[test]
fn malformed_lines_do_not_end_a_session() {
    let repo = Sandbox::new();
    let send_garbage = |client: &mut Client| {
        for line in ["", "hello", "{\"jsonrpc\":", "[]", "7", "{}", r#"{"jsonrpc":"1.0","id":"x"}"#]
        {
            client.send(line);
        }
        client.send(b"\xff\xfe\0");
        client.send(b"{\"jsonrpc\":\"2.0\",\"id\":\"x\",\"method\":\"\xff\"}");
        client.send("[".repeat(100_000));
    };
    let mut client = Client::start(&mut repo.command(PENTA, &["mcp", "--json"]));
    send_garbage(&mut client);
    let mut client = client.initialized();
    send_garbage(&mut client);
    assert_eq!(client.ask("no/such", json!({}))["error"]["code"], -32601);
    let unknown = client.ask("tools/call", json!({"name": "review_accept"}));
    assert_contains(unknown["error"]["message"].as_str().unwrap(), &["no tool", "wiki_show"], &[]);
    assert_contains(&client.fails("search", json!({})), &["missing field `query`"], &[]);
    assert_contains(
        &client.fails("context", json!({"agent": "a", "from": "b"})),
        &["from: invalid"],
        &[],
    );
    client.call("wiki_list", json!({}));
}

#[test]
fn outside_a_repository_tools_fail_until_there_is_one() {
    let repo = Sandbox::no_repository();
    let mut client = Client::open(&repo, &[]);
    assert_contains(&client.fails("search", json!({"query": "x"})), &["repository"], &[]);
    repo.git(&["init", "-q"]);
    assert_eq!(client.call("search", json!({"query": "x"}))["hits"], json!([]));
}

#[test]
fn calls_that_are_sent_at_once_are_all_answered() {
    let repo = Sandbox::new();
    let calls = [1, 2, 3, 4].map(|id| ("record_run", json!({"agent": "a", "id": id})));
    let output = repo.penta_with_input(&["mcp"], session_of(calls)).ok();
    assert_eq!(output.stdout.lines().count(), 5);
    assert_eq!(output.stderr.as_str(), "");
    assert_eq!(repo.run_count(), 4);
}

#[test]
#[ignore = "needs the Python MCP client; .ci/run installs it"]
fn the_official_python_client_can_use_every_tool() {
    let python = std::env::var("PENTA_TEST_PYTHON").unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/integration/mcp/client.py");
    for (mode, version) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let repo = Sandbox::new();
        run(&mut repo.command(&python, &[script, mode]), "").ok().says(version);
        assert_eq!(repo.run_count(), 5);
    }
}
