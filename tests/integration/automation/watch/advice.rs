//! Tests the model that advises the watcher's filter, and the daily limit on calls to that model.

use super::{break_links, in_days, link, tasks, text, tick};
use crate::support::model_server::{ModelServer, Response};
use crate::support::sandbox::Sandbox;

fn advised_by(server: &ModelServer, purposes: &str, names: &[&str]) -> Sandbox {
    let repo = Sandbox::new();
    let backend = server.backend("");
    repo.configure(&format!(
        "redact: {{patterns: ['has a brok[e]n']}}\n\
         models: {{backends: {{m: {backend}, n: {backend}}}, chains: {{both: [m, n]}}, use: {{{purposes}}}}}"
    ));
    break_links(&repo, names);
    repo
}

#[test]
fn no_model_is_asked_unless_it_is_named_for_this_and_trusted() {
    let server = ModelServer::scripted([Response::says("NO")]);
    assert_eq!(tick(&advised_by(&server, "default: m", &["a"]), &["--trust"])["actions"], 1);
    let repo = advised_by(&server, "watch: m", &["a"]);
    tick(&repo, &["--trust", "--dry-run"]);
    repo.penta(&["watch", "tick"]).ok().says("not trusted");
    assert_eq!((server.requests().len(), tasks(&repo).len()), (0, 1));
}

#[test]
fn the_model_is_asked_at_most_ten_times_a_day_across_restarts_in_500_tokens_each() {
    let server = ModelServer::scripted([Response::says("**No**, leave it.")]);
    let names: Vec<_> = (0..12).map(|n| format!("{}{n}", "数".repeat(60))).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let repo = advised_by(&server, "watch: m", &names[..10]);
    assert_eq!(tick(&repo, &["--trust"])["actions"], 0);
    assert!(text(&link(&repo, names[0]), "reason").contains("the model"));

    break_links(&repo, &names[10..11]);
    assert_eq!(tick(&repo, &["--trust", "--now", &in_days(-1)])["actions"], 1);
    assert_eq!(server.requests().len(), 10);
    break_links(&repo, &names[11..]);
    tick(&repo, &["--trust", "--now", &in_days(1)]);
    assert_eq!(server.requests().len(), 11);
    for request in server.requests() {
        assert!(request.prompt().len() as u64 + request.body["max_tokens"].as_u64().unwrap() < 500);
    }
}

#[test]
fn a_call_is_redacted_and_never_repeated_and_its_failure_stops_nothing() {
    let server = ModelServer::scripted([Response::error(503, "busy")]);
    let repo = advised_by(&server, "watch: both", &["a", "b"]);
    repo.penta(&["watch", "tick", "--trust"]).ok().says("without a model's advice");
    let requests = server.requests();
    assert_eq!(requests.len(), 1);
    let request = &requests[0];
    assert!(request.prompt().contains("[redacted:") && !request.prompt().contains("has a broken"));
    assert_eq!(tasks(&repo).len(), 2);
}
