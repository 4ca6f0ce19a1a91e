//! Tests records that were written before redaction improved. Each test simulates the improvement
//! by making the settings stricter after the record is written.

use serde_json::json;

use super::{conversation, first_id, on_remote, sharing_clone};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, pick, run};

const NEW_PATTERN: &str = "redact: {patterns: ['ORCHID-[0-9]+']}";

fn record_secrets(clone: &Sandbox) {
    clone.import(runs::run("a", "Use ORCHID-1", "success", &["ship ORCHID-2 => bad ORCHID-3"]));
    clone.penta(&["task", "add", "Renew ORCHID-4"]).ok();
}

#[test]
fn what_was_never_pushed_is_redacted_again_and_leaves_no_older_version_in_the_history() {
    let clone = sharing_clone("");
    record_secrets(&clone);
    clone.configure(NEW_PATTERN);
    assert_eq!(pick(&clone.json(&["sync"]), &["pushed", "cleaned"]), json!([1, 2]));
    assert!(!on_remote(&clone).contains("ORCHID"));
    assert!(!clone.penta(&["library", "export"]).ok().stdout.contains("ORCHID"));
    assert_eq!(pick(&clone.json(&["sync"]), &["pushed", "cleaned"]), json!([0, 0]));

    let teammate = clone.at("../remote").clone_as("two", &[]);
    teammate.penta(&["sync", "--fetch-only"]).ok();
    teammate.penta(&["library", "list"]).ok().says("Use [redacted:custom]");
    teammate.penta(&["task", "list"]).ok().says("Renew [redacted:custom]");
    assert_eq!(teammate.run_count(), 2);
}

#[test]
fn a_secret_that_the_digest_cut_in_two_is_found_through_the_trace() {
    let clone = sharing_clone("");
    let command = format!("{} ORCHID-12345678", "x".repeat(588));
    clone.import(runs::run("a", "Ship", "success", &[&command]));
    assert!(clone.journal_text().contains("ORCHID-1234 [cut]"));
    clone.configure("redact: {patterns: ['ORCHID-[0-9]{8}']}");
    clone.penta(&["sync"]).ok();
    assert!(!on_remote(&clone).contains("ORCHID"));
}

#[test]
fn a_redaction_placeholder_that_the_digest_cut_in_two_is_not_taken_for_a_secret() {
    let clone = sharing_clone("");
    let cut_after = |padding: usize| {
        let calls = ["/home/ada/app", "DB_PASSWORD=x7Kq92mfLp"];
        let calls = calls.map(|call| format!("{} {call}", "x".repeat(padding)));
        runs::run("a", &format!("Ship {padding}"), "success", &[&calls[0], &calls[1]])
    };
    clone.import((565..600).map(cut_after).collect::<String>());
    assert_eq!(clone.json(&["sync"])["cleaned"], 0);
    assert!(!clone.penta(&["doctor"]).stdout.contains("would be redacted"));
}

#[test]
fn one_remotes_history_does_not_carry_a_secret_to_another() {
    let clone = sharing_clone("");
    record_secrets(&clone);
    clone.git(&["init", "-q", "--bare", "../backup"]);
    clone.git(&["remote", "add", "backup", "../backup"]);
    clone.penta(&["sync", "backup", "--yes"]).ok();
    clone.configure(NEW_PATTERN);
    for remote in ["origin", "backup", "origin"] {
        clone.penta(&["sync", remote]).ok();
    }
    assert!(!on_remote(&clone).contains("ORCHID"));
    assert_eq!(clone.json(&["task", "list"]).as_array().unwrap().len(), 1);
}

#[test]
fn prompts_recorded_while_sharing_was_on_are_not_pushed_once_it_is_off() {
    let clone = sharing_clone("library: {share_prompts: true}");
    clone.import(conversation("my orchid"));
    assert!(clone.journal_text().contains("Again: my orchid"));
    clone.configure("");
    clone.penta(&["sync"]).ok().says("pushed 1");
    assert!(!on_remote(&clone).contains("orchid"));
}

#[test]
fn a_run_forgotten_before_it_was_shared_pushes_only_its_tombstone() {
    let clone = sharing_clone("");
    clone.import(runs::run("a", "the orchid", "success", &[]));
    clone.penta(&["library", "forget", "the orchid"]).ok();
    clone.penta(&["sync"]).ok();
    assert!(!on_remote(&clone).contains("orchid"));
    assert!(on_remote(&clone).contains("purge: false"));
}

#[test]
fn a_trace_is_redacted_again_before_it_goes_to_a_store() {
    let clone = sharing_clone("");
    clone.import(runs::lines([
        json!({"type": "run", "id": "thinker", "agent": "a"}),
        json!({"type": "thinking", "text": "I will use ORCHID-5"}),
    ]));
    clone.penta(&["sync"]).ok();
    let settings = format!("{NEW_PATTERN}\ntraces: {{store: {{folder: ../store}}}}");
    clone.configure(&settings);
    assert_eq!(clone.json(&["--trust", "sync"])["traces_shared"], 2);

    let teammate = clone.at("../remote").clone_as("two", &[]);
    teammate.configure(&settings);
    teammate.penta(&["sync", "--fetch-only"]).ok();
    teammate.penta(&["--trust", "library", "export"]).ok().says("I will use [redacted:custom]");
}

#[test]
fn doctor_names_what_is_already_shared_and_its_command_purges_that() {
    let clone = sharing_clone("");
    record_secrets(&clone);
    clone.penta(&["sync"]).ok();
    let secret_findings = || {
        let report = clone.penta(&["doctor", "--json"]).json();
        let findings = report["findings"].as_array().unwrap().iter();
        findings.filter(|it| it["check"] == "shared_secret").cloned().collect::<Vec<_>>()
    };
    assert!(secret_findings().is_empty());

    clone.configure(NEW_PATTERN);
    let [finding] = &secret_findings()[..] else { panic!("one finding was expected") };
    assert!(finding["message"].as_str().unwrap().ends_with("in 1 run, 1 task"), "{finding}");
    for command in finding["hint"].as_str().unwrap().split('`').skip(1).step_by(2) {
        run(&mut clone.command("sh", &["-c", command]), "").ok();
    }
    assert!(secret_findings().is_empty());
    clone.at("../remote").git(&["gc", "-q", "--prune=now"]);
    assert!(!on_remote(&clone).contains("ORCHID"));

    let task = first_id(&clone.json(&["task", "list"]));
    clone.penta(&["library", "forget", &task]).exits(2).says("add --purge");
}

#[test]
fn doctor_finds_a_secret_that_is_only_in_an_uploaded_trace() {
    let store = "traces: {store: {folder: ../store}}";
    let clone = sharing_clone(store);
    clone.import(runs::lines([
        json!({"type": "run", "id": "thinker", "agent": "a"}),
        json!({"type": "thinking", "text": "I will use ORCHID-5"}),
    ]));
    clone.penta(&["sync"]).ok();
    clone.configure(&format!("{store}\n{NEW_PATTERN}"));
    clone.penta(&["doctor"]).says("the trace store holds what would be redacted today, in 1 run");
}
