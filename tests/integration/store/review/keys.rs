//! Proposals are told apart by their keys, so a title can say anything.

use super::BRANCH;
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column};

/// Proposes promoting `a` to candidate, and replaces the title of that commit.
fn with_reworded_promotion(title: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..3));
    repo.penta(&["cluster", "promote", "a"]).ok();
    let body = repo.git(&["log", "-1", "--format=%b", BRANCH]);
    repo.git(&["switch", "-q", BRANCH]);
    repo.git(&["commit", "-q", "--amend", "-m", title, "-m", &body]);
    repo.git(&["switch", "-q", "main"]);
    repo
}

fn titles(repo: &Sandbox) -> Vec<String> {
    column(&repo.json(&["review", "list"]), "title").into_iter().map(String::from).collect()
}

#[test]
fn a_reworded_promotion_is_still_replaced_by_a_higher_one() {
    let repo = with_reworded_promotion("Retire a");
    repo.import(runs::successes("a", 3..10));
    repo.penta(&["cluster", "promote", "--due"]).ok();
    assert_eq!(titles(&repo), ["Promote a to permanent"]);
}

#[test]
fn a_reworded_promotion_that_was_dropped_is_not_proposed_again() {
    let repo = with_reworded_promotion("a 升为候选");
    repo.penta(&["review", "drop", "a"]).ok();
    repo.penta(&["watch", "tick"]).ok().says("was turned down");
    assert_eq!(titles(&repo), [""; 0]);
}

#[test]
fn a_promotion_that_is_due_does_not_replace_a_persons_demotion() {
    let repo = super::with_promotion();
    repo.penta(&["review", "accept", "a"]).ok();
    repo.configure("stages: {evolved: {high_quality: 1, adopted: 0}}");
    repo.penta(&["cluster", "demote", "a", "--to", "candidate", "--reason", "Too bold"]).ok();
    repo.penta(&["cluster", "promote", "--due"]).ok().says("a is due, but");
    assert_eq!(titles(&repo), ["Demote a to candidate"]);
}
