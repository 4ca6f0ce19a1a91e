//! Tests that penta creates no names that differ only in letter case or Unicode form, and that
//! `penta check` reports such names.

use super::finding_lines;
use crate::support::runs::successes;
use crate::support::sandbox::{Sandbox, column};

#[test]
fn of_two_agents_with_one_name_only_the_first_is_promoted() {
    for (first, second) in [("Tester", "tester"), ("cafe\u{301}", "caf\u{e9}"), ("ΟΔΟΣ", "οδος")]
    {
        let repo = Sandbox::new();
        repo.import([first, second, "other"].map(|agent| successes(agent, 0..3)).concat());
        let due = repo.penta(&["cluster", "promote", "--due", "--json"]).exits(1);
        let changes = due.says("only in letter case").says("library.aliases").json();
        let agents = column(&changes, "agent");
        assert!(agents.len() == 2 && agents.contains(&first), "{agents:?}");
        repo.penta(&["review", "accept", first]).ok();
        repo.penta(&["cluster", "promote", second]).exits(1).says(".memory/agents/");
        repo.penta(&["cluster", "retire", second]).exits(1);
    }
}

#[test]
fn a_branch_does_not_land_once_the_other_spelling_has() {
    let repo = Sandbox::new();
    repo.import(successes("tester", 0..3));
    repo.penta(&["cluster", "promote", "tester"]).ok();
    repo.write(".memory/agents/Tester.md", "---\nstage: transient\n---\n");
    repo.commit("Add by hand");
    assert_eq!(column(&repo.json(&["review", "list"]), "state"), ["conflict"]);
    repo.penta(&["review", "accept", "tester"]).exits(1).says("Tester.md exists");
}

#[test]
fn no_note_or_page_is_written_under_another_spelling() {
    let repo = Sandbox::new();
    repo.penta(&["--user", "Ana", "memory", "add", "Prefers tables"]).ok();
    repo.write("wiki/Deploying.md", "# Deploying\n");
    let before = repo.status();
    repo.penta(&["--user", "ana", "memory", "add", "Prefers lists"]).exits(1).says("users/Ana");
    repo.penta(&["wiki", "new", "deploying"]).exits(1).says("wiki/Deploying.md");
    assert_eq!(repo.status(), before);
    repo.penta(&["--user", "Ana", "memory", "add", "Prefers short answers"]).ok();
}

#[test]
#[cfg(target_os = "linux")]
fn check_reports_each_clash_once_and_at_the_file_that_is_added() {
    let repo = Sandbox::new();
    repo.write(".memory/users/ana/project-memory.md", "Prefers lists.\n");
    repo.write("wiki/caf\u{e9}.md", "One.\n");
    repo.commit("Add");
    repo.write(".memory/users/Ana/project-memory.md", "Prefers tables.\n");
    repo.write(".memory/users/Ana/project-memory/more.md", "Prefers charts.\n");
    repo.write("wiki/cafe\u{301}.md", "Two.\n");
    repo.git(&["add", "--all"]);
    assert_eq!(
        finding_lines(&repo, &["--staged"]),
        [
            ".memory/users/Ana/project-memory.md:1 name-clash error",
            "wiki/cafe\u{301}.md:1 name-clash warning"
        ]
    );
    repo.penta(&["check"]).exits(1).says("1 error, 1 warning");
}
