//! Tests the model settings: which chain is chosen, what has to be trusted, and how mistakes are
//! reported.

use serde_json::json;

use super::{ask, with_backend, with_trusted_models};
use crate::support::model_server::{ModelServer, Response};
use crate::support::sandbox::{Sandbox, row};

#[test]
fn with_nothing_set_up_there_is_no_model() {
    let repo = Sandbox::new();
    assert_eq!(repo.json(&["model", "list"]), json!([]));
    ask(&repo, &["--trust"]).exits(2).says("no model is set up to review");
}

#[test]
fn each_purpose_has_its_own_chain_or_the_default() {
    let backend = ModelServer::scripted([Response::says("Hi")]).backend("");
    let both =
        format!("backends: {{big: {backend}, small: {backend}}}, chains: {{all: [big, small]}}");
    let repo = with_trusted_models(&format!("{both}, use: {{default: all, classify: small}}"));
    assert_eq!(repo.json(&["trust"]).as_array().unwrap().len(), 1);
    for (purpose, model) in [("classify", "small"), ("review", "big"), ("solve", "big")] {
        assert_eq!(ask(&repo, &["--purpose", purpose]).ok().json()["model"], model);
    }
    let rows = repo.json(&["model", "list"]);
    assert_eq!(
        row(&rows, "name", "small")["purposes"],
        json!({"classify": 1, "review": 2, "solve": 2, "reflect": 2})
    );

    let repo = with_trusted_models(&format!("{both}, use: {{review: all}}"));
    ask(&repo, &["--purpose", "solve"]).exits(2).says("no model is set up to solve");
    repo.penta(&["model", "list"]).ok().says("No model is set up to classify");
}

#[test]
fn trust_covers_the_address_and_the_keys_name_or_the_command() {
    let server = ModelServer::scripted([Response::says("Hi")]);
    let other = ModelServer::scripted([Response::says("Hi")]);
    let repo = with_backend(&server.backend(""));
    let set = |backend: &str| repo.configure(&format!("models: {{backends: {{only: {backend}}}}}"));
    for changed in
        [&other.backend(""), &server.backend("key_env: MOCK_PASS"), "{command: touch ran}"]
    {
        set(changed);
        ask(&repo, &[]).exits(2).says("run `penta trust`");
        repo.penta(&["model", "list"]).ok().says("not trusted");
        repo.penta(&["check", "--trust"]).ok();
    }
    assert!(server.requests().is_empty() && other.requests().is_empty());
    assert!(!repo.path("ran").exists());

    set(&server.backend("retries: 0"));
    ask(&repo, &[]).ok();
    set(&other.backend("key_env: MOCK_PASS"));
    ask(&repo, &["--trust"]).ok();
    ask(&repo, &[]).exits(2);
    let grant = format!("{}/v1/chat/completions with the key in $MOCK_PASS", other.url);
    repo.penta(&["trust"]).ok().says(&grant);
    ask(&repo, &[]).ok();
}

#[test]
fn a_key_in_the_settings_is_an_error_that_does_not_repeat_it() {
    let repo = Sandbox::empty();
    for keys in [
        "url: 'http://127.0.0.1', api_key: hunter2",
        "url: 'http://127.0.0.1', key: hunter2",
        "url: 'http://127.0.0.1', key_env: sk-hunter2",
        "url: 'http://me:hunter2@127.0.0.1'",
        "url: 'http://127.0.0.1?key=hunter2'",
        "url: 'http://127.0.0.1?api-version=1&key=hunter2'",
    ] {
        repo.configure(&format!("models:\n  backends:\n    m: {{api: openai, model: m, {keys}}}"));
        let output = repo.penta(&["model", "list"]).exits(2).says("`key_env`").says("config.md:5");
        assert!(!output.stderr.contains("hunter2"), "{output:?}");
    }
}

#[test]
fn check_explains_each_mistake_in_the_model_settings() {
    let repo = Sandbox::empty();
    let host = "backends: {host: {command: cat}}";
    for (models, said) in [
        (format!("{host}, use: {{review: hosts}}"), "did you mean `host`?"),
        (format!("{host}, chains: {{all: [gone]}}"), "the chain `all` names `gone`"),
        (format!("{host}, chains: {{host: [host]}}"), "both a chain and a back end"),
        (format!("{host}, chains: {{all: []}}"), "the chain `all` is empty"),
        (format!("{host}, use: {{reveiw: host}}"), "review"),
        ("backends: {m: {command: cat, max_tokns: 5}}".into(), "max_tokens"),
        ("backends: {a: {command: cat}, b: {command: cat}}".into(), "use: {default: NAME}"),
        ("backends: {m: {api: openai, model: m}}".into(), "with its `url` and `model`"),
        ("backends: {m: {api: openai, model: m, url: 'localhost:80'}}".into(), "not a web address"),
        ("backends: {m: {command: []}}".into(), "the command is empty"),
        ("backends: {m: {command: cat, retries: 99}}".into(), "at most 10"),
    ] {
        repo.configure(&format!("models: {{{models}}}"));
        repo.penta(&["check"]).exits(1).says(said);
    }
}
