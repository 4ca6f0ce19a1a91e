//! Tests that a worker, which keeps one git process for reading refs, sees what other processes do
//! to them.

use super::{PAUSED, add, paused_worker, show, with_script_kernel};
use crate::support::runs::successes;
use crate::support::sandbox::{PENTA, run};

#[test]
fn a_worker_builds_on_a_journal_that_was_moved_and_packed_while_it_worked() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Write", PAUSED, &[]);
    let worker = paused_worker(&repo);
    repo.import(successes("other", 0..2));
    repo.git(&["gc", "--quiet"]);
    repo.write("../home/go", "");
    let output = worker.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(repo.git(&["show", &format!("penta/task/{id}:f.txt")]), "done");
    assert_eq!(repo.run_count(), 3);
}

#[test]
fn refs_are_read_by_one_git_process_or_else_by_one_each_if_that_fails() {
    let repo = with_script_kernel("");
    let log = repo.home().join("trace");
    let mut adding = repo.command(PENTA, &["task", "add", "Write\n$ echo x > x.txt", "--json"]);
    let added = run(adding.env("GIT_TRACE", &log), "").ok().json();
    let log = repo.read("../home/trace");
    let count = |command| log.matches(command).count();
    assert_eq!([count("git cat-file"), count("git rev-parse --verify")], [1, 0], "{log}");

    let failing = "#!/bin/sh\n[ \"$1\" = cat-file ] && exit 128\nPATH=${PATH#*:} exec git \"$@\"\n";
    repo.write_program("../bin/git", failing);
    let line = format!("PATH={}:$PATH penta task work", repo.path("../bin").display());
    run(&mut repo.command("sh", &["-c", &line]), "").ok();
    assert_eq!(show(&repo, added["id"].as_str().unwrap())["state"], "done");
}
