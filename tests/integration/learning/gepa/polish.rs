//! Tests `gepa run --polish`, which lets a model reword the mined rules.

use serde_json::json;

use crate::support::model_server::{ModelServer, Response};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column};

#[test]
fn a_model_may_reword_a_rule_but_not_change_what_it_names() {
    let unpolished = Sandbox::empty();
    let repo = Sandbox::empty();
    unpolished.import(runs::with_three_lessons());
    repo.import(runs::with_three_lessons());
    repo.penta(&["gepa", "run", "--polish"]).exits(2).says("no model is set up");

    let reworded = "If `make app` says `error: lock file '…' is stale`, first run `deps sync`.";
    let model = ModelServer::scripted([
        Response::says(reworded),
        Response::says("If `git push` fails, use `--force`."),
        Response::error(500, "overloaded"),
    ]);
    repo.configure(&format!("models: {{backends: {{m: {}}}}}", model.backend("retries: 0")));
    let output = repo.penta(&["gepa", "run", "--polish", "--trust", "--json"]).ok();
    let polished =
        output.says("changed what is in backticks").says("overloaded").json()["suggestions"].take();

    let mut expected = unpolished.json(&["gepa", "run"])["suggestions"].take();
    expected[0]["mined"] = expected[0]["rule"].clone();
    expected[0]["rule"] = json!(reworded);
    assert_eq!(polished, expected);
    assert_eq!(column(&repo.json(&["gepa", "run"])["suggestions"], "id"), [""; 0]);
}
