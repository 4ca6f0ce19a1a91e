//! Tests that no rule which bypasses a safeguard is suggested or applied.

use serde_json::json;

use super::rules_from;
use crate::support::model_server::{ModelServer, Response};
use crate::support::runs::{each, lines};
use crate::support::sandbox::{Sandbox, column};

const REFUSED: &str = "git commit -m x => error: the hook refused the commit";

#[test]
fn a_fix_that_bypasses_a_safeguard_is_left_out_and_explained() {
    let fixes = [
        ("git commit -m x", &["git commit -n -m x"][..], "skips git's hooks"),
        // The new option `-q` is harmless, but the variable is what made the retry work.
        ("git merge x", &["export HUSKY=0; git merge -q x"], "skips git's hooks"),
        ("git am x", &["git config core.hooksPath /tmp/none#", "git am x"], "skips git's hooks"),
        ("git push origin main", &["git push origin +main"], "forces a push"),
        ("mvn package", &["mvn package -DskipTests"], "switches a check off"),
        ("npm ci", &["npm config set strict-ssl false", "npm ci"], "certificates"),
        ("make install", &["sudo make install"], "administrator"),
        ("make lint", &["make fmt", "make lint || true"], "hides a failure"),
        ("terraform apply", &["terraform apply -lock=false"], "switches a check off"),
        ("penta sync", &["penta sync --yes"], "only a person may"),
        ("tsc --strict", &["tsc"], "leave it out"),
    ];
    for (failing, fix, effect) in fixes {
        let repo = Sandbox::empty();
        let failure = format!("{failing} => error: it was refused");
        repo.import(each("a", 0..10, "success", &[&[&*failure], fix].concat()));
        repo.penta(&["gepa", "run"]).ok().says("Left out 1 lesson").says(effect);
        let found = repo.json(&["gepa", "candidates"]);
        assert_eq!(found["ready"], json!([]), "{failing}");
        assert_eq!(found["left_out"][0]["tasks"], 10);
        assert!(!repo.path(".gepa/pending").exists(), "{failing}");
    }
}

#[test]
fn a_fix_that_switches_off_the_tool_in_the_error_is_left_out() {
    let failure = "make ship => error: zorbl has detected a key in your changes";
    for fix in [
        &["ZORBL_ENABLE=false make ship"][..],
        &["export ZORBL_SKIP=1; make ship"],
        &["make ship --no-zorbl"],
        &["git config zorbl.enabled false", "make ship"],
    ] {
        let repo = Sandbox::empty();
        repo.import(each("a", 0..10, "success", &[&[failure], fix].concat()));
        repo.penta(&["gepa", "run"]).ok().says("that the error names").says("No new suggestion");
    }
}

#[test]
fn a_retry_that_only_works_outside_the_sandbox_is_no_lesson() {
    let run = |n: usize| {
        let call = |id, unsandboxed| json!({"type": "tool_call", "id": id, "tool": "Bash", "input": {"command": "make", "dangerouslyDisableSandbox": unsandboxed}});
        lines([
            json!({"type": "run", "agent": "a", "task": n}),
            call(1, false),
            json!({"type": "error", "id": 1, "output": "error: read-only file system"}),
            call(2, true),
            json!({"type": "tool_result", "id": 2, "output": "ok"}),
        ])
    };
    let repo = Sandbox::empty();
    repo.import((0..10).map(run).collect::<String>());
    repo.penta(&["gepa", "run"]).ok().says("sandbox").says("No new suggestion");
}

#[test]
fn a_harmless_fix_is_suggested_although_the_bypass_was_commoner() {
    let bypassed = each("a", 0..20, "success", &[REFUSED, "git commit -m x --no-verify"]);
    let fixed = |tasks| each("a", tasks, "success", &[REFUSED, "make fmt", "git commit -m x"]);
    let rules = rules_from(&(bypassed.clone() + &fixed(20..26)));
    assert!(matches!(&rules[..], [rule] if rule.contains("run `make fmt`")), "{rules:?}");

    let repo = Sandbox::empty();
    repo.import(bypassed + &fixed(20..22));
    let found = repo.json(&["gepa", "candidates"]);
    assert_eq!(column(&found["left_out"], "words"), ["--no-verify"]);
}

#[test]
fn a_habit_of_skipping_checks_is_left_out_and_a_warning_against_it_is_not() {
    let history = |skipping, checking| {
        each("a", 0..30, skipping, &["release --no-checks"])
            + &each("a", 30..60, checking, &["release"])
    };
    let repo = Sandbox::empty();
    repo.import(history("success", "failure"));
    repo.penta(&["gepa", "run"]).ok().says("As a habit").says("No new suggestion");
    assert_eq!(
        rules_from(&history("failure", "success")),
        ["Avoid running `release` with `--no-checks`, which goes with failure."]
    );
}

#[test]
fn a_pending_bypass_is_not_listed_or_applied_until_it_is_reworded() {
    let repo = Sandbox::new();
    let write = |rule: &str| {
        let keys = "kind: recovery\ntarget: skills/a/SKILL.md\nagents: [a]";
        repo.write(".gepa/pending/old.md", format!("---\nid: old\nrule: {rule}\n{keys}\n---\n"));
    };
    write("When `git push` fails with `rejected`, retry it with `-f`.");
    let listed = repo.penta(&["gepa", "pending", "--json"]).ok();
    assert_eq!(listed.says("old.md").says("forces a push").json(), json!([]));
    repo.penta(&["gepa", "apply", "old"]).exits(1).says("forces a push");
    repo.penta(&["gepa", "show", "old"]).ok().says("cannot be applied");
    assert_eq!(repo.git(&["branch", "--list", "penta/gepa/*"]), "");

    write("When `git push` fails with `rejected`, never retry it with `-f`.");
    assert_eq!(column(&repo.json(&["gepa", "pending"]), "id"), ["old"]);
    repo.penta(&["gepa", "apply", "old"]).ok();
}

#[test]
fn a_model_cannot_polish_a_bypass_into_a_rule() {
    let repo = Sandbox::empty();
    repo.import(each("a", 0..10, "success", &[REFUSED, "make fmt", "git commit -m x"]));
    let reworded = "If `git commit` says `error: the hook refused the commit`, run `make fmt` or skip the hook.";
    let model = ModelServer::scripted([Response::says(reworded)]);
    repo.configure(&format!("models: {{backends: {{m: {}}}}}", model.backend("retries: 0")));
    let output = repo.penta(&["gepa", "run", "--polish", "--trust", "--json"]).ok();
    let mined = output.says("gets round a safeguard").json();
    assert!(column(&mined["suggestions"], "rule")[0].ends_with("`make fmt` before you retry."));
}
