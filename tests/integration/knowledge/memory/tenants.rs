//! Tests that one tenant never sees the memory or the runs of another.

use super::assert_contains;
use super::relay::run_with_answer;
use crate::support::sandbox::{Sandbox, column, run};

#[test]
fn tenants_are_isolated_in_memory_search_context_and_run_lists() {
    let repo = Sandbox::new();
    repo.set_stage("sql", "permanent");
    let shared = repo.add_note("Invoices are in euros", &[]);
    for user in ["ann", "小明"] {
        repo.add_note(&format!("Invoices go to {user}-desk"), &["--user", user, "--pin"]);
        repo.add_note(
            &format!("Invoices are in {user}-table"),
            &["--user", user, "--agent", "sql"],
        );
        let runs =
            run_with_answer("sql", &format!("invoices of {user}-task"), &format!("{user}-answer"));
        repo.penta_with_input(&["library", "import", "-", "--user", user], runs).ok();
    }
    repo.write(".memory/users/小明/project-memory/小明-broken.md", "---\n[\n---\n");
    repo.penta(&["memory", "index", "--user", "ann"]).ok();
    assert_contains(&repo.read(".memory/INDEX.md"), &["euros"], &["ann", "小明"]);

    for (args, anns_text, is_a_run_list) in [
        (&["memory", "show", "project"][..], "ann-desk", false),
        (&["memory", "show", "sql"], "ann-task", false),
        (&["memory", "status"], "memory for ann", false),
        (&["search", "invoices"], "ann-table", false),
        (&["context", "sql", "--task", "invoices", "--explain"], "ann-table", false),
        (&["cluster", "show", "sql"], "ann-task", false),
        (&["library", "list"], "ann-task", true),
        (&["library", "search", "answer"], "ann-answer", true),
        (&["library", "export"], "ann-answer", true),
    ] {
        let output = run(repo.command("penta", args).env("PENTA_USER", "ann"), "").ok();
        assert_contains(&(output.stdout + &output.stderr), &[anns_text], &["小明"]);
        if !is_a_run_list {
            let output = repo.penta(args).ok();
            assert_contains(&(output.stdout + &output.stderr), &[], &[anns_text, "小明"]);
        }
    }
    let listed = repo.json(&["library", "list", "--user", "小明"]);
    let other_tenants_run = column(&listed, "id")[0];
    assert_contains(
        &repo.context("a", "", &["--from", "sql", "--user", "ann"]),
        &["ann-answer"],
        &["小明"],
    );
    repo.penta(&["context", "a", "--from", other_tenants_run, "--user", "ann"]).exits(2);
    repo.penta(&["context", "a", "--from", other_tenants_run]).exits(2);
    repo.penta(&["library", "show", other_tenants_run, "--user", "ann"]).exits(2);

    repo.penta(&["memory", "forget", &shared, "--user", "ann"]).exits(1).says("shared");
    repo.add_note("Invoices are in dollars", &["--user", "ann", "--supersedes", &shared]);
    repo.commit("Add notes");
    repo.propose_and_accept(&["memory", "compact", "--user", "ann"]);
    assert_contains(
        &repo.context("a", "invoices", &["--user", "ann"]),
        &["dollars", "ann-desk"],
        &["euros"],
    );
    assert_contains(&repo.context("a", "invoices", &[]), &["euros"], &["dollars"]);
}
