//! Tests what the watcher's filter learns from feedback, and from branches being merged or dropped.

use serde_json::{Value, json};

use super::{
    PROMOTION, break_links, earn_promotion, finding, in_days, judge, link, promotion, tasks, text,
    tick, wiki_only,
};
use crate::support::sandbox::{Sandbox, pick};

fn votes(finding: &Value) -> Value {
    pick(&finding["standing"], &["welcome", "unwelcome"])
}

/// Creates a repository in which five broken links were marked as noise, and a sixth has since
/// appeared on the page `z`.
fn with_noisy_rule() -> Sandbox {
    let repo = wiki_only("watch: {max_actions: 0}");
    let names = ["a", "b", "c", "d", "e"];
    break_links(&repo, &names);
    tick(&repo, &[]);
    for name in names {
        assert_eq!(judge(&repo, &link(&repo, name), "noise")["decision"], "drop");
    }
    repo.configure("modules: [wiki]");
    break_links(&repo, &["z"]);
    assert_eq!(tick(&repo, &[])["actions"], 0);
    repo
}

#[test]
fn noise_feedback_makes_the_filter_drop_a_rules_findings_and_useful_feedback_undoes_that() {
    let repo = with_noisy_rule();
    let dropped = link(&repo, "z");
    assert_eq!(dropped["decision"], "drop");
    assert!(text(&dropped, "reason").contains("0 of 5 votes"));
    repo.penta(&["watch", "findings"]).ok().says("The filter drops 6 findings");

    judge(&repo, &dropped, "useful");
    assert_eq!(tick(&repo, &[])["actions"], 1);
    // A person's later feedback on a finding replaces their earlier feedback.
    assert_eq!(votes(&judge(&repo, &link(&repo, "a"), "useful")), json!([2, 4]));
}

#[test]
fn a_rule_recovers_as_its_votes_fade() {
    let repo = with_noisy_rule();
    for (days, decision) in [(30, "report"), (75, "queue")] {
        tick(&repo, &["--now", &in_days(days)]);
        assert_eq!(link(&repo, "z")["decision"], decision);
    }
    assert_eq!((tasks(&repo).len(), &link(&repo, "a")["decision"]), (1, &json!("drop")));
}

#[test]
fn a_secret_is_reported_even_after_noise_feedback() {
    let repo = Sandbox::new();
    super::write_page(&repo, "keys", &format!("ghp_{}", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"));
    tick(&repo, &[]);
    judge(&repo, &finding(&repo, |it| it["rule"] == "files/secret"), "noise");
    tick(&repo, &[]);
    assert_eq!(repo.json(&["watch", "findings"])[0]["rule"], "files/secret");
}

#[test]
fn every_way_of_merging_counts_in_a_rules_favour() {
    for script in [
        "penta review accept $1",
        "git commit --allow-empty -m Move && penta review accept $1",
        "git merge --squash $1 && git commit -m Squash",
        "git merge --squash $1 && git commit -m Squash && git branch -D $1",
    ] {
        let repo = Sandbox::new();
        earn_promotion(&repo);
        tick(&repo, &[]);
        crate::support::sandbox::run(&mut repo.command("sh", &["-c", script, "sh", PROMOTION]), "")
            .ok();
        tick(&repo, &[]);
        let finding = promotion(&repo);
        assert_eq!(
            (text(&finding, "state"), votes(&finding)),
            ("closed", json!([1, 0])),
            "{script}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_pull_request_that_is_closed_counts_against_and_an_open_one_does_not() {
    use crate::automation::pull_requests::{push, set_state, team};

    let [one, ..] = team();
    earn_promotion(&one);
    tick(&one, &[]);
    push(&one);
    let commit = one.git(&["rev-parse", PROMOTION]);
    one.git(&["branch", "-D", PROMOTION]);
    tick(&one, &[]);
    assert_eq!(votes(&promotion(&one)), json!([0, 0]));

    one.git(&["branch", PROMOTION, &commit]);
    set_state(&one, PROMOTION, "CLOSED");
    assert_eq!(push(&one), json!([["declined", false]]));
    assert_eq!(tick(&one, &[])["actions"], 0);
    assert_eq!(votes(&promotion(&one)), json!([0, 1]));
}
