//! Tests scanners that users define as their own commands.

use serde_json::json;

use super::scanners::{TOKEN, assert_empty, names, one, scan, scan_after_days};
use super::{tasks, text, tick};
use crate::support::sandbox::{Sandbox, pick};

/// Creates a repository with a trusted scanner called `audit`, which runs a committed script.
fn with_script(settings: &str, script: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(&format!(
        "modules: []\nwatch: {{scanners: {{audit: {{command: sh audit.sh, {settings}}}}}}}"
    ));
    repo.write("audit.sh", script);
    repo.commit("Add a scanner");
    repo.penta(&["trust"]).ok().says("scan with sh audit.sh");
    repo
}

#[test]
fn a_command_runs_only_while_it_is_trusted() {
    let repo = with_script("", "touch ../ran");
    repo.configure("modules: []\nwatch: {scanners: {audit: {command: sh ./audit.sh}}}");
    assert_eq!(names(scan(&repo, "")), ["scanner/untrusted audit"]);
    assert!(!repo.path("../ran").exists());
    repo.penta(&["trust"]).ok();
    assert_empty(scan(&repo, ""));
    assert!(repo.path("../ran").exists());
}

#[test]
fn a_failing_command_becomes_a_task_that_quotes_its_error_lines() {
    let repo = with_script("", "seq 2000; echo 'error: left != right' >&2; seq 2000 >&2; exit 1");
    repo.write("draft.txt", "Not committed.");
    repo.git(&["add", "draft.txt"]);
    assert!(text(&one(scan(&repo, "")), "detail").contains("`draft.txt` differs"));
    repo.commit("Draft");
    repo.write("results.xml", "What a scanner leaves behind.");
    tick(&repo, &[]);
    assert!(one(tasks(&repo)).to_string().contains("left != right"));

    repo.write("audit.sh", "kill -KILL $$");
    assert_eq!(names(scan(&repo, "")), ["command/audit audit", "scanner/failed audit"]);
    repo.write("audit.sh", "true");
    assert_empty(scan(&repo, ""));
}

#[test]
fn output_with_a_secret_is_redacted_and_gets_no_task() {
    let repo = with_script("", &format!("echo 'error: {TOKEN} was refused'; exit 1"));
    let found = tick(&repo, &[]).to_string();
    assert!(found.contains("was refused") && !found.contains(TOKEN), "{found}");
    assert_empty(tasks(&repo));
}

#[test]
fn findings_are_read_from_json_lines_and_a_bad_line_stops_no_other() {
    let repo = with_script("report_only: true", "cat ../out; exit 1");
    let old = json!({"title": "left-pad is 3 versions behind", "path": "package.json"});
    let flaw = json!({"rule": "cve", "id": 2024, "title": "A flaw", "severity": "Critical"});
    repo.write("../out", format!("\u{feff}{old}\r\nAuditing\r\n{flaw}\r\n"));
    let found = names(scan(&repo, ""));
    assert_eq!(
        found,
        ["command/audit package.json: left-pad is … versions behind", "command/audit/cve 2024"]
    );
    assert_eq!(
        pick(&one(scan(&repo, "command/audit/")), &["severity", "decision"]),
        json!(["high", "report"])
    );

    repo.write("../out", format!("{{\"title\": \n{}\n{flaw}", old.to_string().replace('3', "12")));
    assert_eq!(names(scan(&repo, "command")), found);
    assert!(text(&one(scan(&repo, "scanner/failed")), "detail").contains("line 1"));
    for out in [format!("{old}\r{flaw}\r"), format!("{:#}", json!([old, flaw]))] {
        repo.write("../out", out);
        assert_eq!(names(scan(&repo, "")), found);
    }
    // JSON that does not describe findings is treated as plain text.
    repo.write("../out", "{\"reason\": \"build-finished\"}\n");
    assert_eq!(names(scan(&repo, "")), ["command/audit audit"]);
}

#[test]
fn a_hang_and_a_missing_program_are_failures_of_the_scanner() {
    for (settings, script, detail) in [
        ("timeout_seconds: 1", "sleep 600", "did not end in 1 second"),
        ("", "no-such-auditor", "could not be started"),
        ("output: json", "exit 2", "printed no finding"),
    ] {
        let found = one(scan(&with_script(settings, script), ""));
        assert!(
            found["rule"] == "scanner/failed" && text(&found, "detail").contains(detail),
            "{found}"
        );
    }
}

#[test]
fn a_slow_command_need_not_run_on_every_tick() {
    let repo = with_script("every_minutes: 720", "echo ran >> ../log; exit 1");
    for days in [0, 0, 1] {
        super::tick(&repo, &["--now", &super::in_days(days)]);
        // A dry run reuses the last result too, and stores no result of its own.
        one(scan_after_days(&repo, days, "command"));
    }
    assert_eq!(repo.read("../log"), "ran\nran\n");
}
