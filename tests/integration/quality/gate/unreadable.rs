//! Tests changes with files that no reviewer can read.

use serde_json::json;

use super::*;
use crate::support::sandbox::pick;

fn with_code() -> Sandbox {
    let repo = reviewed_by("true");
    repo.write("mean.py", CORRECT);
    repo
}

/// Submits the diff, asserts that the gate holds it because `path` is unreadable, and returns the
/// gate's report.
#[track_caller]
fn assert_held(repo: &Sandbox, path: &str) -> Value {
    let report = submit(repo, TASK, &["--diff"]).exits(3).says("no reviewer can read").json();
    assert_eq!(pick(&report, &["verdict", "score", "unread"]), json!(["degraded", null, [path]]));
    report
}

#[test]
fn a_file_that_is_not_text_waits_but_an_image_beside_code_does_not() {
    let repo = with_code();
    let utf16: Vec<_> = "SELECT 1;".bytes().flat_map(|byte| [byte, 0]).collect();
    for (path, bytes) in [
        ("latin.sql", &b"-- na\xefve\n"[..]),
        ("wide.sql", &utf16),
        ("disguised.png", &utf16),
        ("rows.csv", b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n"),
        ("tool", b"\x7fELF\0"),
        ("dump.sql", &b"SELECT 1;\n".repeat(500_000)),
    ] {
        repo.write(path, bytes);
        assert_held(&repo, path);
        std::fs::remove_file(repo.path(path)).unwrap();
    }
    repo.penta_with_input(&["gate", "run", "--task", TASK, "--answer", "-"], &utf16).exits(3);

    repo.write("photo.JPG", b"\xff\xd8\xff\xe0\0");
    for args in [&["--diff"][..], &["mean.py", "photo.JPG"]] {
        assert_eq!(submit(&repo, TASK, args).ok().json()["unread"], json!(["photo.JPG"]));
    }
}

#[test]
fn a_release_is_for_the_bytes_that_were_held() {
    let repo = with_code();
    repo.write("data.bin", b"\0one");
    let first = assert_held(&repo, "data.bin");
    repo.write("data.bin", b"\0two");
    repo.penta(&["gate", "approve", id(&first)]).exits(1).says("data.bin");
    repo.penta(&["gate", "approve", id(&assert_held(&repo, "data.bin"))]).ok();
    submit(&repo, TASK, &["--diff"]).ok();
    repo.write("data.bin", b"\0three");
    assert_held(&repo, "data.bin");
}

#[test]
fn a_nested_repository_waits_when_it_is_new_or_has_changed() {
    let repo = with_code();
    let commit_inside = || {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        repo.git(&["-C", "vendor", "add", "."]);
        repo.git(&[&identity[..], &["-C", "vendor", "commit", "-qm", "Work"]].concat());
    };
    repo.git(&["init", "-q", "vendor"]);
    repo.write("vendor/a.sh", "one\n");
    commit_inside();
    assert_held(&repo, "vendor");

    repo.commit("Record it as a submodule");
    repo.git(&["worktree", "add", "-q", "--detach", "other-work"]);
    repo.write("mean.py", FLAWED);
    submit(&repo, TASK, &["--diff"]).ok();
    repo.write("vendor/b.sh", "two\n");
    assert_held(&repo, "vendor");
    commit_inside();
    repo.penta(&["gate", "approve", id(&assert_held(&repo, "vendor"))]).ok();
    repo.write("vendor/b.sh", "three\n");
    assert_held(&repo, "vendor");
}

#[test]
fn a_symlink_that_leads_out_waits() {
    let repo = with_code();
    std::os::unix::fs::symlink(repo.home(), repo.path("home")).unwrap();
    assert_held(&repo, "home");
}
