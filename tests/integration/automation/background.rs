//! Tests mining and syncing in the background, and how a team shares review branches. The tests run
//! `penta drain` themselves, which is the process that a hook starts.

use serde_json::{Value, json};

use crate::learning::gepa::with_suggestions;
use crate::support::runs::{self, each};
use crate::support::sandbox::{Sandbox, column, pick, row};

/// The settings with which every run of the background process syncs.
const NO_PAUSE: &str = "library: {sync_minutes: 0}";

fn drain(clone: &Sandbox) {
    clone.penta(&["drain"]).ok();
}

fn waiting(clone: &Sandbox) -> Vec<String> {
    column(&clone.json(&["review", "list"]), "branch").into_iter().map(str::to_owned).collect()
}

fn faults(clone: &Sandbox) -> String {
    clone.json(&["status"])["faults"].to_string()
}

fn on_remote(clone: &Sandbox, refs: &str) -> String {
    clone.at("../remote").git(&["for-each-ref", "--format=%(refname) %(objectname)", refs])
}

fn told_at_start(clone: &Sandbox) -> String {
    clone.penta(&["context", "main"]).ok().stdout
}

/// Builds runs with one lesson more than may wait at a time.
fn four_lessons() -> String {
    let fourth =
        ["psql -f q#.sql => psql: error: connection refused", "make db-up", "psql -f q#.sql"];
    runs::with_three_lessons() + &each("builder", 12..16, "success", &fourth)
}

fn team_without_stages() -> [Sandbox; 2] {
    let repo = Sandbox::new();
    repo.configure(&format!("{NO_PAUSE}\nmodules: [library, memory, gepa]"));
    repo.commit("Configure");
    repo.team(["one", "two"])
}

#[test]
fn mining_keeps_three_rules_waiting_and_makes_none_twice() {
    let repo = Sandbox::new();
    repo.import(four_lessons());
    repo.configure("gepa: {background: false}");
    drain(&repo);
    assert!(waiting(&repo).is_empty() && !told_at_start(&repo).contains("review"));
    repo.git(&["checkout", "-q", "."]);

    drain(&repo);
    drain(&repo);
    let first = waiting(&repo);
    assert_eq!((first.len(), repo.status()), (3, String::new()));
    assert!(!repo.path(".gepa/pending").exists());
    assert!(told_at_start(&repo).contains("3 review branches (`penta review list`)\n"));
    let pending = repo.json(&["gepa", "pending"]);
    let ids = column(&pending, "id");
    assert_eq!(pending[0]["branch"], format!("penta/gepa/{}", ids[0]));
    repo.penta(&["gepa", "show", ids[0]]).ok().says(pending[0]["rule"].as_str().unwrap());

    repo.penta(&["review", "drop", ids[0]]).ok();
    repo.git(&["branch", "-D", &format!("penta/gepa/{}", ids[1])]);
    repo.penta(&["gepa", "reject", ids[2]]).ok().says(".gepa/rejected/");
    drain(&repo);
    let second = waiting(&repo);
    assert!(second.len() == 1 && !first.contains(&second[0]), "{second:?}");
    assert_eq!(faults(&repo), "[]");
}

#[test]
fn automatic_syncs_need_consent_which_lapses_and_can_be_withdrawn() {
    let [one, _] = team_without_stages();
    let pushes_a_new_run = |number: usize| {
        let before = on_remote(&one, "refs/penta");
        one.import(runs::successes("a", number..number + 1));
        drain(&one);
        on_remote(&one, "refs/penta") != before
    };
    assert!(!pushes_a_new_run(0));
    one.penta(&["sync", "--auto"]).exits(1).says("Nothing was pushed");
    one.penta(&["sync", "--yes"]).ok().says("penta sync --auto --with-branches");
    assert!(!pushes_a_new_run(1));
    one.penta(&["sync", "--auto"]).ok().says("the journal's new records, and no branch");
    one.import(runs::with_three_lessons());
    assert!(pushes_a_new_run(2));
    assert_eq!((waiting(&one).len(), on_remote(&one, "refs/heads/penta")), (3, String::new()));

    one.configure("library: {sync_minutes: 15}");
    assert!(!pushes_a_new_run(3));
    one.configure(&format!("{NO_PAUSE}\nredact: {{patterns: [ACME]}}"));
    assert!(!pushes_a_new_run(4));
    one.penta(&["status"]).ok().says("the privacy settings have changed");
    one.git(&["checkout", "-q", "."]);
    let address = one.git(&["remote", "get-url", "origin"]);
    one.git(&["remote", "set-url", "origin", "../remote"]);
    assert!(!pushes_a_new_run(5));
    one.penta(&["doctor"]).says("the address of origin has changed");
    one.git(&["remote", "set-url", "origin", &address]);

    one.write_program(".git/hooks/pre-push", "#!/bin/sh\necho 'not today' >&2\nexit 1\n");
    assert!(!pushes_a_new_run(6) && faults(&one).contains("not today"));
    std::fs::remove_file(one.path(".git/hooks/pre-push")).unwrap();
    assert!(pushes_a_new_run(7));
    assert_eq!(faults(&one), "[]");
    one.penta(&["sync", "--no-auto"]).ok().says("no longer");
    assert!(!pushes_a_new_run(8));
}

#[test]
fn a_team_shares_three_waiting_rules_and_a_closed_one_is_not_made_again() {
    let [one, two] = team_without_stages();
    for clone in [&one, &two] {
        clone.penta(&["sync", "--auto", "--with-branches", "--yes"]).ok();
    }
    one.write("private.txt", "Not pushed yet");
    one.commit("Work in progress");
    one.import(four_lessons());
    drain(&one);
    let shared = waiting(&one);
    assert_eq!(on_remote(&one, "refs/heads/penta").lines().count(), 3);
    assert!(!one.at("../remote").all_objects().contains("Not pushed yet"));

    drain(&two);
    assert_eq!(
        (waiting(&two), two.git(&["branch", "--list", "penta/*"])),
        (shared.clone(), "".into())
    );
    assert_eq!(two.json(&["review", "show", &shared[0]])["remote"], "origin");
    assert_eq!(two.json(&["gepa", "pending"]).as_array().unwrap().len(), 3);
    two.penta(&["review", "accept", &shared[0]]).ok();
    two.penta(&["review", "drop", &shared[1]]).ok().says("origin still has");
    assert_eq!(waiting(&two), shared[2..]);
    assert!(told_at_start(&two).contains("1 review branch "));

    one.at("../remote").git(&["branch", "-D", &shared[2]]);
    drain(&one);
    let now = waiting(&one);
    assert!(now.len() == 3 && !now.contains(&shared[2]), "{now:?}");
    assert!(one.journal_text().contains(&shared[2]));
}

#[test]
fn two_people_who_mine_one_lesson_can_still_pull() {
    let [one, two] = Sandbox::new().team(["one", "two"]).map(|clone| with_suggestions(clone).0);
    one.write("work.txt", "Work");
    one.commit("Work");
    assert_eq!(one.git(&["ls-files", ".gepa/pending"]), "");
    one.git(&["add", "--force", ".gepa/pending/*.md"]);
    one.commit("Share the suggestions all the same");
    one.git(&["push", "-q"]);
    two.git(&["pull", "-q"]);
    assert_eq!(two.json(&["gepa", "pending"]).as_array().unwrap().len(), 3);
}

#[test]
fn a_branch_is_listed_as_ready_only_if_accept_takes_it() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..3));
    repo.penta(&["cluster", "promote", "a"]).ok();
    let refused_as = |state: &str| {
        assert_eq!(repo.json(&["review", "list"])[0]["state"], state);
        assert_eq!(repo.json(&["review", "show", "a"])["state"], state);
        assert_ne!(repo.penta(&["review", "accept", "a"]).code, 0);
    };
    repo.configure("review: {protected: true}");
    refused_as("protected");
    repo.git(&["checkout", "-q", "."]);
    repo.write(".memory/agents/a.md", "My own notes");
    refused_as("blocked");
    std::fs::remove_file(repo.path(".memory/agents/a.md")).unwrap();
    let run = repo.json(&["library", "list"])[0]["id"].as_str().unwrap().to_owned();
    repo.penta(&["library", "mark", &run, "failure"]).ok();
    refused_as("conflict");
    repo.import(runs::successes("a", 3..4));
    assert_eq!(repo.json(&["review", "list"])[0]["state"], "ready");
    repo.penta(&["review", "accept", "a"]).ok();
}

#[test]
fn a_waiting_promotion_follows_the_stage_that_is_earned() {
    let repo = Sandbox::new();
    repo.configure(NO_PAUSE);
    repo.commit("Configure");
    let [one, two] = repo.team(["one", "two"]);
    let promotion = |clone: &Sandbox| -> Value {
        pick(row(&clone.json(&["review", "list"]), "branch", "penta/stage/a"), &["title", "state"])
    };
    one.import(runs::successes("a", 0..3));
    one.penta(&["sync", "--auto", "--with-branches", "--yes"]).ok();
    drain(&one);
    two.import(runs::successes("a", 3..10));
    two.penta(&["sync", "--auto", "--with-branches", "--yes"]).ok();
    assert_eq!(promotion(&two), json!(["Promote a to candidate", "ready"]));
    assert_eq!(two.json(&["status"])["agents"]["due"], json!(["a"]));
    drain(&two);
    let pushed = two.at("../remote").git(&["log", "-1", "--format=%s", "penta/stage/a"]);
    assert_eq!(pushed, "Promote a to permanent");

    one.penta(&["review", "accept", "a"]).ok();
    one.git(&["push", "-q"]);
    two.git(&["pull", "-q"]);
    drain(&two);
    assert_eq!(promotion(&two), json!(["Promote a to permanent", "ready"]));
}
