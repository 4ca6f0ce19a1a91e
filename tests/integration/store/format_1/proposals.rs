//! Tests that what the first release stored about proposals still counts, although that release
//! identified proposals by their titles.

use serde_json::json;

use super::{ask, fixture};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column};

const BRANCH: &str = "penta/stage/builder";
/// The name that the first release gave to its local files about [`BRANCH`].
const FILE: &str = "fd9a29c9cad0564b";

#[test]
fn a_promotion_that_the_first_release_dropped_is_not_proposed_again_but_another_is() {
    for (dropped, branches) in [("candidate", vec![]), ("permanent", vec![BRANCH])] {
        let repo = Sandbox::new();
        let ended = json!({"title": format!("Promote builder to {dropped}"), "landed": false});
        repo.write(&format!(".git/penta/ended/{FILE}"), ended.to_string());
        repo.import(runs::successes("builder", 0..3));
        repo.penta(&["watch", "tick"]).ok();
        assert_eq!(column(&ask(&repo, "review list"), "branch"), branches);
    }
}

#[cfg(unix)]
#[test]
fn a_branch_that_the_first_release_saw_on_the_remote_is_not_pushed_again() {
    use crate::automation::pull_requests::{push, team};

    let [repo, ..] = team();
    repo.write("../home/logged-out", "");
    repo.write(&format!(".git/penta/sighted/{FILE}"), "\"Promote builder to candidate\"");
    repo.import(runs::successes("builder", 0..3));
    repo.penta(&["cluster", "promote", "builder"]).ok();
    assert_eq!(push(&repo), json!([["deleted", false]]));
}

#[test]
fn an_open_promotion_of_the_first_release_is_replaced_by_a_higher_one() {
    let repo = fixture();
    repo.import(runs::successes("plugin:tester", 0..10));
    repo.penta(&["cluster", "promote", "--due"]).ok();
    let title = &ask(&repo, "review show plugin:tester")["title"];
    assert_eq!(title, "Promote plugin:tester to permanent");
}

#[test]
fn a_suggestion_that_the_first_release_declined_is_not_pending() {
    let repo = fixture();
    let [declined, other] = ["0123456789ab", "0123456789ac"];
    for id in [declined, other] {
        let keys = "kind: recovery\nrule: Retry.\ntarget: skills/work/SKILL.md\nagents: []";
        repo.write(&format!(".gepa/pending/{id}.md"), format!("---\nid: \"{id}\"\n{keys}\n---\n"));
    }
    let pending = ask(&repo, "gepa pending");
    let ids = column(&pending, "id");
    assert!(ids.contains(&other) && !ids.contains(&declined), "{ids:?}");
}
