//! Tests verdicts that were reached before the files, roles or settings changed.

use super::*;

/// A reviewing command that fails if `lib` contains "broken". It adds one byte to `~/runs` each
/// time, so that tests can count its runs.
const SUITE: &str = "echo >> \"$HOME/runs\"; ! grep -rq broken lib";

/// Makes a repository whose work passes the [`SUITE`] command.
fn with_passing_suite() -> Sandbox {
    let repo = reviewed_by(SUITE);
    repo.write(".gitignore", "*.local\n");
    repo.write("lib/sum.py", "sound\n");
    repo.write("mean.py", CORRECT);
    repo.commit("Add a mean");
    repo
}

#[test]
fn a_commands_verdict_holds_only_for_the_tree_that_it_ran_in() {
    let repo = with_passing_suite();
    let gate = || submit(&repo, TASK, &["mean.py"]);
    let runs = || std::fs::read(repo.home().join("runs")).unwrap().len();
    gate().ok();
    gate().ok();
    assert_eq!(runs(), 2);
    for file in ["lib/sum.py", "lib/new.py", "lib/ignored.local"] {
        repo.write(file, "broken\n");
        gate().exits(1).says("no longer passes");
        gate().exits(1);
        repo.write(file, "sound\n");
        gate().ok();
    }
}

#[test]
fn an_approval_outlasts_other_changes_but_not_a_failing_command() {
    let repo = with_passing_suite();
    let gate = |task| submit(&repo, task, &["mean.py", "--sensitive"]);
    let held = gate(TASK).exits(3).json();
    repo.write("notes.txt", "Unrelated\n");
    repo.penta(&["gate", "approve", id(&held)]).ok();
    repo.write("notes.txt", "Still unrelated\n");
    assert_eq!(id(&gate(TASK).ok().json()), id(&held));

    let held = gate("Write a mean").exits(3).json();
    repo.write("lib/sum.py", "broken\n");
    repo.penta(&["gate", "approve", id(&held)]).exits(1).says("no longer passes");
    repo.write("lib/sum.py", "sound\n");
    gate("Write a mean").ok();
}

#[test]
fn resuming_a_pass_whose_files_have_changed_releases_nothing() {
    let repo = with_passing_suite();
    let passed = submit(&repo, TASK, &["mean.py"]).ok().json();
    repo.penta(&["gate", "resume", id(&passed)]).ok();
    repo.write("lib/sum.py", "broken\n");
    repo.penta(&["gate", "resume", id(&passed)]).exits(3).says("Outdated");

    let fixture = Fixture::with_reply("", no_findings());
    let passed = fixture.gate(TASK, &["mean.py"]).ok().json();
    fixture.repo.write("mean.py", CORRECT);
    fixture.repo.penta(&["gate", "resume", id(&passed)]).exits(3).says("Outdated");
}

#[test]
fn a_stricter_role_or_another_model_reviews_again() {
    let repo = reviewed_by("false");
    repo.write("mean.py", CORRECT);
    for (severity, code) in [("P4", 0), ("P1", 1)] {
        let role = format!("---\ncommand: \"false\"\nseverity: {severity}\n---\n");
        repo.write(".penta/gate/roles/suite.md", role);
        repo.commit("Weigh the suite");
        submit(&repo, TASK, &["mean.py"]).exits(code);
    }

    let fixture = Fixture::with_reply("", no_findings());
    let passed = fixture.gate(TASK, &["mean.py"]).ok().json();
    let strict = ModelServer::new(|_| one_finding("P1"));
    let [old, new] = [&fixture.server, &strict].map(|server| server.backend("retries: 0"));
    fixture
        .repo
        .write(".penta/config.md", fixture.repo.read(".penta/config.md").replace(&old, &new));
    fixture.repo.penta(&["gate", "resume", id(&passed)]).exits(3).says("settings have changed");
    fixture.gate(TASK, &["mean.py", "--trust"]).exits(1);
}

#[test]
fn the_status_of_an_outdated_pass_releases_nothing_and_writes_nothing() {
    let repo = with_passing_suite();
    let passed = submit(&repo, TASK, &["mean.py"]).ok().json();
    let status = || repo.penta(&["gate", "status", id(&passed)]);
    let journal = repo.journal_text();
    status().ok();
    repo.write("lib/sum.py", "broken\n");
    status().exits(3).says("Outdated");
    assert_eq!(repo.journal_text(), journal);
    assert_eq!(std::fs::read(repo.home().join("runs")).unwrap().len(), 2);
    repo.penta(&["gate", "status"]).ok();
}

#[test]
fn a_pass_is_outdated_once_a_person_denies_the_same_file() {
    let repo = with_passing_suite();
    let passed = submit(&repo, TASK, &["mean.py"]).ok().json();
    let held = submit(&repo, "Write a mean", &["mean.py", "--sensitive"]).exits(3).json();
    repo.penta(&["gate", "deny", id(&held)]).ok();
    for command in ["status", "resume"] {
        repo.penta(&["gate", command, id(&passed)]).exits(3).says("has not let this work out");
    }
}

#[test]
fn only_a_commands_ignored_output_leaves_its_pass_current() {
    for (output, code) in [("build.local", 0), ("notes.txt", 3)] {
        let repo = reviewed_by(&format!("echo built >> {output}"));
        repo.write(".gitignore", "*.local\n");
        repo.write("mean.py", CORRECT);
        let passed = submit(&repo, TASK, &["mean.py"]).ok().json();
        for command in ["status", "resume"] {
            repo.penta(&["gate", command, id(&passed)]).exits(code);
        }
        repo.write(output, "changed\n");
        repo.penta(&["gate", "status", id(&passed)]).exits(3);
    }
}
