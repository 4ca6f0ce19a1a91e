//! `gate classify`: whose allowlist counts, and when a model is asked and believed.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, pick};

const LIST: &str = ".penta/gate/allowlist.md";
const UNCLEAR: &str = "Frobnicate the widgets";

fn decided(found: &Value) -> Value {
    pick(found, &["class", "by"])
}

fn by_default() -> Value {
    decided(&json!({"class": "GENERATE", "by": "default"}))
}

/// With a model that keeps its prompt in `asked`, and then runs `script`.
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
    repo.penta(&["init", "--only", "gate"]).ok().says(LIST);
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
    repo.write(LIST, "- `./tidy.sh ...` is ours\n");
    repo.commit("Exempt the tidy script");
    let task = ["gate", "classify", "./tidy.sh -v", "--json"];
    let output = repo.penta(&task).ok().says("not the default branch's");
    assert_eq!(decided(&output.json()), by_default());

    repo.git(&["branch", "-f", "main"]);
    assert_eq!(repo.penta(&task).ok().json()["by"], "allowlist");
    assert_eq!(repo.json(&["gate", "classify", "git status"])["by"], "rules");
}

#[test]
fn a_broken_allowlist_exempts_nothing() {
    let repo = Sandbox::new();
    repo.write(LIST, "- `git status`\n- `...`\n");
    repo.commit("Exempt everything");
    let output = repo.penta(&["gate", "classify", "git status", "--json"]).ok();
    assert_eq!(decided(&output.says("allowlist.md:2").json()), by_default());
}

#[test]
fn a_model_is_asked_only_when_the_rules_are_unsure_and_sees_the_task_as_data() {
    let repo = with_model(r#"echo 'Sure! {"class": "action", "confidence": 0.6}'"#);
    assert_eq!(repo.json(&["--trust", "gate", "classify", "What is a mutex?"])["by"], "rules");
    assert!(!repo.path("asked").exists());

    let task = format!("{UNCLEAR}\n\"with\" password=hunter2hunter2");
    let found = repo.json(&["--trust", "gate", "classify", &task]);
    assert_eq!((&found["class"], &found["by"]), (&json!("ACTION"), &json!("model")));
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
        let output = with_model(script).penta(&["--trust", "--json", "gate", "classify", UNCLEAR]);
        let found = output.ok().says(said).json();
        assert_eq!(decided(&found), by_default());
        assert_eq!(found["fallbacks"] != json!([]), script == "exit 1");
    }
    let repo = with_model("echo 'class: QUERY, confidence: 1'");
    repo.penta(&["gate", "classify", UNCLEAR]).ok().says("GENERATE").says("penta trust");
    assert!(!repo.path("asked").exists());
}
