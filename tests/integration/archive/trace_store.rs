//! Tests sharing full traces through a folder or an S3 bucket.

use serde_json::json;

use crate::support::model_server::{ModelServer, Response};
use crate::support::runs::{self, lines};
use crate::support::sandbox::{self, Output, PENTA, Sandbox};

/// Runs penta with the made-up key id that `.ci/s3-server` accepts, and the given secret key.
fn with_key(repo: &Sandbox, secret: &str, args: &[&str]) -> Output {
    let keys = [("AWS_ACCESS_KEY_ID", "test-id"), ("AWS_SECRET_ACCESS_KEY", secret)];
    sandbox::run(repo.command(PENTA, args).envs(keys), "")
}

fn penta(repo: &Sandbox, args: &[&str]) -> Output {
    with_key(repo, "test-key", args)
}

/// Asserts that one clone can upload `count` traces to the store, and that another clone can read
/// them. Returns the clone that uploaded.
fn assert_team_shares_through(store: &str, count: usize) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!("traces:\n  store: {store}"));
    repo.commit("Share traces");
    let [one, two] = repo.team(["one", "two"]);
    one.import(runs::successes("a", 0..count));
    one.import(lines([
        json!({"type": "user", "sessionId": "s", "message": {"content": "My own words"}}),
    ]));
    let has_trace = |args: &[&str]| {
        penta(&two, &[&["library", "show", "--json"], args].concat()).ok().json()["full_trace"]
            == true
    };

    assert_eq!(
        penta(&one, &["sync", "--yes", "--json"]).ok().says("penta trust").json()["traces_shared"],
        0
    );
    penta(&one, &["trust"]).ok().says("may now share full traces");
    assert_eq!(penta(&one, &["sync", "--json"]).ok().json()["traces_shared"], count);
    assert_eq!(penta(&one, &["sync", "--json"]).ok().json()["traces_shared"], 0);

    penta(&two, &["sync", "--fetch-only"]).ok();
    assert!(
        !has_trace(&["task 0"])
            && has_trace(&["task 0", "--trust"])
            && !has_trace(&["s", "--trust"])
    );

    // The second clone has not fetched the tombstone, so a missing trace proves that the store no
    // longer has it.
    penta(&one, &["library", "forget", "task 0"]).ok();
    penta(&one, &["sync"]).ok();
    assert!(!has_trace(&["task 0", "--trust"]));
    penta(&two, &["library", "export", "task 1", "--trust"]).ok().says("Exported 1 run");
    one
}

#[test]
fn a_folder_shares_traces_and_has_to_be_trusted_again_when_its_path_changes() {
    let clone = assert_team_shares_through("{folder: ../shared}", 2);
    clone.configure("traces: {store: {folder: ../elsewhere}}");
    clone.penta(&["sync"]).ok().says("is not trusted");
    assert!(!clone.path("../elsewhere").exists());
    clone.configure("traces: {store: {bucket: b}}");
    clone.penta(&["sync"]).exits(2).says("a `bucket` with its `endpoint`");
}

/// Creates a clone that has one trace to upload to the bucket with these settings.
fn with_bucket(keys: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!("traces: {{store: {{bucket: traces, {keys}}}}}"));
    repo.commit("Share traces");
    let [clone] = repo.team(["one"]);
    clone.import(runs::successes("a", 0..1));
    clone
}

#[test]
fn a_busy_bucket_is_asked_again_with_growing_pauses_and_one_that_refuses_is_not() {
    const EMPTY_LIST: &str =
        r#"<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"></ListBucketResult>"#;
    let fault = |status, code| Response::new(status, format!("<Error><Code>{code}</Code></Error>"));
    let server = ModelServer::scripted([
        fault(503, "SlowDown"),
        Response::BreakOff,
        Response::new(200, EMPTY_LIST),
        fault(500, "InternalError").with("retry-after", "0"),
        Response::new(200, ""),
        fault(403, "SecondLevelDomainForbidden"),
    ]);
    let clone = with_bucket(&format!("endpoint: '{}'", server.url));
    let sync = || penta(&clone, &["sync", "--yes", "--trust", "--json"]);
    assert_eq!(sync().ok().json()["traces_shared"], 1);
    let requests = server.requests();
    assert!((requests[2].at - requests[1].at).as_millis() >= 750);
    sync().exits(2).says("`addressing: virtual`");
    assert_eq!(server.requests().len(), 6);
}

#[test]
fn a_virtual_hosted_bucket_has_its_name_in_the_host() {
    // The proxy sees which host is asked for, so that no name has to be looked up.
    let proxy = ModelServer::scripted([Response::new(403, "")]);
    let clone = with_bucket("endpoint: 'https://store.invalid', addressing: virtual");
    let env =
        [("ALL_PROXY", &*proxy.url), ("AWS_ACCESS_KEY_ID", "a"), ("AWS_SECRET_ACCESS_KEY", "b")];
    sandbox::run(clone.command(PENTA, &["sync", "--yes", "--trust"]).envs(env), "").exits(2);
    assert_eq!(proxy.requests()[0].path, "traces.store.invalid:443");
}

#[test]
#[ignore = "needs an S3 server; .ci/run starts one"]
fn a_bucket_shares_more_traces_than_one_page_of_its_listing_holds() {
    let endpoint = std::env::var("PENTA_TEST_S3").expect("PENTA_TEST_S3 is the server's address");
    let store =
        format!("{{bucket: traces, endpoint: '{endpoint}', prefix: team/{}}}", std::process::id());
    let clone = assert_team_shares_through(&store, 1005);
    let refused = with_key(&clone, "wrong-key", &["sync"]).exits(2).says("403");
    assert!(!refused.stderr.contains("Signature="));
    clone.penta(&["sync"]).exits(2).says("set AWS_ACCESS_KEY_ID");
}
