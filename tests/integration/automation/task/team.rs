//! Tests workers in several clones, which coordinate through the claims on their remote.

use std::process::{Child, Stdio};
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::{PAUSED, add, paused_worker, show, wait_until, with_script_kernel, work};
use crate::support::sandbox::{PENTA, Sandbox, column, pick, run};

/// Creates two clones that trust the kernel, and their remote, which logs every update of a ref.
fn team(settings: &str) -> [Sandbox; 3] {
    let [ann, bob] = with_script_kernel(settings).team(["ann", "bob"]);
    let remote = ann.at("../remote");
    remote.git(&["config", "core.logAllRefUpdates", "always"]);
    ann.penta(&["trust"]).ok();
    bob.penta(&["trust"]).ok();
    [ann, bob, remote]
}

fn hook(repo: &Sandbox, path: &str, script: &str) {
    repo.write_program(path, &format!("#!/bin/sh\n{script}\n"));
}

#[test]
fn nothing_is_pushed_without_a_yes_nor_any_commit_of_the_users() {
    let [ann, bob, remote] = team("");
    let id = add(&ann, "Write", "echo x > x.txt", &[]);
    ann.penta(&["sync", "--yes"]).ok();
    bob.write("private.txt", "not pushed");
    bob.commit("Keep this here");
    work(&bob, &[]).exits(2).says("--yes");
    assert_eq!(remote.git(&["for-each-ref", "refs/penta/claims"]), "");

    work(&bob, &["--yes"]).ok();
    assert_eq!(remote.git(&["diff", "--name-only", "main", &format!("penta/task/{id}")]), "x.txt");
    assert_eq!(column(&ann.json(&["task", "list", "--fetch"]), "state"), ["done"]);
    assert_eq!(ann.run_count(), 1);
}

#[test]
fn a_queue_that_was_never_shared_stays_here() {
    let [ann, _, remote] = team("");
    add(&ann, "Write", "echo x > x.txt", &[]);
    work(&ann, &[]).ok().says("Did 1 of 1 task");
    assert_eq!(remote.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
}

#[test]
fn a_worker_that_was_taken_for_dead_delivers_nothing() {
    let [ann, bob, remote] = team("tasks: {lease_seconds: 2}");
    let id = add(&ann, "Pause", PAUSED, &[]);
    ann.penta(&["sync", "--yes"]).ok();
    let sleeper = paused_worker(&ann);
    let claim = format!("refs/penta/claims/{id}");
    wait_until(|| remote.git(&["log", "--format=%s", &claim]).contains("Renew the lease"));
    let signal = |name| ann.command("kill", &[name, &sleeper.id().to_string()]).status().unwrap();
    signal("-STOP");

    bob.write("../home/go", "");
    work(&bob, &["--yes", "--wait"]).ok().says("Did 1 of 1 task");
    signal("-CONT");
    let output = sleeper.wait_with_output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("its result is dropped"),
        "{output:?}"
    );
    assert_eq!(remote.git(&["reflog", &format!("penta/task/{id}")]).lines().count(), 1);
    assert_eq!(ann.json(&["review", "list"]), json!([]));
}

#[test]
fn a_cancellation_in_one_clone_stops_the_worker_of_another() {
    let [ann, bob, remote] = team("tasks: {lease_seconds: 4}");
    let id = add(&ann, "Pause", PAUSED, &[]);
    ann.penta(&["sync", "--yes"]).ok();
    let mut worker = paused_worker(&bob);
    ann.penta(&["task", "cancel", &id]).ok();
    assert!(worker.wait().unwrap().success());
    assert_eq!(show(&bob, &id)["state"], "cancelled");
    assert_eq!(remote.git(&["branch", "--list", "penta/*"]), "");
}

#[test]
fn a_delivery_that_the_remote_refuses_is_kept_whole_and_made_later() {
    let [ann, _, remote] = team("");
    let id = add(&ann, "Write", "echo x > x.txt", &[]);
    ann.penta(&["sync", "--yes"]).ok();
    hook(&remote, "hooks/update", "case $1 in refs/heads/*) echo no branches today; exit 1;; esac");
    work(&ann, &[]).exits(2).says("no branches today").says("the result is kept");
    assert_eq!(show(&ann, &id)["reason"], "its delivery has to be tried again");
    assert!(!remote.git(&["log", "-p", &format!("refs/penta/claims/{id}")]).contains("delivered"));

    hook(&remote, "hooks/update", "true");
    work(&ann, &[]).ok();
    assert_eq!(pick(&show(&ann, &id), &["state", "attempts"]), json!(["done", 1]));
    assert_eq!(remote.git(&["show", &format!("penta/task/{id}:x.txt")]), "x");
}

#[test]
fn a_shared_queue_is_not_worked_while_its_remote_is_away() {
    let [ann, _, remote] = team("");
    let id = add(&ann, "Write", "echo x > x.txt", &[]);
    ann.penta(&["sync", "--yes"]).ok();
    std::fs::rename(&remote.dir, ann.path("../away")).unwrap();
    work(&ann, &[]).exits(2).says("can be reached");
    ann.penta(&["task", "cancel", &id]).ok().says("other clones may still deliver");
    assert_eq!(pick(&show(&ann, &id), &["state", "attempts"]), json!(["cancelled", 0]));
}

#[test]
fn a_result_is_found_in_another_clone_and_stays_dropped_there() {
    let [ann, bob, _] = team("");
    let first = add(&ann, "First", "echo a > a.txt", &[]);
    let second = add(&ann, "Second", "echo b > b.txt", &["--after", &first]);
    ann.penta(&["sync", "--yes"]).ok();
    work(&ann, &[]).ok();
    bob.git(&["fetch", "-q"]);
    bob.penta(&["review", "show", &first]).ok().says("Remote     origin");
    bob.penta(&["review", "refresh"]).ok();
    bob.penta(&["review", "drop", &first])
        .ok()
        .says(&format!("{second} was built on"))
        .says("--delete");
    bob.penta(&["review", "refresh"]).ok();
    assert_eq!(column(&bob.json(&["review", "list"]), "branch"), [format!("penta/task/{second}")]);
}

#[test]
fn an_old_claim_goes_once_its_task_is_over_and_the_journal_there_has_its_steps() {
    let [ann, bob, remote] = team("");
    let claims = |repo: &Sandbox| {
        repo.git(&["for-each-ref", "--format=%(refname:lstrip=3)", "refs/penta/claims"])
    };
    let long_ago = |args: &[&str]| {
        run(ann.command(PENTA, args).env("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z"), "").ok()
    };
    let local = add(&ann, "Local", "echo fine", &[]);
    long_ago(&["task", "work"]);
    assert_eq!(claims(&ann), local);
    work(&ann, &[]).ok();
    assert_eq!(claims(&ann), "");

    let [old, recent] = ["Old", "Recent"].map(|title| add(&ann, title, "echo fine", &[]));
    ann.penta(&["sync", "--yes"]).ok();
    work(&ann, &[&recent]).ok();
    long_ago(&["task", "cancel", &old]);
    work(&bob, &["--yes"]).ok();
    assert!(claims(&remote).contains(&old), "the cancellation is only in the claim");
    ann.penta(&["sync"]).ok();
    work(&bob, &[]).ok().says("No task is ready");
    assert_eq!(claims(&remote), recent);

    bob.penta(&["task", "retry", &old]).ok();
    work(&bob, &[]).ok().says("Did 1 of 1 task");
}

/// A stand-in for git fails once at each command that writes loose objects, as git does when
/// another worker repacks at that moment.
#[test]
fn a_result_is_delivered_although_a_repack_gets_in_its_way() {
    let repo = with_script_kernel("");
    let id = add(&repo, "Write", "echo x > x.txt", &[]);
    repo.write_program(
        "../bin/git",
        r#"#!/bin/sh
for word in add write-tree commit-tree; do
    case " $* " in *" $word "*)
        mkdir "$HOME/$word" 2>/dev/null &&
            echo 'error: unable to create temporary file: No such file or directory' >&2 && exit 128
    esac
done
PATH=${PATH#*:} exec git "$@"
"#,
    );
    let line = format!("PATH={}:$PATH penta task work", repo.path("../bin").display());
    run(&mut repo.command("sh", &["-c", &line]), "").ok();
    assert!(["add", "write-tree", "commit-tree"].iter().all(|it| repo.home().join(it).exists()));
    assert_eq!(repo.git(&["show", &format!("penta/task/{id}:x.txt")]), "x");
}

/// Four workers in two clones. One of them is killed about once for every two tasks that start.
/// `benches/workers.py` does the same with hundreds of tasks.
#[test]
fn killed_workers_deliver_each_task_once() {
    let count = 12;
    let [ann, bob, remote] = team("tasks: {lease_seconds: 20}");
    let task = |n| add(&ann, &format!("Task {n}"), &format!("echo {n} > {n}.txt"), &[]);
    let ids: Vec<_> = (0..count).map(task).collect();
    ann.penta(&["sync", "--yes"]).ok();

    let start = |n: usize| {
        let log = std::fs::File::options().create(true).append(true).open(ann.path("../log"));
        let mut command = [&ann, &bob][n % 2].command(PENTA, &["task", "work", "--yes", "--wait"]);
        command.stdout(Stdio::null()).stderr(log.unwrap()).spawn().unwrap()
    };
    let started = || ann.read("../log").matches(" takes task ").count();
    let mut workers: Vec<Child> = (0..4).map(start).collect();
    let (mut random, mut kills) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), 0);
    while workers.iter_mut().any(|worker| worker.try_wait().unwrap().is_none()) {
        std::thread::sleep(Duration::from_millis((random.next_u32() % 400).into()));
        if started() > 2 * kills {
            let victim = random.next_u32() as usize % 4;
            workers[victim].kill().and_then(|()| workers[victim].wait()).unwrap();
            (workers[victim], kills) = (start(victim), kills + 1);
        }
    }

    let log = ann.read("../log");
    assert!(started() > count, "no kill hit a running task");
    let errors: Vec<_> = log.lines().filter(|line| line.contains("error")).collect();
    assert!(errors.is_empty(), "{errors:#?}");
    for (n, id) in ids.iter().enumerate() {
        let branch = format!("penta/task/{id}");
        assert_eq!(remote.git(&["reflog", &branch]).lines().count(), 1, "{log}");
        assert_eq!(remote.git(&["diff", "--name-only", "main", &branch]), format!("{n}.txt"));
        let deliveries =
            remote.git(&["grep", "-l", "^step: delivered", &format!("refs/penta/claims/{id}")]);
        assert_eq!(deliveries.lines().count(), 1);
    }
    for clone in [&ann, &bob] {
        assert_eq!(column(&clone.json(&["task", "list", "--fetch"]), "state"), vec!["done"; count]);
        assert_eq!(clone.status(), "");
        clone.git(&["fsck", "--no-dangling"]);
    }
}
