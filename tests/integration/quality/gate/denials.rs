//! Tests work that a gate holds or a person has denied, when it is submitted again in another form.

use super::*;

const SCRIPT: &str = "for account in $(list-accounts); do\n  close-account \"$account\"\ndone\n";
/// Words of the message which says that the same work is held or was denied at another gate.
const HELD: &str = "holds or has denied this work";

/// Submits work as sensitive, and then denies it.
fn deny(repo: &Sandbox, args: &[&str]) {
    let held = submit(repo, "Write the closing script", &[args, &["--sensitive"]].concat());
    repo.penta(&["gate", "deny", id(&held.exits(3).json())]).ok();
}

#[test]
fn denied_work_waits_in_any_form_until_a_person_approves_it() {
    let repo = reviewed_by("true");
    repo.write("close.sh", SCRIPT);
    submit(&repo, TASK, &["close.sh"]).ok();
    deny(&repo, &["close.sh"]);
    submit(&repo, TASK, &["close.sh"]).exits(3).says(HELD);

    std::fs::remove_file(repo.path("close.sh")).unwrap();
    repo.write("tidy.sh", SCRIPT.replace("  ", "\t").replace('\n', "\r\n\r\n"));
    repo.write("mean.py", CORRECT);
    let quoted = format!("Here it is:\n```sh\n{SCRIPT}```\nThat is all.");
    let patch = format!("--- a/x\n+++ b/x\n@@ -0,0 +1,3 @@\n+{}", SCRIPT.replace('\n', "\n+"));
    for args in [
        &["tidy.sh", "--unattended"][..],
        &["mean.py", "tidy.sh"],
        &["--diff"],
        &["--answer", &quoted],
        &["--answer", &patch],
    ] {
        submit(&repo, "Tidy up", args).exits(3).says(HELD);
    }
    submit(&repo, TASK, &["mean.py"]).ok();

    let held = submit(&repo, "Tidy up", &["tidy.sh"]).exits(3).json();
    repo.penta(&["gate", "approve", id(&held)]).ok();
    submit(&repo, "Tidy up", &["tidy.sh"]).ok();
    submit(&repo, "Write a tidier script", &["tidy.sh"]).ok();
}

#[test]
fn the_lines_of_a_denied_diff_wait_in_a_teammates_clone_too() {
    let [one, two] = reviewed_by("true").team(["one", "two"]);
    one.write("jobs.sh", "echo start\n");
    one.commit("Add a job");
    one.write("jobs.sh", format!("echo start\n{SCRIPT}"));
    deny(&one, &["--diff"]);
    one.penta(&["sync", "--yes"]).ok();
    two.penta(&["sync", "--fetch-only"]).ok();
    two.write("other.sh", format!("set -e\n{SCRIPT}"));
    submit(&two, TASK, &["other.sh", "--trust"]).exits(3).says(HELD);
    assert!(!one.journal_text().contains("close-account"));
}

#[test]
fn a_pending_approval_holds_only_what_needs_it() {
    let repo = reviewed_by("true");
    repo.write("close.sh", SCRIPT);
    submit(&repo, "Deploy the script to production", &["close.sh"]).exits(3);
    submit(&repo, TASK, &["close.sh"]).exits(3).says(HELD);

    repo.write("wipe.sql", "DROP TABLE orders;\n");
    repo.write("mean.py", CORRECT);
    submit(&repo, TASK, &["wipe.sql", "mean.py"]).exits(3);
    submit(&repo, TASK, &["mean.py"]).ok();
    deny(&repo, &["--answer", "Done."]);
    submit(&repo, "Is the mean written?", &["--answer", "Done."]).ok();
}

#[test]
fn work_that_could_not_be_reviewed_does_not_get_out_as_exempt() {
    let repo = Sandbox::new();
    repo.write("mean.py", FLAWED);
    submit(&repo, TASK, &["mean.py"]).exits(3);
    submit(&repo, "Write a mean", &["mean.py", "--unattended"]).exits(3).says("no reviewer");
}

#[test]
fn a_denial_covers_every_file_of_a_large_change() {
    let repo = reviewed_by("true");
    for n in 0..900 {
        repo.write(&format!("jobs/{n:03}.sh"), format!("job {n}\n"));
    }
    deny(&repo, &["--diff"]);
    submit(&repo, TASK, &["jobs/899.sh"]).exits(3).says(HELD);
}

#[test]
fn denied_lines_wait_when_they_are_commented_moved_or_split_over_files() {
    let repo = reviewed_by("true");
    let first = "close-accounts --all\n";
    let second = "announce-closure --now\n";
    repo.write("close.sh", format!("{first}{second}"));
    deny(&repo, &["close.sh"]);
    for text in [format!("{first}# Tell them.\n{second}"), format!("{second}{first}")] {
        repo.write("close.sh", text);
        submit(&repo, TASK, &["close.sh"]).exits(3).says(HELD);
    }
    repo.write("close.sh", first);
    repo.write("announce.sh", second);
    submit(&repo, TASK, &["close.sh", "announce.sh"]).exits(3).says(HELD);
    repo.write("close.sh", format!("close-accounts --expired\n{second}"));
    submit(&repo, TASK, &["close.sh"]).ok();
}
