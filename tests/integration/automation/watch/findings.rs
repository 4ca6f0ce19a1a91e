//! Tests how findings keep their ids, close and reopen, and what a tick stores.

use serde_json::json;

use super::{
    break_links, earn_promotion, finding, fix_link, link, review_branches, tasks, text, tick,
    wiki_only,
};
use crate::support::sandbox::{Sandbox, column, pick};

/// Lists every git object, ref and reflog entry, and the path of every file in `.git`.
fn footprint(repo: &Sandbox) -> String {
    let files = walkdir::WalkDir::new(repo.path(".git")).sort_by_file_name().into_iter().flatten();
    let files: Vec<_> = files.map(|file| file.path().display().to_string()).collect();
    let objects = repo.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    [objects, repo.git(&["for-each-ref"]), repo.git(&["reflog", "--all"]), files.join("\n")]
        .join("\n")
}

fn local_bytes(repo: &Sandbox) -> u64 {
    let files = walkdir::WalkDir::new(repo.path(".git/penta")).into_iter().flatten();
    files.map(|file| file.metadata().unwrap().len()).sum()
}

fn with_scanner(script: &str, more: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("../scan.sh", script);
    repo.configure(&format!("{more}\nwatch: {{scanners: {{own: {{command: sh ../scan.sh}}}}}}"));
    repo.commit("Add a scanner");
    repo.penta(&["trust"]).ok();
    repo
}

#[test]
fn a_finding_keeps_its_id_while_it_closes_and_comes_back() {
    let repo = wiki_only("");
    break_links(&repo, &["a"]);
    tick(&repo, &[]);
    let id = text(&link(&repo, "a"), "id").to_owned();
    repo.penta(&["status"]).ok().says("1 open, as of");
    repo.penta(&["watch", "findings", &id[..5]]).ok().says("gone-a.md").says("queue: ");

    fix_link(&repo, "a");
    assert_eq!(column(&tick(&repo, &[])["changes"]["closed"], "id"), [&id]);
    assert_eq!(repo.json(&["watch", "findings"]), json!([]));
    break_links(&repo, &["a"]);
    assert_eq!(column(&tick(&repo, &[])["changes"]["reopened"], "id"), [&id]);
    assert_eq!(pick(&link(&repo, "a"), &["state", "reopened"]), json!(["open", 1]));
    assert_eq!(repo.status(), "");
}

#[test]
fn idle_ticks_do_not_grow_the_repository() {
    let repo = with_scanner("echo failed in process $$; exit 1", "");
    break_links(&repo, &["a"]);
    earn_promotion(&repo);
    assert_eq!(tick(&repo, &[])["actions"], 3);
    tick(&repo, &[]);
    let before = footprint(&repo);
    let bytes = local_bytes(&repo);
    for _ in 0..10 {
        assert_eq!(tick(&repo, &[])["actions"], 0);
    }
    assert_eq!(footprint(&repo), before);
    assert!(local_bytes(&repo) < bytes + 64, "only counts may gain digits");
}

#[test]
fn a_dry_run_decides_and_does_nothing() {
    let repo = Sandbox::new();
    break_links(&repo, &["a"]);
    earn_promotion(&repo);
    let refs = repo.git(&["for-each-ref"]);
    let dry = tick(&repo, &["--dry-run"]);
    let mut decisions = column(&dry["findings"], "decision");
    decisions.sort();
    decisions.retain(|it| *it != "report");
    assert_eq!(decisions, ["act", "queue"]);
    assert_eq!(repo.git(&["for-each-ref"]), refs);
    assert!(tasks(&repo).is_empty() && review_branches(&repo).is_empty());
    repo.penta(&["watch", "findings"]).ok().says("No tick has run here yet");
}

#[test]
fn a_failed_scanner_closes_nothing_and_cannot_be_silenced() {
    let repo = with_scanner("exit 1", "modules: [wiki]");
    let id = text(&tick(&repo, &[])["findings"][0], "id").to_owned();
    repo.write("../scan.sh", "kill -9 $$");
    assert_eq!(tick(&repo, &[])["incomplete"], json!(["own"]));
    assert_eq!(finding(&repo, |it| it["id"] == *id)["state"], "open");

    let failure = super::judge(&repo, &finding(&repo, |it| it["id"] != *id), "noise");
    assert_eq!(failure["decision"], "report");
    assert!(text(&failure, "reason").contains("never dropped"));
    repo.write("../scan.sh", "exit 0");
    assert_eq!(tick(&repo, &[])["findings"], json!([]));
}

#[test]
fn the_journal_gets_no_secret_and_no_text_that_is_to_stay_local() {
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5");
    let script = format!("echo the moon is down {token}; exit 1");
    let repo = with_scanner(&script, "");
    let id = text(&tick(&repo, &[])["findings"][0], "id").to_owned();
    repo.json(&["watch", "feedback", &id, "useful", "--note", &token]);
    assert!(
        repo.journal_text().contains("the moon is down") && !repo.all_objects().contains(&token)
    );

    let repo = with_scanner(&script, "library: {journal_text: false}");
    tick(&repo, &[]);
    assert!(!repo.journal_text().contains("the moon is down"));
    repo.penta(&["watch", "findings", &id]).ok().says("the moon is down");
}

#[test]
fn an_unreadable_repository_is_an_error_and_the_others_go_on() {
    let repo = Sandbox::new();
    break_links(&repo, &["a"]);
    repo.at("../plain");
    repo.clone_as("broken", &[]).configure("watch: {report_at: 9pm}");
    let args = ["watch", "tick", "../missing", "../plain", "../broken", ".", "wiki", "--json"];
    let output = repo.penta(&args).exits(2).says("missing: there is no such folder");
    let rows = output.says("broken: .penta/config.md:3:").says("from 00:00 to 23:59").json();
    let failed: Vec<_> = rows.as_array().unwrap().iter().map(|it| !it["error"].is_null()).collect();
    assert_eq!(failed, [true, true, true, false]);
    assert_eq!(rows[3]["actions"], 1);
}

#[test]
fn clones_with_different_files_do_not_keep_closing_and_reopening_a_finding() {
    let origin = Sandbox::new();
    break_links(&origin, &["a"]);
    let [one, two] = origin.team(["one", "two"]);
    let tick_and_sync = || {
        for clone in [&one, &two] {
            clone.penta(&["sync", "--yes"]).ok();
            tick(clone, &[]);
            clone.penta(&["sync", "--yes"]).ok();
        }
        two.git(&["rev-parse", "refs/penta/journal"])
    };
    tick_and_sync();
    // Clone one is ahead, with the link fixed. Clone two has a broken link that it has not
    // committed.
    fix_link(&one, "a");
    super::write_page(&two, "b", "See [this](gone.md).");
    tick_and_sync();
    let tip = tick_and_sync();
    assert_eq!(tick_and_sync(), tip);
    for (clone, state) in [(&one, "closed"), (&two, "open")] {
        for name in ["a", "b"] {
            assert_eq!(pick(&link(clone, name), &["state", "reopened"]), json!([state, 0]));
        }
    }
    assert_eq!(tasks(&two).len(), 1);
}
