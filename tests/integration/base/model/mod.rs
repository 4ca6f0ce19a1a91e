//! Tests how penta calls models, using mock servers on loopback and shell scripts as the models.

#[cfg(unix)]
mod commands;
mod faults;
mod protocols;
mod settings;

use serde_json::Value;

use crate::support::model_server::ModelServer;
use crate::support::sandbox::{Output, PENTA, Sandbox, run};

/// The API key that these tests use. No redaction rule would recognise its text as a secret.
const KEY: &str = "plain-old-words";

/// Creates a repository with a single, trusted model back end.
fn with_backend(backend: &str) -> Sandbox {
    with_trusted_models(&format!("backends: {{only: {backend}}}"))
}

/// Creates a repository that asks the back end `first`, and falls back to the server `second`.
fn with_chain(first: &str, second: &ModelServer, more: &str) -> Sandbox {
    let second = second.backend("");
    with_trusted_models(&format!(
        "backends: {{first: {first}, second: {second}}}, chains: {{both: [first, second]}}, use: {{default: both}}, {more}"
    ))
}

fn with_trusted_models(models: &str) -> Sandbox {
    let repo = Sandbox::empty();
    repo.configure(&format!("models: {{{models}}}"));
    repo.penta(&["trust"]).ok();
    repo
}

/// Runs `penta model ask` with `KEY` in the environment variable MOCK_PASS.
fn ask(repo: &Sandbox, options: &[&str]) -> Output {
    let args = [&["model", "ask", "Hello", "--json"], options].concat();
    run(repo.command(PENTA, &args).env("MOCK_PASS", KEY), "")
}

/// Asserts that the second back end answered, and returns the reason why the first did not.
#[track_caller]
fn cause_of_fallback(answer: &Value) -> &str {
    assert_eq!([&answer["model"], &answer["fallbacks"][0]["model"]], ["second", "first"]);
    answer["fallbacks"][0]["cause"].as_str().unwrap()
}
