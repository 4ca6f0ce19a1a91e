//! Model routing, against servers on loopback and scripts.

#[cfg(unix)]
mod commands;
mod faults;
mod protocols;
mod settings;

use serde_json::Value;

use crate::support::model_server::ModelServer;
use crate::support::sandbox::{Output, PENTA, Sandbox, run};

/// No rule would take it for a secret.
const KEY: &str = "plain-old-words";

/// A repository whose only back end is this one, and is trusted.
fn with_backend(backend: &str) -> Sandbox {
    trusting(&format!("backends: {{only: {backend}}}"))
}

/// A repository that asks `first`, and then `second`.
fn with_chain(first: &str, second: &ModelServer, more: &str) -> Sandbox {
    let second = second.backend("");
    trusting(&format!(
        "backends: {{first: {first}, second: {second}}}, chains: {{both: [first, second]}}, use: {{default: both}}, {more}"
    ))
}

fn trusting(models: &str) -> Sandbox {
    let repo = Sandbox::empty();
    repo.configure(&format!("models: {{{models}}}"));
    repo.penta(&["trust"]).ok();
    repo
}

/// With `KEY` in MOCK_PASS.
fn ask(repo: &Sandbox, options: &[&str]) -> Output {
    let args = [&["model", "ask", "Hello", "--json"], options].concat();
    run(repo.command(PENTA, &args).env("MOCK_PASS", KEY), "")
}

/// Why the first back end was passed over, when the second has answered.
#[track_caller]
fn cause_of_fallback(answer: &Value) -> &str {
    assert_eq!([&answer["model"], &answer["fallbacks"][0]["model"]], ["second", "first"]);
    answer["fallbacks"][0]["cause"].as_str().unwrap()
}
