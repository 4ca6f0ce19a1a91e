//! Tests `gate classify`: which allowlist counts, and when a model is asked and its answer used.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, pick};

const ALLOWLIST: &str = ".penta/gate/allowlist.md";
/// A task that neither the allowlist nor the built-in rules can classify.
const UNCLEAR_TASK: &str = "Frobnicate the widgets";

/// Returns the class from the JSON of `gate classify`, with what decided the class.
fn decision(found: &Value) -> Value {
    pick(found, &["class", "by"])
}

/// Returns the decision for a task that nothing could classify.
fn default_decision() -> Value {
    decision(&json!({"class": "GENERATE", "by": "default"}))
}

/// Makes a repository whose model is a shell script. The script saves its prompt in the file
/// `asked`, and then runs `script`.
fn with_model(script: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("model.sh", format!("cat > asked\n{script}\n"));
    repo.configure(
        "models: {backends: {m: {command: sh model.sh, retries: 0}}, use: {default: m}}",
    );
    repo
}

#[test]
fn the_built_in_list_applies_until_the_default_branch_has_one() {
    let repo = Sandbox::empty();
    repo.penta(&["init", "--only", "gate"]).ok().says(ALLOWLIST);
    let output = repo.penta(&["gate", "classify", "git fetch && cargo test", "--json"]).ok();
    assert_eq!(output.json()["entries"], json!(["git fetch ...", "cargo test ..."]));
    assert_eq!(output.stderr, "");
    repo.penta(&["gate", "classify", "写一份周报"]).ok().says("GENERATE");
}

#[test]
fn a_tools_own_update_is_maintenance_unless_it_changes_something_live() {
    let repo = Sandbox::empty();
    let class = |task| repo.json(&["gate", "classify", task])["class"].take();
    for task in ["quux upgrade", "Please run `quux self-update`.", "用 quux update 更新一下"] {
        assert_eq!(class(task), "MAINTENANCE", "{task}");
    }
    for task in
        ["quux db upgrade", "quux upgrade --env prod", "flyway clean", "Update the quux docs"]
    {
        assert_ne!(class(task), "MAINTENANCE", "{task}");
    }
}

#[test]
fn an_entry_counts_only_once_it_is_on_the_default_branch() {
    let repo = Sandbox::new();
    repo.git(&["switch", "-c", "mine"]);
    repo.write(ALLOWLIST, "- `./tidy.sh ...` is ours\n");
    repo.commit("Exempt the tidy script");
    let task = ["gate", "classify", "./tidy.sh -v", "--json"];
    let output = repo.penta(&task).ok().says("not the default branch's");
    assert_eq!(decision(&output.json()), default_decision());

    repo.git(&["branch", "-f", "main"]);
    assert_eq!(repo.penta(&task).ok().json()["by"], "allowlist");
    assert_eq!(repo.json(&["gate", "classify", "git status"])["by"], "rules");
}

#[test]
fn a_broken_allowlist_exempts_nothing() {
    let repo = Sandbox::new();
    repo.write(ALLOWLIST, "- `git status`\n- `...`\n");
    repo.commit("Exempt everything");
    let output = repo.penta(&["gate", "classify", "git status", "--json"]).ok();
    assert_eq!(decision(&output.says("allowlist.md:2").json()), default_decision());
}

#[test]
fn a_model_is_asked_only_when_the_rules_are_unsure_and_sees_the_task_as_data() {
    let repo = with_model(r#"echo 'Sure! {"class": "action", "confidence": 0.6}'"#);
    assert_eq!(repo.json(&["--trust", "gate", "classify", "What is a mutex?"])["by"], "rules");
    assert!(!repo.path("asked").exists());

    let task = format!("{UNCLEAR_TASK}\n\"with\" password=hunter2hunter2");
    let found = repo.json(&["--trust", "gate", "classify", &task]);
    assert_eq!(found["class"], json!("ACTION"));
    assert_eq!(found["by"], json!("model"));
    let prompt = repo.read("asked");
    assert!(prompt.contains(r#""Frobnicate the widgets\n\"with\""#), "{prompt}");
    assert!(!prompt.contains("hunter2"), "{prompt}");
}

#[test]
fn an_unsure_unreadable_failing_or_untrusted_model_means_generate() {
    for (script, said) in [
        ("echo 'class: QUERY, confidence: 0.59'", "unsure"),
        ("echo Hello", "not one class"),
        ("exit 1", "no model answered"),
    ] {
        let output =
            with_model(script).penta(&["--trust", "--json", "gate", "classify", UNCLEAR_TASK]);
        let found = output.ok().says(said).json();
        assert_eq!(decision(&found), default_decision());
        assert_eq!(found["fallbacks"] != json!([]), script == "exit 1");
    }
    let repo = with_model("echo 'class: QUERY, confidence: 1'");
    repo.penta(&["gate", "classify", UNCLEAR_TASK]).ok().says("GENERATE").says("penta trust");
    assert!(!repo.path("asked").exists());
}
