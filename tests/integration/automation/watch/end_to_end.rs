//! Follows a broken link from its finding through a task, a kernel and the gate to a review branch,
//! whose merge the filter then learns from.

use serde_json::json;

use super::{break_links, link, review_branches, tasks, text, tick};
use crate::automation::task::with_script_kernel;
use crate::support::sandbox::{Sandbox, column, pick};

/// A kernel script that fixes the broken link that its prompt names. It also appends a paragraph,
/// so that the change is long enough for the gate to review.
const KERNEL: &str = r#"prompt=$(cat)
page=$(echo "$prompt" | sed -n 's/ has a broken link$//p' | head -n 1)
target=$(echo "$prompt" | sed -n 's/.*there is no file `\([^`]*\)`.*/\1/p' | head -n 1)
sed "s/$target/index.md/" "$page" > fixed && mv fixed "$page"
cat >> "$page" <<END

The plan no longer has a page of its own, so the link above now leads to the index of the wiki.
Whoever writes the next plan should give it a page, list that page in the index, and then point
the link at it again.
END
echo "It now leads to the index."
"#;

/// Breaks a link, and lets the watcher and a worker fix it. Returns the repository and the branch
/// with the fix.
fn with_delivered_fix() -> (Sandbox, String) {
    let repo = with_script_kernel("");
    repo.write("../home/kernel.sh", KERNEL);
    repo.git(&["rm", "-qr", ".penta/gate/roles"]);
    repo.write(".penta/gate/roles/tests.md", "---\ncommand: '! grep -r gone- wiki'\n---\n");
    break_links(&repo, &["a"]);
    repo.penta(&["trust"]).ok();
    repo.penta(&["wiki", "lint"]).exits(1);

    assert_eq!(tick(&repo, &[])["actions"], 1);
    assert_eq!(pick(&tasks(&repo)[0], &["state", "template"]), json!(["queued", "fix-wiki"]));
    repo.penta(&["task", "work"]).ok();
    let branch = text(&tasks(&repo)[0], "branch").to_owned();
    assert_eq!(review_branches(&repo), branch);
    (repo, branch)
}

#[test]
fn a_broken_link_is_fixed_on_a_branch_and_the_filter_learns_from_its_merge() {
    let (repo, branch) = with_delivered_fix();
    assert_eq!(column(&repo.json(&["gate", "status"]), "verdict"), ["pass"]);
    assert!(repo.git(&["show", &format!("{branch}:wiki/a.md")]).contains("[the plan](index.md)"));
    assert_eq!(tick(&repo, &[])["actions"], 0);
    let before = link(&repo, "a");
    assert_eq!(before["state"], "open");

    repo.penta(&["review", "accept", &branch]).ok();
    repo.penta(&["wiki", "lint"]).ok();
    assert_eq!(column(&tick(&repo, &[])["changes"]["settled"], "outcome"), ["merged"]);
    let after = link(&repo, "a");
    assert_eq!(after["state"], "closed");
    assert!(after["standing"]["reward"].as_f64() > before["standing"]["reward"].as_f64());

    break_links(&repo, &["a"]);
    assert_eq!(tick(&repo, &[])["actions"], 1);
    assert!(text(&link(&repo, "a"), "reason").contains("1 of 1 vote in its favour"));
}

#[test]
fn a_tasks_branch_is_judged_even_if_no_tick_ever_saw_it() {
    for (script, outcome) in [
        ("git merge --squash $1 && git commit -m Squash && git branch -D $1", "merged"),
        ("git branch -D $1", "dropped"),
    ] {
        let (repo, branch) = with_delivered_fix();
        crate::support::sandbox::run(&mut repo.command("sh", &["-c", script, "sh", &branch]), "")
            .ok();
        assert_eq!(column(&tick(&repo, &[])["changes"]["settled"], "outcome"), [outcome]);
        assert_eq!(tasks(&repo).len(), 1);
    }
}
