//! Tests `penta demo`.

use serde_json::{Value, json};

use crate::support::sandbox::{PENTA, Sandbox, column, run};

#[test]
fn the_demo_goes_from_a_recurring_failure_to_a_rule_that_helped() {
    let place = Sandbox::no_repository();
    std::fs::remove_file(place.home().join(".gitconfig")).unwrap();
    place.write("../home/.config/git/ignore", ".claude\n");
    let mut command = place.command(PENTA, &["demo", "tour"]);
    let output = run(command.env("CLAUDE_PROJECT_DIR", place.home()), "").ok();
    let mut rest = output.stdout.as_str();
    for words in [
        "made up",
        "recurring failures",
        "went on | npm test",
        "Landed on main",
        "rules for this call",
        "run `make db-up` before you retry",
        "helped: recovering takes fewer calls",
        "test-runner from transient to permanent",
        "it is sensitive",
        "The repository is yours",
    ] {
        rest = rest.split_once(words).unwrap_or_else(|| panic!("no {words:?} in:\n{rest}")).1;
    }
    assert!(output.stdout.lines().count() < 100, "{}", output.stdout);

    let tour = place.at("tour");
    assert_eq!((tour.status(), tour.json(&["check"])), (String::new(), json!([])));
    let status = tour.json(&["status"]);
    assert_eq!((column(&status["waiting"], "kind").len(), &status["faults"]), (5, &json!([])));
    let topics = tour.json(&["gepa", "candidates"]);
    let is_about_the_module = |it: &&Value| it["title"].as_str().unwrap().contains(".prisma");
    let rule =
        &topics["topics"].as_array().unwrap().iter().find(is_about_the_module).unwrap()["rule"];
    assert_eq!(rule["state"], "pending");
    let suggestion = tour.json(&["gepa", "show", rule["id"].as_str().unwrap()]);
    assert_eq!(suggestion["trigger"]["text"], "Error: Cannot find module '.prisma/client'");
    place.penta(&["demo", "tour"]).exits(2).says("not empty");
}
