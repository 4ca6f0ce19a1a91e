//! Tests that a privacy setting applies on every branch, and is never silently ignored.

use super::{conversation, on_remote, sharing_clone};
use crate::support::runs;
use crate::support::sandbox::Sandbox;

fn change_settings_on_main(clone: &Sandbox, settings: &str) {
    clone.configure(settings);
    clone.commit("Change the settings");
    clone.git(&["push", "-q"]);
}

#[test]
fn the_default_branchs_settings_hold_on_an_older_branch() {
    for settings in ["library: {journal_text: false}", "redact: {patterns: ['ORCHID-[0-9]+']}"] {
        let clone = sharing_clone("");
        clone.git(&["branch", "older"]);
        change_settings_on_main(&clone, settings);
        clone.git(&["switch", "-q", "older"]);
        clone.import(runs::run("a", "Ship ORCHID-7", "success", &[]));
        assert!(!clone.journal_text().contains("ORCHID-7"), "{settings}");
        clone.penta(&["sync"]).ok().says("pushed 1");
    }
}

#[test]
fn settings_that_were_fetched_and_not_pulled_hold_too() {
    let clone = sharing_clone("");
    let teammate = clone.at("../remote").clone_as("two", &[]);
    change_settings_on_main(&teammate, "library: {journal_text: false}");
    clone.git(&["fetch", "-q"]);
    clone.import(runs::run("a", "Ship the orchid", "success", &[]));
    clone.penta(&["sync"]).ok().says("`library.journal_text` is stricter in the remote's main");
    assert!(!on_remote(&clone).contains("orchid"));
}

#[test]
fn a_push_asks_the_remote_for_its_default_branchs_settings() {
    let repo = Sandbox::new();
    repo.git(&["branch", "-m", "develop"]);
    repo.git(&["branch", "older"]);
    let [stale, lead] = repo.team(["stale", "lead"]);
    change_settings_on_main(&lead, "library: {journal_text: false}");
    let ci = lead.at("../remote").clone_as("ci", &["--depth=1", "--branch=older"]);
    for (number, clone) in [stale, ci].iter().enumerate() {
        let branches = || clone.git(&["for-each-ref", "refs/heads", "refs/remotes"]);
        let before = branches();
        clone.import(runs::run("a", &format!("Ship orchid {number}"), "success", &[]));
        clone.penta(&["sync", "--yes"]).ok().says("pushed 1").says("stricter in origin's default");
        assert!(!on_remote(clone).contains("orchid"));
        assert_eq!(branches(), before);
    }
}

#[test]
fn a_branch_cannot_share_prompts_until_the_default_branch_does() {
    let clone = sharing_clone("");
    clone.git(&["switch", "-qc", "topic"]);
    clone.configure("library: {share_prompts: true}\nreview: {base: topic}");
    clone.commit("Share prompts");
    clone.import(conversation("my orchid"));
    clone.penta(&["sync"]).ok();
    clone.penta(&["doctor"]).says("`library.share_prompts` is stricter in main");
    assert!(!on_remote(&clone).contains("orchid"));

    clone.git(&["switch", "-q", "main"]);
    change_settings_on_main(&clone, "library: {share_prompts: true}");
    clone.import(conversation("my orchid"));
    clone.penta(&["sync"]).ok();
    assert!(on_remote(&clone).contains("my orchid"));
}

#[test]
fn a_trace_store_that_the_default_branch_dropped_gets_nothing_from_an_older_branch() {
    let clone = sharing_clone("traces: {store: {folder: ../store}}");
    clone.git(&["branch", "older"]);
    change_settings_on_main(&clone, "");
    clone.git(&["switch", "-q", "older"]);
    clone.import(runs::successes("a", 0..1));
    assert_eq!(clone.json(&["sync"])["traces_shared"], 0);
    assert_eq!(std::fs::read_dir(clone.path("../store")).unwrap().count(), 1);
}

#[test]
fn a_misspelt_or_misplaced_setting_stops_the_push_and_says_how_to_write_it() {
    let clone = sharing_clone("");
    let template = Sandbox::new().read(".penta/config.md");
    let front = |yaml: &str| format!("---\nformat: 1\n{yaml}\n---\n");
    let text_off = "library: {journal_text: false}";
    let patterns = "redact: {patterns: [";
    clone.import(runs::run("a", "Ship the orchid", "success", &[]));
    for (settings, advice) in [
        (front("library.journal_text: false"), text_off),
        (front("journal_text: false"), text_off),
        (front("library:\njournal_text: false"), text_off),
        (front("libary: {journal_text: false}"), text_off),
        (front("library: {journalText: false}"), text_off),
        (front("traces: {journal-text: false}"), text_off),
        (front("library: {journal: {text: false}}"), "the privacy settings are"),
        (front("privacy: strict"), "the privacy settings are"),
        (front("redact: {pattern: ['orchid']}"), patterns),
        (front("redaction: {patterns: ['orchid']}"), patterns),
        (front("") + "library:\n  journal_text: no\n", text_off),
        (template.replace("journal_text: true", "journal_text: false"), text_off),
        (template.replace("patterns: []", "patterns: ['orchid']"), patterns),
        (template.replace("patterns: []", "patterns:\n    # ours\n    - orchid"), patterns),
        (template.replace("patterns: []", "patterns: orchid"), patterns),
        (front("") + "journal text = off\n", text_off),
    ] {
        clone.write(".penta/config.md", &settings);
        clone.penta(&["sync", "--yes"]).exits(2).says("nothing is pushed").says(advice);
    }
    clone.penta(&["doctor"]).exits(1).says("`journal_text` has no effect here");
    clone.penta(&["check"]).exits(1).says("`journal_text` has no effect here");
    clone.penta(&["sync", "--fetch-only"]).ok();

    clone.configure("");
    clone.write(".penta/config.yaml", "library:\n  journal_text: false\n");
    clone.penta(&["sync"]).exits(2).says(".penta/config.yaml:2");

    // Once the setting is corrected, it also applies to runs recorded while it had no effect.
    clone.configure(text_off);
    clone.penta(&["sync"]).ok().says("pushed 1");
    assert!(!on_remote(&clone).contains("orchid"));
}

#[test]
fn a_misspelt_setting_on_the_default_branch_stops_the_push_from_any_branch() {
    let clone = sharing_clone("");
    clone.git(&["branch", "older"]);
    change_settings_on_main(&clone, "library: {jornal_text: false}");
    clone.git(&["switch", "-q", "older"]);
    clone.penta(&["sync"]).exits(2).says("main:.penta/config.md:3");
}

#[test]
fn other_typos_and_the_settings_file_that_init_writes_do_not_stop_the_push() {
    let clone = sharing_clone("");
    let template = Sandbox::new().read(".penta/config.md") + "Never set `mine_tenants: true`.\n";
    clone.write("pentagon.py", "patterns = ['solid']\n");
    for front in
        ["", "gepa: {min_rusn: 5}", "library: {aliasses: []}", "redact: {patterns: ['x+y']}"]
    {
        clone.write(
            ".penta/config.md",
            template.replace("format: 1", &format!("format: 1\n{front}")),
        );
        clone.penta(&["sync"]).ok();
    }
}
