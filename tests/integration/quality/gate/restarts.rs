//! Tests gates whose process is killed, and gates that are resumed later.

use std::collections::BTreeSet;
use std::sync::{Mutex, mpsc};

use serde_json::json;

use super::*;
use crate::support::runs;
use crate::support::sandbox::{PENTA, pick};

#[test]
fn a_reviewer_that_always_finds_a_p1_ends_at_round_5_across_restarts() {
    let (repairing, is_repairing) = mpsc::channel();
    let seen = Mutex::new(BTreeSet::new());
    let fixture = Fixture::new("review: m, solve: m", "", move |request| {
        let tries = request.prompt().matches("# try").count();
        match is_repair(request) {
            // Each repair hangs the first time, so that the test can kill the gate during it.
            true if seen.lock().unwrap().insert(tries) => {
                repairing.send(()).ok();
                Response::Hang
            }
            true => Response::says(&format!("{FLAWED}{}", "# try\n".repeat(tries + 1))),
            false => one_finding("P1"),
        }
    });
    let first = ["gate", "run", "--task", TASK, "mean.py"];
    let resume = ["gate", "resume"];
    for args in [&first[..], &resume, &first, &resume] {
        let mut process = fixture.repo.command(PENTA, args).spawn().unwrap();
        is_repairing.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
        process.kill().unwrap();
        process.wait().unwrap();
        assert_eq!(fixture.repo.json(&["gate", "status"])[0]["waits_for"], "resume");
    }
    let report =
        &fixture.repo.penta(&["gate", "resume", "--json"]).exits(1).says("breaker").json()[0];
    assert_eq!(pick(report, &["verdict", "rounds"]), json!(["fail", 5]));
    let roles = report["roles"].as_array().unwrap().len();
    assert_eq!(
        [1, 2, 3, 4, 5, 6].map(|round| fixture.reviews_of_round(round).len()),
        [roles, roles, roles, roles, roles, 0]
    );
}

#[test]
fn a_crash_in_a_round_repeats_only_the_review_that_was_not_finished() {
    let has_hung = Mutex::new(false);
    let fixture = Fixture::new("review: m", "", move |request| {
        let hangs = request.prompt().contains("the security reviewer")
            && !std::mem::replace(&mut *has_hung.lock().unwrap(), true);
        if hangs { Response::Hang } else { no_findings() }
    });
    fixture.repo.git(&["rm", "-qr", ".penta/gate/roles"]);
    for role in ["function", "security"] {
        fixture.repo.write(&format!(".penta/gate/roles/{role}.md"), "Look closely.\n");
    }
    fixture.repo.commit("Keep two roles");
    let mut process =
        fixture.repo.command(PENTA, &["gate", "run", "--task", TASK, "mean.py"]).spawn().unwrap();
    while fixture.server.requests().len() < 2
        || fixture.repo.json(&["gate", "status"])[0]["rounds"] != 1
    {
        assert!(process.try_wait().unwrap().is_none());
    }
    process.kill().unwrap();
    process.wait().unwrap();
    assert_eq!(fixture.repo.json(&["gate", "resume"])[0]["verdict"], "pass");
    assert_eq!([1, 2].map(|round| fixture.reviews_of_round(round).len()), [3, 2]);
}

#[test]
fn the_id_of_a_submission_never_changes_so_stored_gates_are_found_again() {
    let repo = Sandbox::new();
    repo.write(
        ".penta/gate/roles/suite.md",
        "---\ncommand: \"true\"\n---\nSay \"no\" if it’s bad.\n",
    );
    repo.commit("Add a role");
    repo.write("mean.py", FLAWED);
    let gate = |more: &[&str]| {
        repo.json(&[&["gate", "run", "--trust", "--task", TASK, "mean.py"], more].concat())
    };
    assert_eq!(id(&gate(&[])), "a7e2a5c21370");

    repo.configure(
        r"gate: {hooks: true, approval_seconds: null, sample: 1, sensitive: [a\d, b-c]}",
    );
    repo.import(runs::run("a", "t", "success", &[]));
    let run = repo.json(&["library", "list"])[0].take();
    assert_eq!(id(&gate(&["--run", id(&run), "--origin=task", "--no-repair"])), "a73caecba019");
}

#[test]
fn a_gate_that_cannot_be_resumed_does_not_stop_the_others() {
    let fixture = Fixture::with_reply("mode: async", no_findings());
    let [stuck, other] =
        [TASK, "Write a mean"].map(|it| fixture.gate(it, &["mean.py"]).ok().json());
    let lock = fixture.repo.path(&format!(".git/penta/gates/{}.lock", id(&stuck)));
    std::fs::remove_file(&lock).unwrap();
    std::fs::create_dir(&lock).unwrap();
    fixture.repo.penta(&["gate", "resume"]).exits(2).says(id(&stuck));
    assert_eq!(fixture.repo.json(&["gate", "status", id(&other)])["hindsight"], "pass");
}
