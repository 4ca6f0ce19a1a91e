//! Tests that races, crashes and full disks do not corrupt the repository, and that the next
//! command recovers from them.

use std::fs;
use std::time::Instant;

use crate::support::runs;
use crate::support::sandbox::{self, PENTA, Sandbox};

#[test]
fn sixteen_writers_at_once_lose_nothing_and_count_a_shared_run_once() {
    let repo = Sandbox::new();
    let added: u64 = std::thread::scope(|scope| {
        let repo = &repo;
        let write = |n| {
            scope.spawn(move || {
                let report =
                    repo.import(runs::successes("a", n..n + 1) + &runs::successes("shared", 0..1));
                assert!(repo.run_count() >= 2);
                report["added"].as_u64().unwrap()
            })
        };
        let writers: Vec<_> = (0..16).map(write).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).sum()
    });
    assert_eq!((added, repo.run_count()), (17, 17));
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn a_damaged_or_deleted_cache_is_built_again() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..40));
    let listed = repo.json(&["library", "list"]);
    let cache = repo.path(".git/penta/cache-4.sqlite");
    let intact = fs::read(&cache).unwrap();
    let half = intact.len() / 2;
    for damaged in [
        b"not a database".to_vec(),
        intact[..half].to_vec(),
        [&intact[..half], &vec![7; half]].concat(),
    ] {
        fs::write(&cache, damaged).unwrap();
        assert_eq!(repo.json(&["library", "list"]), listed);
    }
    fs::remove_file(&cache).unwrap();
    assert_eq!(repo.json(&["library", "list"]), listed);
}

#[test]
fn a_lock_file_left_by_a_crash_is_cleared() {
    let repo = Sandbox::new();
    repo.write(".git/refs/penta/journal.lock", "");
    repo.import(runs::successes("a", 0..1));
    assert_eq!(repo.run_count(), 1);
}

#[test]
fn an_import_killed_at_any_moment_is_all_or_nothing() {
    let repo = Sandbox::new();
    let import = |round: usize| {
        repo.write("../runs.jsonl", runs::successes("a", round * 50..(round + 1) * 50));
        repo.command(PENTA, &["library", "import", "../runs.jsonl"]).spawn().unwrap()
    };
    // Time one import, only so that the kills can be spread over an import's duration.
    let start = Instant::now();
    assert!(import(0).wait().unwrap().success());
    let duration = start.elapsed();
    for round in 1..=10 {
        let mut child = import(round);
        std::thread::sleep(duration * (round as u32 + 2) / 12);
        child.kill().unwrap();
        // The pipes close only when every git process that the import started has ended too.
        child.wait_with_output().unwrap();
        assert_eq!(repo.run_count() % 50, 0);
        repo.penta(&["library", "import", "../runs.jsonl"]).ok();
        assert_eq!(repo.run_count(), 50 * (round as u64 + 1));
    }
    repo.git(&["fsck", "--strict"]);
    assert_eq!(repo.json(&["library", "export"]).as_array().unwrap().len(), 550 * 4);
}

/// A limit on the size of files makes writes fail part-way, as a full disk does.
#[cfg(unix)]
#[test]
fn on_a_full_disk_an_import_changes_nothing_and_reading_still_works() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    repo.write("../runs.jsonl", runs::successes("a", 1..200));
    let penta_with_size_limit = |blocks: u32, args: &str| {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec penta {args}");
        sandbox::run(&mut repo.command("sh", &["-c", &script]), "")
    };
    for blocks in [0, 1, 64] {
        penta_with_size_limit(blocks, "library import ../runs.jsonl").exits(2).says("could not");
        assert_eq!(penta_with_size_limit(blocks, "library stats --json").ok().json()["runs"], 1);
        repo.git(&["fsck", "--strict"]);
    }
    repo.penta(&["library", "import", "../runs.jsonl"]).ok().says("Added 199 runs");
}

#[test]
fn a_damaged_trace_falls_back_on_the_digest_and_is_restored_by_importing_again() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    let traces = walkdir::WalkDir::new(repo.path(".git/penta/traces")).min_depth(2);
    traces.into_iter().for_each(|trace| fs::write(trace.unwrap().path(), "junk").unwrap());
    repo.penta(&["library", "show", "task 0"]).ok().says("is damaged").says("make");
    repo.import(runs::successes("a", 0..1));
    assert_eq!(repo.json(&["library", "show", "task 0"])["full_trace"], true);
}

#[test]
fn loose_objects_do_not_pile_up() {
    let repo = Sandbox::new();
    repo.write(".penta/gate/roles/suite.md", "---\ncommand: \"true\"\n---\n");
    let add_files = |numbers: std::ops::Range<usize>| {
        numbers.for_each(|n| repo.write(&format!("many/{n}"), n.to_string()));
        repo.git(&["add", "many"]);
    };
    add_files(0..700);
    repo.commit("Add many files");
    repo.penta(&["trust"]).ok();
    repo.write("x.py", "x = 1\n");
    repo.penta(&["gate", "run", "--task", "Write x", "x.py"]);
    let loose: usize = repo.git(&["count-objects"]).split(' ').next().unwrap().parse().unwrap();
    assert!(loose < 100, "{loose}");

    // Git leaves unreachable objects loose, which must not cause a repack at every commit.
    add_files(700..1400);
    repo.git(&["reset", "-q"]);
    (0..3).for_each(|n| drop(repo.import(runs::successes("a", n..n + 1))));
    assert!(repo.git(&["count-objects", "-v"]).contains("\npacks: 2\n"));
}
