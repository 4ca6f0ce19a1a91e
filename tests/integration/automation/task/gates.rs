//! Tests how the gate reviews a task's result before the result gets a branch.

use serde_json::json;

use super::{add, show, with_script_kernel, work};
use crate::support::sandbox::{Sandbox, column, pick};

fn with_reviewer(command: &str) -> Sandbox {
    let repo = with_script_kernel("tasks: {retry_seconds: 0}");
    repo.git(&["rm", "-qr", ".penta/gate/roles"]);
    repo.write(".penta/gate/roles/tests.md", format!("---\ncommand: '{command}'\n---\n"));
    repo.write("expected.txt", "42\n");
    repo.commit("Add a reviewer");
    repo.penta(&["trust"]).ok();
    repo
}

#[test]
fn a_reviewer_sees_the_result_alone_and_its_findings_go_to_the_next_attempt() {
    let repo =
        with_reviewer("sh n.sh | cmp -s - expected.txt || { echo error: wrong number; exit 1; }");
    repo.write("expected.txt", "what the user is in the middle of");
    let script = r#"case $prompt in *"refused"*"wrong numb"?r*) n=42;; *) n=41;; esac; echo "echo $n" > n.sh"#;
    let id = add(&repo, "Write a script that prints the number", script, &[]);
    work(&repo, &[]).ok();
    assert_eq!(column(&repo.json(&["gate", "status"]), "verdict"), ["pass", "fail"]);
    assert_eq!(repo.git(&["show", &format!("penta/task/{id}:n.sh")]), "echo 42");
    assert_eq!(pick(&repo.json(&["library", "stats"]), &["successes", "failures"]), json!([1, 1]));
}

#[test]
fn a_result_that_is_empty_unreadable_or_untested_gets_no_branch() {
    let repo = with_reviewer("test ! -e crash.sh || exit 139");
    for (script, code, said) in [
        (": > page.md; echo Written", 1, "is empty"),
        (r"echo a > a.sh; printf 'caf\351' > b.sql", 3, "penta gate approve"),
        ("echo a > crash.sh", 3, "penta gate approve"),
    ] {
        let id = add(&repo, "Write a script", script, &[]);
        work(&repo, &[&id]).exits(code).says(if code == 3 { said } else { "refused" });
        repo.penta(&["gate", "status", column(&repo.json(&["gate", "status"]), "id")[0]])
            .says(said);
    }
    assert_eq!(repo.json(&["review", "list"]), json!([]));
}

#[test]
fn a_sensitive_result_gets_its_branch_only_after_a_person_approves() {
    let repo = with_reviewer("true");
    let [yes, no] = ["a", "b"].map(|name| {
        add(&repo, "Write a migration", &format!("echo 'DROP TABLE {name};' > {name}.sql"), &[])
    });
    work(&repo, &[]).exits(3).says("penta gate approve");
    work(&repo, &[]).ok().says("No task is ready");
    assert_eq!(repo.json(&["review", "list"]), json!([]));
    repo.git(&["gc", "-q", "--prune=now"]);

    for (id, word) in [(&yes, "approve"), (&no, "deny")] {
        repo.penta(&["gate", word, show(&repo, id)["result"]["gate"].as_str().unwrap()]);
    }
    work(&repo, &[]).exits(1).says("denied by");
    assert_eq!(column(&repo.json(&["review", "list"]), "branch"), [format!("penta/task/{yes}")]);
    assert_eq!(pick(&show(&repo, &no), &["state", "attempts"]), json!(["failed", 1]));
    assert_eq!(repo.git(&["for-each-ref", "refs/penta/held"]), "");
}
