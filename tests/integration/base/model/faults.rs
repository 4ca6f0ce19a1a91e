//! Tests fallbacks, retries, timeouts and budgets for model calls.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{ask, cause_of_fallback, with_backend, with_chain, with_trusted_models};
use crate::support::model_server::{ModelServer, Response};
use crate::support::sandbox::column;

fn working_server() -> ModelServer {
    ModelServer::scripted([Response::says("Hi")])
}

fn busy(retry_after: &str) -> Response {
    Response::error(429, "Slow down").with("retry-after", retry_after)
}

#[test]
fn an_incomplete_reply_falls_back_without_a_retry() {
    let part = || json!([{"type": "text", "text": "No findings so"}]);
    for (api, response, cause) in [
        ("openai", Response::openai("No findings so".into(), "length"), "truncated"),
        ("openai", Response::openai("No".into(), "content_filter"), "content_filter"),
        ("openai", Response::openai(Value::Null, "stop"), "empty"),
        ("openai", Response::says(" \n"), "empty"),
        ("openai", Response::says("<think>Hm</think>"), "empty"),
        ("openai", Response::says(r#"<think>The form is {"findings": []}, and"#), "reasoning"),
        ("openai", Response::new(200, "<html>Log in</html>"), "not a model's reply"),
        ("openai", Response::error(200, "Upstream is down"), "Upstream is down"),
        ("openai", Response::error(404, "No such model"), "404: No such model"),
        ("openai", Response::new(200, " ".repeat(9 << 20)), "over 8 MiB"),
        ("anthropic", Response::anthropic(part(), "max_tokens"), "truncated"),
        ("anthropic", Response::anthropic(part(), "refusal"), "refusal"),
        ("anthropic", Response::anthropic(json!([]), "end_turn"), "empty"),
    ] {
        let first = ModelServer::scripted([response]);
        let repo = with_chain(&first.backend("").replace("openai", api), &working_server(), "");
        let answer = ask(&repo, &[]).ok().json();
        assert!(cause_of_fallback(&answer).contains(cause), "{cause}: {answer}");
        assert_eq!(first.requests().len(), 1, "{cause}");
    }
}

#[test]
fn a_temporary_fault_is_retried_a_limited_number_of_times() {
    let server = ModelServer::scripted([
        Response::BreakOff,
        Response::error(529, "Busy"),
        Response::says("Hi"),
    ]);
    assert_eq!(ask(&with_backend(&server.backend("")), &[]).ok().json()["fallbacks"], json!([]));

    let first = ModelServer::scripted([busy("0")]);
    let answer = ask(&with_chain(&first.backend(""), &working_server(), ""), &[]).ok().json();
    assert_eq!(cause_of_fallback(&answer), "3 times: the server answered 429: Slow down");
    assert_eq!(first.requests().len(), 3);
}

#[test]
fn retry_after_is_honoured_in_seconds_and_as_a_date() {
    let server = ModelServer::new(|request| match request.index {
        0 => busy("1"),
        1 => {
            let then = jiff::Timestamp::now() + Duration::from_secs(3);
            busy(&then.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string())
        }
        _ => Response::says("Hi"),
    });
    ask(&with_backend(&server.backend("")), &[]).ok();
    let at: Vec<_> = server.requests().iter().map(|request| request.at).collect();
    assert!(at[1] - at[0] >= Duration::from_secs(1) && at[2] - at[1] >= Duration::from_secs(2));
}

#[test]
fn the_headers_that_model_servers_add_outrank_the_standard_ones() {
    let server = ModelServer::scripted([
        busy("3600").with("retry-after-ms", "1.5"),
        Response::error(400, "Again").with("x-should-retry", "true").with("retry-after", "0"),
        busy("0").with("x-should-retry", "false"),
    ]);
    ask(&with_backend(&server.backend("retries: 5")), &[]).exits(2).says("Slow down");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_long_retry_after_falls_back_without_waiting_or_retrying() {
    let first = ModelServer::scripted([busy("3600")]);
    let answer = ask(&with_chain(&first.backend(""), &working_server(), ""), &[]).ok().json();
    assert!(
        cause_of_fallback(&answer).starts_with("a retry would have to wait 3600 s"),
        "{answer}"
    );
    assert_eq!(first.requests().len(), 1);
}

#[test]
fn a_server_that_hangs_leaves_time_for_the_next() {
    let first = ModelServer::scripted([Response::Hang]);
    for (own, whole) in [("", "6"), ("timeout_seconds: 1", "600")] {
        let repo = with_chain(&first.backend(own), &working_server(), "");
        let answer = ask(&repo, &["--timeout", whole]).ok().json();
        assert!(cause_of_fallback(&answer).starts_with("timed out after"), "{answer}");
    }
}

#[test]
fn the_timeout_bounds_the_whole_chain_and_every_fallback_is_reported() {
    let server = ModelServer::scripted([Response::Hang]);
    let repo = with_chain(&server.backend("timeout_seconds: 600"), &server, "");
    let started = Instant::now();
    let failure = ask(&repo, &["--timeout", "1"]).exits(2).says("second gave no answer").json();
    assert!(started.elapsed() < Duration::from_secs(30));
    assert_eq!(column(&failure["fallbacks"], "model"), ["first", "second"]);
}

#[test]
fn hooks_call_no_model_and_a_budget_of_five_calls_stops_after_five() {
    let server = ModelServer::scripted([busy("0")]);
    let backend = server.backend("retries: 3");
    let repo = with_chain(&backend, &server, "budget: {calls: 5}");
    repo.commit("Set up a model");
    let events = ["SessionStart", "UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop"];
    for (at, event) in events.iter().cycle().take(100).enumerate() {
        let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": repo.dir, "prompt": "Write a parser",
            "agent_id": format!("a{}", at / 5), "agent_type": "coder", "last_assistant_message": "Done"});
        repo.penta_with_input(&["hook", "claude-code"], payload.to_string()).ok();
    }
    repo.penta(&["drain"]).ok();
    repo.penta(&["model", "list"]).ok();
    assert_eq!(server.requests().len(), 0);

    ask(&repo, &[]).exits(2).says("the budget of 5 calls is spent");
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn no_call_starts_that_could_overspend_the_tokens() {
    let server = working_server();
    let repo = with_trusted_models(&format!(
        "backends: {{m: {}}}, budget: {{tokens: 8000}}",
        server.backend("")
    ));
    ask(&repo, &[]).exits(2).says("raise `models.budget.tokens`");
    assert!(server.requests().is_empty());

    let first = ModelServer::scripted([Response::openai("Half".into(), "length")]);
    assert_eq!(ask(&with_chain(&first.backend(""), &server, ""), &[]).ok().json()["tokens"], 30);
    let repo = with_chain(&first.backend(""), &server, "budget: {tokens: 8475}");
    ask(&repo, &[]).exits(2).says("the budget has 8,460 free");
}
