//! Tests what penta sends to a model's server, and what it must never send.

use serde_json::json;

use super::{KEY, ask, cause_of_fallback, with_backend, with_chain};
use crate::support::model_server::{ModelServer, Response};
use crate::support::sandbox::{PENTA, Sandbox, run};

#[test]
fn an_openai_back_end_gets_a_chat_completions_request() {
    let server = ModelServer::scripted([Response::says("你好")]);
    let answer = ask(&with_backend(&server.backend("key_env: MOCK_PASS")), &[]).ok().json();
    assert_eq!(answer, json!({"text": "你好", "model": "only", "tokens": 15, "fallbacks": []}));
    let request = &server.requests()[0];
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(request.headers["content-type"], "application/json");
    let messages = json!([{"role": "user", "content": "[penta:internal]\nHello"}]);
    assert_eq!(request.body, json!({"model": "mock", "messages": messages, "max_tokens": 8192}));

    let newer = server.backend("max_tokens: 9, max_tokens_field: max_completion_tokens");
    ask(&with_backend(&newer), &[]).ok();
    let request = &server.requests()[1];
    assert_eq!(request.body["max_completion_tokens"], 9);
    assert!(request.body.get("max_tokens").is_none());
    assert!(!request.headers.contains_key("authorization"));
}

#[test]
fn an_anthropic_back_end_gets_a_messages_request() {
    let text = |text| json!({"type": "text", "text": text});
    let content = json!([{"type": "thinking", "thinking": "Hm"}, text("Good "), text("day")]);
    let server = ModelServer::scripted([Response::anthropic(content, "end_turn")]);
    for base in ["", "/v1/"] {
        let url = format!("{}{base}", server.url);
        let backend = format!("{{api: anthropic, url: '{url}', model: m, key_env: MOCK_PASS}}");
        let answer = ask(&with_backend(&backend), &[]).ok().json();
        assert_eq!((&answer["text"], &answer["tokens"]), (&json!("Good day"), &json!(22)));
        let request = server.requests().pop().unwrap();
        assert_eq!(request.path, "/v1/messages");
        assert_eq!(request.headers["x-api-key"], KEY);
        assert_eq!(request.headers["anthropic-version"], "2026-10-21");
        assert_eq!(request.body["max_tokens"], 8192);
        assert_eq!(request.prompt(), "[penta:internal]\nHello");
    }
}

#[test]
fn a_prompt_is_redacted_and_only_the_answer_is_on_stdout() {
    let server = ModelServer::scripted([Response::says("Fine\u{1b}[2J")]);
    let repo = Sandbox::empty();
    let backend = server.backend("");
    repo.configure(&format!(
        "redact: {{patterns: ['ACME-\\d+']}}\nmodels: {{backends: {{m: {backend}}}}}"
    ));
    let output = repo.penta_with_input(&["model", "ask", "-", "--trust"], "Is ACME-123 good?");
    assert_eq!(output.ok().says("m answered, for 15 tokens").stdout, "Fine\n");
    assert_eq!(server.requests()[0].prompt(), "[penta:internal]\nIs [redacted:custom] good?");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = ModelServer::scripted([Response::says("Thanks for the key")]);
    for status in [302, 307] {
        let server =
            ModelServer::scripted([Response::new(status, "").with("location", &elsewhere.url)]);
        let repo = with_backend(&server.backend("key_env: MOCK_PASS"));
        ask(&repo, &[]).exits(2).says("redirects are not followed");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_key_that_a_server_repeats_is_not_shown() {
    let second = ModelServer::scripted([Response::says("Hi")]);
    for (status, said) in [(400, "400: Bad [redacted:key]"), (401, "check the key in MOCK_PASS")] {
        let first = ModelServer::scripted([Response::error(status, &format!("Bad {KEY}"))]);
        let repo = with_chain(&first.backend("key_env: MOCK_PASS"), &second, "");
        let output = ask(&repo, &[]).ok().says(said);
        assert!(!format!("{output:?}").contains(KEY));
        assert_eq!(first.requests().len(), 1);
    }
    assert!(second.requests().iter().all(|it| !format!("{it:?}").contains(KEY)));
}

#[test]
fn without_its_key_a_back_end_is_not_called() {
    let server = ModelServer::scripted([Response::says("Hi")]);
    let repo = with_chain(&server.backend("key_env: UNSET"), &server, "");
    assert_eq!(cause_of_fallback(&ask(&repo, &[]).ok().json()), "there is no key; set UNSET");
    assert_eq!(server.requests().len(), 1);
    repo.penta(&["model", "list"]).ok().says("no key");
}

#[test]
fn a_local_server_is_not_reached_through_a_proxy() {
    let server = ModelServer::scripted([Response::says("Hi")]);
    let proxy = ModelServer::scripted([Response::says("Hi")]);
    let repo = with_backend(&server.backend(""));
    let mut command = repo.command(PENTA, &["model", "ask", "Hello"]);
    run(command.env("ALL_PROXY", &proxy.url), "").ok();
    assert!(proxy.requests().is_empty());
}

#[test]
fn an_azure_deployment_gets_its_api_version_and_its_own_header_for_the_key() {
    let server = ModelServer::scripted([Response::says("Hi")]);
    let backend = server.backend("key_env: MOCK_PASS");
    let backend = backend.replace("/v1", "/openai/deployments/d?api-version=2024-10-21");
    ask(&with_backend(&backend), &[]).ok();
    let request = &server.requests()[0];
    assert_eq!(request.path, "/openai/deployments/d/chat/completions?api-version=2024-10-21");
    assert!(request.headers["api-key"] == KEY && !request.headers.contains_key("authorization"));
}

#[test]
fn reasoning_is_taken_out_of_an_answer_and_a_quoted_tag_is_not() {
    const CASES: [(&str, &str, &str); 6] = [
        ("Well?", "<think>\nNo.\n</think>\n\n  Yes", "  Yes"),
        ("Well?", "No, or maybe.\n</think>\nYes", "Yes"),
        ("Well?", "<thinking>A 5\" disk</thinking>Yes", "Yes"),
        ("Well?", "P0: it prints `</think>`", "P0: it prints `</think>`"),
        ("Fix </think>", "a\n</think>\nb", "a\n</think>\nb"),
        ("Fix </think>", "<think>`</think>` is odd</think>a\n</think>\nb", "a\n</think>\nb"),
    ];
    let server = ModelServer::new(|request| Response::says(CASES[request.index].1));
    let repo = with_backend(&server.backend(""));
    for (prompt, reply, answer) in CASES {
        assert_eq!(repo.json(&["model", "ask", prompt])["text"], answer, "{reply}");
    }
}
