//! Tests that only the owner can read the files under `.git/penta`.

use serde_json::json;

use super::record_steps_with;
use crate::support::runs;
use crate::support::sandbox::{Sandbox, run};

fn files_open_to_others(repo: &Sandbox) -> String {
    run(&mut repo.command("find", &[".git/penta", "-perm", "/077"]), "").ok().stdout
}

#[test]
fn every_file_that_penta_keeps_is_private_and_the_work_tree_is_not() {
    let repo = Sandbox::new();
    repo.configure("kernels: {default: toy, definitions: {toy: {command: 'echo done'}}}");
    repo.write(".claude/settings.json", "{}");
    repo.import(runs::with_three_lessons());
    record_steps_with(&repo, "word");
    for command in [
        "trust",
        "install claude-code",
        "memory add Remember",
        "search Remember",
        "gepa run",
        "cluster promote builder",
        "review accept builder",
        "task work",
        "report",
    ] {
        repo.penta(&Vec::from_iter(command.split(' ')));
    }
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": repo.dir});
    repo.penta_with_input(&["hook", "claude-code"], start.to_string()).ok();
    for made in ["traces", "hooks", "pages", "tasks", "watch"] {
        assert!(repo.path(".git/penta").join(made).exists(), "{made}");
    }
    assert_eq!(files_open_to_others(&repo), "");

    let modes = run(&mut repo.command("ls", &["-l", "wiki/word-page.md", "AGENTS.md"]), "").ok();
    let modes: Vec<_> = modes.stdout.lines().map(|line| &line[..10]).collect();
    assert_eq!(modes[0], modes[1]);
}

#[test]
fn a_folder_that_others_can_read_is_made_private_by_the_next_command() {
    let repo = Sandbox::new();
    repo.import(runs::successes("a", 0..1));
    run(&mut repo.command("chmod", &["-R", "go+rX", ".git/penta"]), "").ok();
    repo.penta(&["library", "list"]).ok();
    assert_eq!(files_open_to_others(&repo), "");
}
