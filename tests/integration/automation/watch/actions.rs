//! Tests that the watcher acts on each finding exactly once, despite crashes, races and other
//! clones.

use std::process::Child;

use serde_json::json;

use super::{
    PROMOTION, break_links, earn_promotion, fix_link, link, promotion, review_branches, tasks,
    text, tick,
};
use crate::support::sandbox::{PENTA, Sandbox, column, pick};

fn with_two_findings() -> Sandbox {
    let repo = Sandbox::new();
    break_links(&repo, &["a"]);
    earn_promotion(&repo);
    repo
}

/// Simulates a tick that crashes after it has acted, and before it has recorded its actions.
fn crash(repo: &Sandbox) {
    tick(repo, &[]);
    assert!(repo.git(&["log", "-1", "--format=%s", "refs/penta/journal"]).starts_with("Watch:"));
    repo.git(&["update-ref", "refs/penta/journal", "refs/penta/journal^"]);
    std::fs::remove_dir_all(repo.path(".git/penta/watch")).unwrap();
}

#[track_caller]
fn assert_acted_once(repo: &Sandbox) {
    assert_eq!(column(&link(repo, "a")["actions"], "task"), column(&tasks(repo).into(), "id"));
    assert_eq!(column(&promotion(repo)["actions"], "branch"), [PROMOTION]);
    assert_eq!(tasks(repo).len(), 1);
}

#[test]
fn a_crash_between_acting_and_recording_repeats_nothing() {
    let repo = with_two_findings();
    crash(&repo);
    let commit = repo.git(&["rev-parse", PROMOTION]);
    tick(&repo, &[]);
    assert_acted_once(&repo);
    assert_eq!(repo.git(&["rev-parse", PROMOTION]), commit);
}

#[test]
fn a_branch_that_was_dropped_before_it_was_recorded_stays_dropped() {
    let repo = with_two_findings();
    crash(&repo);
    repo.penta(&["review", "drop", PROMOTION]).ok();
    tick(&repo, &[]);
    assert_eq!(review_branches(&repo), "");
    assert_eq!(promotion(&repo)["actions"][0]["outcome"], "dropped");
}

#[test]
fn concurrent_ticks_act_once() {
    let repo = with_two_findings();
    let start = |_| repo.command(PENTA, &["watch", "tick", "--json"]).spawn().unwrap();
    let actions = |child: Child| {
        let rows: serde_json::Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        rows[0]["actions"].as_u64().unwrap()
    };
    assert_eq!([0, 1, 2].map(start).map(actions).iter().sum::<u64>(), 2);
    assert_acted_once(&repo);
}

#[test]
fn what_a_person_turned_down_is_not_opened_again() {
    for drop in [&["penta", "review", "drop", PROMOTION][..], &["git", "branch", "-D", PROMOTION]] {
        let repo = with_two_findings();
        tick(&repo, &[]);
        crate::support::sandbox::run(&mut repo.command(drop[0], &drop[1..]), "").ok();
        repo.penta(&["task", "cancel", text(&tasks(&repo)[0], "id")]).ok();
        assert_eq!(column(&tick(&repo, &[])["changes"]["settled"], "outcome"), ["dropped"; 2]);
        for change in [fix_link, |repo: &Sandbox, name: &str| break_links(repo, &[name])] {
            change(&repo, "a");
            assert_eq!(tick(&repo, &[])["actions"], 0);
        }
        assert_acted_once(&repo);
        assert_eq!(review_branches(&repo), "");
        assert!(text(&promotion(&repo), "reason").contains("was turned down"));
    }
}

#[test]
fn a_second_clone_neither_repeats_an_action_nor_thinks_it_dropped() {
    let origin = Sandbox::new();
    break_links(&origin, &["a"]);
    let [one, two, three] = origin.team(["one", "two", "three"]);
    let sync = |clone: &Sandbox| {
        clone.penta(&["sync", "--yes"]).ok();
    };
    earn_promotion(&one);
    [&one, &three].into_iter().for_each(sync);
    // Clone three acts before it has fetched what clone one did.
    assert_eq!([&one, &three].map(|clone| tick(clone, &[])["actions"].take()), [2, 2]);
    [&one, &three, &two].into_iter().for_each(sync);
    assert_eq!(tick(&two, &[])["actions"], 0);
    assert_acted_once(&two);
    assert_eq!(review_branches(&two), "");
    assert_eq!(promotion(&two)["actions"][0]["outcome"], json!(null));
}

#[test]
fn a_task_is_cancelled_when_its_finding_closes_and_is_queued_at_most_three_times() {
    let repo = Sandbox::new();
    for queued in [1, 1, 1, 0] {
        break_links(&repo, &["a"]);
        assert_eq!(tick(&repo, &[])["actions"], queued);
        fix_link(&repo, "a");
        tick(&repo, &[]);
    }
    assert_eq!(column(&tasks(&repo).into(), "state"), ["cancelled"; 3]);
    let finding = link(&repo, "a");
    assert_eq!(column(&finding["actions"], "outcome"), ["moot"; 3]);
    assert_eq!(pick(&finding["standing"], &["welcome", "unwelcome"]), json!([0, 0]));
}

#[test]
fn max_actions_and_max_waiting_limit_what_a_tick_opens() {
    let repo = Sandbox::new();
    repo.configure("watch: {max_actions: 2, max_waiting: 3}");
    break_links(&repo, &["a", "b", "c", "d"]);
    for (actions, cap) in [(2, "max_actions"), (1, "max_waiting"), (0, "max_waiting")] {
        let tick = tick(&repo, &[]);
        assert_eq!(tick["actions"], actions);
        assert!(column(&tick["findings"], "reason")[3].contains(cap), "{tick:#}");
    }
}
