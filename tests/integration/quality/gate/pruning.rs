//! Tests when gates delete their local copies of deliverables.

use std::path::PathBuf;

use super::*;

fn files(repo: &Sandbox) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(repo.path(".git/penta/gates")).into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

/// Says whether any file that the gates keep contains this text.
fn is_kept(repo: &Sandbox, text: &str) -> bool {
    files(repo).iter().any(|file| std::fs::read_to_string(file).unwrap().contains(text))
}

fn answer(repo: &Sandbox, text: &str, more: &[&str]) -> Output {
    submit(repo, "Why?", &[&["--answer", text], more].concat())
}

#[test]
fn a_copy_stays_only_until_its_gate_ends() {
    let repo = Sandbox::new();
    answer(&repo, "Finished", &[]).ok();
    let held = ["approve", "deny"].map(|word| (word, answer(&repo, word, &["--sensitive"]).json()));
    answer(&repo, "Finished", &[]).ok();
    assert_eq!(["Finished", "approve", "deny"].map(|it| is_kept(&repo, it)), [false, true, true]);
    for (word, gate) in held {
        repo.penta(&["gate", word, id(&gate)]).ok();
    }
    assert_eq!(files(&repo), Vec::<PathBuf>::new());
}

#[test]
fn the_copy_of_a_gate_that_timed_out_is_deleted_when_another_gate_runs() {
    let repo = Sandbox::new();
    answer(&repo, "Overdue", &["--sensitive"]).exits(3);
    repo.configure("gate: {approval_seconds: 0}");
    answer(&repo, "Later", &[]).ok();
    assert!(!is_kept(&repo, "Overdue"));
}

#[test]
fn copies_in_the_older_flat_folder_are_kept_only_for_open_gates() {
    let repo = Sandbox::new();
    let [waiting, ended] =
        ["Waiting", "Ended"].map(|it| answer(&repo, it, &["--sensitive"]).json());
    let folder = repo.path(".git/penta/gates");
    for file in files(&repo) {
        std::fs::rename(&file, folder.join(file.file_name().unwrap())).unwrap();
    }
    repo.write(".git/penta/gates/pruned", "");
    repo.penta(&["gate", "approve", id(&ended)]).ok();
    answer(&repo, "Later", &[]).ok();
    assert_eq!(["Waiting", "Ended"].map(|it| is_kept(&repo, it)), [true, false]);
    repo.penta(&["gate", "approve", id(&waiting)]).ok();
}
