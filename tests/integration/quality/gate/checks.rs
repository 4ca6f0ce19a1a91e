//! Tests `penta gate run --check`, which reviews with commands that need no role and no trust.

use serde_json::json;

use super::{CORRECT, id};
use crate::support::sandbox::Sandbox;

#[test]
fn typed_checks_decide_and_each_list_of_checks_has_its_own_verdict() {
    let repo = Sandbox::new();
    let gate = |checks: &[&str]| {
        let flags = checks.iter().flat_map(|check| ["--check", check]);
        repo.penta(&Vec::from_iter(["gate", "run", "--json"].into_iter().chain(flags)))
    };
    gate(&["true"]).exits(2).says("no uncommitted work");
    repo.write("mean.py", CORRECT);
    gate(&[" "]).exits(2).says("would check nothing");
    gate(&[&format!("login ghp_{}", "a1B2".repeat(9))]).exits(2).says("holds a secret");

    let unstarted = gate(&["no-such-program"]).exits(3).json();
    let passed = gate(&["grep -q max mean.py"]).ok().json();
    assert_eq!(
        (&passed["verdict"], &passed["checks"]),
        (&json!("pass"), &json!(["grep -q max mean.py"]))
    );
    assert_eq!(id(&gate(&["grep -q max mean.py"]).ok().json()), id(&passed));
    gate(&["grep -q max mean.py", "exit 7"]).exits(1).says("exited with 7");
    repo.penta(&["gate", "status", id(&unstarted)]).exits(1).says("other checks");
    assert_eq!(repo.json(&["trust", "--list"]), json!([]));

    // A check that cannot fail says nothing about a run.
    repo.import(
        json!({"type": "run", "id": "n", "agent": "coder", "task": "Fix the mean"}).to_string(),
    );
    let run = repo.json(&["library", "list"])[0]["id"].as_str().unwrap().to_owned();
    for (check, outcome) in [
        ("true", "unknown"),
        ("false || echo no", "unknown"),
        ("test -f mean.py && echo ok", "success"),
    ] {
        let said = repo.penta(&["gate", "run", "--check", check, "--run", &run]).ok();
        assert_eq!(said.stderr.contains("no check can fail"), outcome == "unknown", "{check}");
        assert_eq!(repo.json(&["library", "list"])[0]["outcome"], outcome, "{check}");
    }

    repo.configure("library: {journal_text: false}");
    gate(&["test -f mean.py # walrus"]).ok();
    assert!(!repo.journal_text().contains("walrus"));
}

#[test]
fn a_check_is_run_again_only_if_it_was_typed_in_this_clone() {
    let repo = Sandbox::new();
    let log = repo.home().join("ran");
    let check = format!("echo ran >> '{}'", log.display());
    let runs = || std::fs::read_to_string(&log).unwrap().lines().count();
    // The check kills penta once it has run, so that the gate is left unfinished.
    let interrupted = |file: &str| {
        repo.write(file, CORRECT);
        let pid = repo.home().join(format!("{file}.pid"));
        let pid = pid.display();
        let check = format!(
            "{check}; if [ -f '{pid}' ]; then p=$(cat '{pid}'); rm '{pid}'; kill -9 $p; fi"
        );
        let script = format!("echo $$ > '{pid}'; exec penta gate run --check \"$0\" {file}");
        repo.command("sh", &["-c", &script, &check]).output().unwrap();
        id(&repo.json(&["gate", "status"])[0]).to_owned()
    };
    repo.penta(&["gate", "resume", &interrupted("mean.py")]).ok().says("pass");
    assert_eq!(runs(), 3);

    // With its local record gone, the journal's copy of the command is all that is left.
    let gate = interrupted("average.py");
    std::fs::remove_file(repo.path(&format!(".git/penta/gates/copies/{gate}/checks.json")))
        .unwrap();
    repo.penta(&["gate", "resume", &gate]).exits(3).says("not typed in this clone");
    assert_eq!(runs(), 4);
}
